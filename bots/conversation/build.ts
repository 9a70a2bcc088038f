import { setTimeout as delay } from "node:timers/promises";
import { InputError, quote } from "../../config/input-error.ts";
import { nearest } from "../../config/nearest.ts";
import type { BriefDraft } from "../../src/brief/brief.ts";
import { asGuest, permit } from "../../src/people/rights.ts";
import { describeResume } from "../../src/record/resume-words.ts";
import { accepted } from "../../src/service/refused.ts";
import { readBuildFlags } from "../../src/words/build-flags.ts";
import { type ChatLine, readChatLine } from "../../src/words/chat-line.ts";
import type { Flags } from "../../src/words/commands.ts";
import { buildForm } from "../cards/build-form.ts";
import { saying } from "../cards/plain.ts";
import type { Interaction, Submission } from "./chat.ts";
import { answering, callerFor, type Desk, rememberMs } from "./desk.ts";

type Asker = Omit<Interaction, "openForm">;

/** A form must open within three seconds, so a repository that is slow to read gives an empty one. */
const briefWaitMs = 1500;

export async function build(desk: Desk, asker: Interaction, line: ChatLine): Promise<void> {
  const { words } = line;
  const flags = withMoreFlags(line.flags);
  const caller = callerFor(desk, asker.user);
  if (!asGuest(desk.settings(), caller)) accepted(permit(desk.settings(), caller, "build", { project: null }));
  if (words.length === 0 && Object.keys(flags).length === 0) return openForm(desk, asker);
  if (flags.resume) return resume(desk, asker, { words, flags });

  const { project, rest } = splitProject(desk, asker, words);
  if (rest.length > 0 && flags.objective) {
    throw new InputError("The objective is given twice, as words and with --objective. Keep one.");
  }
  await start(desk, asker, project, rest.length > 0 ? { ...flags, objective: rest.join(" ") } : flags);
}

/** A mistake in a field keeps the form open. What takes longer to find out is told privately. */
export async function submitBuild(desk: Desk, form: Submission): Promise<Record<string, string> | null> {
  const { project: typed = "", flags: more = "", ...fields } = form.values;
  const flags: Flags = {};
  const errors: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...fields, flags: more })) {
    try {
      const given = name === "flags" ? readMoreFlags(value) : { [name]: value };
      readBuildFlags(given);
      Object.assign(flags, given);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors[name] = error.message.replace(`--${name}: `, "");
    }
  }
  if (Object.keys(errors).length > 0) return errors;

  await answering(desk, form, () => start(desk, form, form.action.split(":")[1] || typed.trim(), flags));
  return null;
}

/** A service that offers flags as options may have too few for all, and takes the rest as one typed line. */
function withMoreFlags({ more, ...flags }: Flags): Flags {
  for (const [name, value] of Object.entries(more ? readMoreFlags(String(more)) : {})) {
    if (name in flags && !Array.isArray(value)) throw new InputError(`--${name}: it is given twice. Keep one.`);
    flags[name] = Array.isArray(value) ? [flags[name] ?? [], value].flat().map(String) : value;
  }
  return flags;
}

/** What the form cannot use is refused: a stray `minimize` that was passed over would climb the wrong way. */
function readMoreFlags(typed: string): Flags {
  const { command, words, flags } = readChatLine(`build ${typed}`);
  if (command === "help") throw new InputError("`/kapso help build` lists the flags.");
  if (words[0]) throw new InputError(`${quote(words[0])} is not a flag. Start each with two dashes, like --minimize.`);
  if (flags.resume) throw new InputError("This form starts a new campaign. Type `/kapso build --resume CAMPAIGN`.");
  return flags;
}

async function start(desk: Desk, asker: Asker, project: string, flags: Flags): Promise<void> {
  const { draft, agent, base, tools } = readBuildFlags(flags);
  const home = { service: desk.chat.service, channel: asker.place.channel };
  if (!(await desk.chat.canPost(home.channel))) {
    throw new InputError("I cannot post in this channel, so nothing was started. Invite me to it, then try again.");
  }
  if (!(await desk.values.once(`build/${home.service}/${asker.id}`, rememberMs))) return;
  const order = { what: { project }, draft, agent, base, tools, home };
  await desk.service.build(callerFor(desk, asker.user), order);
}

async function resume(desk: Desk, asker: Asker, { words, flags }: Omit<ChatLine, "command">): Promise<void> {
  const { resume: id, base, draft, agent, tools } = readBuildFlags(flags);
  if (words.length > 0 || base) {
    throw new InputError("--resume takes a budget, a target or an agent, and nothing else.");
  }
  const done = await desk.service.resume(callerFor(desk, asker.user), id ?? "", { draft, agent, tools });
  await asker.respond(saying(describeResume(done)));
}

async function openForm(desk: Desk, asker: Interaction): Promise<void> {
  const names = desk.settings().projects.map(({ name }) => name);
  if (names.length === 0) {
    throw new InputError("There is no project yet. Ask Kapso's operator to add one under `projects`.");
  }
  const project = projectOfChannel(desk, asker) ?? onlyOne(names);
  const empty = delay<BriefDraft>(briefWaitMs, {}, { ref: false });
  const draft = project ? await Promise.race([desk.service.draft(callerFor(desk, asker.user), project), empty]) : {};
  await asker.openForm(buildForm(project, names, draft));
}

/** In a project's own channel its name may be left out, unless the first word looks like a try at one. */
function splitProject(desk: Desk, asker: Asker, words: string[]): { project: string; rest: string[] } {
  const [first, ...rest] = words;
  const names = desk.settings().projects.map(({ name }) => name);
  const own = projectOfChannel(desk, asker);
  if (first && (!own || rest.length === 0 || nearest(first, names))) return { project: first, rest };
  const project = own ?? onlyOne(names);
  if (!project) {
    throw new InputError(`Name a project: \`/kapso build PROJECT\`. There are: ${names.join(", ") || "none"}.`);
  }
  return { project, rest: words };
}

function projectOfChannel({ settings }: Desk, { place }: Asker): string | null {
  return onlyOne(settings().projects.filter(({ channels }) => channels.includes(place.channel)))?.name ?? null;
}

function onlyOne<T>([first, ...others]: T[]): T | null {
  return others.length === 0 ? (first ?? null) : null;
}
