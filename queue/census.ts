import { hostname } from "node:os";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { queueNames } from "../src/campaign/owed-jobs.ts";
import type { QueueCensus } from "../src/service/census.ts";
import { keys } from "./keys.ts";

export function openCensus(redis: Redis): { take(): Promise<QueueCensus[]>; close(): Promise<unknown> } {
  const options = { connection: redis, prefix: keys.bullmq, skipMetasUpdate: true };
  // The connection reports its own errors.
  const queues = queueNames.map((name) => ({ name, queue: new Queue(name, options).on("error", () => {}) }));

  async function count({ name, queue }: (typeof queues)[number]): Promise<QueueCensus> {
    const [clients, active, waiting] = await Promise.all([
      queue.getWorkers(),
      queue.getActiveCount(),
      queue.getJobCountByTypes("waiting", "prioritized"),
    ]);
    return { name, active, waiting, workers: clients.map(workerOf) };
  }

  return {
    take: () => Promise.all(queues.map(count)),
    close: () => Promise.all(queues.map(({ queue }) => queue.close())),
  };
}

/** A worker that gave BullMQ no name is known by its address, which on a unix socket is this machine. */
function workerOf({ id = "", addr = "", rawname = "" }: Record<string, string>): QueueCensus["workers"][number] {
  const address = addr.startsWith("/") ? hostname() : addr.replace(/:\d+$/, "");
  return { id, machine: rawname.split(":w:")[1] ?? address };
}
