import { InputError } from "../errors/input-error.ts";

const causes: Record<string, string> = {
  EISDIR: "this is a folder. Name a file.",
  ENOTDIR: "part of this path is a file, not a folder. Check the path.",
  EACCES: "permission denied. Give the user that runs Kapso access to it.",
  ELOOP: "its links go round in a circle. Point it at a real file.",
};

/** The error to throw for a file that would not open: an `InputError` where a person can fix it. */
export function unreadable(path: string, error: unknown): unknown {
  const cause = causes[errorCode(error)];
  return cause ? new InputError(`${path}: ${cause}`) : error;
}

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}
