import { z } from "zod";
import { quote } from "../../../config/input-error.ts";
import { type Campaign, itemOf } from "../../../src/campaign/campaign.ts";
import type { Session } from "../../../src/campaign/tasks.ts";
import { subjectOf } from "../../../src/inbox/items.ts";
import { sessionName } from "../../../src/record/item-json.ts";
import { Refused } from "../../../src/service/refused.ts";
import { clip } from "../../../src/text/clip.ts";
import type { Visit } from "../../desk.ts";
import type { Conversation } from "../shapes.ts";

type Turn = Conversation["turns"][number];

const mostTurns = 500;
const longestTurn = 8000;

export async function conversationView(visit: Visit, campaign: Campaign, name: string): Promise<Conversation> {
  const session = campaign.tasks
    .filter((task) => task.kind === "session")
    .find((each) => sessionName(campaign, each) === name);
  if (!session) {
    throw new Refused({
      code: "not_found",
      message: `${campaign.id} has no session ${quote(name)}. Its trace names them.`,
    });
  }
  const { role, agent, state, save } = session;
  const isKnown = save && (agent.kind === "claude-code" || agent.kind === "codex");
  const all = isKnown
    ? (await visit.transcript(campaign, save.transcript)).split("\n").flatMap(turnsIn)
    : fromLog(campaign, session);
  const turns = all.slice(-mostTurns).map(({ kind, text }) => ({ kind, text: clip(text, longestTurn) }));
  return { session: name, role, agent: agent.kind, state, turns, left_out: all.length - turns.length };
}

/** For an agent whose transcript has no known form: what it asked, and what people told it. */
function fromLog(campaign: Campaign, { id, asked, role, experiment }: Session): Turn[] {
  const told = (item: number | null): Turn[] =>
    campaign.messages
      .filter((message) => message.item === item && message.handedTo.includes(id))
      .map(({ text }) => ({ kind: "prompt", text: text || "(done)" }));
  const summary = role === "implement" && campaign.experiments[experiment ?? -1]?.submission?.summary;
  return [
    ...asked.flatMap((number): Turn[] => [
      { kind: "agent", text: subjectOf(itemOf(campaign, number)) },
      ...told(number),
    ]),
    ...told(null),
    ...(summary ? [{ kind: "agent" as const, text: summary }] : []),
  ];
}

const Text = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).catch("");

/** A block of one of Claude Code's messages, or one of Codex's response items. */
const Part = z.object({
  type: z.string(),
  role: z.string().optional(),
  name: z.string().optional(),
  text: Text,
  content: Text,
  output: Text,
  input: z.unknown().optional(),
  arguments: z.unknown().optional(),
});
type Part = z.infer<typeof Part>;

const Line = z.union([
  z.object({ type: z.literal("response_item"), payload: Part }).transform(({ payload }) => [payload]),
  z
    .object({
      type: z.enum(["user", "assistant"]),
      message: z.object({ content: z.union([z.string(), Part.array()]) }),
    })
    .transform(({ type: role, message: { content } }) =>
      (typeof content === "string" ? [Part.parse({ type: "text", text: content })] : content).map((part) => ({
        ...part,
        role,
      })),
    ),
]);

function turnsIn(line: string): Turn[] {
  try {
    return (Line.safeParse(JSON.parse(line)).data ?? []).flatMap(turnOf).filter(({ text }) => text.trim() !== "");
  } catch {
    // The last line of a run that was killed may be cut short.
    return [];
  }
}

function turnOf({ type, role, name, input, arguments: given = input, ...part }: Part): Turn[] {
  const texts = [part.text, part.content, part.output]
    .flat()
    .map((each) => (typeof each === "string" ? each : each.text));
  const text = texts.filter(Boolean).join("\n");
  if (/_(result|output)$/.test(type)) return [{ kind: "result", text }];
  if (name)
    return [{ kind: "call", text: `${name} ${typeof given === "string" ? given : JSON.stringify(given ?? {})}` }];
  return role === "user" || role === "assistant" ? [{ kind: role === "user" ? "prompt" : "agent", text }] : [];
}
