// `npm run chaos`. Node 20 does not read TypeScript, so Vite loads the rest.
import { join } from "node:path";
import { runnerImport } from "vite";

const { module } = await runnerImport(join(import.meta.dirname, "command.ts"));
process.exit(await module.main(process.argv.slice(2)));
