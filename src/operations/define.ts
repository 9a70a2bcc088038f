import { z } from "zod";
import type { RequestContext } from "../service/request-context.ts";

/** One thing that a person can ask for. Each is both a route of the API and a tool of the MCP server. */
export interface Operation<Input extends z.ZodRawShape = z.ZodRawShape, Output extends object = object> {
  name: string;
  summary: string;
  /** `:id` takes the input's field of that name. The rest come in a POST's body, and otherwise in the query. */
  route: `${"GET" | "POST" | "DELETE"} /api/${string}`;
  input: Input;
  /** Fields that a POST also takes in its query. */
  query?: (keyof Input & string)[];
  output: z.ZodType<Output>;
  run(context: RequestContext, input: z.output<z.ZodObject<Input>>): Promise<NoInfer<Output>>;
}

export function operation<Input extends z.ZodRawShape, Output extends object>(
  given: Operation<Input, Output>,
): Operation {
  return given as unknown as Operation;
}

/** A query has only text, so `1` and `true` both switch it on. */
export function flag(description: string): z.ZodType<boolean> {
  return z.union([z.boolean(), z.stringbool()], "expected true or false").default(false).describe(description);
}

export const page = {
  cursor: z
    .string()
    .regex(/^[\w-]{1,64}(\.\d{1,9})?$/, "pass an answer's `next_cursor`")
    .optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
};

export const everyone = flag("For an admin: everyone's items");
export const allowSecret = flag("Send it even though it looks like a token");
