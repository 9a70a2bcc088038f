import { quote } from "../../../config/input-error.ts";
import { type Campaign, itemOf } from "../../../src/campaign/campaign.ts";
import type { Session } from "../../../src/campaign/tasks.ts";
import { subjectOf } from "../../../src/inbox/items.ts";
import { sessionName } from "../../../src/record/item-json.ts";
import { Refused } from "../../../src/service/refused.ts";
import { clip } from "../../../src/text/clip.ts";
import type { Visit } from "../../desk.ts";
import type { Conversation } from "../shapes.ts";
import { type Turn, turnsOfTranscript } from "./transcript.ts";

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
    ? turnsOfTranscript(await visit.transcript(campaign, save.transcript))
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
