// Finds vacuous declarations, such as a contract with `ensures true`. No code can break one, so its proof backs no
// requirement.

import type { Contract, Declared, Rule, Workflow } from "../../dsl/spec.js";
import { contentsOf } from "../../ir/bare-type.js";
import type { Expr } from "../../ir/syntax.js";
import type { Param, Type } from "../../ir/type.js";
import type { Job } from "../plan.js";
import { afterCall, afterWrites, laterName, withOutsideState } from "../ratchet/after-call.js";
import { settled } from "../ratchet/behaviour.js";
import { all, build, isTrue } from "../ratchet/formulas.js";
import { isProved } from "../ratchet/implications.js";
import { containsType, isPrimitive } from "../ratchet/type-shapes.js";
import { neverFails } from "../rule/coherence.js";

/** Why the declaration backs nothing, in words that follow its name. Returns nothing if it may back a requirement. */
export async function whyVacuous(kind: string, declaration: Declared, job: Job): Promise<string | undefined> {
  if ((declaration as Partial<Rule>).level === "warn") return "only warns";
  if (kind === "rule") return (await neverFails(declaration as Rule, job)) ? "can never fail" : undefined;
  if (kind === "contract")
    return (await promisesNothing(declaration as Contract, job)) ? "promises nothing" : undefined;
  if (kind === "workflow") return (await claimsNothing(declaration as Workflow, job)) ? "claims nothing" : undefined;
  return undefined;
}

/** The type says more of a value than what kind it is. */
function isRefined(type: Type): boolean {
  return hasCondition(type) || containsType(type, ({ kind }) => kind === "literal");
}

function hasCondition(type: Type): boolean {
  if (type.kind === "where") return true;
  if (type.kind === "named") return hasCondition(type.type);
  return (type.kind === "union" ? type.members : contentsOf(type)).some(hasCondition);
}

/** Every `ensures` follows from the types and `requires` alone, and no input has to throw. */
async function promisesNothing(contract: Contract, { services }: Job): Promise<boolean> {
  const { params, requires, throws, ensures, modifies, callRules = [] } = contract;
  const result = settled(contract.result);
  if (isRefined(result) || callRules.some(({ after }) => after.length > 0)) return false;
  if (callRules.some(({ must }) => must.some(({ expr }) => !isTrue(expr)))) return false;
  const promises = ensures.map(({ expr }) => expr);
  const written: Param[] =
    modifies.length > 0 ? params.filter(({ type }) => !isPrimitive(type)) : withOutsideState(promises, params);
  const later = written.map(({ name, type }) => ({ name: laterName(name), type: afterWrites(type, []) }));
  const goals: Expr[] = [
    ...throws.map(({ expr }) => build.not(expr)),
    ...promises.map((expr) => afterCall(expr, written)),
  ];
  const statement = {
    params: [...params.map(({ name, type }) => ({ name, type })), ...later, { name: "result", type: result }],
    assume: requires.map(({ expr }) => expr),
    goal: all(goals),
  };
  return isProved(statement, services.solver);
}

/** No code is held to it, and its invariants and goals hold of every state whatever its actions do. */
async function claimsNothing({ state, actions, invariants, reaches }: Workflow, { services }: Job): Promise<boolean> {
  if (actions.some(({ by }) => by) || state.some(({ type }) => hasCondition(type))) return false;
  const goal = all([...invariants, ...reaches].map(({ expr }) => expr));
  return isProved({ params: state, assume: [], goal }, services.solver);
}
