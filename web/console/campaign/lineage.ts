export interface Offspring {
  number: number;
  /** Null is the baseline. */
  parent: number | null;
}

export interface Twig<Node> {
  /** Null is the baseline. */
  node: Node | null;
  depth: number;
  /** Whether it leaves its parent's line, or carries it on. */
  forks: boolean;
  hasChildren: boolean;
}

/**
 * The tree as rows. The child with the most descendants carries its parent's line on and comes last, and the others
 * fork one step to the right. So a chain of a thousand gains stays one line, and no row is deeper than log2(n).
 */
export function lineage<Node extends Offspring>(nodes: Node[]): Twig<Node>[] {
  const children = new Map<number | null, Node[]>();
  const sizes = new Map<number | null, number>();
  const sizeOf = (number: number | null): number => sizes.get(number) ?? 1;
  // A child is always younger than its parent.
  for (const node of nodes.toSorted((a, b) => b.number - a.number)) {
    sizes.set(node.parent, sizeOf(node.parent) + sizeOf(node.number));
    children.set(node.parent, children.get(node.parent) ?? []);
    children.get(node.parent)?.push(node);
  }

  const rows: Twig<Node>[] = [];
  const ahead: Omit<Twig<Node>, "hasChildren">[] = [{ node: null, depth: 0, forks: false }];
  for (let twig = ahead.pop(); twig; twig = ahead.pop()) {
    const youngestFirst = children.get(twig.node?.number ?? null) ?? [];
    rows.push({ ...twig, hasChildren: youngestFirst.length > 0 });
    const [heir] = youngestFirst.toSorted((a, b) => sizeOf(b.number) - sizeOf(a.number));
    if (heir) ahead.push({ node: heir, depth: twig.depth, forks: false });
    for (const node of youngestFirst) if (node !== heir) ahead.push({ node, depth: twig.depth + 1, forks: true });
  }
  return rows;
}
