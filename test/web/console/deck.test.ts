import { expect, test } from "vitest";
import { startSlack } from "../../stand-ins/slack/slack.ts";
import { need, startPuppet } from "../../support/puppet/strings.ts";
import { team } from "../../support/team.ts";
import { webHub } from "../hub.ts";
import { barriers, useChromium } from "./browser.ts";

const signIn = useChromium();
const access = { warehouse: { description: "The orders" }, billing: { description: "The invoices" } };

test("requests are answered by keyboard, across a restart of the hub and with no reload", async () => {
  const { puppet, kapso, hub, as } = await webHub();
  const { page, card, press } = await signIn(hub);
  const markup = `<img src=x onerror="document.title='ran'"> [a link](https://example.com) ${"x".repeat(300)}`;
  await (await as("ana")).post("/api/jobs", { project: "churn" });
  await (await puppet.next()).ask(need("env:API_KEY", { hit: markup, fix: markup }), "file:labels.csv");

  await page.getByRole("heading", { name: "1 of 2" }).waitFor();
  expect(await card.getByText(markup, { exact: true }).count()).toBe(2);
  expect(await card.locator("img, dd a").count()).toBe(0);
  expect(await barriers(page)).toEqual([]);

  await press("r");
  await page.keyboard.type("Added the key");
  await press("Escape");
  await press("j");
  await card.getByText("file:labels.csv", { exact: true }).waitFor();
  await press("k");
  await card.getByText("env:API_KEY").waitFor();

  let loads = 0;
  page.on("load", () => loads++);
  await kapso.stopped("waiting_for_user");
  await kapso.killAll();
  await page.getByText("Reconnecting to the hub").waitFor();
  await card.getByRole("button", { name: "Send" }).click();
  await card.getByText("The hub did not answer").waitFor();
  kapso.env.KAPSO_PORT = new URL(hub.url).port;
  await kapso.serve();
  await page.getByText("Reconnecting to the hub").waitFor({ state: "hidden" });

  await press("r");
  await press("Enter");
  await card.getByText("Answered by ana").waitFor();
  await card.getByText("file:labels.csv", { exact: true }).waitFor();
  await press("a");
  await page.getByText("Nothing needs you").waitFor();
  expect((await puppet.next()).prompt).toContain("Added the key");
  await expect.poll(() => page.getByLabel("The fleet now").textContent()).toContain("1 running0 waiting");
  expect(loads).toBe(0);
});

test("one decision is approved, one denied with a reason, and one lost to someone in Slack", async () => {
  const puppet = await startPuppet();
  const { world, hub, sees, threadOf } = await team(await startSlack({ mode: "socket" }), {
    agent: puppet.config,
    project: { access: { ...access, archive: { description: "Old exports" } } },
    config: { approvals: { allow_self: true } },
  });
  const { page, card, press } = await signIn(hub);
  const badge = page.getByRole("link", { name: "Needs you" }).locator(".badge");
  await world.command(world.users.member, world.channel, "build churn");
  async function asksFor(name: string) {
    const run = await puppet.next();
    await run.call("request_access", { name, reason: "To join on it." });
    await run.exit("Waiting.");
    await card.getByText(name, { exact: true }).waitFor();
    return run.prompt;
  }

  await asksFor("warehouse");
  expect(await badge.evaluate((element) => getComputedStyle(element).backgroundColor)).toBe("rgb(251, 138, 46)");
  await card.getByRole("button", { name: "Approve" }).click();
  await card.getByText("Approved by ana").waitFor();
  await badge.waitFor({ state: "hidden" });

  expect(await asksFor("billing")).toContain("warehouse");
  await press("d");
  await card.getByLabel("Reason").fill("Invoices are out of scope");
  expect(await barriers(page)).toEqual([]);
  await press("Enter");
  await card.getByText("Denied by ana").waitFor();

  expect(await asksFor("archive")).toContain("Invoices are out of scope");
  const root = await sees("archive");
  const inSlack = root.buttons.includes("Approve") ? root : await sees("archive", threadOf(root));
  // The denial is already on its way when the other person presses.
  await page.route("**/deny", async (route) => {
    await world.press(world.users.member, inSlack, "Approve");
    await puppet.next();
    await route.continue();
  });
  await press("d");
  await card.getByLabel("Reason").fill("Too old");
  await press("Enter");
  await card.getByText("Already approved by ben in Slack").waitFor();
  await card.getByText("What you typed was not sent: “Too old”").waitFor();
  await card.getByRole("button", { name: "Go on" }).click();
  await page.getByText("Nothing needs you").waitFor();
});
