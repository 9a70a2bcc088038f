export interface TreeNode {
  number: number;
  /** Null is the baseline. */
  parent: number | null;
}

export interface TreeRow<Node> {
  /** Null is the baseline. */
  node: Node | null;
  depth: number;
  /** Whether it branches off its parent's line instead of continuing it. */
  forks: boolean;
  hasChildren: boolean;
}

/**
 * The tree as rows. The child with the most descendants continues its parent's line and comes last, and the others
 * branch one step to the right. So a chain of a thousand gains stays one line, and no row is deeper than log2(n).
 */
export function lineage<Node extends TreeNode>(nodes: Node[]): TreeRow<Node>[] {
  const children = new Map<number | null, Node[]>();
  const sizes = new Map<number | null, number>();
  const sizeOf = (number: number | null): number => sizes.get(number) ?? 1;
  // A child is always younger than its parent.
  for (const node of nodes.toSorted((a, b) => b.number - a.number)) {
    sizes.set(node.parent, sizeOf(node.parent) + sizeOf(node.number));
    children.set(node.parent, children.get(node.parent) ?? []);
    children.get(node.parent)?.push(node);
  }

  const rows: TreeRow<Node>[] = [];
  const pending: Omit<TreeRow<Node>, "hasChildren">[] = [{ node: null, depth: 0, forks: false }];
  for (let row = pending.pop(); row; row = pending.pop()) {
    const youngestFirst = children.get(row.node?.number ?? null) ?? [];
    rows.push({ ...row, hasChildren: youngestFirst.length > 0 });
    const [mainChild] = youngestFirst.toSorted((a, b) => sizeOf(b.number) - sizeOf(a.number));
    if (mainChild) pending.push({ node: mainChild, depth: row.depth, forks: false });
    for (const node of youngestFirst) if (node !== mainChild) pending.push({ node, depth: row.depth + 1, forks: true });
  }
  return rows;
}
