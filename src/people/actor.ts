import { z } from "zod";
import { chatServices } from "../../config/settings.ts";

/** Who did something, and through which door. Kapso's own jobs are no actor. */
export const Actor = z.object({
  name: z.string(),
  door: z.enum([...chatServices, "terminal", "library"]),
});
export type Actor = z.infer<typeof Actor>;
