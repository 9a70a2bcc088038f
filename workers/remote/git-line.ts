import type { GitLine } from "../../src/service/ports.ts";
import { HubAway, type HubLine, silenceMs } from "./hub-line.ts";

/** Git's words for a broken link vary, so a failure counts only when it keeps coming while the hub answers. */
const mostTries = 4;

const credentials = '!f() { echo username=worker; echo "password=$KAPSO_WORKER_TOKEN"; }; f';

/** The token goes in git's variables: never in a URL, a config file or an argument. */
export function gitLine({ authorization, ask, patiently }: HubLine, hostEnv: NodeJS.ProcessEnv): GitLine {
  const authority = hostEnv.GIT_SSL_CAINFO ?? hostEnv.NODE_EXTRA_CA_CERTS;
  const env = {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "http.extraHeader",
    GIT_CONFIG_VALUE_0: `Authorization: ${authorization}`,
    GIT_CONFIG_KEY_1: "http.followRedirects",
    GIT_CONFIG_VALUE_1: "false",
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: String(silenceMs / 1000),
    ...(authority && { GIT_SSL_CAINFO: authority }),
  };

  return {
    byHand: ["-c", `credential.helper=${credentials}`],
    transfer(git) {
      let tries = 0;
      return patiently(() =>
        git(env).catch(async (error: Error) => {
          await (await ask("/settings")).body?.cancel();
          throw ++tries < mostTries ? new HubAway("a transfer broke off") : error;
        }),
      );
    },
  };
}
