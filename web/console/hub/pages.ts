import { request } from "./request.ts";

interface Paged {
  next_cursor: string | null;
}

/** Up to `count` pages of a list, from `cursor` on. `path` has a query already. */
export async function readPages<Page extends Paged>(path: string, count: number, cursor = ""): Promise<Page[]> {
  const page = await request<Page>(cursor ? `${path}&cursor=${encodeURIComponent(cursor)}` : path);
  return count > 1 && page.next_cursor ? [page, ...(await readPages<Page>(path, count - 1, page.next_cursor))] : [page];
}

/** A list that changed between two of its pages may hold a row twice. */
export function withoutRepeats<Row extends { id: string }>(rows: Row[]): Row[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}
