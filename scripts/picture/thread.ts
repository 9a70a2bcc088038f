// Plays one pause through a real hub and the Slack stand-in, and draws the messages that the bot sent.
import { chromium } from "playwright-core";
import { test } from "vitest";
import type { Place } from "../../bots/conversation/chat.ts";
import { packageFile } from "../../lib/package-files.ts";
import { findProgram } from "../../lib/programs.ts";
import { slack } from "../../test/bots/contract/services.ts";
import { story } from "../../test/bots/contract/story.ts";
import { slackPage } from "./slack-page.ts";

test("draw docs/images/thread.png", async () => {
  const stage = await story(slack, { files: { "score.txt": "0.71\n" } });
  const { world, channel, puppet, member, sees } = stage;
  await (await stage.build("churn Raise the churn model's ROC AUC --target 0.85")).score(0.78);
  await stage.pause(await puppet.next(), {
    key: "env:SUPPORT_DESK_TOKEN",
    hit: "GET /v2/tickets\n401 Unauthorized",
    tried: "The README's public export, which has no customer ids.",
    fix: "Add a read-only token to the project's env file.",
    next_steps: "Join ticket counts to the training set.",
  });
  const { thread } = await stage.request("env:SUPPORT_DESK_TOKEN");
  const shown = (place: Place) =>
    world.messages(place).map((seen) => ({
      author: seen.byBot ? "kapso" : "ben",
      payload: world.payloadOf(seen),
      reactions: seen.reactions,
    }));
  await sees("State\nwaiting for a reply");
  const before = structuredClone(shown(channel));
  const [card] = structuredClone(shown(thread));

  await world.say(member, thread, "added it");
  await (await puppet.next()).score(0.86);
  await sees("got past this", thread);
  await sees("goal achieved\nCandidate");

  const html = slackPage(
    [
      ["In the channel", [...before, ...shown(channel).slice(before.length)]],
      ["In the thread", [card, ...shown(thread).slice(1)]],
    ],
    { [member]: "ben" },
  );
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? findProgram("chromium", process.env),
  });
  const page = await browser.newPage({ deviceScaleFactor: 2 });
  // The scratch folder has a new name each time.
  await page.setContent(html.replaceAll(stage.kapso.root, "/srv"));
  await page.locator("main").screenshot({ path: packageFile("docs", "images", "thread.png") });
  await browser.close();
});
