import { readFileSync } from "node:fs";

/** Reads a table with a header line and no quoted cells. A cell that is a number becomes one. */
export function readCsv(path) {
  const [header, ...lines] = readFileSync(path, "utf8").trim().split(/\r?\n/);
  const columns = header.split(",");
  const read = (cell) => (/^-?\d+(\.\d+)?$/.test(cell) ? Number(cell) : cell);
  return lines.map((line) => Object.fromEntries(line.split(",").map((cell, i) => [columns[i], read(cell)])));
}
