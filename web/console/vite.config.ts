import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  publicDir: false,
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
