import { z } from "zod";
import { choice, readWith, section, text } from "../files/fields.ts";
import { InputError, quote } from "../input-error.ts";
import type { Person } from "../settings.ts";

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

const PersonEntry = section({
  name: text(80),
  role: choice(["admin", "member", "viewer"]).nullish().describe("Default: member."),
  slack: slackId.nullish().describe("Their Slack member id."),
  discord: discordId.nullish().describe("Their Discord user id."),
}).transform(
  ({ name, role, slack, discord }): Person => ({
    name,
    role: role ?? "member",
    slack: slack ?? null,
    discord: discord ?? null,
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
