// `confirm`, `learn` and `deploy`.
import { readEnvironment } from "../../config/environment.ts";
import { loadSettings } from "../../config/load-settings.ts";
import { at } from "../../lib/errors/input-error.ts";
import { readChoice } from "../../lib/values/choice.ts";
import type { FollowOnKind } from "../../src/model/follow-on.ts";
import { alignRows } from "../../src/views/rows.ts";
import { deploymentsOf } from "../hub/deployments.ts";
import type { Ref } from "../hub-client/calls.ts";
import { withHub } from "../hub-client/hub-client.ts";
import { namedRef } from "../hub-client/refs.ts";
import { drive, report } from "../terminal/follow.ts";
import type { Invocation, Run } from "../terminal/invocation.ts";

export const confirm: Run = async (invocation) => {
  const wanted = { campaign: await namedRef(invocation.words[0]), errand: { kind: "confirm" } } as const;
  const standing = await withHub(invocation.env, "terminal", (hub) =>
    drive(invocation, hub, () => hub.call("errand", wanted)),
  );
  return report(invocation, standing);
};

export const learn: Run = async (invocation) =>
  runFollowOn(invocation, await namedRef(invocation.words[0]), { kind: "learn" });

export const deploy: Run = async (invocation) => {
  const { words, flags } = invocation;
  const campaign = await namedRef(words[0]);
  if (flags.status || flags.logs || flags.stop) return manage(invocation, campaign.id);
  const target = at("--target", () => readChoice(String(flags.target ?? "local"), ["local", "docker"]));
  return runFollowOn(invocation, campaign, { kind: "deploy", target });
};

async function runFollowOn(invocation: Invocation, campaign: Ref, followOn: FollowOnKind): Promise<0 | 1> {
  const standing = await withHub(invocation.env, "terminal", (hub) =>
    drive(invocation, hub, () => hub.call("errand", { campaign, errand: followOn })),
  );
  const result = standing.status.errand;
  // With no result yet, its session has asked for something, or has broken.
  if (!result) return report(invocation, standing);
  invocation.say(result.said);
  invocation.result(result);
  return result.ok ? 0 : 1;
}

async function manage({ env, flags, say, result }: Invocation, id: string): Promise<0 | 1> {
  const environment = readEnvironment(env);
  const deployments = deploymentsOf(environment, loadSettings(environment), env);
  if (flags.logs) {
    const logs = await deployments.logs(id);
    if (!flags.json) say(logs.trimEnd());
    result({ logs });
    return 0;
  }
  if (flags.stop) {
    const stopped = await deployments.stop(id);
    say(stopped ? `${id}'s deployment is stopped.` : `${id} is not deployed.`);
    result({ stopped });
    return 0;
  }
  const status = await deployments.status(id);
  say(
    status ? alignRows(Object.entries(status).map(([name, value]) => [name, String(value)])) : `${id} is not deployed.`,
  );
  result(status ?? { url: null, healthy: false });
  return status?.healthy ? 0 : 1;
}
