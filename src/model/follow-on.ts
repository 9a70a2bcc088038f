import { z } from "zod";
import type { Campaign } from "./campaign.ts";

export const FollowOnKind = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("learn") }),
  z.object({ kind: z.literal("confirm") }),
  z.object({ kind: z.literal("deploy"), target: z.enum(["local", "docker"]) }),
]);
export type FollowOnKind = z.infer<typeof FollowOnKind>;

export const FollowOnResult = z.object({ ok: z.boolean(), said: z.string(), url: z.string().nullable() });
export type FollowOnResult = z.infer<typeof FollowOnResult>;

export type FollowOn = FollowOnKind & {
  /** The version at which it began, which names it. */
  begunAt: number;
  /** The delivered commit, or the seed where there is none. */
  commit: string;
  /** How many experiments had closed by then. */
  experiments: number;
  returnTo: Campaign["stop"];
  /** The tasks from this one on are its own. */
  firstTask: number;
  session: number | null;
  /** What its session said at the end. */
  report: string;
  result: FollowOnResult | null;
};
