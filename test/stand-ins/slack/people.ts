import type { MessageRef, Place } from "../../../bots/conversation/chat.ts";
import type { SayOptions, Seen, SeenForm } from "../chat-world.ts";
import { buttonsOf, emojiOfName, encode, nameOfEmoji, pingsOf, visibleText } from "./display.ts";
import type { Events } from "./events.ts";
import type { Kind, Transport } from "./transports.ts";
import { bot, directChannel, type Json, otherBot, type Stored, team, threadOf, type Workspace } from "./workspace.ts";

/** What people do and see. */
export function people(workspace: Workspace, events: Events, transport: Transport) {
  const asSeen = new WeakMap<MessageRef, Stored>();

  function stored({ channel, id }: MessageRef): Stored {
    const message = workspace.find(channel, id);
    if (!message) throw new Error(`There is no message ${id} in ${channel}`);
    return message;
  }

  function see(message: Stored): Seen {
    const { channel, wire, reactions, pings, edits } = message;
    const seen = {
      channel,
      thread: threadOf(wire),
      id: wire.ts,
      byBot: wire.user === bot.user,
      text: visibleText(wire),
      buttons: buttonsOf(wire).map((button) => button.text.text),
      reactions: [...new Set(reactions.map(({ name }) => emojiOfName(name)))],
      pings,
      files: (wire.files ?? []).map(({ id, name }: Json) => ({ name, text: String(workspace.files.get(id)?.content) })),
      edits,
    };
    asSeen.set(seen, { ...message });
    return seen;
  }

  async function interact(kind: Kind, user: string, payload: Json): Promise<Json> {
    const trigger_id = workspace.newId("trigger.");
    workspace.triggers.set(trigger_id, { user, expires: Date.now() + 3000 });
    const who =
      kind === "interactive" ? { team, user: { id: user, team_id: team.id } } : { team_id: team.id, user_id: user };
    const answer = await transport.send(kind, { api_app_id: bot.app, trigger_id, ...who, ...payload });
    if (answer === null) throw new Error("The app did not respond within three seconds");
    return answer;
  }

  function responseUrl(user: string, channel: string, pressed?: Stored): string {
    const id = workspace.newId("R");
    workspace.responseUrls.set(id, { user, channel, uses: 0, pressed });
    return `${workspace.url}/respond/${id}`;
  }

  function openForm(user: string): SeenForm | null {
    const view = workspace.views.get(user);
    if (!view) return null;
    const fields = inputsOf(view).map(({ block_id, label, element, optional }) => ({
      name: block_id,
      label: label.text,
      value: element.initial_value ?? "",
      required: !optional,
    }));
    return { title: view.title.text, submit: view.submit.text, fields };
  }

  return {
    mention: (user: string) => `<@${user}>`,
    messages: (place: Place) => workspace.at(place).map(see),
    privateMessages: (user: string) => workspace.messages.filter(({ onlyFor }) => onlyFor === user).map(see),
    directMessages: (user: string) => workspace.at({ channel: directChannel(user), thread: null }).map(see),
    payloadOf: (message: MessageRef) => stored(message).wire,
    openForm,

    openHome: (user: string) =>
      events.emit({ type: "app_home_opened", user, channel: directChannel(user), tab: "home" }),

    home(user: string) {
      const home = workspace.homes.get(user);
      return home ? see(home) : null;
    },

    async command(user: string, channel_id: string, text: string) {
      const response_url = responseUrl(user, channel_id);
      await interact("slash_commands", user, { command: "/kapso", channel_id, text: encode(text), response_url });
    },

    async say(user: string, place: Place, typed: string, options: SayOptions = {}): Promise<MessageRef> {
      if (!workspace.channels.has(place.channel)) throw new Error(`There is no channel ${place.channel}`);
      if (place.thread !== null) stored({ ...place, id: place.thread });
      const text = (options.mentionBot ? `<@${bot.user}> ` : "") + encode(typed);
      const files = options.files?.map(({ name, content }) => {
        const id = workspace.newId("F");
        workspace.files.set(id, { name, length: content.length, content: Buffer.from(content) });
        return workspace.describeFile(id);
      });
      const author = options.asBot ? { user: otherBot.user, bot_id: otherBot.id } : { user };
      const subtype = options.broadcast ? "thread_broadcast" : files && "file_share";
      const message = workspace.add(place, { ...author, text, files, subtype }, { pings: pingsOf({ text }) });
      await events.said(message, options.deliver);
      return { channel: place.channel, thread: threadOf(message.wire), id: message.wire.ts };
    },

    edit: async (message: MessageRef, typed: string) => events.edited(stored(message), { text: encode(typed) }),

    unfurl: async (message: MessageRef) => events.changed(stored(message), { attachments: [{ title: "A preview" }] }),

    async react(user: string, message: MessageRef, emoji: string, options?: { deliver: "never" }) {
      if (options) stored(message).reactions.push({ name: nameOfEmoji(emoji), user });
      else await events.reacted(stored(message), user, nameOfEmoji(emoji));
    },

    async press(user: string, ref: MessageRef, label: string) {
      const { channel, wire, onlyFor } = asSeen.get(ref) ?? stored(ref);
      const button = buttonsOf(wire).find(({ text }) => text.text === label);
      if (!button || (onlyFor && onlyFor !== user)) throw new Error(`${user} sees no "${label}" button on ${ref.id}`);
      const actions = [{ ...button, block_id: "generated", action_ts: workspace.newTimestamp() }];
      const where = { message_ts: wire.ts, thread_ts: wire.thread_ts, channel_id: channel };
      const surface =
        wire.type === "home"
          ? { container: { type: "view", view_id: wire.ts }, view: wire }
          : {
              channel: { id: channel },
              container: { type: "message", ...where, is_ephemeral: Boolean(onlyFor) },
              message: onlyFor ? undefined : wire,
              response_url: responseUrl(user, channel, workspace.find(channel, wire.ts)),
            };
      await interact("interactive", user, { type: "block_actions", actions, ...surface });
    },

    async submit(user: string, typed: Record<string, string>): Promise<Record<string, string> | null> {
      const view = workspace.views.get(user);
      if (!view) throw new Error(`${user} has no form open`);
      const inputs = inputsOf(view);
      const unknown = (names: string[]) => names.find((name) => !inputs.some(({ block_id }) => block_id === name));
      if (unknown(Object.keys(typed))) throw new Error(`The form has no field ${unknown(Object.keys(typed))}`);

      const values: Json = {};
      for (const { block_id, element, optional } of inputs) {
        element.initial_value = typed[block_id] ?? element.initial_value;
        if (!element.initial_value && !optional) return { [block_id]: "Please complete this required field." };
        values[block_id] = { [element.action_id]: { type: element.type, value: element.initial_value || null } };
      }
      const payload = { type: "view_submission", view: { ...view, state: { values } }, response_urls: [] };
      const { response_action, errors } = await interact("interactive", user, payload);
      if (response_action !== "errors") {
        if (workspace.views.get(user) === view) workspace.views.delete(user);
        return null;
      }
      if (unknown(Object.keys(errors))) throw new Error("The app gave an error for a field that the form lacks");
      return errors;
    },

    deleteMessage: (message: MessageRef) => void events.deleted(stored(message)),
  };
}

function inputsOf(view: Json): Json[] {
  return view.blocks.filter(({ type }: Json) => type === "input");
}
