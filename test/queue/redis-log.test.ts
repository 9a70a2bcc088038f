import { expect, test } from "vitest";
import { keys } from "../../queue/keys.ts";
import { job, scratchStore, writeOf } from "./store.ts";

const money = { day: "2030-01-01", accounts: ["hub"], spent: 0.25, reserved: 0 };

test("of many writes on one version, one counts, and a repeated delivery gets the first outcome", async () => {
  const { events, countDue } = await scratchStore();
  const writes = ["a", "b", "c"].map((id) => writeOf(0, [job(id)], { money }));

  const results = await Promise.all(writes.map((write) => events.write(write)));

  expect(results).toEqual(["written", "conflict", "conflict"]);
  const { delivery } = writes[0];
  expect(await events.write(writeOf(1, [job("d")], { money, delivery: { ...delivery, outcome: "another" } }))).toEqual({
    firstOutcome: delivery.outcome,
  });
  expect(await events.read("churn-1", 0)).toHaveLength(1);
  expect([(await events.ledger(money.day)).spent.hub, await countDue(["sessions"])]).toEqual([0.25, 1]);
});

test("a write that would fail half way writes nothing, and can be sent again", async () => {
  const { events, inboxIndex, redis } = await scratchStore();
  const write = writeOf(0, [job("a")]);
  await redis.set(keys.outbox("sessions"), "another program's");

  await expect(events.write(write)).rejects.toThrow("Something else writes under Kapso's prefix");

  expect([await events.read("churn-1", 0), await inboxIndex.list("all", 0, 10)]).toEqual([[], []]);
  await redis.del(keys.outbox("sessions"));
  expect(await events.write(write)).toBe("written");
  expect(await inboxIndex.list("all", 0, 10)).toEqual(["churn-1"]);
});

test("a decision that went by the ledger conflicts once other money has moved", async () => {
  const { events } = await scratchStore();
  const { version } = await events.ledger(money.day);
  await events.write(writeOf(0, [], { money, campaign: "churn-2" }));

  expect(await events.write(writeOf(0, [], { expectedLedger: version }))).toBe("conflict");
  expect(await events.write(writeOf(0, [], { expectedLedger: version + 1 }))).toBe("written");
});

test("work whose lock expired takes no further step beside its successor, and begins again after it", async () => {
  const { locks, redis } = await scratchStore();
  const steps: string[] = [];
  let successor: Promise<unknown>;

  await locks.withLock("chat/churn-1", async (confirm) => {
    steps.push("first looks");
    if (!successor) {
      await redis.del(keys.lock("chat/churn-1"));
      successor = locks.withLock("chat/churn-1", async (confirm) => confirm().then(() => steps.push("second posts")));
    }
    await confirm();
    steps.push("first posts");
  });

  await successor;
  expect(steps).toEqual(["first looks", "second posts", "first looks", "first posts"]);
});
