import { statSync } from "node:fs";
import type { Logger } from "pino";
import type { Environment } from "../../config/environment.ts";
import { loadSettings } from "../../config/load-settings.ts";
import type { Settings } from "../../config/settings.ts";

/** The config as it is now. An edit with a mistake in it is reported, and the last good config stays in force. */
export function liveSettings(environment: Environment, log: Logger): () => Settings {
  const stampOf = (): string => {
    const file = statSync(environment.configFile, { throwIfNoEntry: false });
    return `${file?.ino} ${file?.mtimeMs} ${file?.size}`;
  };
  let stamp = stampOf();
  let settings = loadSettings(environment);

  return () => {
    const before = stamp;
    try {
      stamp = stampOf();
      if (stamp !== before) settings = loadSettings(environment, { reloading: true });
    } catch (error) {
      log.error(`The config was not reloaded. ${(error as Error).message}`);
    }
    return settings;
  };
}
