// The first step at which two recorded runs part.
import type { CallStep, Recording, Step } from "../../../engines/sandbox/index.js";
import { withPairedCallbacks } from "./callbacks.js";
import { type Context, type Mismatch, mismatchOf } from "./mismatch.js";

export interface Parting {
  /** The steps of each run, without the calls that are assumed to be harmless. */
  before: Step[];
  after: Step[];
  /** Where they part. */
  index: number;
  /** Set if the two steps there are of one kind and name, and differ in a value. */
  mismatch?: Mismatch;
}

/** A run that differs in a way that may not matter, and why. */
export interface Unclear {
  reason: string;
  parting?: Parting;
}

export interface Rules extends Context {
  isHarmless(name: string): boolean;
  /** Each version calls an imported function that the other does not. */
  swapsImports: boolean;
  /** Set if the runs part only because a stand-in gave a value that made no sense to the code. */
  isSpoilt?: boolean;
}

/** What these give follows from their arguments, so code that uses one may do just what other code does by itself. */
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

function partingOf(before: Step[], after: Step[], rules: Rules): Parting | undefined {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const a = before[index] as Step;
    const b = after[index] as Step;
    if (!areAlike(a, b)) return { before, after, index };
    const mismatch = valuesDiffer(a, b, rules);
    if (!mismatch) continue;
    // One `t("Save")` that is put in among others has not changed the arguments of the next.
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
  return !partingOf(others(before), others(after), rules) && covers(before, after) && covers(after, before);
}

export function isAboutQuery({ before, after, index, mismatch }: Parting): boolean {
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

/** Nothing if the runs are alike as far as both were recorded. */
export function differenceOf(old: Recording, now: Recording, rules: Rules): Parting | Unclear | undefined {
  const isKept = (step: Step): boolean =>
    step.kind === "end" || step.kind === "callback" || !rules.isHarmless(step.name);
  const [before, after] = withPairedCallbacks(old.steps.filter(isKept), now.steps.filter(isKept));
  const parting = partingOf(before, after, rules);
  if (!parting) return undefined;
  const steps = [before[parting.index], after[parting.index]];
  const hasStopped = (step: Step | undefined, { doubt }: Recording): boolean =>
    doubt !== undefined && (!step || step.kind === "callback");
  if (hasStopped(steps[0], old) || hasStopped(steps[1], now)) return undefined;
  const nextEnds = [before, after].map((all) => all.slice(parting.index).find(({ kind }) => kind === "end"));
  rules.isSpoilt = (old.readUnpredicted || now.readUnpredicted) && nextEnds.some(throwsTypeError);
  if (rules.isSpoilt) return undefined;
  // Looking at what is rendered in the end tells whether a component has taken over some of the calls.
  const ends = [before, after].map((all) => all.find(({ kind }) => kind === "end"));
  if (ends[0] && ends[1] && !parting.mismatch) valuesDiffer(ends[0], ends[1], rules);
  if (rules.hidesComponent) return { reason: "it renders a component that is new or has changed" };
  if (old.approximated.join() !== now.approximated.join())
    return { reason: "the versions format or parse in other ways, whose results depend on the locale" };
  if (hoistsCall(old, now) || hoistsCall(now, old))
    return { reason: "one version makes a call once as its file loads, and the other makes it each time" };
  const rest = [before, after].flatMap((all) => all.slice(parting.index));
  const isSwap = (step: Step | undefined): boolean => isCall(step) && step.isOneSided && step.isImported;
  // The arguments of a new call may be worked out before it is made.
  const isSwapped = steps.some(isSwap) || (steps.some((step) => step && isQuery(step)) && rest.some(isSwap));
  if (rules.swapsImports && isSwapped && !parting.mismatch)
    return { reason: "each version calls an imported function that the other does not", parting };
  const [helper] = steps.filter(isCall).filter((step) => step.isOneSided && PURE_GLOBAL.test(step.id));
  if (helper) return { reason: `only one version uses \`${helper.name}\`, which the sandbox does not have` };
  if ((old.doubt || now.doubt) && steps.some((step) => step && isQuery(step))) return undefined;
  if (onlyReordersQueries(before, after, rules))
    return { reason: "it works out the same values with outside functions, but in another order", parting };
  // A value that is merely worked out earlier or later is not the thing to tell a reviewer about.
  const withoutQueries = (all: Step[]): Step[] => all.filter((step) => !isQuery(step));
  if (!isAboutQuery(parting) || old.doubt || now.doubt) return parting;
  const withoutNewQueries = (all: Step[]): Step[] => all.filter((step) => !isNewQuery(step));
  const next = partingOf(withoutNewQueries(before), withoutNewQueries(after), rules);
  return next?.mismatch ? next : (partingOf(withoutQueries(before), withoutQueries(after), rules) ?? parting);
}
