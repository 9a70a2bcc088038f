import { expect, test } from "vitest";
import { operations } from "../../web/api/operations.ts";
import { redisOf } from "../queue/store.ts";
import { need } from "../support/puppet/strings.ts";
import { listed, projectMembers, rights, roles } from "../support/rights-table.ts";
import { type ApiClient, client, webHub } from "./hub.ts";

const access = { warehouse: { description: "Tables" }, archive: { description: "Old tables" } };
const extras = {
  reply: { note: "added it" },
  deny: { reason: "no" },
  say: { text: "try harder" },
  read_experiment: { experiment: 0 },
};

/** A right is checked before the state, so whoever may act and comes second meets the state's refusal. */
const cameSecond = /was already|is not running|is waiting for a reply|still saving/;
const turnedAway = /Viewers can only|not a member of|own work|Only owner, who|missing, unknown or revoked/;

const doors = {
  async api(person: ApiClient) {
    return async (command, input) => {
      const [method, pattern] = operations.find(({ name }) => name === command).route.split(" ");
      const rest = Object.fromEntries(Object.entries(input).filter(([name]) => !pattern.includes(`:${name}`)));
      const path = pattern.replace(/:(\w+)/g, (_, name) => input[name]);
      const { status, body } = await person.send(method, path, method === "POST" ? rest : undefined);
      if (turnedAway.test(body.error)) expect([401, 403]).toContain(status);
      return { ok: status === 200, text: JSON.stringify(body) };
    };
  },
  async mcp(person: ApiClient) {
    const connected = person.mcp();
    await connected.catch(() => {});
    return (name, input) =>
      connected
        .then((mcp) => mcp.callTool({ name, arguments: input }))
        .then(({ isError, content }) => ({ ok: !isError, text: content[0].text }))
        .catch(({ message }) => ({ ok: false, text: message }));
  },
};

test("the table has every operation", () => {
  expect(rights.map(({ command }) => command).sort()).toEqual(operations.map(({ name }) => name).sort());
});

test.each(["api", "mcp"] as const)("each role may do what the table says, through %s", async (door) => {
  const { puppet, kapso, hub, as } = await webHub({
    config: { people: listed },
    project: { members: projectMembers, access },
  });
  const holder = (role) => (role === "stranger" ? client(hub.url, "kapso_unknown") : as(role));
  const calls = Object.fromEntries(
    await Promise.all(roles.map(async (role) => [role, await doors[door](await holder(role))])),
  );
  const owner = await as("owner");
  const start = () => owner.post("/api/jobs", { project: "churn" });

  await start();
  await (await puppet.next()).score(0.9);
  await start();
  const asking = await puppet.next();
  for (const message of ["one", "two", "three"]) await asking.call("notify_user", { message });
  for (const name of Object.keys(access)) await asking.call("request_access", { name, reason: "To read it." });
  await asking.ask(..."ABCDEF".split("").map((name) => need(`env:${name}`)));
  const people = listed.filter(({ name }) => name !== "removed");
  kapso.configure({ people, agents: { implement: { kind: "command", command: ["no-such-agent"] } } });
  await start();
  await owner.stopped("goal_achieved");
  const items = [
    ...(await owner.stopped("waiting_for_user", "churn-2")).items,
    ...(await owner.stopped("failed", "churn-3")).items,
  ];

  const [{ id: session }] = (await owner.get("/api/jobs/churn-1/experiments/0")).sessions;
  const redis = redisOf(kapso.home);
  const stored = () => Promise.all([1, 2, 3, 4].map((number) => redis.llen(`kapso:log:churn-${number}`)));
  function inputFor({ command, on }) {
    if (on === "nothing" || on === "project") return on === "project" ? { project: "churn" } : {};
    const id =
      { waiting: "churn-2", delivered: "churn-1" }[on] ??
      items.splice(
        items.findIndex(({ kind }) => kind === on),
        1,
      )[0].id;
    if (command === "read_conversation") return { id, session };
    return command === "delete_several" ? { ids: [id] } : { id, ...extras[command] };
  }

  for (const right of rights) {
    const { command, allowed } = right;
    const input = inputFor(right);
    // A retry sets a campaign going, whose log then grows by itself.
    const before = command === "read_brief" ? await owner.stopped("failed", "churn-3").then(stored) : await stored();
    for (const role of roles.filter((each) => !allowed.includes(each))) {
      expect((await calls[role](command, input)).text, `${role} may not ${command}`).toMatch(turnedAway);
    }
    expect(await stored(), `a refused ${command} changes nothing`).toEqual(before);

    for (const role of allowed) {
      const { ok, text } = await calls[role](command, input);
      if (!ok) expect(text, `${role} may ${command}`).toMatch(cameSecond);
      if (role === "outsider") expect(text).not.toContain("churn");
    }
  }
});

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
