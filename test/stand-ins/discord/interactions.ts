import { checkChoices, checkMessage, checkModal } from "./checks.ts";
import type { Gateway } from "./gateway.ts";
import { ApiError, bot, ephemeral, type Guild, type Json, type Stored, server, userJson } from "./guild.ts";
import { type Route, rewrite, shown } from "./routes.ts";

interface Pending {
  type: number;
  user: string;
  channel: string;
  /** The message whose button was pressed, or that the first response made. */
  original?: Stored;
  state: "waiting" | "answered" | "expired";
  answer(data: Json): void;
}

export const kinds = { command: 2, press: 3, autocomplete: 4, submit: 5 };
const loading = 128;

/** Commands, presses and forms, and the routes that answer them, which take the interaction's token. */
export function createInteractions(guild: Guild, gateway: Gateway) {
  const pending = new Map<string, Pending>();
  const forms = new Map<string, { modal: Json; channel: string; pressed?: Stored }>();

  function reply({ user, channel }: Pending, body: Json, flags = body.flags ?? 0): Stored {
    return guild.add(channel, bot.id, { ...shown(body), flags }, { onlyFor: flags & ephemeral ? user : undefined });
  }

  function callBack(asked: Pending | undefined, { type, data }: Json): void {
    if (!asked || asked.state === "expired") throw new ApiError(404, 10062, "Unknown interaction");
    if (asked.state === "answered")
      throw new ApiError(400, 40060, "Interaction has already been acknowledged", "twice");
    const allowed =
      asked.type === kinds.autocomplete
        ? [8]
        : [4, 5, ...(asked.original ? [6, 7] : []), ...(asked.type === kinds.submit ? [] : [9])];
    if (!allowed.includes(type)) throw new ApiError(400, 50035, "Invalid Form Body", `response type ${type}`);

    if (type === 4) {
      checkMessage(data);
      asked.original = reply(asked, data);
    }
    if (type === 5) asked.original = reply(asked, { content: "kapso is thinking..." }, (data?.flags ?? 0) | loading);
    if (type === 7) rewrite(asked.original, data);
    if (type === 8) checkChoices(data.choices);
    if (type === 9) {
      checkModal(data);
      forms.set(asked.user, { modal: data, channel: asked.channel, pressed: asked.original });
    }
    asked.state = "answered";
    asked.answer(data);
  }

  function answered(token: string): Pending {
    const asked = pending.get(token);
    if (asked?.state === "expired") throw new ApiError(401, 50027, "Invalid Webhook Token");
    if (asked?.state !== "answered") throw new ApiError(404, 10015, "Unknown Webhook");
    return asked;
  }

  function originalOf(token: string): Stored {
    const { original } = answered(token);
    if (!guild.messages.includes(original)) throw new ApiError(404, 10008, "Unknown Message");
    return original;
  }

  const routes: Route[] = [
    { path: "POST /interactions/*/*/callback", handle: ({ parts, body }) => callBack(pending.get(parts[1]), body) },
    { path: "DELETE /webhooks/*/*/messages/@original", handle: ({ parts }) => guild.remove(originalOf(parts[1])) },
    {
      path: "PATCH /webhooks/*/*/messages/@original",
      handle({ parts, body }) {
        const original = originalOf(parts[1]);
        rewrite(original, body);
        original.wire.flags &= ~loading;
        return guild.messageJson(original);
      },
    },
    {
      path: "POST /webhooks/*/*",
      handle({ parts, body }) {
        checkMessage(body);
        return guild.messageJson(reply(answered(parts[1]), body));
      },
    },
  ];

  /** Gives the data of the bot's first response. */
  function interact(type: number, user: string, channel: string, data: Json, pressed?: Stored): Promise<Json> {
    const id = guild.newId();
    const token = `interaction-${id}`;
    const who =
      guild.channels.get(channel).type === 1
        ? { user: userJson(user), context: 1 }
        : { member: { user: userJson(user), roles: [], permissions: "0" }, guild_id: server.id, context: 0 };

    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => {
          asked.state = "expired";
          reject(new Error("The application did not respond"));
        },
        gateway.isListening() ? 3000 : 0,
      );
      const answer = (data: Json) => {
        clearTimeout(timer);
        resolve(data);
      };
      const asked: Pending = {
        type,
        user,
        channel,
        original: pressed && guild.find(pressed.wire.id),
        state: "waiting",
        answer,
      };
      pending.set(token, asked);
      if (!gateway.isListening()) return;
      void gateway.dispatch("INTERACTION_CREATE", {
        ...{ id, token, type, data, ...who, application_id: bot.application, version: 1, locale: "en-GB" },
        ...{
          channel_id: channel,
          channel: guild.channelJson(channel),
          app_permissions: String(guild.grantedIn(channel)),
        },
        ...{
          message: pressed && guild.messageJson(pressed),
          entitlements: [],
          authorizing_integration_owners: { 0: server.id },
        },
      });
    });
  }

  function expire(): void {
    for (const asked of pending.values()) asked.state = "expired";
  }

  return { routes, interact, forms, expire };
}
export type Interactions = ReturnType<typeof createInteractions>;
