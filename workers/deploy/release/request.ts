import { existsSync } from "node:fs";
import { z } from "zod";
import { InputError, quote } from "../../../lib/errors/input-error.ts";
import type { DeployRequest } from "../../../src/ports/deployments.ts";
import { TargetName } from "./release.ts";

const command = z.string().regex(/^[^\0]*$/, "remove the NUL character");

const Checked = z.object({
  target: z.enum(TargetName.options, "write local or docker"),
  start: command.trim().min(1, "give a command that listens on $PORT"),
  setup: command.nullable(),
  mounts: z.array(z.string().refine(existsSync, { error: ({ input }) => `${input} does not exist on this machine` })),
  call: z
    .object({
      method: z.string().regex(/^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/i, "write a method such as GET or POST"),
      path: z.string().regex(/^\/[!-~]{0,2000}$/, "write a percent-encoded path that starts with /"),
    })
    .nullable(),
});

export function checkRequest(request: DeployRequest): void {
  const [issue] = Checked.safeParse(request).error?.issues ?? [];
  if (issue) throw new InputError(`${request.campaign} was not deployed. ${issue.path.join(".")}: ${issue.message}.`);
}

/** It becomes the name of a folder and of a container. */
export function checkCampaign(campaign: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,127}$/.test(campaign)) return campaign;
  throw new InputError(`${quote(campaign)} is not a campaign's id. Write one such as churn-7.`);
}
