// A hub with many campaigns that wait. One is real, and the rest are copies of its log, stored by the hub's own code.
import { randomUUID } from "node:crypto";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { dial } from "../../app/hub-client/connection.ts";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import { openStore } from "../../queue/open-store.ts";
import { replay } from "../../src/engine/evolve.ts";
import { type Entry, readEntry } from "../../src/model/events.ts";
import type { EventStore } from "../../src/ports/event-store.ts";
import { writeFor } from "../../src/service/write.ts";
import { silent } from "../../test/queue/store.ts";
import { startSlack } from "../../test/stand-ins/slack/slack.ts";
import { need, startPuppet } from "../../test/support/puppet/strings.ts";
import { read } from "../../test/support/repos.ts";
import { team } from "../../test/support/team.ts";
import { endless } from "./projects.ts";

interface Crowd {
  waiting: number;
  /** How many get a folder too, from `churn-2` on. Only these are replied to. */
  withFolders: number;
  /** Whether the hub posts each one's cards anew. Otherwise they all point at those of the real one. */
  ownCards?: boolean;
}

const owners = 20;
const atOnce = 100;
const prose = (length: number) => "Join the tickets on the customer's id, by month. ".repeat(9).slice(0, length);

export async function crowd({ waiting, withFolders, ownCards = false }: Crowd) {
  const puppet = await startPuppet();
  const slack = await startSlack({ mode: "socket" });
  const { kapso, hub: first, request } = await team(slack, { agent: puppet.config, files: endless(10) });
  await slack.command(slack.users.member, slack.channel, "build churn");
  await (await puppet.next()).ask(need("env:API_KEY", { hit: prose(300), tried: prose(300), fix: prose(200) }));
  await request("env:API_KEY");
  await kapso.stopped("waiting_for_user");
  const isShown = ({ chat }) => chat.shownAt >= chat.changedAt;
  await expect.poll(() => isShown(replay(kapso.lines("events.jsonl")))).toBe(true);
  first.child.kill("SIGTERM");
  await first.child;

  const real = kapso.lines("events.jsonl").filter(({ event }) => !ownCards || !/^(Post|Chat)/.test(event.type));
  function copy(number: number): Entry[] {
    const id = `churn-${number}`;
    const renamed = (text: string) => text.replaceAll("churn-1", id).replaceAll('"ben"', `"owner${number % owners}"`);
    const lines = real.map((entry, index) => renamed(JSON.stringify({ ...entry, version: index + 1 })));
    if (number > withFolders + 1) return lines.map(readEntry);
    const record = join(kapso.folder(id), ".kapso");
    cpSync(kapso.folder(), kapso.folder(id), { recursive: true });
    writeFileSync(join(record, "events.jsonl"), `${lines.join("\n")}\n`);
    for (const name of ["status.json", "inbox.jsonl"]) {
      const text = renamed(read(record, name));
      writeFileSync(
        join(record, name),
        text.replace(/("version": ?)\d+/g, `$1${replay(lines.map(readEntry)).chat.changedAt}`),
      );
    }
    return lines.map(readEntry);
  }

  const store = await openStore({ home: kapso.home, redisUrl: null }, kapso.env, silent);
  for (let from = 2; from <= waiting; from += atOnce) {
    const numbers = Array.from({ length: Math.min(atOnce, waiting + 1 - from) }, (_, index) => from + index);
    await Promise.all(numbers.map((number) => put(store.events, copy(number))));
  }
  await store.close();

  const hub = await kapso.serve("--no-worker");
  const terminal = await dial(socketPath(kapso.home, "hub"), "terminal");
  onTestFinished(terminal.close);
  return { kapso, hub, slack, terminal };
}

async function put(events: EventStore, entries: Entry[]) {
  const { outbox, markers, ...write } = writeFor(null, replay(entries), entries);
  const ownMarkers = Object.entries(markers).map(([message, marker]) => [`${message}/${write.campaign}`, marker]);
  const result = await events.write({
    ...write,
    markers: Object.fromEntries(ownMarkers),
    outbox: { ...outbox, added: outbox.added.filter(({ kind }) => kind !== "record") },
    delivery: { id: randomUUID(), outcome: "{}", keepMs: 1 },
  });
  expect(result).toBe("written");
}
