import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/** The ids of the processes that work in a folder, once they have had a moment to exit. Null where there is no /proc. */
export async function processesIn(folder) {
  if (!existsSync("/proc/self/cwd")) return null;
  const list = () => readdirSync("/proc").filter((id) => /^\d+$/.test(id) && `${cwdOf(id)}/`.startsWith(`${folder}/`));
  for (let tries = 0; tries < 100 && list().length > 0; tries++) await setTimeout(50);
  return list();
}

function cwdOf(id) {
  try {
    return readlinkSync(`/proc/${id}/cwd`);
  } catch {
    return ""; // It has exited, or is someone else's.
  }
}
