import { z } from "zod";
import { chatServices } from "../../config/settings.ts";

/** Who did something, and through which door. Kapso's own jobs have no actor. */
export const Actor = z.object({
  name: z.string(),
  door: z.enum([...chatServices, "terminal", "library", "console", "api", "mcp", "github"]),
  /** Their id on that door, when the config does not list them by name. */
  user: z.string().optional(),
});
export type Actor = z.infer<typeof Actor>;
