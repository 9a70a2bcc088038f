import { resolveVariables } from "../config/files/env-references.ts";
import { granted } from "../src/approvals/access.ts";
import type { Brief } from "../src/brief/brief.ts";
import type { Campaign } from "../src/campaign/campaign.ts";
import { urlPasswords } from "../src/secrets/key-formats.ts";
import { mask, secretValues } from "../src/secrets/mask.ts";
import { clipStart, oneLine } from "../src/text/clip.ts";
import type { Wanted, Workspace } from "./clones/workspace.ts";
import { shellLine } from "./evaluation/shell.ts";
import type { Cell } from "./sandbox/sandbox.ts";
import type { Workbench } from "./workbench.ts";

/** Where one run works: a fresh checkout in the sandbox, with the env files as they are now. */
export interface Site {
  workspace: Workspace;
  cell: Cell;
  /** The same, cut off from the network. */
  offline: Cell;
  fileEnv: Record<string, string>;
  /** Values to keep out of everything that leaves the run. */
  secrets: string[];
  /** Shows watchers a line, masked, and at most a few times a second. */
  remark(line: string): void;
  lastRemark(): string;
}

const remarkEveryMs = 200;
const setupLimitMs = 3600_000;

export async function openSite(
  bench: Workbench,
  campaign: Campaign,
  wanted: Omit<Wanted, "campaign" | "seed">,
): Promise<Site> {
  const fileVariables = await bench.depot.env(campaign.id);
  const project = bench.settings().projects.find(({ name }) => name === campaign.project);
  const seed = campaign.seed?.commit ?? wanted.commit;
  const workspace = await bench.workspaces.open({ campaign: campaign.id, seed, ...wanted });
  const fileEnv = resolveVariables(fileVariables, bench.sandbox.variables(workspace.home));
  const proxies = Object.entries(bench.hostEnv).filter(([name]) => /^(https?|all)_proxy$/i.test(name));
  const secrets = [...secretValues(fileEnv), ...proxies.flatMap(([, url]) => urlPasswords(url ?? ""))];
  let remarkedAt = 0;
  let last = "";
  const lastRemark = (): string => oneLine(mask(last, secrets), 200);

  function remark(line: string): void {
    if (wanted.hidden || !line.trim()) return;
    last = line;
    if (Date.now() - remarkedAt < remarkEveryMs) return;
    remarkedAt = Date.now();
    bench.campaigns.publishActivity(campaign.id, lastRemark());
  }

  try {
    const grants = granted(bench.settings(), campaign).flatMap(({ mounts }) => mounts);
    const walls = {
      cwd: workspace.clone,
      home: workspace.home,
      // Through a cache, the hold-out could be left where an agent would find it.
      writable: [...workspace.writable, ...(wanted.hidden ? [] : (project?.caches ?? []))],
      readable: [...(project?.mounts ?? []), ...grants],
      hidden: [campaign.folder, ...(campaign.envFile ? [campaign.envFile] : [])],
      gpu: project?.gpu ?? false,
      env: fileEnv,
    };
    const cellWith = (network: boolean): Cell => bench.sandbox.cell({ ...walls, network });
    return { workspace, cell: cellWith(true), offline: cellWith(false), fileEnv, secrets, remark, lastRemark };
  } catch (error) {
    await workspace.remove();
    throw error;
  }
}

/** Runs the brief's `setup`. Returns the end of its output when it fails, and otherwise null. */
export async function setUp(
  site: Pick<Site, "cell" | "secrets" | "remark">,
  brief: Brief,
  signal?: AbortSignal,
): Promise<string | null> {
  if (brief.setup === null) return null;
  const { exitCode, timedOut, output } = await site.cell.run(shellLine(brief.setup, brief), {
    signal,
    timeoutMs: setupLimitMs,
    onLine: (line) => site.remark(line),
  });
  if (exitCode === 0) return null;
  return `${clipStart(mask(output, site.secrets), 3000)}${timedOut ? "\n(It was ended after an hour.)" : ""}`;
}
