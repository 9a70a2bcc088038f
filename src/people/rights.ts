import type { ChatService, Person, Settings } from "../../config/settings.ts";
import { type Refusal, refuse } from "../campaign/decision.ts";
import type { Actor } from "./actor.ts";

/** Who a door says is there. Whoever has the hub's own terminal has its config too, and so is an admin. */
export type Caller = { door: ChatService; user: string } | { door: "terminal" | "library"; name: string };

export type Act = "read" | "build" | "answer" | "stop";

export interface Scope {
  project: string | null;
  owner?: Actor;
}

/** People and their roles are read live, so removing someone takes effect on their next act. */
export function permit(settings: Settings, caller: Caller, act: Act, scope: Scope): Actor | { refusal: Refusal } {
  if ("name" in caller) return { name: caller.name, door: caller.door };

  const person = settings.people.find((each) => each[caller.door] === caller.user);
  if (!person) {
    const line = `- { name: YOUR_NAME, role: member, ${caller.door}: "${caller.user}" }`;
    return refuse("not_allowed", `Kapso does not know you. Ask its operator to add this under \`people\`: \`${line}\``);
  }
  const obstacle = person.role === "admin" ? null : obstacleFor(settings, person, act, scope);
  return obstacle ? refuse("not_allowed", obstacle) : { name: person.name, door: caller.door };
}

/** The ids to call on for a campaign's owner. An owner with no account on that service leaves it to the admins. */
export function whoAnswersFor({ people }: Settings, owner: Actor, service: ChatService): string[] {
  const own = people.find(({ name }) => name === owner.name)?.[service];
  return own ? [own] : people.flatMap((person) => (person.role === "admin" && person[service]) || []);
}

function obstacleFor({ projects }: Settings, person: Person, act: Act, { project, owner }: Scope): string | null {
  const members = projects.find(({ name }) => name === project)?.members;
  if (members && !members.includes(person.name)) {
    return `You are not a member of ${project}. Ask Kapso's operator to add ${person.name} to its \`members\`.`;
  }
  if (act === "read") return null;
  if (person.role === "viewer") {
    return `Viewers can only read. Ask Kapso's operator to give ${person.name} \`role: member\`.`;
  }
  if (act === "stop" && owner && owner.name !== person.name) {
    return `Only ${owner.name}, who started this campaign, or an admin can stop or pause it.`;
  }
  return null;
}
