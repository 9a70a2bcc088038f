// The commands and flags of both the terminal and chat. `kapso --help` loads this, so it imports nothing.

export type Door = "terminal" | "chat";

export interface Flag {
  name: string;
  /** What it takes, as help shows it. Chat also goes by this to see where an unquoted value ends. */
  value?: "text" | "command" | "number" | "duration" | "usd" | "kind" | "ref" | "campaign" | "path";
  summary: string;
  doors: Door[];
}

export interface Command {
  name: string;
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

export const commands: Command[] = [
  {
    name: "build",
    summary: "Start a campaign toward a measurable goal",
    doors: both,
    arguments: "[project] [objective...]",
    flags: [
      { name: "objective", value: "text", summary: "What to achieve", doors: both },
      { name: "evaluate", value: "command", summary: "The command that prints `score: 0.83`", doors: both },
      { name: "target", value: "number", summary: "Stop at this score", doors: both },
      { name: "minimize", summary: "A lower score is better", doors: both },
      { name: "maximize", summary: "A higher score is better (the default)", doors: both },
      { name: "iterations", value: "number", summary: "Stop after this many experiments (default 10)", doors: both },
      { name: "time", value: "duration", summary: "Stop after this much work, like 1h 30m", doors: both },
      { name: "cost", value: "usd", summary: "Stop after spending this many US dollars", doors: both },
      { name: "agent", value: "kind", summary: "claude-code, codex or command", doors: both },
      { name: "base", value: "ref", summary: "The branch, tag or commit to start from", doors: both },
      {
        name: "resume",
        value: "campaign",
        summary: "Continue a campaign, with any new budget, target or agent",
        doors: both,
      },
      { name: "output", value: "path", summary: "The campaign's folder", doors: terminal },
      { name: "env-file", value: "path", summary: "The file of variables that runs get", doors: terminal },
      detach,
      json,
    ],
  },
  {
    name: "inbox",
    summary: "Show what waits on you, or answer it with `inbox reply`",
    doors: both,
    arguments: "[reply] [campaign] [id] [note...]",
    flags: [
      { name: "all", summary: "Include the items that are settled", doors: both },
      { name: "yes", summary: "Send a reply even though it looks like a secret", doors: both },
      detach,
      json,
    ],
  },
  { name: "status", summary: "Show where a campaign stands", doors: both, arguments: "[campaign]", flags: [json] },
  {
    name: "watch",
    summary: "Follow a campaign until it stops",
    doors: terminal,
    arguments: "[campaign]",
    flags: [json],
  },
  {
    name: "stop",
    summary: "End a campaign, keeping its best result",
    doors: both,
    arguments: "[campaign]",
    flags: [json],
  },
  { name: "pause", summary: "Save a campaign's work and hold it", doors: both, arguments: "[campaign]", flags: [json] },
  {
    name: "serve",
    summary: "Run the hub, with the bots and a worker",
    doors: terminal,
    arguments: "",
    flags: [{ name: "no-worker", summary: "Leave the jobs to other processes", doors: terminal }, json],
  },
  {
    name: "doctor",
    summary: "Check the set-up, and say how to mend it",
    doors: terminal,
    arguments: "",
    flags: [json],
  },
  {
    name: "help",
    summary: "List the commands, or one command's flags",
    doors: both,
    arguments: "[command]",
    flags: [],
  },
];
