import { z } from "zod";

const id = z.string().regex(/^[\w.-]*$/);
const number = z.coerce.number().int().positive();

/** What a button or a form asks for. Posted cards outlive releases, so a spelling here never changes. */
const Action = z.union([
  z.tuple([z.literal("stop"), id]),
  z.tuple([z.enum(["done", "decline", "decline-confirmed"]), id, number]),
  /** A thread and a message in it. */
  z.tuple([z.literal("send-anyway"), id, id]),
  /** A project, or none yet. */
  z.tuple([z.literal("build"), id]),
]);
export type Action = z.infer<typeof Action>;

export function action(...parts: Action): string {
  return parts.join(":");
}

export function readAction(written: string): Action | null {
  return Action.safeParse(written.split(":")).data ?? null;
}
