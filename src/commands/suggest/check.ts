// Has the gate judge each habit on the code as it is, so that a suggestion's count and exceptions are real verdicts.
import type { Finding } from "../../base/findings/finding.js";
import { withinAllowance } from "../../base/platform/work.js";
import { formatSpec } from "../../dsl/format.js";
import { loadSpec } from "../../dsl/load.js";
import { type Declared, declarationsOf, type Spec } from "../../dsl/spec.js";
import { discharge, jobOf } from "../../gate/stages/discharge.js";
import { KINDS } from "../../obligations/kinds.js";
import type { Job, Services } from "../../obligations/plan.js";
import { plan as planPolicies } from "../../obligations/policy/plan.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { memorySnapshot } from "../../repo/tree.js";
import { GLOB_SPECIAL, type Habit, isHabit } from "./habit.js";

export const SUGGESTED_FILE = "spec/suggested.proviso";
/** A million units of work take about a second. One hard policy must not hold up all the other suggestions. */
const WORK_PER_POLICY = 6_000_000;
const WORK_PER_CALL = 600_000;
/** A function that takes more than this would slow down every commit that touches it, so its file is left out. */
const WORK_PER_FUNCTION = 2_500_000;

export interface Exception {
  /** From the repository's top. */
  file: string;
  line: number;
  /** `unknown` where the gate cannot tell whether it keeps the habit. */
  status: "refuted" | "unknown";
  message: string;
}

export interface Suggestion extends Pick<Habit, "kind" | "name" | "title" | "noun" | "isAboutChanges"> {
  /** Ready to paste into a spec. */
  declaration: string;
  /** How many places keep it. */
  support: number;
  exceptions: Exception[];
}

export interface Checked {
  /** Those with the most support first. */
  suggestions: Suggestion[];
  /** The names of the policies that were not judged, since they cover too many calls or take too much work. */
  untried: string[];
}

interface Parsed {
  habit: Habit;
  text: string;
  spec: Spec;
  declared: Declared;
}

/** Nothing if a name from the code, or a limit, keeps it from being a valid declaration. */
function parsed(habit: Habit): Parsed | undefined {
  const { text } = formatSpec(SUGGESTED_FILE, habit.source);
  const spec = text && loadSpec(memorySnapshot().with(new Map([[SUGGESTED_FILE, text]]))).spec;
  const [declared] = spec ? declarationsOf(spec) : [];
  return text && spec && declared ? { habit, text, spec, declared } : undefined;
}

/** The habits that hold and that `existing` lacks. Policies are tried for at most `maxProvedCalls` calls in all. */
export async function checkHabits(
  habits: Habit[],
  state: Snapshot,
  existing: Spec,
  services: Services,
  maxProvedCalls: number,
): Promise<Checked> {
  const taken = new Set(declarationsOf(existing).map(({ key }) => key));
  const fresh: Parsed[] = [];
  const untried: string[] = [];
  for (const habit of habits.toSorted((a, b) => b.places - a.places)) {
    const one = parsed(habit);
    if (!one && habit.kind === "policy") untried.push(habit.name);
    if (!one || taken.has(one.declared.key)) continue;
    fresh.push(one);
    taken.add(one.declared.key);
  }
  const assumes = [...existing.assumes, ...fresh.flatMap(({ spec }) => spec.assumes)];
  const suggestions: Suggestion[] = [];
  let provedCalls = 0;
  for (const { habit, text, spec, declared } of fresh) {
    const { kind, name, places } = habit;
    if (kind === "assume" || habit.isAboutChanges) {
      suggestions.push(suggestionOf(habit, text, places, []));
      continue;
    }
    if (kind === "policy" && provedCalls + places > maxProvedCalls) {
      untried.push(name);
      continue;
    }
    if (kind === "policy") provedCalls += places;
    services.progress(`checking ${name}`);
    const job = jobFor({ ...spec, assumes }, declared, state, services);
    const checked = kind === "policy" ? await checkPolicy(habit, job) : await checkRule(habit, text, job);
    if (checked === "untried") untried.push(name);
    else if (checked) suggestions.push(checked);
  }
  // An assume is taken on trust, so no count speaks for it.
  const rank = ({ kind, support }: Suggestion): number => (kind === "assume" ? 0 : support);
  return { suggestions: suggestions.sort((a, b) => rank(b) - rank(a)), untried };
}

function jobFor(spec: Spec, { key }: Declared, head: Snapshot, services: Services): Job {
  return jobOf({
    head,
    spec,
    focus: { declarations: new Set([key]) },
    settings: { z3: false, evidence: "none", tier: "standard" },
    services,
    note: () => {},
  });
}

const isFailure = ({ status }: Finding): boolean => status !== "proved";
const fileOf = ({ location }: Finding): string => location?.file ?? "";

async function checkRule(habit: Habit, text: string, job: Job): Promise<Suggestion | undefined> {
  const ofRules = KINDS.filter(({ kind }) => kind === "rule");
  const findings = await discharge(job, ofRules);
  const failures = findings.filter(isFailure);
  const support = habit.places - failures.length;
  const isJudged = findings.length > 0 && failures.every(({ location }) => location !== undefined);
  if (!isJudged || !isHabit(support, habit.places)) return undefined;
  return suggestionOf(habit, text, support, exceptionsAmong(failures, job));
}

/**
 * Suggests the policy if enough of its calls keep it. Files that take too long to judge are left out of it. If it names
 * files singly and does not hold, it is tried again without those that fail. `untried` means that the gate could not tell.
 */
async function checkPolicy(habit: Habit, job: Job): Promise<Suggestion | "untried" | undefined> {
  const allowance = WORK_PER_POLICY + WORK_PER_CALL * habit.places;
  const judged = await withinAllowance(allowance, () => judgeFunctions(job));
  if (!judged) return "untried";
  const { findings, slowFiles } = judged;
  const failingFiles = findings.filter(isFailure).map(fileOf);
  const attempts = [slowFiles];
  if (habit.isByFile) attempts.push([...slowFiles, ...failingFiles]);
  for (const leftOut of attempts) {
    const covered = findings.filter((finding) => !leftOut.includes(fileOf(finding)));
    const failures = covered.filter(isFailure);
    const support = covered.length - failures.length;
    if (!isHabit(support, covered.length)) continue;
    const text = policyTextWithout(habit, leftOut);
    return text ? suggestionOf(habit, text, support, exceptionsAmong(failures, job)) : "untried";
  }
  return slowFiles.length > 0 ? "untried" : undefined;
}

/** The policy's declaration with these files left out. Nothing if a file's name cannot be written as a glob. */
function policyTextWithout(habit: Habit, files: string[]): string | undefined {
  const narrowed = habit.without?.([...new Set(files)].sort());
  if (!narrowed || files.some((file) => GLOB_SPECIAL.test(file))) return undefined;
  return parsed(narrowed)?.text;
}

/** Judges a policy one function at a time, so that a hard one costs the policy only its file. */
async function judgeFunctions(job: Job): Promise<{ findings: Finding[]; slowFiles: string[] }> {
  const findings: Finding[] = [];
  const slowFiles: string[] = [];
  for (const task of await planPolicies(job)) {
    const file = task.proof?.file ?? "";
    if (slowFiles.includes(file)) continue;
    const found = await withinAllowance(WORK_PER_FUNCTION, async () => task.discharge());
    if (found) findings.push(...found);
    else slowFiles.push(file);
  }
  return { findings, slowFiles };
}

function suggestionOf(habit: Habit, declaration: string, support: number, exceptions: Exception[]): Suggestion {
  const { kind, name, title, noun, isAboutChanges } = habit;
  return { kind, name, title, declaration, noun, isAboutChanges, support, exceptions };
}

function exceptionsAmong(failures: Finding[], { head }: Job): Exception[] {
  return failures.map(({ location, status, message }) => ({
    file: head.prefix + location?.file,
    line: location?.line ?? 1,
    status: status === "unknown" ? "unknown" : "refuted",
    message,
  }));
}
