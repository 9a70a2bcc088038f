import { type Dirent, lstatSync, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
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
const maxLinks = 40;

/** Resolves a path as the kernel does. Its end need not exist. */
export function trace(path: string): Trail {
  const ahead = resolve(path).split("/");
  const links: Link[] = [];
  let real = "/";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    real = join(real, name);
    const target = links.length < maxLinks ? targetOf(real) : undefined;
    if (target === undefined) continue;
    links.push({ path: real, target });
    ahead.unshift(...target.split("/"));
    real = isAbsolute(target) ? "/" : dirname(real);
  }
  return { real, links };
}

/** It looks first, since most names are no links and an exception for each is slow. */
function targetOf(path: string): string | undefined {
  return attempt(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));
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
