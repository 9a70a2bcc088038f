import { InputError, quote } from "../input-error.ts";

/** Reads `07:00`, `7am` or `19:30` as minutes after midnight. */
export function readTimeOfDay(written: string): number {
  const [, hour, minute, half] = /^(\d{1,2})(?:[:.](\d\d))?\s*(am|pm)?$/i.exec(written.trim()) ?? [];
  const hours = half ? (Number(hour) % 12) + (/pm/i.test(half) ? 12 : 0) : Number(hour);
  const isTime = (minute || half) && Number(hour) <= (half ? 12 : 23) && Number(minute ?? 0) < 60;
  if (isTime) return hours * 60 + Number(minute ?? 0);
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
