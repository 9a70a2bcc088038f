import { z } from "zod";

const McpServers = z.record(
  z.string(),
  z.object({ command: z.array(z.string()), env: z.record(z.string(), z.string()) }),
);
export type McpServers = z.infer<typeof McpServers>;

/** A harness as it was at launch. */
export const PinnedHarness = z.object({
  name: z.string(),
  version: z.string(),
  /** Of every file's path and content. */
  hash: z.string(),
  /** The path or git reference that it came from, less any credentials. */
  source: z.string(),
  /** The copy of its files in the campaign's repository. */
  commit: z.string(),
  instructions: z.string(),
  /** `path` is the skill's `SKILL.md`, from the top of the harness. */
  skills: z.array(z.object({ name: z.string(), description: z.string(), path: z.string() })),
  /** As written. `serversAt` makes them ready to start. */
  mcpServers: McpServers,
  /** A shell command, run in a clean checkout of the candidate with `KAPSO_HARNESS` and `KAPSO_BASE` set. */
  verifier: z.string().nullable(),
});
export type PinnedHarness = z.infer<typeof PinnedHarness>;

/** The harness's servers, for a run that has its files in `folder`. No shell starts them, so the name is filled in here. */
export function serversAt({ mcpServers }: Pick<PinnedHarness, "mcpServers">, folder: string): McpServers {
  const fill = (word: string): string => word.replace(/\$KAPSO_HARNESS\b|\$\{KAPSO_HARNESS\}/g, () => folder);
  return Object.fromEntries(
    Object.entries(mcpServers).map(([name, { command, env }]) => {
      const filled = Object.fromEntries(Object.entries(env).map(([key, value]) => [key, fill(value)]));
      return [name, { command: command.map(fill), env: { ...filled, KAPSO_HARNESS: folder } }];
    }),
  );
}
