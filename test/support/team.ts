import { expect, onTestFinished } from "vitest";
import type { Place } from "../../bots/conversation/chat.ts";
import type { ChatWorld, Seen } from "../stand-ins/chat-world.ts";
import { install, type Setup } from "./installation.ts";

/** A team in a chat service, with `kapso serve` connected to it. The admin is ana and the member ben. */
export async function team(world: ChatWorld, setup: Setup = {}) {
  onTestFinished(() => world.close());
  const kapso = install({
    ...setup,
    project: { channels: [world.channel], ...setup.project },
    config: { people: peopleOf(world), ...setup.config },
    env: { ...world.env, ...setup.env },
  });
  return { ...watching(world), kapso, hub: await kapso.serve() };
}

export function peopleOf({ service, users }: ChatWorld) {
  return [
    { name: "ana", role: "admin", [service]: users.admin },
    { name: "ben", role: "member", [service]: users.member },
    { name: "vic", role: "viewer", [service]: users.viewer },
  ];
}

/** Ways to wait for what the bot posts. */
export function watching(world: ChatWorld) {
  const channel: Place = { channel: world.channel, thread: null };

  async function appears(list: () => Seen[], text: string | RegExp) {
    const matches = (seen: Seen) =>
      seen.byBot && (typeof text === "string" ? seen.text.includes(text) : text.test(seen.text));
    const look = () => (list().some(matches) ? text : list().map((seen) => seen.text));
    await expect.poll(look).toBe(text);
    return list().findLast(matches) as Seen;
  }

  /** Waits for the bot's latest message there that holds this text. */
  const sees = (text: string | RegExp, place = channel) => appears(() => world.messages(place), text);
  const threadOf = (root: Seen): Place => ({ channel: root.channel, thread: root.id });

  return {
    world,
    channel,
    appears,
    sees,
    threadOf,
    /** Waits for a message that only this person sees. */
    isTold: (user: string, text: string | RegExp) =>
      appears(() => [...world.privateMessages(user), ...world.directMessages(user)], text),

    /** Waits for a request's headline, and for its card with both reactions. */
    async request(key: string) {
      const headline = await sees(`needs ${key}`);
      const thread = threadOf(headline);
      await expect.poll(() => world.messages(thread)[0]?.reactions).toEqual(["✅", "❌"]);
      return { headline, thread, card: world.messages(thread)[0] };
    },

    /** Waits for a question's headline, and for its card with its one reaction. */
    async question(words: string) {
      const headline = await sees(`asks: ${words}`);
      const thread = threadOf(headline);
      await expect.poll(() => world.messages(thread)[0]?.reactions).toEqual(["❌"]);
      return { headline, thread, card: world.messages(thread)[0] };
    },
  };
}
