import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

/** One plain JavaScript file, which any Node and any user can run. */
export async function buildWorker(source: URL, outDir: string) {
  const rollupOptions = { output: { entryFileNames: "worker.mjs" } };
  const ssr = fileURLToPath(source);
  await build({
    configFile: false,
    logLevel: "error",
    ssr: { noExternal: true },
    build: { ssr, outDir, rollupOptions },
  });
  return join(outDir, "worker.mjs");
}
