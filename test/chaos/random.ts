import { createHash } from "node:crypto";

export type Random = ReturnType<typeof seeded>;

export function seeded(seed: string) {
  let drawn = 0;
  const next = () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    next,
    pick: <T>(all: T[]) => all[Math.floor(next() * all.length)],
    shuffle: <T>(all: T[]) =>
      all
        .map((each) => ({ each, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ each }) => each),
  };
}
