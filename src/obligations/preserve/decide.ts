// Compares the bodies of two versions of a function. It stops at the first step that gives an answer:
//
// 1. The texts are the same but for names.
// 2. A few runs show a difference.
// 3. The prover shows that they are the same, or finds a difference.
// 4. Many more runs show a difference.

import type { Witness } from "../../base/findings/behaviour.js";
import type { Engine } from "../../base/findings/finding.js";
import { withinAllowance } from "../../base/platform/work.js";
import { hashOf } from "../../base/text/hash.js";
import { lineageOf, valuesIn } from "../../code/functions/shadowing.js";
import { usageOf } from "../../code/functions/usage/usage.js";
import type { Doubt, Inputs } from "../../engines/javascript/index.js";
import { matchesEnd } from "../../ir/call-pattern.js";
import { printType } from "../../ir/print.js";
import type { Param, Type } from "../../ir/type.js";
import { withoutSpans } from "../../ir/walk.js";
import { instanceUseIn, writtenNamesIn } from "../../ir/written-names.js";
import { callOf } from "../contract/inputs/source.js";
import type { ProofServices } from "../contract/judge.js";
import { type Effort, QUICK, THOROUGH } from "../contract/search.js";
import { type Patience, withWorkLimit } from "../contract/solver-budget.js";
import type { Question } from "./compare.js";
import { onNewInstance } from "./instances.js";
import { type Pair, pairOf, withCheckedTypes } from "./pair.js";
import { twinsOf } from "./renaming.js";
import { withoutStandIns } from "./replay/arguments.js";
import { type Found, Replay } from "./replay/replay.js";
import {
  awaitingReturns,
  changedMembers,
  type Programs,
  promisingAmong,
  undecorated,
  withSharedCodeOutside,
  withSharedExpressions,
} from "./shared.js";
import type { Entry } from "./subjects.js";
import type { Unknown, Verdict } from "./verdict.js";

const MAX_TYPE_LENGTH = 60;
/**
 * Limits in units of work, of which a million take about a second. Code that calls untracked code gets less, since its
 * proof is either quick or fails.
 */
const MAX_PROOF_WORK = 12_000_000;
const MAX_PROOF_WORK_WITH_CALLS = 3_000_000;
const MAX_SEARCH_WORK = 3_000_000;
const MAX_REDUCED_WORK = 1_200_000;
const SHALLOW: Patience = { waste: 1_000_000, queries: 50 };
const TOO_MUCH_WORK: Doubt = { status: "unknown", reason: "a proof takes more work than one comparison is given" };

/**
 * `isLost` says that the new file no longer declares the function. It is then compared only if the file re-exports it.
 */
export async function compareEntries(
  question: Question,
  entries: [Entry, Entry],
  services: ProofServices,
  isLost = false,
): Promise<Verdict & { cached?: boolean }> {
  const pair = pairOf(question, entries, services, isLost);
  if ("status" in pair) return pair;
  const first = await decideOrRecall(pair, services);
  const typed = "needsTypes" in first && first.needsTypes ? withCheckedTypes(pair, services) : undefined;
  const verdict = typed ? await decideOrRecall(typed, services) : first;
  if (verdict.status !== "unknown") return verdict;
  const instance = onNewInstance(pair, question, services);
  const onInstance = instance && (await decideOrRecall(instance, services));
  return onInstance?.status === "different" ? onInstance : verdict;
}

async function decideOrRecall(pair: Pair, services: ProofServices): Promise<Verdict & { cached?: boolean }> {
  const { cache } = services;
  const { sides, versions, ...facts } = pair;
  const programs = sides.map(({ program }) => program);
  const key = hashOf(programs, withoutSpans(facts), promisingAmong(versions, pair.stops), twinsOf(...sides));
  const known = cache.get<Verdict>("equivalence", key);
  if (known) return { ...known, cached: true };
  const verdict = await decide(pair, services);
  if (!("transient" in verdict && verdict.transient)) cache.set("equivalence", key, verdict);
  return verdict;
}

function replayOf({
  sides,
  bundles,
  versions,
  stops,
  domain,
  signature,
  isHandler,
  isTable,
  unchanged,
  assumptions,
}: Pair): Replay {
  const programs: Programs = [sides[0].program, sides[1].program];
  const harmless = assumptions.filter((each) => each.harmless).map(({ pattern }) => pattern.text);
  return new Replay({
    bundles,
    usage: usageOf(programs, promisingAmong(versions, stops)),
    domain,
    code: [programs, sides.map(({ modules, at }) => modules.get(at.file).units.map(({ effects }) => effects))],
    isWidened: signature.widened.length > 0 || isHandler,
    isTable,
    isHarmless: (name) => harmless.some((text) => matchesEnd(text, name.replaceAll("()", "").split("."))),
    isUnchanged: (id) => unchanged.includes(id),
  });
}

function witnessOf({ name, domain, constructs }: Pair, found: Found): Witness {
  const { inputs: sources, before, after, summary, when, test } = found;
  const inputs = Object.fromEntries(Object.entries(sources).map(([key, source]) => [key, withoutStandIns(source)]));
  if (constructs !== undefined) {
    const made = callOf(name.replace(/\..*/, ".constructor"), domain.params.slice(0, constructs), inputs);
    const call = `${made}.${callOf(name.replace(/^.*\./, ""), domain.params.slice(constructs), inputs)}`;
    return { inputs, call, before, after, summary, when };
  }
  return { inputs, call: callOf(name, domain.params, inputs), before, after, summary, when, test: test?.(name) };
}

/**
 * Some types can be read only in part, so a witness may fit the type as read and yet not be a real value of it. This
 * gives the name of such a type, if the witness depends on one.
 */
function doubtedType({ domain, signature, isHandler }: Pair, inputs: Inputs, engine: Engine): string | undefined {
  const { guarded, widened } = signature;
  if (guarded?.fields.some((field) => !inputs.this?.includes(field))) return guarded.name;
  if (engine !== "z3") return undefined;
  // `Object.assign` would notice an own `__proto__`, which only a table is likely to have.
  const hasOwnProto = ({ name, type }: Param): boolean =>
    inputs[name]?.includes('["__proto__"]:') === true && !/Record<|\[\w+: /.test(printType(type));
  const withOwnProto = domain.params.find(hasOwnProto);
  // For an `unknown`, the solver picks any value that shows a difference, even one that no caller would pass.
  const untypedParam = domain.params.find(({ type }) => /\bunknown\b/.test(printType(type)));
  return (
    (withOwnProto && printType(withOwnProto.type)) ??
    (untypedParam && (widened[0] ?? (isHandler ? untypedParam.name : undefined)))
  );
}

async function decide(pair: Pair, services: ProofServices): Promise<Verdict> {
  const replay = replayOf(pair);
  let doubted: Unknown | undefined;
  const verdictOf = (found: Found | undefined, engine: Engine): Verdict | undefined => {
    if (!found) return undefined;
    const witness = witnessOf(pair, found);
    if (pair.isReshaped) {
      doubted ??= { status: "unknown", reason: "it takes other parameters now, and differs on the old ones", witness };
      return doubted;
    }
    const type = doubtedType(pair, found.inputs, engine);
    if (type === undefined) return { status: "different", engine, witness, needsTypes: found.needsTypes };
    const reason = `it differs on an input that may not be a real \`${type}\``;
    doubted ??= { status: "unknown", reason, witness, needsTypes: engine === "z3" };
    return undefined;
  };
  const searchByRunning = async (effort: Effort): Promise<Verdict | undefined> => {
    const search = () => withinAllowance(MAX_SEARCH_WORK, () => replay.search(effort));
    return verdictOf(await services.timed("replay", search), "run");
  };
  try {
    const quick = await searchByRunning(QUICK);
    if (quick) return quick;
    const hangs = replay.hangs ? "on some input one version ends and the other does not seem to" : undefined;
    const obstacle = hangs ?? pair.obstacle ?? doubted?.reason ?? replay.doubted?.doubt;
    const allowance = replay.callsOut ? MAX_PROOF_WORK_WITH_CALLS : MAX_PROOF_WORK;
    const outcome = obstacle
      ? { status: "unknown" as const, reason: obstacle }
      : ((await withinAllowance(allowance, () => prove(pair, replay, services))) ?? TOO_MUCH_WORK);
    if (outcome.status === "same") return { ...outcome, isReworded: replay.isReworded || undefined };
    const found =
      (outcome.status === "refuted" && verdictOf(outcome.witness, "z3")) || (await searchByRunning(THOROUGH));
    if (found) return found;
    const transient = replay.transient || ("transient" in outcome && outcome.transient) || undefined;
    if (doubted) return { ...doubted, transient };
    if (replay.doubted) {
      const { doubt: reason = "", calls, needsTypes } = replay.doubted;
      return {
        status: "unknown",
        reason,
        witness: calls ? undefined : witnessOf(pair, replay.doubted),
        calls,
        needsTypes,
        transient,
      };
    }
    const { reason, at } = outcome as Doubt;
    const where = at ? ` (${at.file}:${at.line})` : "";
    const unreached = replay.runs === 0 && replay.obstacle ? `; no replay got through, since ${replay.obstacle}` : "";
    return { status: "unknown", reason: reason + where + unreached, runs: replay.runs, transient };
  } finally {
    replay.close();
  }
}

const isPrimitive = ({ type }: Param): boolean => !/[{[<(]|unknown|Date|Uint8Array/.test(printType(type));

/**
 * Tries two proofs. The shallow one treats all code that the versions share as an unknown function, and is quick. The
 * deep one follows that code.
 */
async function prove(
  pair: Pair,
  replay: Replay,
  services: ProofServices,
): Promise<(Verdict & { status: "same" }) | { status: "refuted"; witness: Found } | Doubt> {
  const { name, sides, domain, versions, unchanged, assumptions } = pair;
  await services.solver.warm();
  const { proveEquivalent } = await import("../../engines/javascript/index.js");
  const members = sides[0].program.method ? changedMembers(versions, [sides[0].entry.id, sides[1].entry.id]) : [];
  const programsWith = (stopsAtMethods: boolean): Programs => [
    undecorated(awaitingReturns(sides[0].program), members, stopsAtMethods),
    undecorated(awaitingReturns(sides[1].program), members, stopsAtMethods),
  ];
  const classes = sides.flatMap(({ program }) => lineageOf(valuesIn(program.bindings), program.entry));
  const options = {
    label: `preserve:${sides[1].at.file}#${name}`,
    twins: twinsOf(...sides),
    unchanged,
    changedMembers: members,
    written: { ...writtenNamesIn(sides.map(({ program }) => program.bindings)), ...instanceUseIn(classes) },
    assumptions,
  };
  const same = (params: Param[]): Verdict & { status: "same" } => {
    const typed = params.filter(({ type }) => type.kind !== "unknown");
    const types = typed.map((param) => `${param.name}: ${printType(param.type)}`);
    const shortened = types.map((text) =>
      text.length > MAX_TYPE_LENGTH ? `${text.slice(0, MAX_TYPE_LENGTH)}…` : text,
    );
    return { status: "same", engine: "z3", types: shortened.length > 0 ? shortened : undefined };
  };
  const untyped = domain.params.map((param) =>
    isPrimitive(param) || param.rest ? param : { ...param, type: UNKNOWN },
  );
  const provesShallowly = async ([before, after]: Programs): Promise<boolean> => {
    const solver = withWorkLimit(services.solver, SHALLOW);
    const settings = { ...options, solver, isShallow: true, confirm: () => undefined };
    const run = () => proveEquivalent(before, after, { params: untyped, requires: [] }, settings);
    return (await services.timed("prove", run)).status === "proved";
  };
  const shallow = async (): Promise<boolean> => {
    const programs = withSharedCodeOutside(programsWith(true), new Set(unchanged));
    const reduced = withSharedExpressions(programs, new Set(unchanged));
    const isProved = reduced && (await withinAllowance(MAX_REDUCED_WORK, () => provesShallowly(reduced)));
    return isProved || provesShallowly(programs);
  };
  // A subclass may put any code in a method's place, which only the proof that does not enter methods allows for.
  const [subclass] = sides.flatMap(({ subclasses = [] }) => subclasses);
  if ((replay.callsOut || subclass) && (await shallow())) return same(untyped);
  if (subclass)
    return { status: "unknown", reason: `the subclass \`${subclass.name}\` overrides something that it uses` };
  const [before, after] = programsWith(false);
  const confirm = replay.confirm.bind(replay);
  const settings = { ...options, solver: withWorkLimit(services.solver), result: domain.result, confirm };
  const outcome = await services.timed("prove", () => proveEquivalent(before, after, domain, settings));
  if (outcome.status === "proved") return same(domain.params);
  if (outcome.status === "unknown" && !replay.callsOut && !replay.doubted && (await shallow())) return same(untyped);
  return outcome;
}

const UNKNOWN: Type = { kind: "unknown" };
