import { describe, expect, test } from "vitest";
import { memoryTeam } from "../../support/memory-hub.ts";
import { services } from "./services.ts";

describe.each(services)("on $name", (service) => {
  test("a command is understood as a phone or a hurried person types it, and the card shows how", async () => {
    const { world, member, sees } = await memoryTeam(await service.start());
    const cases = [
      ["build\u00a0churn —objective\u00a0“raise AUC” —cost $20", "raise AUC", "at most 10 experiments, $20.00"],
      ["build churn don't slow it down", "don't slow it down", "maximize to 0.85"],
      ['Build Churn --time "1h 30m"', "Raise the score", "at most 10 experiments, 1h 30m"],
      ["build churn --time 90min --target 0,95", "Raise the score", "to 0.95 · at most 10 experiments, 1h 30m"],
    ];

    for (const [index, [typed, objective, terms]] of cases.entries()) {
      await world.command(member, world.channel, typed);
      const card = await sees(`churn-${index + 1} ${objective}\n`);
      expect(card.text, typed).toContain(terms);
    }
  });

  test("a mistake, or a person with no right, is answered privately and starts nothing", async () => {
    const { world, hub, channel, admin, member, viewer, stranger, isTold, sees } = await memoryTeam(
      await service.start(),
    );
    const cases: [string, string, RegExp][] = [
      [member, "build churn --target 85%", /ambiguous.*0\.85 or 85/],
      [member, "build churn --time 90", /ambiguous.*90s.*90m/],
      [member, "build chrun raise AUC", /chrun.*Did you mean churn/s],
      [admin, `build ${hub.repo}`, /not a project|no project/i],
      [viewer, "build churn", /Viewers can only read.*role: member/],
      [stranger, "build churn", new RegExp(`does not know you.*people.*${world.service}: "${stranger}"`)],
    ];
    const typos: typeof cases = [
      [member, "biuld churn", /biuld.*Did you mean build/s],
      [member, "build churn --traget 0.9", /--traget.*Did you mean --target/s],
      [member, "build churn --env-file keys.env", /--env-file.*only in a terminal/],
    ];
    for (const [user, typed, answer] of service.hasTypedOptions ? cases : [...cases, ...typos]) {
      await world.command(user, world.channel, typed);
      await isTold(user, answer);
    }

    await world.command(member, world.unjoinedChannel, "build churn");
    await isTold(member, /nothing was started.*Invite me/);

    expect(world.messages(channel)).toEqual([]);
    await world.command(member, world.channel, "build churn the first to start");
    await sees("churn-1 the first to start");
  });
});
