import { z } from "zod";
import { choice, numeric, readWith, section, text } from "../files/fields.ts";
import { InputError, quote } from "../input-error.ts";
import type { Group, Person } from "../settings.ts";
import { orNone } from "../values/choice.ts";
import { readMoney } from "../values/number.ts";

const slackId = text(30).regex(
  /^[UW][A-Z0-9_]+$/,
  "this is not a Slack member id, like U0123456789. Open the person's profile and choose Copy member ID.",
);

const discordId = readWith(
  (written) => {
    if (/^\d{1,20}$/.test(written.trim())) return written.trim();
    throw new InputError(`${quote(written)} is not a Discord user id. Turn on Developer Mode and choose Copy User ID.`);
  },
  z.union([z.string(), z.int()]),
);

const role = choice(["admin", "member", "viewer"]).nullish().describe("Default: member.");

const PersonEntry = section({
  name: text(80),
  role,
  slack: slackId.nullish().describe("Their Slack member id."),
  discord: discordId.nullish().describe("Their Discord user id."),
  daily_cost_usd: numeric(orNone(readMoney)).nullish().describe("What their campaigns may spend in a day."),
}).transform(
  ({ name, role, slack, discord, daily_cost_usd }): Person => ({
    name,
    role: role ?? "member",
    slack: slack ?? null,
    discord: discord ?? null,
    dailyCostUsd: daily_cost_usd ?? null,
  }),
);

export const People: z.ZodType<Person[]> = z.array(PersonEntry).superRefine((people, context) => {
  for (const key of ["name", "slack", "discord"] as const) {
    const owners = new Map<string, string>();
    people.forEach((person, index) => {
      const value = person[key]?.toLowerCase();
      if (!value) return;
      const owner = owners.get(value);
      const message = `it already belongs to ${owner}, above. List each person once.`;
      if (owner) context.addIssue({ code: "custom", path: [index, key], message });
      owners.set(value, person.name);
    });
  }
});

export const Groups: z.ZodType<Group[]> = z
  .array(
    section({
      role,
      slack: text(30)
        .regex(/^S[A-Z0-9_]+$/, "this is not a Slack user group's id, like S0123456789.")
        .nullish(),
      discord: discordId.nullish().describe("A Discord role's id."),
    })
      .refine(({ slack, discord }) => slack || discord, "it names no group. Give `slack` or `discord`.")
      .transform(
        ({ role, slack, discord }): Group => ({
          role: role ?? "member",
          slack: slack ?? null,
          discord: discord ?? null,
        }),
      ),
  )
  .max(20, "it is over the limit of 20 groups. Shorten it.");
