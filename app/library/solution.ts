import { resolve } from "node:path";
import { InputError } from "../../lib/errors/input-error.ts";
import { explainText } from "../../src/views/explain.ts";
import type { SolutionJson } from "../../src/views/shapes.ts";
import { diff } from "../../storage/git/branches.ts";
import { readSolution, readStatus } from "../../storage/record/read-record.ts";
import { type CamelCased, camelCased } from "./camel-case.ts";

/** Gives an instance the fields of `solution.json`, in camelCase. */
const Fields = class {
  constructor(json: SolutionJson) {
    Object.assign(this, camelCased(json));
  }
} as new (
  json: SolutionJson,
) => Readonly<CamelCased<SolutionJson>>;

/** What a campaign had delivered when it last stopped. */
export class Solution extends Fields {
  readonly #json: SolutionJson;

  constructor(json: SolutionJson) {
    super(json);
    this.#json = json;
  }

  /** Reads a campaign's folder, or a copy of one. It needs no hub and no Redis. */
  static async open(folder: string): Promise<Solution> {
    const json = await readSolution(folder);
    if (json) return new Solution({ ...json, folder: resolve(folder) });
    const status = await readStatus(folder);
    throw new InputError(
      status
        ? `${status.campaign} has not stopped yet, so it has no Solution. Follow it with: kapso watch ${status.campaign}`
        : `${resolve(folder)} is not a campaign's folder: it has no .kapso/solution.json.`,
    );
  }

  explain(): string {
    return explainText(this.#json);
  }

  /** The delivered change against `baseCommit`, or an empty string. */
  async diff(): Promise<string> {
    return this.baseCommit && this.commit ? diff(this.folder, this.baseCommit, this.commit) : "";
  }

  toJSON(): SolutionJson {
    return this.#json;
  }
}
