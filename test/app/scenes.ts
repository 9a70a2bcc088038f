import { install, type Setup } from "../support/installation.ts";
import { startPuppet } from "../support/puppet/strings.ts";

/** An installation whose agent the test drives. */
export async function driven(setup: Setup = {}) {
  const puppet = await startPuppet();
  return { puppet, kapso: install({ agent: puppet.config, ...setup }) };
}

/** The same with `kapso serve` up, which spares each command the start of a hub. */
export async function served(setup: Setup = {}) {
  const { puppet, kapso } = await driven(setup);
  return { puppet, kapso, hub: await kapso.serve() };
}

/** Builds `churn`, whose first session asks for these. Gives what the command printed at the pause. */
export async function pauseOn({ puppet, kapso }: Awaited<ReturnType<typeof driven>>, ...needs: (string | object)[]) {
  const build = kapso.run("build", "churn");
  await (await puppet.next()).ask(...needs);
  return await build;
}
