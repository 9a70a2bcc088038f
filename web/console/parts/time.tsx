import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { formatDuration } from "../../../lib/text/format.ts";

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 1000);

/** Whatever reads it is drawn again each minute. */
export const minute = computed(() => Math.floor(now.value / 60_000));

export function Ago({ at }: { at: string }): JSX.Element {
  const ms = Math.max(minute.value * 60_000, Date.now()) - Date.parse(at);
  return (
    <time dateTime={at} title={new Date(at).toString()}>
      {ms < 60_000 ? "just now" : `${formatDuration(ms).split(" ")[0]} ago`}
    </time>
  );
}

export function Countdown({ to }: { to: string }): JSX.Element {
  const left = Date.parse(to) - now.value;
  return (
    <time class="countdown" dateTime={to}>
      {left < 1000 ? "time is up" : `${formatDuration(left)} left`}
    </time>
  );
}
