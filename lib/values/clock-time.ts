import { InputError, quote } from "../errors/input-error.ts";

/** Reads `07:00`, `7am` or `19:30` as minutes after midnight. */
export function readTimeOfDay(written: string): number {
  const [, hh, mm, half] = /^(\d{1,2})(?:[:.](\d\d))?\s*(am|pm)?$/i.exec(written.trim()) ?? [];
  const hour = Number(hh);
  const minute = Number(mm ?? 0);
  if (half && hour <= 12 && minute < 60) return ((hour % 12) + (/pm/i.test(half) ? 12 : 0)) * 60 + minute;
  if (!half && mm && hour <= 23 && minute < 60) return hour * 60 + minute;
  throw new InputError(`${quote(written)} is not a time of day. Write it like 07:00 or 7am.`);
}

/** Reads a date and time, or a time of day as its next occurrence on this machine's clock. */
export function readDeadline(written: string, now = Date.now()): number {
  if (/^\d{4}-\d\d-\d\d[T ]\d/.test(written.trim())) {
    const at = Date.parse(written.trim().replace(" ", "T"));
    if (at > now) return at;
    throw new InputError(`${quote(written)} is not a time to come. Write it like 07:00 or 2031-05-17T07:00Z.`);
  }
  const next = new Date(now);
  next.setHours(0, readTimeOfDay(written), 0, 0);
  if (next.getTime() <= now) next.setDate(next.getDate() + 1);
  return next.getTime();
}
