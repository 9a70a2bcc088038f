import type { z } from "zod";

/** Something that an agent can call. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** What it returns, or the message of what it throws, is what the agent reads. */
  call(input: Input): Promise<string>;
}
