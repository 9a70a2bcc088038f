import { z } from "zod";
import { choice, section, text } from "../lib/files/fields.ts";

const actions = ["allow", "ask", "deny"] as const;

/** Null matches anything. */
export const PolicyRule = z.object({
  action: z.enum(actions),
  tool: z.string().nullable(),
  command: z.string().nullable(),
  reason: z.string().nullable(),
});
export type PolicyRule = z.infer<typeof PolicyRule>;

/** A rule under one of these tool names would never match, though its author would rely on it. */
const misnomers: [written: RegExp, tool: string][] = [
  [/^(bash|sh|shell?|exec|exec_command|command)$/i, "shell"],
  [/^(edits?|write|apply_patch|NotebookEdit)$/i, "edit"],
  [/^(web|fetch|WebFetch|WebSearch)$/i, "web"],
  [/^mcp(_|$)/i, "mcp:SERVER/TOOL"],
];

const RuleEntry = section({
  action: choice(actions),
  tool: text(200).nullish().describe("shell, edit, web or mcp:SERVER/TOOL. `*` stands for any text."),
  command: text(1000).nullish().describe("A command's first words, a path or a URL. `*` stands for any text."),
  reason: text(500).nullish().describe("Told to the agent, and shown to whoever decides."),
}).transform(({ action, tool, command, reason }, context): PolicyRule => {
  if (!tool && !command) {
    const message = 'a rule needs a `tool` or a `command`. To match every call, write `tool: "*"`.';
    context.addIssue({ code: "custom", message });
  }
  const [, meant = tool] = misnomers.find(([written]) => written.test(tool ?? "")) ?? [];
  if (meant !== tool) {
    context.addIssue({ code: "custom", path: ["tool"], message: `no call has this name. Write \`${meant}\`.` });
  }
  if (/\s(\|\|?|&&)\s|;\s/.test(command ?? "")) {
    const message = "a rule matches one command, and each command of a chain is judged alone. Write a rule for each.";
    context.addIssue({ code: "custom", path: ["command"], message });
  }
  if (action === "deny" && !reason) {
    context.addIssue({ code: "custom", message: "a rule that denies needs a `reason`, which the agent is told." });
  }
  return { action, tool: tool ?? null, command: command ?? null, reason: reason ?? null };
});

/** The config's `approvals.rules`. */
export const Policy: z.ZodType<PolicyRule[]> = z
  .array(RuleEntry)
  .max(200, "it is over the limit of 200 rules. Shorten it.");
