import { may, permit } from "../../../src/people/rights.ts";
import { accepted } from "../../../src/service/refused.ts";
import type { Visit } from "../../desk.ts";
import type { Me } from "../shapes.ts";

export function meOf(visit: Visit): Me {
  const name = nameOf(visit);
  const isAdmin = may(visit.settings(), visit.caller, "administer", { project: null });
  const listed = visit.settings().people.find((person) => person.name === name);
  return { name, role: isAdmin || !listed ? "admin" : listed.role, sees_everyone: isAdmin };
}

export function nameOf({ settings, caller }: Visit): string {
  return accepted(permit(settings(), caller, "read", { project: null })).name;
}
