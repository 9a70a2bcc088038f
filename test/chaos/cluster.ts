import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { freePort, relay } from "../scale/net.ts";
import type { ChatWorld } from "../stand-ins/chat-world.ts";
import { member } from "./member.ts";

export type Cluster = Awaited<ReturnType<typeof makeCluster>>;

interface Plan {
  root: string;
  /** The compiled Kapso. */
  dist: string;
  hubs: number;
  workers: number;
  worlds: ChatWorld[];
  agent: object;
}

const PATH = [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":");

/** A Redis, hubs on one volume behind one address, and workers with folders of their own. None is started yet. */
export async function makeCluster(plan: Plan) {
  const { root, dist, worlds } = plan;
  const folder = (name: string) => mkdirSync(join(root, name), { recursive: true }) && join(root, name);
  const [redisPort, ...ports] = await Promise.all(Array.from({ length: plan.hubs + 1 }, freePort));
  const kapso = (...words: string[]) => [process.execPath, "--", join(dist, "app/kapso.js"), ...words];
  const variables = (name: string) => ({
    PATH,
    HOME: folder(`${name}/home`),
    KAPSO_HOME: folder(`${name}/kapso`),
    KAPSO_REDIS_URL: `redis://127.0.0.1:${redisPort}`,
    KAPSO_WORKER_TOKEN: "chaos-worker-token-0123456789",
  });

  const redis = member(root, {
    name: "redis",
    words: ["redis-server", "--bind", "127.0.0.1", "--port", `${redisPort}`, "--dir", folder("redis"), ...durable],
    env: { PATH },
    ready: "Ready to accept",
  });
  const chats = Object.assign({ KAPSO_CONFIG: writeConfig(plan) }, ...worlds.map(({ env }) => env));
  const hubs = ports.map((port, index) =>
    member(root, {
      name: `hub${index}`,
      words: kapso("serve", "--no-worker"),
      env: { ...variables(`hub${index}`), ...chats, KAPSO_PORT: `${port}` },
      ready: "Kapso is ready",
    }),
  );
  let turn = 0;
  const balancer = await relay(0, () => {
    const up = ports.filter((_, index) => hubs[index].isUp);
    return up[turn++ % up.length] ?? null;
  });
  const workers = Array.from({ length: plan.workers }, (_, index) =>
    member(root, {
      name: `worker${index}`,
      words: kapso("worker"),
      env: { ...variables(`worker${index}`), KAPSO_HUB_URL: `http://127.0.0.1:${balancer.port}` },
      ready: "The worker is ready",
    }),
  );

  const members = [redis, ...hubs, ...workers];
  async function stop() {
    await Promise.all(members.map((each) => each.stop()));
    balancer.close();
  }
  return { redis, hubs, workers, members, stop };
}

const durable = ["--save", "", "--appendonly", "yes", "--appendfsync", "always"];

function writeConfig({ root, worlds, agent }: Plan) {
  const repo = join(root, "churn");
  mkdirSync(repo);
  const brief = { objective: "raise", evaluate: "sh evaluate.sh", target: 1, evaluation: { repeats: 1 } };
  writeFileSync(join(repo, "kapso.yaml"), stringify(brief));
  writeFileSync(join(repo, "evaluate.sh"), 'echo "score: $(cat score.txt)"\n');
  writeFileSync(join(repo, "score.txt"), "0\n");
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@localhost", ...args], {
      cwd: repo,
      env: { PATH },
    });
  git("init", "--initial-branch=main");
  git("add", ".");
  git("commit", "-m", "Start");

  const ids = Object.fromEntries(worlds.map(({ service, users }) => [service, users.member]));
  const config = {
    projects: { churn: { repo, channels: worlds.flatMap(({ channel, otherChannel }) => [channel, otherChannel]) } },
    people: [{ name: "ben", role: "member", ...ids }],
    agents: { implement: agent, ideate: false, judge: false },
    inbox: { registry: join(root, "campaigns.jsonl") },
    sandbox: "bubblewrap",
  };
  writeFileSync(join(root, "config.yaml"), stringify(config));
  return join(root, "config.yaml");
}
