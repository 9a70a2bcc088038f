import { expect, test } from "vitest";
import { startSlack } from "../../stand-ins/slack/slack.ts";
import { story } from "./story.ts";

test("on Slack over signed HTTP, a form, a reply and a button take a campaign to its goal", async () => {
  const stage = await story({ start: () => startSlack({ mode: "http", eventsUrl: () => eventsUrl }) });
  const { world, hub, puppet, member, stranger, request, sees, receipts } = stage;
  const eventsUrl = `${hub.url}/slack/events`;
  await world.connected();

  const body = new URLSearchParams({ command: "/kapso", text: "build churn", user_id: stranger });
  expect((await fetch(eventsUrl, { method: "POST", body })).status).toBe(401);

  await world.command(member, world.channel, "build");
  await expect.poll(() => world.openForm(member)).not.toBeNull();
  await world.submit(member, { objective: "raise AUC" });
  await stage.pause(await puppet.next(), "env:KEY", "env:OTHER");

  const [key, other] = [await request("env:KEY"), await request("env:OTHER")];
  await world.say(member, key.thread, "added", { deliver: "retry-only", mentionBot: true });
  await world.press(member, other.card, "Done");
  const resumed = await puppet.next();
  expect(resumed.prompt.match(/^> .*/gm)).toEqual(["> added"]);

  await resumed.score(0.9);
  await sees("churn-1: goal achieved");
  expect(receipts(key.thread)).toHaveLength(1);
});
