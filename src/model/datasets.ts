import { z } from "zod";

/**
 * One version of a file in `kapso_datasets/`. Git cannot tell whose it is, since a file that a person dropped there
 * soon becomes tracked, and a checkout puts an agent's files beside it.
 */
export const DatasetVersion = z.object({
  path: z.string(),
  blob: z.string(),
  /** For a person's file, the commit whose clone got a copy. Null for a file that Kapso itself put in the folder. */
  copiedOnto: z.string().nullable(),
});
export type DatasetVersion = z.infer<typeof DatasetVersion>;

/** A file or a link that a person put there, with its path's earlier versions. */
export const Supplied = z.object({
  path: z.string().regex(/^kapso_datasets(\/(?!\.\.?(\/|$))[^/]+)+$/),
  blob: z.string(),
  link: z.string().nullable(),
  versions: z.array(DatasetVersion),
});
export type Supplied = z.infer<typeof Supplied>;
