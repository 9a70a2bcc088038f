import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { defineConfig, type Plugin } from "vite";

/** Vite gathers the licences of bundled code, and the font's has to travel with it too. */
const fontLicense: Plugin = {
  name: "font-license",
  generateBundle() {
    const source = readFileSync(createRequire(import.meta.url).resolve("@fontsource-variable/inter/LICENSE"));
    this.emitFile({ type: "asset", fileName: "inter-license.txt", source });
  },
};

export default defineConfig({
  logLevel: "warn",
  publicDir: false,
  plugins: [fontLicense],
  build: {
    outDir: "../../dist/console",
    emptyOutDir: true,
    // The content policy allows no `data:` address.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    // The console shares its wording with src/, where a neighbouring function may need Node.
    rolldownOptions: { external: [/^node:/], treeshake: { moduleSideEffects: "no-external" } },
  },
});
