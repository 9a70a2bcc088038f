import { expect, test } from "vitest";
import { listed } from "../support/rights-table.ts";
import { doors } from "./doors.ts";
import { webHub } from "./hub.ts";

const access = { warehouse: { description: "Tables" } };

test("50 decisions at once on one item give one verdict, and the others are told whose", async () => {
  const { puppet, as } = await webHub({ config: { people: listed }, project: { access } });
  const [owner, admin, member] = await Promise.all(["owner", "admin", "member"].map(as));
  await owner.post("/api/jobs", { project: "churn" });
  const asking = await puppet.next();
  await asking.call("request_access", { name: "warehouse", reason: "To read it." });
  await asking.exit();
  const [item] = (await owner.stopped("waiting_for_user")).items;
  expect(item).toMatchObject({ actions: [{ act: "deny" }], cannot: expect.stringContaining("own work") });

  const ways = await Promise.all([doors.api(admin), doors.mcp(member), doors.mcp(admin), doors.api(member)]);
  const answers = await Promise.all(
    Array.from({ length: 50 }, (_, turn) =>
      turn % 3 ? ways[turn % 4]("approve", { id: item.id }) : ways[turn % 4]("deny", { id: item.id, reason: "no" }),
    ),
  );
  const winners = answers.filter(({ ok }) => ok);
  expect(winners).toHaveLength(1);
  const { state_words: verdict } = JSON.parse(winners[0].text).item;
  expect(answers.filter(({ text }) => text.includes(`was already ${verdict}`))).toHaveLength(49);
  expect((await owner.get(`/api/inbox/${item.id}`)).state_words).toBe(verdict);
  expect((await puppet.next()).env.KAPSO_RESUMED).toBe("1");
});
