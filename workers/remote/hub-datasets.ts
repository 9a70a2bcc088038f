import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { Supplied } from "../../src/model/datasets.ts";
import type { DatasetStore } from "../../src/ports/run-resources.ts";
import { type HubClient, maxSilenceMs, throwUnavailable } from "./hub-client.ts";

/** A campaign's `kapso_datasets/`, over HTTP. */
export function hubDatasets({ request, retrying }: HubClient, campaign: string): Omit<DatasetStore, "read"> {
  const datasets = `/${campaign}/datasets`;

  /** A large file may take a long time, so only inactivity times out. */
  async function download(path: string, to: string): Promise<void> {
    const silent = new AbortController();
    const timer = setTimeout(() => silent.abort(), maxSilenceMs);
    async function* content(): AsyncGenerator<Uint8Array> {
      const { body } = await request(`/${campaign}/dataset?${new URLSearchParams({ path })}`, {
        signal: silent.signal,
      });
      const reader = (body as ReadableStream<Uint8Array>).getReader();
      for (;;) {
        const { done, value } = await reader.read().catch(throwUnavailable);
        if (done) return;
        timer.refresh();
        yield value;
      }
    }
    try {
      await rm(to, { force: true });
      await pipeline(content, createWriteStream(to, { flags: "wx" }));
    } finally {
      clearTimeout(timer);
      silent.abort();
    }
  }

  return {
    // The hub reads every file to answer this, which may outlast the usual limit.
    list: () =>
      retrying(async () =>
        z.array(Supplied).parse(await (await request(datasets, { signal: null })).json().catch(throwUnavailable)),
      ),
    copy: (path, to) => retrying(() => download(path, to)),
    async record(versions) {
      if (versions.length > 0)
        await retrying(() => request(datasets, { method: "POST", body: JSON.stringify(versions) }));
    },
  };
}
