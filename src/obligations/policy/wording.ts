// Words the verdict on a site as a finding. A site is one call, or one other use of a name, that a policy covers.
import type { Finding, Location, PathStep } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { CodeFacts } from "../../code/facts/facts.js";
import type { Policy } from "../../dsl/spec.js";
import type { Breach } from "../../engines/javascript/index.js";
import type { Failure, Verdict } from "./judge.js";
import type { Site } from "./sites.js";

const MAX_OTHER_ENTRIES = 5;
const MAX_UNFOLLOWED_SHOWN = 3;

function commonTo({ key, name, at }: Policy) {
  return { kind: "policy", name, engine: "z3", declaration: key, declaredAt: placeOf(at) } as const;
}

function locate(file: string, { line, column, endColumn }: Omit<Location, "file">): Location {
  return { file, line, column, endColumn };
}

function describe({ name, unit, isSuspect }: Site): string {
  const isNamed = unit.kind !== "statement" || unit.declares.length > 0;
  const where = isNamed ? `in \`${unit.name}\`` : "at the top level";
  return `the ${isSuspect ? "use" : "call"} of \`${name}\` ${where}`;
}

function provedMessage(policy: Policy, { site, callers, isReached }: Verdict): string {
  if (!isReached) return `${describe(site)} is never made as a call that \`${policy.name}\` speaks of`;
  const keeps = `${describe(site)} keeps \`${policy.name}\``;
  if (callers === 0) return keeps;
  return callers === 1 ? `${keeps}, by way of its caller` : `${keeps}, by way of its ${callers} callers`;
}

function statusOfBreach({ level }: Policy, isSure: boolean): Finding["status"] {
  if (level === "review") return "needs-approval";
  return isSure ? "refuted" : "unknown";
}

export function unparsedFinding(
  policy: Policy,
  file: string,
  blob: string,
  fault: NonNullable<CodeFacts["fault"]>,
): Finding {
  return {
    ...commonTo(policy),
    id: `${policy.key}:${file}`,
    status: "unknown",
    engine: "fold",
    message: `\`${policy.name}\` cannot be judged: \`${file}\` ${fault.reason}`,
    location: { file, line: fault.line, column: fault.column },
    warning: policy.level === "warn" || undefined,
    // An edit to a file that cannot be read is no old debt.
    debt: { subject: `unparsed ${blob}`, files: [file] },
  };
}

export function siteFinding(policy: Policy, id: string, verdict: Verdict): Finding {
  const { site, failures, assumptions, cached } = verdict;
  const common = { ...commonTo(policy), id, location: locate(site.unit.file, site), cached };
  const failure = failures.find(({ outcome }) => outcome.status === "broken") ?? failures[0];
  if (!failure) {
    const message = provedMessage(policy, verdict);
    return { ...common, status: "proved", message, assumptions: assumptions.size > 0 ? [...assumptions] : undefined };
  }
  const { outcome } = failure;
  const path = pathOf(site, failure);
  const entries = new Set(failures.map(({ way }) => way[0]?.unit));
  const others = [...entries].filter((unit) => unit !== failure.way[0]?.unit);
  const details = [
    ...path.map(({ message, location }) => `${location.file}:${location.line}: ${message}`),
    ...others.slice(0, MAX_OTHER_ENTRIES).map((unit) => `also from \`${unit?.name}\` (${unit?.file}:${unit?.line})`),
  ];
  const failed = { ...common, path, details, because: policy.because, warning: policy.level === "warn" || undefined };
  if (outcome.status === "unknown") {
    const message = `\`${policy.name}\` is not proved of ${describe(site)}: ${outcome.reason}`;
    return { ...failed, status: "unknown", message, help: outcome.help ?? policy.help, transient: outcome.transient };
  }
  const { must, after } = policy.rule;
  const clause = outcome.clause === undefined ? undefined : must[outcome.clause];
  const guards = after.map(({ pattern }) => `\`${pattern.text}\``).join(" and ");
  const missing = clause
    ? `\`${clause.text}\` does not always hold`
    : `it is not always made after ${guards} has finished`;
  const isSure = outcome.isExact || outcome.isCertain;
  const verb = isSure ? "breaks" : "may break";
  return {
    ...failed,
    status: statusOfBreach(policy, isSure),
    message: `${describe(site)} ${verb} \`${policy.name}\`: ${missing}${isSure ? "" : doubtAbout(outcome)}`,
    help: outcome.blame?.help ?? policy.help ?? policy.title,
    clause: clause ? `must ${clause.text}` : after.map(({ text }) => `after ${text}`).join("  "),
    declaredAt: placeOf((clause ?? after[0] ?? policy).at),
  };
}

/** Why a path that breaks the policy may not be a real one. */
function doubtAbout({ blame, unfollowed = [] }: Breach): string {
  if (blame) return `, since ${blame.reason}`;
  const names = unfollowed.slice(0, MAX_UNFOLLOWED_SHOWN).map((name) => `\`${name}\``);
  const cause =
    names.length > 0
      ? `${names.join(" or ")}, which the prover did not follow,`
      : "a loop or a call that the prover does not follow exactly";
  return `, unless ${cause} rules that out`;
}

/** The steps from the entry to the site: each function on the way, the branches that it takes, and its call of the next. */
function pathOf(site: Site, { way, outcome, entry }: Failure): PathStep[] {
  const branches: Breach["branches"] = outcome.status === "broken" ? outcome.branches : [];
  const steps: PathStep[] = [];
  for (const [index, { unit, ways }] of way.entries()) {
    const { file } = unit;
    const wrapped = way[index + 1]?.unit;
    if (unit.kind === "statement" && wrapped?.kind === "inline") {
      steps.push({ message: `\`${wrapped.name}\` is called through its wrapper`, location: locate(file, wrapped) });
      continue;
    }
    const subject = unit.kind === "statement" ? "this statement" : `\`${unit.name}\``;
    if (index === 0) steps.push({ message: `${subject} ${entry ?? "is called"}`, location: locate(file, unit) });
    const calls = outcome.status === "broken" ? outcome.calls : [];
    const taken = ways.find(({ end }) => calls.some((call) => call.file === file && call.end === end));
    const onward = taken ?? ways[0] ?? site;
    for (const { at, isTrue } of branches)
      if (at.file === file && unit.start <= at.start && at.end <= onward.start)
        steps.push({ message: `this condition is ${isTrue}`, location: placeOf(at) });
    const name = way[index + 1]?.unit.name ?? site.name;
    steps.push({ message: `\`${name}\` is ${onward.isCall ? "called" : "handed on"}`, location: locate(file, onward) });
  }
  const isElsewhere = outcome.at && (outcome.at.file !== site.unit.file || outcome.at.line !== site.line);
  const last = outcome.status === "broken" ? "the call is made" : "the prover cannot follow this";
  return outcome.at && isElsewhere ? [...steps, { message: last, location: placeOf(outcome.at) }] : steps;
}
