// The least that a bot can do without losing a reply: one synced write, and then the acknowledgement.
import { App } from "@slack/bolt";
import { Redis } from "ioredis";

const { SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_APP_TOKEN, REDIS_SOCKET } = process.env;
const redis = new Redis(REDIS_SOCKET);
const clientOptions = { slackApiUrl: SLACK_API_URL };
const app = new App({ token: SLACK_BOT_TOKEN, appToken: SLACK_APP_TOKEN, socketMode: true, clientOptions });

// Bolt acknowledges an event before its listeners run, so this holds that back, as Kapso does.
const processEvent = app.processEvent.bind(app);
app.processEvent = (delivery) => processEvent({ ...delivery, ack: async () => {} }).then(() => delivery.ack());
app.event("message", ({ event }) => redis.set(`bare:${event.ts}`, event.text));
await app.start();
