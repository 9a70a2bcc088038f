import { z } from "zod";
import { InputError, quote } from "../../lib/errors/input-error.ts";
import { suggest } from "../../lib/errors/nearest.ts";
import { checkInput } from "../../lib/files/check-input.ts";
import type { CommandName } from "../commands/commands.ts";
import { permit } from "../rules/policy/rights.ts";
import { accepted } from "../service/refused.ts";
import type { RequestContext } from "../service/request-context.ts";
import { campaignOperations } from "./campaigns.ts";
import type { Operation, Typed } from "./define.ts";
import { followOnOperations } from "./follow-on.ts";
import { hubOperations } from "./hub.ts";
import { inboxOperations } from "./inbox.ts";
import { localOperations } from "./local.ts";
import { readingOperations } from "./reading.ts";

const all = [
  ...inboxOperations,
  ...campaignOperations,
  ...followOnOperations,
  ...readingOperations,
  ...localOperations,
  ...hubOperations,
];

export const operations = all as unknown as Operation[];

export type ApiOperation = Operation & Required<Pick<Operation, "route">>;
export const apiOperations = operations.filter((each): each is ApiOperation => each.route !== undefined);

/** Each operation's input and output, by its name. */
export type Signatures = {
  [Each in (typeof all)[number] as Each["name"]]: {
    input: z.input<z.ZodObject<Each["input"]>>;
    output: z.output<Each["output"]>;
  };
};

export interface Performed {
  output: object;
  words: string;
}

/** Checks the caller's right, and runs an operation on input that its schema has read. */
export async function perform(
  context: RequestContext,
  { right, route, run }: Operation,
  input: Record<string, unknown>,
): Promise<object> {
  const { service, caller, settings } = context;
  // An item's id begins with its campaign's.
  const id = route?.includes("/api/inbox/") ? (input.id as string | undefined)?.split(".")[0] : input.id;
  if (typeof id === "string") await service.campaign(caller, id, right);
  else accepted(permit(settings(), caller, right, { project: null }));
  return run(context, input);
}

export async function performByName(
  context: RequestContext,
  name: string,
  given: unknown,
  among: Operation[] = operations,
): Promise<object> {
  const operation = among.find((each) => each.name === name);
  if (!operation) {
    const fix = suggest(
      name,
      apiOperations.map((each) => each.name),
    );
    throw new InputError(`This hub has no operation ${quote(name)}. ${fix} If Kapso was upgraded, restart the hub.`);
  }
  const input = checkInput(z.strictObject(operation.input), { value: given, placeOf: () => name });
  return operation.output.parse(await perform(context, operation, input));
}

/** Runs a command that needs no code of its own at the door. */
export async function performCommand(context: RequestContext, command: string, typed: Typed): Promise<Performed> {
  for (const { name, commands, words } of operations) {
    const inputFor = commands?.[command as CommandName];
    if (!inputFor) continue;
    const output = await performByName(context, name, inputFor(typed));
    return { output, words: words?.(output) ?? ("said" in output ? String(output.said) : "") };
  }
  throw new InputError(`This hub has no command ${quote(command)}. If Kapso was upgraded, restart the hub.`);
}
