import { expect, test } from "vitest";
import { keys } from "../../queue/keys.ts";
import { storeContract } from "../ports/contract.ts";
import { job, writeOf } from "../ports/writes.ts";
import { scratchStore } from "./store.ts";

storeContract(scratchStore);

test("a write that loses, or is repeated, makes no job due", async () => {
  const { events, countDue } = await scratchStore();
  const writes = ["a", "b", "c"].map((id) => writeOf(0, [job(id)]));

  await Promise.all(writes.map((write) => events.write(write)));
  await events.write(writeOf(1, [job("d")], { delivery: { ...writes[0].delivery, outcome: "another" } }));

  expect(await countDue(["sessions"])).toBe(1);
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
