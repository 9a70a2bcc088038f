import { devNull } from "node:os";
import { simpleGit } from "simple-git";
import { outlastLocks } from "./git-locks.ts";

/** Variables under which git commits as Kapso, takes paths literally, and reads nobody's settings or keys. */
export const AS_KAPSO = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_AUTHOR_NAME: "Kapso",
  GIT_AUTHOR_EMAIL: "kapso@localhost",
  GIT_COMMITTER_NAME: "Kapso",
  GIT_COMMITTER_EMAIL: "kapso@localhost",
};

export interface GitOptions {
  input?: string;
  env?: Record<string, string | undefined>;
  /** Uses the operator's environment and git config. Only for reaching a source, never for making a commit. */
  asOperator?: boolean;
  /** Ends git once it has printed this much. */
  maxBytes?: number;
}

/** Runs git with no hooks and none of the operator's settings, and returns what it printed. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString();
}

/** For commands that answer with one line, such as an object id. */
export async function gitLine(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  return (await git(cwd, args, options)).replace(/\n$/, "");
}

/** For commands that were given `-z`. */
export async function gitList(cwd: string, args: string[], options: GitOptions = {}): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter(Boolean);
}

/** Feeds a list to a command that was given `-z`. simple-git never closes an empty input, so git is not started then. */
export async function gitEach(cwd: string, args: string[], items: string[], env?: GitOptions["env"]): Promise<void> {
  if (items.length > 0) await git(cwd, args, { env, input: `${items.join("\0")}\0` });
}

export function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  return outlastLocks(cwd, () => runOnce(cwd, args, options));
}

const SILENCE_LIMIT_MS = 120_000;

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  `core.excludesFile=${devNull}`,
  `core.attributesFile=${devNull}`,
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

async function runOnce(cwd: string, args: string[], options: GitOptions): Promise<Buffer> {
  const { input, asOperator, maxBytes = Number.POSITIVE_INFINITY } = options;
  const env = {
    ...(asOperator ? operatorEnv() : { PATH: process.env.PATH, ...AS_KAPSO }),
    LC_ALL: "C",
    GIT_OPTIONAL_LOCKS: "0",
    ...options.env,
  };
  const chunks: Buffer[] = [];
  let size = 0;

  await simpleGit({
    baseDir: cwd,
    // Whether a source's owner is trusted is settled once, by the operator's config, when the source is located.
    config: asOperator ? SETTINGS : [...SETTINGS, "safe.directory=*"],
    // Every setting and variable comes from this folder's code or from the operator, never from a repository.
    allowConfig: ["*"],
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true },
    input: () => input,
    timeout: asOperator ? { block: SILENCE_LIMIT_MS } : undefined,
    // By default, output that comes 50 ms after the exit is lost. But ssh may leave a child holding the pipes.
    completion: { onClose: true, onExit: asOperator ? 1000 : false },
    // By default, a git that fails silently or is killed counts as a success.
    errors(error, { exitCode, stdErr }) {
      if (exitCode === 0 || size >= maxBytes) return undefined;
      if (stdErr.length === 0 && error instanceof Error) return error;
      return Buffer.from(Buffer.concat(stdErr).toString().trim() || `git ${args[0]} ended with ${exitCode}`);
    },
  })
    .env(env)
    .outputHandler((_command, stdout) => {
      stdout.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size >= maxBytes) (stdout as NodeJS.ReadStream).destroy();
      });
    })
    .raw(args);

  return Buffer.concat(chunks, Math.min(size, maxBytes));
}

/** Keeps what reaches a server. Variables such as GIT_DIR, set when Kapso starts from a hook, would misdirect git. */
function operatorEnv(): Record<string, string | undefined> {
  const kept = /^(?!GIT_)|^GIT_(CONFIG_|SSH|SSL_|HTTP_|PROXY_|EXEC_PATH)/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => kept.test(name)));
}
