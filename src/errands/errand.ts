import { z } from "zod";
import type { Campaign } from "../campaign/campaign.ts";

export const ErrandKind = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("learn") }),
  z.object({ kind: z.literal("confirm") }),
  z.object({ kind: z.literal("deploy"), target: z.enum(["local", "docker"]) }),
]);
export type ErrandKind = z.infer<typeof ErrandKind>;

export const ErrandResult = z.object({ ok: z.boolean(), said: z.string(), url: z.string().nullable() });
export type ErrandResult = z.infer<typeof ErrandResult>;

export type Errand = ErrandKind & {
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
  result: ErrandResult | null;
};
