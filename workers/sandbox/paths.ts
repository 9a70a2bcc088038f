import { accessSync, constants, type Dirent, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";

export interface Link {
  path: string;
  target: string;
}

/** Where a path really leads, and the links on the way there. */
export interface Trail {
  real: string;
  links: Link[];
}

/** Linux gives up after as many. */
const MAX_LINKS = 40;

/** Resolves a path as the kernel does. Its end need not exist. */
export function trace(path: string): Trail {
  const ahead = resolve(path).split("/");
  const links: Link[] = [];
  let real = "/";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    real = join(real, name);
    const target = links.length < MAX_LINKS ? attempt(() => readlinkSync(real)) : undefined;
    if (target === undefined) continue;
    links.push({ path: real, target });
    ahead.unshift(...target.split("/"));
    real = isAbsolute(target) ? "/" : dirname(real);
  }
  return { real, links };
}

/** A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

export function findProgram(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

export function isProgram(path: string): boolean {
  const executable = (): boolean => {
    accessSync(path, constants.X_OK);
    return true;
  };
  return statOf(path)?.isFile() === true && attempt(executable) === true;
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** What the worker cannot read is, for a run, not there. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
