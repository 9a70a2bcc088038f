import { expect, test } from "vitest";
import { keys } from "../../queue/keys.ts";
import { job, owing, scratchStore } from "./store.ts";

const money = { day: "2030-01-01", accounts: ["hub"], spent: 0.25, reserved: 0 };

test("of many writes on one version, one counts, and a repeated delivery gets the first outcome", async () => {
  const { log, countDue } = await scratchStore();
  const writes = ["a", "b", "c"].map((id) => owing(0, [job(id)], { money }));

  const results = await Promise.all(writes.map((write) => log.write(write)));

  expect(results).toEqual(["written", "conflict", "conflict"]);
  const { delivery } = writes[0];
  expect(await log.write(owing(1, [job("d")], { money, delivery: { ...delivery, outcome: "another" } }))).toEqual({
    firstOutcome: delivery.outcome,
  });
  expect(await log.read("churn-1", 0)).toHaveLength(1);
  expect([(await log.ledger(money.day)).spent.hub, await countDue(["sessions"])]).toEqual([0.25, 1]);
});

test("a write that would fail half way writes nothing, and can be sent again", async () => {
  const { log, redis } = await scratchStore();
  const write = owing(0, [job("a")]);
  await redis.set(keys.owed("sessions"), "another program's");

  await expect(log.write(write)).rejects.toThrow("Something else writes under Kapso's prefix");

  expect([await log.read("churn-1", 0), await log.list("all", 0, 10)]).toEqual([[], []]);
  await redis.del(keys.owed("sessions"));
  expect(await log.write(write)).toBe("written");
  expect(await log.list("all", 0, 10)).toEqual(["churn-1"]);
});

test("a decision that went by the ledger conflicts once other money has moved", async () => {
  const { log } = await scratchStore();
  const { version } = await log.ledger(money.day);
  await log.write(owing(0, [], { money, campaign: "churn-2" }));

  expect(await log.write(owing(0, [], { expectedLedger: version }))).toBe("conflict");
  expect(await log.write(owing(0, [], { expectedLedger: version + 1 }))).toBe("written");
});

test("work whose hold lapsed takes no further step beside its successor, and begins again after it", async () => {
  const { log, redis } = await scratchStore();
  const steps: string[] = [];
  let successor: Promise<unknown>;

  await log.exclusively("chat/churn-1", async (confirm) => {
    steps.push("first looks");
    if (!successor) {
      await redis.del(keys.once("held/chat/churn-1"));
      successor = log.exclusively("chat/churn-1", async (confirm) => confirm().then(() => steps.push("second posts")));
    }
    await confirm();
    steps.push("first posts");
  });

  await successor;
  expect(steps).toEqual(["first looks", "second posts", "first looks", "first posts"]);
});
