import { z } from "zod";
import { choice, numeric, onOff, readWith, section, text } from "./files/fields.ts";
import { InputError, quote } from "./input-error.ts";
import { nearest } from "./nearest.ts";
import { Agents } from "./sections/agents.ts";
import { People } from "./sections/people.ts";
import { findPerson, Projects } from "./sections/projects.ts";
import { notSupported, orNone, readChoice } from "./values/choice.ts";
import { readDuration } from "./values/duration.ts";
import { readCount, readMoney, readNumber } from "./values/number.ts";

const slots = numeric((written) => readCount(written, 1000));

const Tools = section({
  notify_user: onOff.describe("Lets an agent send a notice and carry on."),
  ask_user: onOff.describe("Lets an agent ask a question and wait."),
});

/** The config as it is written, once the defaults are under it. A new key goes here and in defaults.yaml. */
export const ConfigFile = section({
  projects: Projects.describe("The repositories that people may build, by name."),
  people: People.describe("Who may build and answer."),
  agents: Agents,
  inbox: section({
    enabled: onOff.describe("Whether an agent may pause to ask for what it needs."),
    stop_grace_seconds: numeric(readGrace).describe("How long a session that asked has to finish its turn."),
    registry: text(1000).nullish().describe("The list of campaigns. Default: campaigns.jsonl under KAPSO_HOME."),
  }),
  tools: z.union([Tools, onOff.transform((on) => ({ notify_user: on, ask_user: on }))]),
  approvals: section({ mode: onlyChoice("auto"), allow_self: onOff, expire: readWith(readDuration) }),
  guests: onlyChoice("refuse"),
  limits: section({ daily_cost_usd: numeric(orNone(readMoney)).describe("US dollars a day, or none.") }),
  sandbox: choice(["auto", "bubblewrap", "none"], { bwrap: "bubblewrap" }),
  concurrency: section({ sessions: slots, evaluations: slots }).describe("Jobs that one worker runs at once."),
}).transform((config, context) => {
  for (const [project, { members }] of Object.entries(config.projects)) {
    members?.forEach((member, index) => {
      if (findPerson(config.people, member)) return;
      const names = config.people.map(({ name }) => name);
      const match = nearest(member, names);
      const message = `${quote(member)} is not in \`people\`. ${match ? `Did you mean \`${match}\`?` : "Add them there."}`;
      context.addIssue({ code: "custom", path: ["projects", project, "members", index], message });
    });
  }
  return config;
});

/** A setting whose other choice, `ask`, this version cannot honour. */
function onlyChoice(supported: string): z.ZodType<string> {
  return readWith((written) => {
    if (/^ask$/i.test(written.trim())) throw notSupported("ask", `\`${supported}\``);
    return readChoice(written, [supported]);
  }).meta({ examples: [supported] });
}

function readGrace(written: string): number {
  const seconds = /[a-z]$/i.test(written.trim()) ? readDuration(written) / 1000 : readNumber(written);
  if (seconds >= 0 && seconds <= 86_400) return seconds;
  throw new InputError(`${quote(written)} is out of range. Write a number of seconds from 0 to 86400.`);
}
