import { InputError } from "../../config/input-error.ts";
import { may } from "../../src/people/rights.ts";
import { saying } from "../cards/plain.ts";
import { catchUpOn } from "./catch-up.ts";
import type { Listener } from "./chat.ts";
import { hearCommand } from "./commands.ts";
import { deckFor } from "./deck.ts";
import { answering, callerFor, type Desk, meet } from "./desk.ts";
import { hearForm } from "./forms.ts";
import { hearEdit, hearMessage } from "./messages.ts";
import { hearButton } from "./presses.ts";
import { hearReaction } from "./reactions.ts";

const mostSuggestions = 25;
const claimMs = 60_000;

/** The conversation, the same on every chat service. */
export function listenerFor(desk: Desk, stopped: AbortSignal): Listener {
  return {
    async command(command) {
      await meet(desk, command.user);
      await answering(desk, command, () => hearCommand(desk, command));
    },

    async button(press) {
      await meet(desk, press.user);
      await answering(desk, press, () => hearButton(desk, press));
    },

    async form(form) {
      await meet(desk, form.user);
      return hearForm(desk, form);
    },

    // Most of these are a channel's own talk, so their people are met only once they prove to be for the bot.
    message: (message) => hearMessage(desk, message),
    edit: (message) => hearEdit(desk, message),
    reaction: (reaction) => hearReaction(desk, reaction),
    claim: (id) => desk.values.once(`interaction/${desk.chat.service}/${id}`, claimMs),
    connected: catchUpOn(desk, stopped),

    async home(user) {
      await meet(desk, user);
      return deckFor(desk, user, { offset: 0, atHome: true }, { inPassing: true }).catch((error: unknown) => {
        if (error instanceof InputError) return saying(error.message);
        throw error;
      });
    },

    async suggest(user, what, typed) {
      await meet(desk, user);
      const settings = desk.settings();
      const caller = callerFor(desk, user);
      if (!may(settings, caller, "read", { project: null })) return [];
      const names =
        what === "project"
          ? settings.projects.flatMap(({ name }) => (may(settings, caller, "build", { project: name }) ? [name] : []))
          : (await desk.service.list(caller, "all", 100)).map(({ id }) => id);
      return names.filter((name) => name.includes(typed.toLowerCase())).slice(0, mostSuggestions);
    },
  };
}
