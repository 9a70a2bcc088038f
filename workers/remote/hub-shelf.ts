import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { Supplied } from "../../src/code/datasets.ts";
import type { Shelf } from "../../src/service/ports.ts";
import { awayOn, type HubLine, silenceMs } from "./hub-line.ts";

/** A campaign's `kapso_datasets/`, over HTTP. */
export function hubShelf({ ask, patiently }: HubLine, campaign: string): Omit<Shelf, "read"> {
  const datasets = `/${campaign}/datasets`;

  /** A large file may take long, so only silence ends the try. */
  async function download(path: string, to: string): Promise<void> {
    const silent = new AbortController();
    const timer = setTimeout(() => silent.abort(), silenceMs);
    async function* content(): AsyncGenerator<Uint8Array> {
      const { body } = await ask(`/${campaign}/dataset?${new URLSearchParams({ path })}`, { signal: silent.signal });
      const reader = (body as ReadableStream<Uint8Array>).getReader();
      for (;;) {
        const { done, value } = await reader.read().catch(awayOn);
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
      patiently(async () =>
        z.array(Supplied).parse(await (await ask(datasets, { signal: null })).json().catch(awayOn)),
      ),
    copy: (path, to) => patiently(() => download(path, to)),
    async record(versions) {
      if (versions.length > 0) await patiently(() => ask(datasets, { method: "POST", body: JSON.stringify(versions) }));
    },
  };
}
