import type { ItemJson } from "./shapes.ts";

const titles: Record<ItemJson["kind"], string> = {
  request: "",
  question: " asks",
  notice: " notice",
  tool_call: " wants to run a step",
  job_start: " is held",
  access: " asks for access",
  failed: " failed",
  denied: " was refused a step",
  budget: " ran out",
};

export function itemTitle(item: ItemJson): string {
  const again = item.kind === "request" && item.previous_reply !== null ? " is still blocked" : "";
  return `${item.campaign} #${item.number}${again || titles[item.kind]}`;
}

/** What follows from how an item was settled. Null where its thread or its state says enough. */
export function nowHappening(item: ItemJson): string | null {
  const { state } = item;
  switch (item.kind) {
    case "tool_call":
      if (state === "approved") {
        return item.for_turn ? "It runs now, and similar calls pass until the turn ends." : "It runs now.";
      }
      if (state === "closed") return "Its run ended first, so it never ran.";
      return `${state === "expired" ? "Time ran out, so it" : "It"} never ran. The agent has been told, and goes on.`;
    case "job_start":
      return state === "approved" ? "The campaign goes ahead." : "The campaign is stopped, and any work is kept.";
    case "access":
      return state === "approved"
        ? "The session resumes with it, in this campaign only."
        : "The session goes on without it.";
    case "question":
      return state === "declined" ? "The agent uses its judgement, and says what it assumed." : null;
    case "budget":
      return state === "approved" ? "The campaign goes on." : null;
    default:
      return null;
  }
}
