// A site's verdict as a finding.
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

const describe = ({ name, unit, isSuspect }: Site): string =>
  `the ${isSuspect ? "use" : "call"} of \`${name}\` ${unit.declares.length + Number(unit.kind !== "statement") > 0 ? `in \`${unit.name}\`` : "at the top level"}`;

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
  const { site, failures, callers, assumptions, cached } = verdict;
  const common = { ...commonTo(policy), id, location: locate(site.unit.file, site), cached };
  const failure = failures.find(({ outcome }) => outcome.status === "broken") ?? failures[0];
  if (!failure) {
    const how = callers > 0 ? `, by way of ${callers === 1 ? "its caller" : `its ${callers} callers`}` : "";
    const message = verdict.isReached
      ? `${describe(site)} keeps \`${policy.name}\`${how}`
      : `${describe(site)} is never made as a call that \`${policy.name}\` speaks of`;
    return { ...common, status: "proved", message, assumptions: assumptions.size > 0 ? [...assumptions] : undefined };
  }
  const { outcome } = failure;
  const path = pathOf(site, failure);
  const others = [...new Set(failures.map(({ way }) => way[0]?.unit))].filter((unit) => unit !== failure.way[0]?.unit);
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
    status: policy.level === "review" ? "needs-approval" : isSure ? "refuted" : "unknown",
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
    const onward =
      ways.find(({ end }) => calls.some((call) => call.file === file && call.end === end)) ?? ways[0] ?? site;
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
