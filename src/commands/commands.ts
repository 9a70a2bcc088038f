// The commands and flags of both the terminal and chat. `kapso --help` loads this, so it imports nothing.

export type Door = "terminal" | "chat";

export interface Flag {
  name: string;
  /** What it takes, as help shows it. Chat also goes by this to see where an unquoted value ends. */
  value?: "text" | "command" | "number" | "duration" | "usd" | "kind" | "ref" | "campaign" | "path" | "file" | "time";
  /** What help shows, where that is not `value`. */
  placeholder?: string;
  /** Whether it may be given more than once. */
  repeats?: boolean;
  summary: string;
  doors: Door[];
}

/** The flags that someone gave, by name. One that takes no value is `true`, and one that repeats may be a list. */
export type Flags = Record<string, string | true | string[]>;

export interface Command<Name extends string = string> {
  name: Name;
  summary: string;
  doors: Door[];
  /** In commander's notation: `[optional]`, `[many...]`. */
  arguments: string;
  flags: Flag[];
}

const both: Door[] = ["terminal", "chat"];
const terminal: Door[] = ["terminal"];

const json: Flag = { name: "json", summary: "Print one JSON object, with progress on standard error", doors: terminal };
const detach: Flag = { name: "detach", summary: "Return at once, and leave the campaign running", doors: terminal };

function onCampaign<const Name extends string>(name: Name, summary: string, doors = both): Command<Name> {
  return { name, summary, doors, arguments: "[campaign]", flags: [json] };
}

function command<const Name extends string>(given: Command<Name>): Command<Name> {
  return given;
}

export type CommandName = (typeof commands)[number]["name"];

export const commands = [
  command({
    name: "build",
    summary: "Start a campaign toward a measurable goal",
    doors: both,
    arguments: "[project] [objective...]",
    flags: [
      { name: "objective", value: "text", summary: "What to achieve", doors: both },
      { name: "evaluate", value: "command", summary: "The command that measures it", doors: both },
      { name: "target", value: "number", summary: "Stop at this score", doors: both },
      { name: "minimize", summary: "A lower score is better", doors: both },
      { name: "maximize", summary: "A higher score is better (the default)", doors: both },
      { name: "iterations", value: "number", summary: "Stop after this many experiments (default 10)", doors: both },
      { name: "time", value: "duration", summary: "Stop after this much work, like 1h 30m", doors: both },
      { name: "cost", value: "usd", summary: "Stop after spending this many US dollars", doors: both },
      { name: "until", value: "time", summary: "Stop at this time of day on the hub, like 07:00", doors: both },
      { name: "lanes", value: "number", summary: "Run this many experiments side by side (1 to 8)", doors: both },
      { name: "patience", value: "number", summary: "Stop after this many experiments with no gain", doors: both },
      { name: "unattended", summary: "Decline every question at once", doors: both },
      { name: "no-notices", summary: "Give the agent no notify_user tool", doors: both },
      { name: "no-questions", summary: "Give the agent no ask_user tool", doors: both },
      { name: "agent", value: "kind", summary: "claude-code, codex, acp or command", doors: both },
      { name: "harness", value: "kind", summary: "A harness that the operator allows", doors: both },
      { name: "base", value: "ref", summary: "The branch, tag or commit to start from", doors: both },
      {
        name: "resume",
        value: "campaign",
        summary: "Continue a campaign, with any new budget, target or agent",
        doors: both,
      },
      {
        name: "metric",
        value: "kind",
        placeholder: "name",
        summary: "The figure to read, or wall_time, cpu_time or peak_memory",
        doors: both,
      },
      { name: "guard", value: "text", repeats: true, summary: "A limit, like `predict_ms <= 20`", doors: both },
      { name: "gate", value: "command", repeats: true, summary: "A command that must pass", doors: both },
      { name: "setup", value: "command", summary: "A command to run in each fresh checkout", doors: both },
      { name: "brief", value: "file", summary: "The brief's path in the repository (default kapso.yaml)", doors: both },
      {
        name: "metric-pattern",
        value: "command",
        placeholder: "pattern",
        summary: "A regular expression whose first group is the score",
        doors: both,
      },
      {
        name: "protect",
        value: "file",
        placeholder: "path",
        repeats: true,
        summary: "A path or pattern that may not change",
        doors: both,
      },
      {
        name: "editable",
        value: "file",
        placeholder: "path",
        repeats: true,
        summary: "Only such paths and patterns may change",
        doors: both,
      },
      { name: "rule", value: "text", repeats: true, summary: "A sentence that every agent is given", doors: both },
      {
        name: "workdir",
        value: "file",
        placeholder: "folder",
        summary: "The folder of the repository in which commands run",
        doors: both,
      },
      {
        name: "set",
        value: "command",
        placeholder: "key=value",
        repeats: true,
        summary: "Any key of the brief, like evaluation.timeout=2h",
        doors: both,
      },
      { name: "output", value: "path", summary: "The campaign's folder", doors: terminal },
      { name: "env-file", value: "path", summary: "The file of variables that runs get", doors: terminal },
      detach,
      json,
    ],
  }),
  command({
    name: "inbox",
    summary: "Show what waits on you, or deal with it",
    doors: both,
    arguments: "[reply|decline|ack|read|snooze|approve|deny|retry|delete] [campaign] [id] [note...]",
    flags: [
      { name: "all", summary: "Include the items that are settled", doors: both },
      { name: "everyone", summary: "For admins: everyone's items", doors: ["chat"] },
      { name: "reason", value: "text", summary: "Why you deny it", doors: both },
      { name: "for-turn", summary: "Approve similar calls too, until the turn ends", doors: both },
      { name: "fresh", summary: "Retry as a new campaign, from the base", doors: both },
      { name: "new-session", summary: "Retry from the branch when the transcript is gone", doors: both },
      { name: "yes", summary: "Send what looks like a secret, or delete an open item", doors: both },
      detach,
      json,
    ],
  }),
  onCampaign("status", "Show where a campaign stands"),
  onCampaign("watch", "Follow a campaign until it stops", terminal),
  onCampaign("stop", "End a campaign, keeping its best result"),
  onCampaign("pause", "Save a campaign's work and hold it"),
  command({
    name: "say",
    summary: "Send the agent a message",
    doors: both,
    arguments: "[campaign] [message...]",
    flags: [{ name: "yes", summary: "Send it even though it looks like a secret", doors: both }, json],
  }),
  onCampaign("trace", "Show each experiment and each decision"),
  onCampaign("explain", "Show the Solution"),
  onCampaign("diff", "Show the delivered change"),
  onCampaign("confirm", "Make the closing comparison that was too slow to make unasked"),
  onCampaign("pr", "Push the delivered change and open its pull request"),
  onCampaign("mute", "Keep a campaign's notices out of the channel"),
  onCampaign("unmute", "Let a campaign's notices into the channel again"),
  command({
    name: "audit",
    summary: "List who decided what, when and where",
    doors: terminal,
    arguments: "",
    flags: [{ name: "since", value: "time", summary: "A date, or a length of time like 7d", doors: terminal }, json],
  }),
  onCampaign("learn", "Turn a finished campaign into lessons for the next"),
  command({
    name: "deploy",
    summary: "Run the delivered commit",
    doors: both,
    arguments: "[campaign]",
    flags: [
      { name: "target", value: "kind", summary: "local (the default) or docker", doors: both },
      { name: "status", summary: "Show whether it is running", doors: both },
      { name: "logs", summary: "Show the end of its log", doors: both },
      { name: "stop", summary: "Stop it", doors: both },
      json,
    ],
  }),
  command({
    name: "harness",
    summary: "Make, check or list harnesses",
    doors: terminal,
    arguments: "[new|check|list] [name-or-path]",
    flags: [json],
  }),
  command({
    name: "experience",
    summary: "List, show or search a project's lessons",
    doors: terminal,
    arguments: "[list|show|search] [project] [words...]",
    flags: [json],
  }),
  command({
    name: "console",
    summary: "Get a link that signs you in to the console",
    doors: ["chat"],
    arguments: "",
    flags: [],
  }),
  command({ name: "init", summary: "Set Kapso up, step by step", doors: terminal, arguments: "", flags: [json] }),
  command({
    name: "restore",
    summary: "Rebuild Redis from the campaign folders",
    doors: terminal,
    arguments: "",
    flags: [json],
  }),
  command({
    name: "gc",
    summary: "Remove old clones and finished campaigns",
    doors: terminal,
    arguments: "",
    flags: [
      { name: "older-than", value: "duration", summary: "How long ago they finished (default 30d)", doors: terminal },
      { name: "yes", summary: "Really remove the campaigns, with their folders", doors: terminal },
      json,
    ],
  }),
  command({
    name: "serve",
    summary: "Run the hub, with the bots and a worker",
    doors: terminal,
    arguments: "",
    flags: [{ name: "no-worker", summary: "Leave the jobs to other processes", doors: terminal }, json],
  }),
  command({
    name: "token",
    summary: "Make, list or revoke people's tokens for the API and MCP",
    doors: terminal,
    arguments: "[create|list|revoke] [name]",
    flags: [json],
  }),
  command({
    name: "mcp",
    summary: "Serve an assistant over standard input and output, as the holder of KAPSO_TOKEN",
    doors: terminal,
    arguments: "",
    flags: [json],
  }),
  command({
    name: "worker",
    summary: "Run jobs for a hub on another machine",
    doors: terminal,
    arguments: "",
    flags: [
      { name: "label", value: "text", summary: "What this machine has, like gpu or gpu,arm", doors: terminal },
      json,
    ],
  }),
  command({
    name: "doctor",
    summary: "Check the set-up, and run a project's evaluation in the sandbox",
    doors: terminal,
    arguments: "[project]",
    flags: [json],
  }),
  command({
    name: "help",
    summary: "List the commands, or one command's flags",
    doors: both,
    arguments: "[command]",
    flags: [],
  }),
];

export function takesCampaign(name: string): boolean {
  return commands.some((each) => each.name === name && each.arguments.startsWith("[campaign]"));
}
