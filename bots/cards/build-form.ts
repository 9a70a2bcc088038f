import type { BriefDraft } from "../../src/brief/brief.ts";
import { action } from "./actions.ts";
import type { Field, Form } from "./card.ts";

/** The fields are named as the flags are. With no project yet there is no brief to fill them from. */
export function buildForm(project: string | null, projects: string[], draft: BriefDraft): Form {
  const fields: Field[] = [
    { name: "objective", label: "Objective", value: draft.objective, multiline: true },
    { name: "evaluate", label: "Evaluation command", value: draft.evaluate, hint: "It prints a line like score: 0.83" },
    { name: "target", label: "Target score", value: draft.target?.toString() },
    { name: "iterations", label: "Experiments, at most", value: String(draft.budget?.iterations ?? "") },
  ];
  const more: Field = { name: "flags", label: "More flags", hint: "Such as --minimize --time 2h --cost 20" };
  const choose: Field = { name: "project", label: "Project", hint: projects.join(", "), required: true };
  return {
    action: action("build", project ?? ""),
    title: project ? `Build ${project}` : "Build",
    submit: "Start",
    fields: project ? [...fields, more] : [choose, ...fields],
  };
}
