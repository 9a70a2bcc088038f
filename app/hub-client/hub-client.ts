import { setTimeout as delay } from "node:timers/promises";
import { type Environment, readEnvironment, redisName } from "../../config/environment.ts";
import { InputError } from "../../lib/errors/input-error.ts";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import type { Input, Standing, Update } from "./calls.ts";
import { type Connection, dial, HubGone, type LocalDoor } from "./connection.ts";
import { startHub } from "./start-hub.ts";

/** A command's hold on the hub, which it starts when none is running. */
export interface HubClient {
  call: Connection["call"];
  /** Carries on through a change of hub, as when `kapso serve` takes over. */
  follow(wanted: Input<"follow">, onUpdate: (update: Update) => void): Promise<Standing>;
}

const maxTries = 5;

/** Leaves a successor the time to take the lock, before this command starts a hub of its own. */
const successionMs = 1500;

/** When this returns, a background hub that had nothing more to do has exited. */
export async function withHub<T>(
  env: NodeJS.ProcessEnv,
  door: LocalDoor,
  work: (hub: HubClient) => Promise<T>,
): Promise<T> {
  const environment = readEnvironment(env);
  let connection = await reach(environment, env, door);

  async function follow(wanted: Input<"follow">, onUpdate: (update: Update) => void): Promise<Standing> {
    let { after } = wanted;
    for (let tries = 1; ; tries++) {
      try {
        return await connection.call("follow", { ...wanted, after }, (update) => {
          after = Math.max(after, update.status.version);
          return onUpdate(update);
        });
      } catch (error) {
        if (!(error instanceof HubGone) || tries > maxTries) throw error;
        await delay(successionMs);
        connection = await reach(environment, env, door);
      }
    }
  }

  try {
    return await work({ call: (name, input) => connection.call(name, input), follow });
  } finally {
    const left = await connection.call("leave", {}).catch(() => null);
    if (left?.exiting) await connection.closed;
    connection.close();
  }
}

async function reach(environment: Environment, env: NodeJS.ProcessEnv, door: LocalDoor): Promise<Connection> {
  const path = socketPath(environment.home, "hub");
  for (let tries = 0; tries < maxTries; tries++) {
    const running = await dial(path, door);
    const letGo = running ? null : await startHub(environment, env);
    const connection = running ?? (await dial(path, door));
    const hub = await connection?.call("hello", {}).catch(() => null);
    letGo?.();
    if (!connection || !hub) continue;
    const differs = [
      env.KAPSO_CONFIG && hub.configFile !== environment.configFile && ["KAPSO_CONFIG", hub.configFile],
      environment.redisUrl && hub.redis !== redisName(environment) && ["KAPSO_REDIS_URL", hub.redis],
    ].find(Boolean);
    if (!differs) return connection;
    connection.close();
    throw new InputError(
      `${differs[0]}: the hub of ${environment.home} is running with ${differs[1]}. ` +
        "Unset the variable to use that, or set another KAPSO_HOME.",
    );
  }
  throw new Error(`No hub answers at ${path}. See ${environment.home}/hub.log.`);
}
