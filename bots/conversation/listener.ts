import { submitBuild } from "./build.ts";
import type { Listener } from "./chat.ts";
import { hearCommand } from "./commands.ts";
import { answering, type Desk } from "./desk.ts";
import { hearEdit, hearMessage } from "./messages.ts";
import { hearButton, hearReaction } from "./presses.ts";

/** The conversation, the same on every chat service. */
export function listenerFor(desk: Desk): Listener {
  return {
    command: (command) => answering(desk, command, () => hearCommand(desk, command)),
    button: (press) => answering(desk, press, () => hearButton(desk, press)),
    form: (form) => submitBuild(desk, form),
    message: (message) => hearMessage(desk, message),
    edit: (message) => hearEdit(desk, message),
    reaction: (reaction) => hearReaction(desk, reaction),
  };
}
