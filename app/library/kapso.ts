import { resolve } from "node:path";
import { InputError } from "../../config/input-error.ts";
import type { ItemJson } from "../../src/record/shapes.ts";
import type { Begun } from "../link/calls.ts";
import { type Link, withHub } from "../link/link.ts";
import { findRef, orFromFolder } from "../link/refs.ts";
import { whatToBuild } from "../link/what-to-build.ts";
import { type CamelCased, camelCased } from "./camel-case.ts";
import { type BuildOptions, readBuildOptions } from "./options.ts";
import { Solution } from "./solution.ts";

export type Item = CamelCased<ItemJson>;

type Following = Pick<BuildOptions, "onStatus" | "signal">;

export interface KapsoOptions {
  /** Where `KAPSO_HOME`, the agents' logins and the rest are read. Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
}

export interface ReplyOptions extends KapsoOptions, Following {
  /** Sends a note even though it looks like a token. */
  allowSecret?: boolean;
}

/** Campaigns from a program. They run in the hub, which is started when none is running. */
export class Kapso {
  readonly #env: NodeJS.ProcessEnv;

  constructor({ env = process.env }: KapsoOptions = {}) {
    this.#env = env;
  }

  /** Resolves at the campaign's next stop. A pause and a failure are stops too: see `stoppedReason`. */
  async build(options: BuildOptions = {}): Promise<Solution> {
    const {
      repo = ".",
      base = null,
      output,
      envFile,
      agent = null,
      resume,
      onStatus,
      signal,
      ...draft
    } = readBuildOptions(options);
    const following = { onStatus, signal };
    if (resume) {
      const campaign = await findRef(resume === true ? (output ?? null) : resume);
      if (!campaign) throw new InputError("build(): `resume: true` needs `output`, the campaign's folder.");
      return drive(this.#env, following, (link) => link.call("resume", { campaign, draft, agent }));
    }
    const paths = { output: output ? resolve(output) : null, envFile: envFile ? resolve(envFile) : null };
    const order = { what: whatToBuild(repo, this.#env), draft, agent, base, ...paths };
    return drive(this.#env, following, (link) => link.call("build", order));
  }

  /** What waits on a person in one campaign, named by id or folder, or in all of them. */
  static async inbox(
    campaign?: string,
    { env = process.env, all = false }: KapsoOptions & { all?: boolean } = {},
  ): Promise<Item[]> {
    const ref = campaign === undefined ? null : await findRef(campaign);
    const asked = withHub(env, "library", (link) => link.call("inbox", { campaign: ref, all }));
    return camelCased(await orFromFolder(ref, env, asked, ({ status }) => status.requests));
  }

  /** Answers an item and follows the campaign to its next stop. With no note it means done, or retries a resume. */
  static async reply(
    campaign: string,
    item?: number | null,
    note?: string,
    options: ReplyOptions = {},
  ): Promise<Solution> {
    const { env = process.env, allowSecret = false } = options;
    const given = { campaign: await findRef(campaign), item: item ?? null, note: note ?? null, allowSecret };
    return drive(env, options, (link) => link.call("answer", given));
  }
}

function drive(
  env: NodeJS.ProcessEnv,
  { onStatus, signal }: Following,
  begin: (link: Link) => Promise<Begun>,
): Promise<Solution> {
  signal?.throwIfAborted();
  return withHub(env, "library", async (link) => {
    const { status, after } = await begin(link);
    const campaign = { id: status.campaign, folder: null };
    // It may have stopped by itself meanwhile.
    const pause = (): unknown => link.call("halt", { campaign, type: "Pause" }).catch(() => {});
    if (signal?.aborted) pause();
    signal?.addEventListener("abort", pause);

    let told = 0;
    const following = link.follow({ campaign: campaign.id, after, until: "stopped" }, ({ status: now }) => {
      if (now.state !== "done" && now.version > told) onStatus?.(now);
      told = now.version;
    });
    const { status: last, solution } = await following.finally(() => signal?.removeEventListener("abort", pause));
    // The last status waits until now, so that the folder already says the same.
    onStatus?.(last);
    if (!solution) throw new Error(`${campaign.id} stopped with no Solution.`);
    return new Solution(solution);
  });
}
