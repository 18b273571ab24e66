// Why a claim that depends on the outside is not proved, and the line that would settle it.
import { SLICED_AWAY } from "../../../ir/calls.js";
import type { Script, ScriptedCall } from "../../../ir/script.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Doubt } from "../api.js";
import { inputs } from "../inputs/fresh.js";
import type { Readback } from "../inputs/readback.js";
import type { Model } from "../inputs/value-reader.js";
import { boundaryOf } from "../outside/boundary.js";
import { failureFlags } from "../outside/failures.js";
import { bareName } from "../outside/names.js";
import { skipped } from "../outside/skip.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Session } from "./session.js";

export type Blame = Omit<Doubt, "status">;

const MAX_SHOWN_CALLS = 3;
const MAX_SHOWN_VALUE = 60;

export const nothingChanges = (m: Machine): Term => t.allOf([...boundaryOf(m).suspects.values()].map(t.not));
export const nothingFails = (m: Machine): Term => t.allOf(m.own(failureFlags).map(t.not));
/** The code that was skipped, other than what slicing found to have no bearing on a policy's site. */
const omissionsOf = (m: Machine): Gap[] => m.own(skipped).filter(({ reason }) => !reason.startsWith(SLICED_AWAY));
export const nothingIsSkipped = (m: Machine): Term => t.allOf(omissionsOf(m).map(({ when }) => t.not(when)));

/** The fields that the code reads and the contract's types leave out, which may therefore hold anything. */
export function missingFields(m: Machine): string | undefined {
  const fields = [...m.own(inputs).undeclared].slice(0, MAX_SHOWN_CALLS).map((field) => `\`${field}\``);
  return fields.length > 0
    ? `Add ${fields.join(" and ")} to the contract's types: a field that they lack may hold anything.`
    : undefined;
}

/** The first option whose term is true in some model of the condition. */
async function firstHolding<T>(session: Session, condition: Term, options: [T, Term][]): Promise<T | undefined> {
  const answer = await session.ask(
    condition,
    "tidying",
    options.map(([, when]) => when),
  );
  return options.find((_, i) => answer.status === "sat" && answer.values[i] === true)?.[0];
}

const isUnsat = async (session: Session, ...conditions: Term[]): Promise<boolean> =>
  (await session.ask(t.allOf(conditions), "invariant")).status === "unsat";

/** Names a suspect whose change is enough by itself for the violation, or else one that changes in some model of it. */
async function blameChange(session: Session, violation: Term): Promise<Blame> {
  const suspects = [...boundaryOf(session.m).suspects];
  let culprit: string | undefined;
  for (const [name, flag] of suspects) {
    const others = suspects.filter(([, other]) => other !== flag).map(([, other]) => t.not(other));
    if (culprit === undefined && !(await isUnsat(session, violation, ...others))) culprit = name;
  }
  const name = culprit ?? (await firstHolding(session, violation, suspects)) ?? "a call";
  if (name.startsWith("`")) return { reason: `${name} is module state that can change` };
  if (name.includes(" ")) return { reason: `it depends on what ${name} changes` };
  return {
    reason: `\`${name}\` may change what it is handed`,
    help: `If it does not, say so in the spec: \`assume ${bareName(name)} { modifies none }\`.`,
  };
}

function tell({ name, outcome, value, unfollowed }: ScriptedCall): string {
  const callee = unfollowed ? `${unfollowed},` : `\`${name}\``;
  if (outcome === "throws" || outcome === "rejects") return `${callee} fails`;
  return `${callee} returns ${value.length > MAX_SHOWN_VALUE ? `${value.slice(0, MAX_SHOWN_VALUE)}…` : value}`;
}

/** Blames the answers of a script. */
export function blameAnswers({ calls }: Pick<Script, "calls">): Blame | undefined {
  const failing = calls.findLast(({ outcome }) => outcome === "throws" || outcome === "rejects");
  if (failing) {
    const line = `assume ${failing.pattern} { harmless }`;
    const help = `If it never fails and changes nothing, say so in the spec: \`${line}\`. Otherwise the function has to handle the failure, or its contract needs \`may throw\`.`;
    return { reason: `it would not hold if ${tell(failing)}`, help };
  }
  const answered = calls.filter(({ isHarmless }) => !isHarmless);
  const open = answered.filter(({ isOpen }) => isOpen);
  const shown = (open.length > 0 ? open : answered).slice(-MAX_SHOWN_CALLS);
  const last = shown.findLast(({ value }) => value !== "undefined") ?? shown.at(-1);
  if (!last) return undefined;
  const result = last.outcome === "resolves" ? "Promise<TYPE>" : "TYPE";
  // The signature goes after the quoted name, and before any `in "module"`.
  const signature = last.pattern.replace(/^"[^"]*"/, (name) => `${name}(...args: unknown[]): ${result}`);
  const line = `assume ${signature} { ensures … }`;
  return {
    reason: `it would not hold if ${shown.map(tell).join(", and ")}`,
    help: `Say in the spec what it returns: \`${line}\`.`,
  };
}

/** Blames what a script has packages, globals and singletons hold. */
export function blameValues({ values }: Pick<Script, "values">): Blame {
  const [key = "", value = ""] = Object.entries(values).at(-1) ?? [];
  // A key is `package:MODULE#PATH` for an import. Any other ends in its name, after a `#` or a `:`.
  const [, module, path] = /^package:(.*)#(.*)$/.exec(key) ?? [];
  const name = path || module || key.replace(/^.*[#:]/, "");
  const line = `assume "${name}": TYPE${path ? ` in "${module}"` : ""}`;
  return {
    reason: `it would not hold if \`${name}\` is ${value.slice(0, MAX_SHOWN_VALUE)}`,
    help: `Say in the spec what it holds: \`${line}\`.`,
  };
}

/** Returns nothing if the violation does not seem to be the outside's doing. */
export async function blameOutside(
  session: Session,
  violation: Term,
  reader: Readback | undefined,
): Promise<Blame | undefined> {
  const { m } = session;
  const followed = nothingIsSkipped(m);
  if (followed !== t.TRUE && (await isUnsat(session, violation, followed))) {
    const gap = await firstHolding(
      session,
      violation,
      omissionsOf(m).map((each) => [each, each.when]),
    );
    const { reason, at, help } = gap ?? (omissionsOf(m)[0] as Blame);
    return { reason, at, help };
  }
  const unchanged = nothingChanges(m);
  if (unchanged !== t.TRUE && (await isUnsat(session, violation, followed, unchanged)))
    return blameChange(session, t.and(violation, followed));
  if (!reader || m.own(failureFlags).length === 0) return undefined;
  const plain = t.and(violation, followed, unchanged);
  for (const preference of [t.and(nothingFails(m), reader.modest(100, 3)), nothingFails(m), t.TRUE]) {
    const answer = await session.ask(t.and(plain, preference), "tidying", reader.terms);
    if (answer.status !== "sat") continue;
    const values = new Map(reader.terms.map((term, i) => [term, answer.values[i]]));
    const model: Model = (term) => values.get(term);
    const script = reader.script(model);
    return script && blameAnswers(script);
  }
  return undefined;
}
