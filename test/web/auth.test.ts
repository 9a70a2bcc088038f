import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { redisOf } from "../queue/store.ts";
import { row } from "../support/installation.ts";
import { client, people, webHub } from "./hub.ts";

/** Unlike fetch, it sends any Host and any body as given. */
async function raw(url: string, method = "GET", headers = {}, body = "") {
  const sent = request(url, { method, headers }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

test("a token is stored hashed, and ends when it is revoked or its person is removed", async () => {
  const { kapso, hub, as } = await webHub();
  const { token, id } = await kapso.json("token", "create", "Ben");
  const [ben, vic] = [client(hub.url, token), await as("vic")];
  expect((await ben.get("/api/me")).name).toBe("ben");
  expect(kapso.stored()).toContain(id);
  expect(kapso.stored()).not.toContain(token.slice(6));

  const [listing, unlisted] = await Promise.all([kapso.run("token", "list"), kapso.run("token", "create", "bem")]);
  expect(row(listing.stdout, id)).toContain("ben's token");
  expect(unlisted).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Did you mean `ben`?") });

  const stream = await ben.stream("/api/fleet/stream");
  expect((await kapso.json("token", "revoke", id)).revoked).toMatchObject([{ person: "ben" }]);
  expect((await ben.send("GET", "/api/me")).status).toBe(401);
  await stream.ended;

  kapso.configure({ people: people.slice(0, 2) });
  expect((await vic.send("GET", "/api/me")).status).toBe(401);
  const redis = redisOf(kapso.home);
  await expect.poll(async () => (await redis.hvals("kapso:passes")).join()).not.toContain("vic");
  kapso.configure();
  expect((await vic.send("GET", "/api/me")).status).toBe(401);
});

test("the start-up link signs in once, and its cookie works only from Kapso's own pages", async () => {
  const { kapso, hub } = await webHub({ config: { people: [] } }, "--no-worker");
  await expect.poll(hub.output).toContain("#code=");
  const [url, code] = row(hub.output(), "Console").split("/#code=");
  const own = { origin: url };
  const signIn = (headers) => raw(`${url}/api/session`, "POST", headers, JSON.stringify({ code }));

  expect((await client(url, code).send("GET", "/api/me")).status).toBe(401);
  expect((await signIn({ origin: "https://other.example" })).text).toContain("wrong_origin");
  const both = await Promise.all([signIn(own), signIn(own)]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 401]);
  const [set] = both.find(({ status }) => status === 200).headers["set-cookie"];
  expect(set).toMatch(/HttpOnly; SameSite=Strict$/);
  const cookie = set.split(";")[0];

  const build = (headers) => raw(`${url}/api/jobs`, "POST", { cookie, ...headers }, '{"example": true}');
  expect((await build({})).text).toContain("wrong_origin");
  expect((await build({ origin: "http://127.0.0.1:1" })).text).toContain("wrong_origin");
  expect((await build({ host: "other.example", origin: "http://other.example" })).text).toContain("wrong_host");
  expect((await raw(`${url}/mcp`, "POST", { cookie, ...own }, "{}")).status).toBe(401);
  expect(JSON.parse((await build(own)).text).id).toBe("churn-1");

  const stopped = async () => JSON.parse((await raw(`${url}/api/fleet`, "GET", { cookie })).text).stopped;
  await expect.poll(stopped, { interval: 100 }).toMatchObject([{ title: "No worker takes evaluations", item: null }]);
  const board = (headers) => raw(`${url}/api/queues/`, "GET", { cookie, ...headers });
  expect((await board({})).text).toContain('<base href="/api/queues/" />');
  expect((await board({})).text).not.toMatch(/https:|<%/);
  expect((await board({ origin: "http://127.0.0.1:1" })).text).toContain("wrong_origin");

  // Once there is an admin, nobody is one without being listed.
  kapso.configure({ people: people.slice(0, 1) });
  expect((await raw(`${url}/api/me`, "GET", { cookie })).status).toBe(401);
  kapso.configure();
  await raw(`${url}/api/session`, "DELETE", { cookie, ...own });
  expect((await raw(`${url}/api/me`, "GET", { cookie })).status).toBe(401);
});

test("bad requests get their cause, and floods are turned away", async () => {
  const { hub, as } = await webHub({ project: { requires: "gpu" } });
  const [ana, ben] = await Promise.all([as("ana"), as("ben")]);
  const cases = [
    ["POST /api/jobs", "{", 400, "The body is not JSON"],
    ["POST /api/jobs", "[".repeat(50_000) + "]".repeat(50_000), 400, "expected object"],
    ["POST /api/jobs", JSON.stringify({ objective: "x".repeat(300_000) }), 413, "limit of 256 KB"],
    ["POST /api/jobs", "", 400, "project: it is missing"],
    ["POST /api/jobs", '{"project": "chrun"}', 400, "Did you mean `churn`?"],
    ["POST /api/jobs", '{"project": "churn", "iterations": -1}', 400, '"iterations: '],
    ["POST /api/jobs", '{"project": "churn", "repo": "/srv"}', 400, "repo"],
    ["POST /api/jobs", '{"example": true}', 400, "Only the hub's own terminal"],
    ["POST /api/inbox/churn-1/reply", "", 400, "id: an item's id looks like"],
    ["POST /api/inbox/churn-1.1/reply", '{"note": 1}', 400, "note: "],
    ["POST /api/inbox/churn-1.1/reply", "", 404, "There is no campaign"],
    ["GET /api/inbox?limit=9999", "", 400, "limit: "],
    ["GET /api/jobs?cursor=gone-1", "", 400, "cursor: "],
    ["GET /api/jobs/churn-1/stream", "", 404, "There is no campaign"],
    ["GET /api/nothing", "", 404, "openapi.json"],
    ["GET /assets/..%2f..%2fapp%2fkapso.js", "", 404, "There is no"],
    ["POST /github/webhook", "{}", 404, "There is no"],
    ["GET /mcp", "", 405, "only POST"],
    ["GET /api/queues", "", 403, "Only an admin"],
    ["GET /api/queues/api/queues", "", 403, "Only an admin"],
    ["GET /api/queues/static/favicon.ico", "", 403, "Only an admin"],
  ] as const;
  for (const [route, body, status, cause] of cases) {
    const [method, path] = route.split(" ");
    const answer = await raw(hub.url + path, method, ben.headers, body);
    expect([route, answer.status, answer.text]).toEqual([route, status, expect.stringContaining(cause)]);
    expect(answer.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  }
  expect((await ben.get("/api/jobs")).jobs).toEqual([]);
  expect((await raw(`${hub.url}/`, "GET", { host: "other.example" })).status).toBe(403);

  const page = await raw(`${hub.url}/campaigns/churn-1.123`);
  expect(page.headers).toMatchObject({ "content-type": "text/html; charset=utf-8", "cache-control": "no-store" });
  const script = await raw(hub.url + /src="(\/assets\/.+?\.js)"/.exec(page.text)[1]);
  expect(script.headers["content-type"]).toContain("javascript");
  expect(script.headers["cache-control"]).toContain("immutable");
  for (const path of ["/assets/gone.js", "/assets/", "/gone.png"]) {
    expect(await raw(hub.url + path)).toMatchObject({ status: 404, headers: { "cache-control": "no-store" } });
  }

  for (const path of ["/metrics", "/api/openapi.json", "/mcp", "/api/queues/", "/api/queues/static/favicon.ico"]) {
    expect((await raw(hub.url + path)).status).toBe(401);
  }
  expect((await raw(`${hub.url}/metrics`, "GET", ben.headers)).text).toContain(
    'kapso_queue_workers{queue="sessions"} 1',
  );
  const { paths } = await ben.get("/api/openapi.json");
  const approval = paths["/api/inbox/{id}/approve"].post;
  expect(approval.requestBody.content["application/json"].schema.properties).toHaveProperty("for_turn");
  expect(approval.responses[200].content["application/json"].schema.required).toContain("said");

  const { queues } = await ana.get("/api/queues/api/queues");
  expect(queues).toContainEqual(expect.objectContaining({ name: "sessions-gpu", hasWorkers: false, isPaused: false }));
  expect((await ana.send("PUT", "/api/queues/api/queues/pause")).body.code).toBe("read_only");
  expect((await ana.send("GET", "/api/queues/static/..%2f..%2fpackage.json")).status).toBe(404);

  async function flood(headers, count) {
    const inTurn = async () => {
      for (let sent = 0; sent < count / 10; sent++) await raw(`${hub.url}/api/me`, "GET", headers);
    };
    await Promise.all(Array.from({ length: 10 }, inTurn));
    return raw(`${hub.url}/api/me`, "GET", headers);
  }
  expect(await flood({}, 120)).toMatchObject({ status: 429, headers: { "retry-after": expect.any(String) } });
  expect((await flood(ben.headers, 1200)).text).toContain("limit of 1200 requests a minute");
  expect((await ana.get("/api/me")).name).toBe("ana");
});
