// A worker in miniature, for tests that kill it or run it as another user: worker.js MODE FOLDER SCRIPT
import { openSandbox } from "../../../workers/sandbox/open-sandbox.ts";

const [mode, folder = "", script = ""] = process.argv.slice(2);
const sandbox = await openSandbox({ mode: mode === "none" ? mode : "bubblewrap", hostEnv: process.env, hidden: [] });
const policy = { cwd: folder, home: folder, writable: [], readable: [], gpu: false, network: false, env: {} };
await sandbox.runner(policy).run(["sh", "-c", script], { onLine: (line) => console.log(line) });
