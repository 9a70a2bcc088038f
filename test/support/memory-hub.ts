import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { apiContext, consoleLink } from "../../app/hub/api-context.ts";
import { makeBots, startBot } from "../../app/hub/bots.ts";
import type { Hub } from "../../app/hub/open-hub.ts";
import { readEnvironment } from "../../config/environment.ts";
import { loadSettings } from "../../config/load-settings.ts";
import type { Settings } from "../../config/settings.ts";
import type { Handler } from "../../queue/consume.ts";
import type { Folders } from "../../src/ports/folders.ts";
import type { GitHubClient } from "../../src/ports/git-host.ts";
import { openCampaigns } from "../../src/service/campaigns.ts";
import type { Context } from "../../src/service/context.ts";
import { openHubJobs } from "../../src/service/hub-jobs.ts";
import { openPullRequests } from "../../src/service/pull-requests.ts";
import { openService } from "../../src/service/service.ts";
import { writeFor } from "../../src/service/write.ts";
import { openWeb } from "../../web/server.ts";
import type { ChatWorld } from "../stand-ins/chat-world.ts";
import { client } from "../web/hub.ts";
import type { Setup } from "./installation.ts";
import { memoryStores } from "./memory-stores.ts";
import { scratch, write } from "./repos.ts";
import { campaign } from "./rules.ts";
import { peopleOf, watching } from "./team.ts";

const log = pino({ enabled: false });

const sourceFiles = {
  "kapso.yaml":
    "objective: Raise the score\nevaluate: sh kapso_evaluation/evaluate.sh\ntarget: 0.85\nevaluation: { repeats: 1 }\n",
  "kapso_evaluation/evaluate.sh": "",
};

/** Nothing is written. */
const foldersOver = (files: Record<string, string>): Partial<Folders> => ({
  treeOf: async () => ({
    files: Object.keys(files),
    read: async (path) => (path in files ? Buffer.from(files[path]) : null),
  }),
  findEnvFile: async () => null,
  checkAttachments: async () => null,
  reserve: async (id) => `/campaigns/${id}`,
  register: async () => {},
  record: async () => {},
  diff: async () => "",
});

const github: GitHubClient = {
  push: async () => ({ remote: "/srv/churn", repository: null, base: "main", onSource: true, leftOut: [] }),
  repositoryOf: async () => null,
  github: null,
};

/**
 * The real service and doors in this process, over stores in memory, with one project, `churn`. It has no worker, no git
 * and no campaign folders, so a campaign moves only as far as `work` takes it.
 */
export function memoryHub({ config = {}, project = {}, env = {} }: Pick<Setup, "config" | "project" | "env"> = {}) {
  const home = scratch();
  const repo = join(home, "churn");
  const environment = readEnvironment({ ...env, KAPSO_HOME: home, KAPSO_PORT: "0" });
  let loaded: Settings | undefined;
  const loadedFrom = new Map<string, Settings>();
  /** Loads the config again, with these keys over the first. */
  function configure(changes: Setup["config"] = {}) {
    const agents = { implement: { kind: "command", command: ["agent"] }, ideate: false, judge: false };
    const text = JSON.stringify({ projects: { churn: { repo, ...project } }, agents, ...config, ...changes });
    // Loading is slow for a test that goes back and forth between a few configs.
    if (!loadedFrom.has(text)) {
      write(home, { "config.yaml": text });
      loadedFrom.set(text, loadSettings(environment, { reloading: loaded !== undefined }));
    }
    loaded = loadedFrom.get(text);
  }
  configure();

  const files = { ...sourceFiles };
  const folders = foldersOver(files);
  const stores = memoryStores();
  const campaigns = openCampaigns(stores.events, Date.now);
  const settings = () => loaded;
  const context = { ...stores, campaigns, folders, settings, chats: [], confined: true, now: Date.now } as Context;
  const service = openService(context);

  /** Runs each of a queue's jobs once, as it enters the outbox. The test fails if one throws. */
  function handle(queue: string, _concurrency: number, handler: Handler) {
    const runs = new Map<string, Promise<unknown>>();
    const faults: unknown[] = [];
    const unsubscribe = stores.events.subscribe(null, () => {
      for (const job of stores.jobs().filter((job) => job.queue === queue && !runs.has(job.id))) {
        // The queue would try again after a service's rate limit.
        const run = () =>
          handler(job, new AbortController().signal).catch((error) =>
            error.retryAfterMs ? delay(error.retryAfterMs).then(run) : faults.push(error),
          );
        runs.set(job.id, run());
      }
    });
    onTestFinished(async () => {
      unsubscribe();
      await Promise.all(runs.values());
      expect(faults).toEqual([]);
    });
  }

  const hub = {
    context,
    service,
    hubJobs: openHubJobs(context),
    store: { ...stores, queueStats: async () => [], queues: () => [] },
    deployments: { status: async () => null, logs: async () => "", stop: async () => false },
    urgently: (work) => work(),
    handle,
  } as unknown as Hub;
  const api = {
    ...apiContext(hub, environment),
    pullRequests: openPullRequests(context, service, github),
    transcript: async () => "",
  };

  return {
    ...stores,
    repo,
    /** Those of every source. */
    files,
    configure,

    /** Does a worker's part, told as a story of rules.ts, and gives the state that it leads to. */
    async work(id: string, story: (it: ReturnType<typeof campaign>) => unknown) {
      for (;;) {
        const before = await campaigns.get(id);
        const it = Object.assign(campaign(), { state: before, now: Date.now() });
        it.log.length = 0;
        story(it);
        const delivery = { id: crypto.randomUUID(), outcome: "{}", keepMs: 1 };
        // A bot may have noted a post meanwhile.
        if ((await stores.events.write({ ...writeFor(before, it.state, it.log), delivery })) === "written")
          return it.state;
      }
    },

    /** Starts the web server, and gives the way to call it as a listed person. */
    async serve() {
      const web = await openWeb({
        ...environment,
        log,
        problems: () => [],
        slackEvents: null,
        queues: () => [],
        api: () => api,
      });
      onTestFinished(web.close);
      const operator = { door: "terminal", name: "operator" } as const;
      const as = async (person: string) => client(web.url, (await api.tokens.create(operator, person)).token);
      return { url: web.url, as };
    },

    async startBots() {
      const stopping = new AbortController();
      const forChat = {
        api,
        consoleLink: consoleLink.bind(null, api, "http://127.0.0.1"),
      };
      for (const bot of (await makeBots(environment, log)).bots) {
        onTestFinished(() => {
          stopping.abort();
          return bot.stop();
        });
        await startBot(bot, hub, forChat, log, stopping.signal);
      }
    },
  };
}

/** As `team`, with a hub in memory. It fails if the service refused a payload as invalid. */
export async function memoryTeam(world: ChatWorld, project: Setup["project"] = {}) {
  onTestFinished(() => world.close());
  onTestFinished(() => expect(world.refusals).toEqual([]));
  const hub = memoryHub({
    project: { channels: [world.channel], ...project },
    config: { people: peopleOf(world) },
    env: world.env,
  });
  await hub.startBots();
  return { ...watching(world), ...world.users, hub };
}
