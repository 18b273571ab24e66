// Finds the first step at which two recorded runs differ, and judges whether that difference is real.
//
// A "query" here is a call of untracked code that only works out a value, such as `t("Save")`. Moving or repeating one
// may not matter, so such a difference is reported as unclear.
import type { CallStep, Recording, Step } from "../../../engines/sandbox/index.js";
import { withPairedCallbacks } from "./callbacks.js";
import { type Context, type Mismatch, mismatchOf } from "./mismatch.js";

export interface Divergence {
  /** The steps of each run, without the calls that are assumed to be harmless. */
  before: Step[];
  after: Step[];
  /** The index of the first step that differs. */
  index: number;
  /** Set if the two steps there are of one kind and name, and differ in a value. */
  mismatch?: Mismatch;
}

/** A run that differs in a way that may not matter, and why. */
export interface Unclear {
  reason: string;
  divergence?: Divergence;
}

export interface Rules extends Context {
  isHarmless(name: string): boolean;
  /** Each version calls an imported function that the other does not. */
  swapsImports: boolean;
  /** `differenceOf` sets this if the runs differ only because a stand-in gave a value that made the code throw. */
  isSpoilt?: boolean;
}

/** Pure globals. Code that uses one may do just what the other version does by hand. */
const PURE_GLOBAL = /^global:(URL|URLSearchParams|Intl|Text(En|De)coder|Buffer|Headers|structuredClone|atob|btoa)\b/;

const isCall = (step: Step | undefined): step is CallStep => step?.kind === "call";
const isQuery = (step: Step): boolean => isCall(step) && step.isQuery;

const isNewQuery = (step: Step): boolean => isCall(step) && step.isQuery && step.isOneSided;

/** Whether two steps do the same thing, perhaps with other values. */
export function areAlike(a: Step | undefined, b: Step | undefined): boolean {
  if (!a || !b || a.kind !== b.kind) return false;
  if (a.kind === "end" && b.kind === "end") return a.ending === b.ending && a.awaited === b.awaited;
  if (isCall(a) && isCall(b) && a.receiver !== b.receiver) return false;
  return "id" in a && "id" in b && a.id === b.id;
}

function valuesDiffer(a: Step, b: Step, rules: Rules): Mismatch | undefined {
  const context = a.kind === "end" || !rules.isTable ? rules : { ...rules, isTable: false };
  return "args" in a && "args" in b ? mismatchOf(a.args, b.args, context) : undefined;
}

const areSame = (a: Step, b: Step, rules: Rules): boolean => areAlike(a, b) && !valuesDiffer(a, b, rules);

function divergenceOf(before: Step[], after: Step[], rules: Rules): Divergence | undefined {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const a = before[index] as Step;
    const b = after[index] as Step;
    if (!areAlike(a, b)) return { before, after, index };
    const mismatch = valuesDiffer(a, b, rules);
    if (!mismatch) continue;
    // If a `t("Save")` was inserted among other queries, report an added call, and not a changed argument.
    const isShifted =
      isQuery(a) &&
      (after.slice(index).some((later) => areSame(a, later, rules)) ||
        before.slice(index).some((later) => areSame(later, b, rules)));
    return { before, after, index, mismatch: isShifted ? undefined : mismatch };
  }
  return undefined;
}

/** Whether two runs differ only in when, or how often, they work out a value such as `t("Save")` or `url.get("id")`. */
function onlyReordersQueries(before: Step[], after: Step[], rules: Rules): boolean {
  const others = (steps: Step[]): Step[] => steps.filter((step) => !isQuery(step));
  const covers = (some: Step[], all: Step[]): boolean =>
    some.filter(isQuery).every((a) => all.some((b) => areSame(a, b, rules)));
  return !divergenceOf(others(before), others(after), rules) && covers(before, after) && covers(after, before);
}

export function isAboutQuery({ before, after, index, mismatch }: Divergence): boolean {
  return !mismatch && [before[index], after[index]].some((step) => step && isQuery(step));
}

function throwsTypeError(step: Step | undefined): boolean {
  if (step?.kind !== "end" || step.ending !== "threw") return false;
  return step.args.objects[step.args.roots[0] as number]?.label === "TypeError";
}

/** Whether the second version makes a call as its module loads, which the first makes each time that it runs. */
function hoistsCall(first: Recording, second: Recording): boolean {
  const atLoad = ({ loaded }: Recording, id: string): number => loaded.filter((each) => each === id).length;
  const inRun = ({ steps }: Recording, id: string): number =>
    steps.filter((step) => isCall(step) && step.id === id).length;
  return second.loaded.some((id) => atLoad(second, id) > atLoad(first, id) && inRun(first, id) > inRun(second, id));
}

/** Gives nothing if the runs are alike as far as both were recorded. */
export function differenceOf(old: Recording, now: Recording, rules: Rules): Divergence | Unclear | undefined {
  const isKept = (step: Step): boolean =>
    step.kind === "end" || step.kind === "callback" || !rules.isHarmless(step.name);
  const [before, after] = withPairedCallbacks(old.steps.filter(isKept), now.steps.filter(isKept));
  const divergence = divergenceOf(before, after, rules);
  if (!divergence) return undefined;
  const steps = [before[divergence.index], after[divergence.index]];
  const hasStopped = (step: Step | undefined, { doubt }: Recording): boolean =>
    doubt !== undefined && (!step || step.kind === "callback");
  if (hasStopped(steps[0], old) || hasStopped(steps[1], now)) return undefined;
  const nextEnds = [before, after].map((all) => all.slice(divergence.index).find(({ kind }) => kind === "end"));
  rules.isSpoilt = (old.readUnpredicted || now.readUnpredicted) && nextEnds.some(throwsTypeError);
  if (rules.isSpoilt) return undefined;
  // Comparing the final results sets `hidesComponent` if a new component may have taken over some of the calls.
  const ends = [before, after].map((all) => all.find(({ kind }) => kind === "end"));
  if (ends[0] && ends[1] && !divergence.mismatch) valuesDiffer(ends[0], ends[1], rules);
  if (rules.hidesComponent) return { reason: "it renders a component that is new or has changed" };
  if (old.approximated.join() !== now.approximated.join())
    return { reason: "the versions format or parse in other ways, whose results depend on the locale" };
  if (hoistsCall(old, now) || hoistsCall(now, old))
    return { reason: "one version makes a call once as its file loads, and the other makes it each time" };
  const rest = [before, after].flatMap((all) => all.slice(divergence.index));
  const isSwap = (step: Step | undefined): boolean => isCall(step) && step.isOneSided && step.isImported;
  // The arguments of a new call may be worked out before it is made.
  const isSwapped = steps.some(isSwap) || (steps.some((step) => step && isQuery(step)) && rest.some(isSwap));
  if (rules.swapsImports && isSwapped && !divergence.mismatch)
    return { reason: "each version calls an imported function that the other does not", divergence };
  const [helper] = steps.filter(isCall).filter((step) => step.isOneSided && PURE_GLOBAL.test(step.id));
  if (helper) return { reason: `only one version uses \`${helper.name}\`, which the sandbox does not have` };
  if ((old.doubt || now.doubt) && steps.some((step) => step && isQuery(step))) return undefined;
  if (onlyReordersQueries(before, after, rules))
    return {
      reason: "it works out the same values with outside functions, but in another order",
      divergence,
    };
  // Prefer to report a difference other than a query that has moved.
  const withoutQueries = (all: Step[]): Step[] => all.filter((step) => !isQuery(step));
  if (!isAboutQuery(divergence) || old.doubt || now.doubt) return divergence;
  const withoutNewQueries = (all: Step[]): Step[] => all.filter((step) => !isNewQuery(step));
  const next = divergenceOf(withoutNewQueries(before), withoutNewQueries(after), rules);
  return next?.mismatch ? next : (divergenceOf(withoutQueries(before), withoutQueries(after), rules) ?? divergence);
}
