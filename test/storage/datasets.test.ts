import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyDatasets } from "../../storage/datasets.ts";
import { checkOut, moveBranches } from "../../storage/git/branches.ts";
import { git, read, scratch, write } from "../support/repos.ts";
import { campaign } from "./git/campaign.ts";

const LABELS = "kapso_datasets/labels.csv";

test("a dropped file is copied once, an agent's rework of it stands, and a newer drop wins", async () => {
  const { folder, clone, save } = await campaign({ "a.py": "" });
  write(folder, { [LABELS]: "raw" });
  expect(await copyDatasets(folder, clone)).toEqual([LABELS]);
  save();
  expect(await copyDatasets(folder, clone)).toEqual([]);

  save({ [LABELS]: "cleaned" });
  expect(await copyDatasets(folder, clone)).toEqual([]);

  write(folder, { [LABELS]: "corrected" });
  expect(await copyDatasets(folder, clone)).toEqual([LABELS]);
  expect(read(clone, LABELS)).toBe("corrected");
});

test("the seed's datasets are copied only once a person changes them", async () => {
  const { folder, clone, save } = await campaign({ [LABELS]: "seed" });
  save({ [LABELS]: "cleaned" });
  expect(await copyDatasets(folder, clone)).toEqual([]);

  write(folder, { [LABELS]: "corrected" });
  expect(await copyDatasets(folder, clone)).toEqual([LABELS]);
});

test("check-outs never remove a person's file, nor pass an agent's off as one", async () => {
  const { folder, clone, save, seed } = await campaign({ "a.py": "" });
  write(folder, { [LABELS]: "raw" });
  await copyDatasets(folder, clone);
  await moveBranches(folder, { best: save({ "kapso_datasets/features.csv": "made" }) });
  await checkOut(folder, "best");

  git(clone, "reset", "--hard", seed);
  expect(await copyDatasets(folder, clone)).toEqual([LABELS]);
  await checkOut(folder, "main");
  expect(readdirSync(join(folder, "kapso_datasets"))).toEqual(["labels.csv"]);
});

test("a link that an agent committed in the folder's place is replaced, not followed", async () => {
  const { folder, clone, save } = await campaign({ "a.py": "" });
  const outside = scratch();
  symlinkSync(outside, join(clone, "kapso_datasets"));
  save();
  write(folder, { [LABELS]: "raw" });

  await copyDatasets(folder, clone);
  expect([read(clone, LABELS), readdirSync(outside)]).toEqual(["raw", []]);
});
