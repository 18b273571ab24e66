// Judges one project root in one comparison: it loads the two specs, examines the head, narrows the findings of a
// merge, and applies approvals.

import type { Diagnostic, Finding, Kind } from "../../base/findings/finding.js";
import type { Obligation } from "../../base/findings/report.js";
import type { Spec } from "../../dsl/spec.js";
import type { Job, Settings } from "../../obligations/plan.js";
import { describeCommit } from "../../repo/message.js";
import type { Comparison, Parent } from "../comparison.js";
import { filesLeftBehind } from "../moved-roots.js";
import type { GateOptions } from "../options.js";
import type { Session } from "../session.js";
import { lastValidSpec, NO_SPEC, specOf } from "../specs.js";
import { type Judged, settle, withFurther } from "../verdict/judged.js";
import { claimViolations, currentTier, othersLeases } from "./author.js";
import type { Budget } from "./budget.js";
import { decide } from "./decide.js";
import { type Against, type Examination, examine } from "./examine.js";
import { asMerge, governedFirst } from "./merge.js";
import { inRepository, presentAll } from "./present.js";
import { deletedApprovals } from "./signatures.js";

export interface RootRequest {
  session: Session;
  comparison: Comparison;
  options: GateOptions;
  prefix: string;
  budget?: Budget;
  /** `--spec`: it judges both sides. */
  trial?: Spec;
  /** No file below the root changed, but its spec and proofs may read files elsewhere. */
  untouched?: boolean;
}

export interface RootResult {
  obligations: Obligation[];
  diagnostics: Diagnostic[];
}

/** The kinds that can depend on files outside the root, and so are checked even if the root is untouched. */
const KINDS_READING_OUTSIDE: Kind[] = ["import", "contract", "policy", "rule", "workflow", "pipeline"];
/** The kinds that depend on the commit message, and so are checked again under a squash's message. */
const KINDS_READING_MESSAGE: Kind[] = ["rule", "preserve", "trace", "evidence"];

export async function judgeRoot(request: RootRequest): Promise<RootResult> {
  const { session, options, prefix, trial } = request;
  const comparison = governedFirst(request.comparison, prefix);
  const head = comparison.head.at(prefix);
  const diagnostics: Diagnostic[] = [];
  const note = (diagnostic: Diagnostic): void => void diagnostics.push(inRepository(diagnostic, prefix));
  const [parent, ...otherParents] = comparison.parents;

  const loaded = trial ? { spec: trial, diagnostics: [] } : await specOf(session, head);
  const { spec } = loaded;
  if (!spec) {
    const brokenAlready = request.untouched && parent && !(await specOf(session, parent.state.at(prefix))).spec;
    if (!brokenAlready) loaded.diagnostics.forEach(note);
    return { obligations: [], diagnostics };
  }
  options.onSpec?.(prefix, spec);
  const examination: Examination = {
    session,
    comparison,
    head,
    spec,
    settings: settingsFor(request),
    shard: options.shard,
    budget: request.budget,
    onRefuted: options.onRefuted,
    note,
  };
  const first = parent && (await against(request, spec, parent));
  if (first?.baseSpec !== spec) loaded.diagnostics.forEach(note);

  let items: Judged[];
  if (!first) items = await examine(examination);
  else if (request.untouched && first.baseSpec === spec) {
    const withoutChangeRules = {
      ...spec,
      id: `${spec.id}:outside`,
      rules: spec.rules.filter(({ facts }) => !facts.includes("change")),
    };
    items = await examine(
      { ...examination, spec: withoutChangeRules },
      { parent: first.parent, baseSpec: withoutChangeRules, kinds: KINDS_READING_OUTSIDE },
    );
  } else {
    items = await examine(examination, first);
    if (options.squashMessage !== undefined)
      items = withFurther(items, await asSquash(examination, first, options.squashMessage));
  }
  if (otherParents.length > 0)
    items = await asMerge(examination, items, (other) => against(request, spec, other), trial);

  if (first?.baseSpec === NO_SPEC && !first.repairs) {
    items = items.map((item) =>
      item.finding.status === "needs-approval"
        ? settle(item, "skipped", "The base has no spec, so nothing needs approval.")
        : item,
    );
  }
  const decided = await decide(examination, items, first?.baseSpec, options.grants);
  return {
    obligations: presentAll(
      decided.map((item) => ({ commit: comparison.commit, ...item })),
      head,
    ),
    diagnostics,
  };
}

function settingsFor({ session, comparison, options }: RootRequest): Settings {
  let tier = options.authority ? "standard" : comparison.tier;
  const requestedEvidence = options.evidence ? "all" : "none";
  return {
    z3: options.z3 === true || options.emitSmt !== undefined,
    evidence: options.evidence === undefined ? comparison.evidence : requestedEvidence,
    get tier() {
      tier ??= currentTier(session.repo, comparison.actor);
      return tier;
    },
  };
}

/**
 * Prepares the comparison with one parent. If its spec is invalid, the last valid one is used, and `repairs` is set.
 */
async function against(
  { session, prefix, trial, comparison, options }: RootRequest,
  spec: Spec,
  parent: Parent,
): Promise<Against & { repairs: boolean }> {
  const valid = trial ?? (await specOf(session, parent.state.at(prefix))).spec;
  const baseSpec = valid ?? (await lastValidSpec(session, parent.commit?.parents[0], prefix));
  const claimable = !options.authority && spec.features.length + baseSpec.features.length > 0;
  const leases = claimable ? (comparison.leases ?? (trial ? [] : othersLeases(session.repo, comparison.actor))) : [];
  const move = trial ? undefined : comparison.moves?.find(({ to }) => to === prefix);
  const more = async ({ head, diff }: Job): Promise<Finding[]> => [
    ...(move ? filesLeftBehind(move, baseSpec) : []),
    ...(valid ? [] : [repairFinding(baseSpec, spec)]),
    ...(diff && !trial ? deletedApprovals(diff.base, head) : []),
    ...(diff ? claimViolations(leases, prefix, spec, diff.change) : []),
  ];
  return { parent, baseSpec, more, repairs: !valid };
}

function repairFinding(lastValid: Spec, spec: Spec): Finding {
  const file = Object.keys(spec.sources).find((name) => name.startsWith("spec/"));
  return {
    id: "ratchet:repair",
    kind: "ratchet",
    name: "spec",
    status: "needs-approval",
    engine: "fold",
    message: "the base's spec is invalid, so nothing shows that its repair is as strict",
    help: "An owner named in the last valid spec decides on the repair.",
    location: file === undefined ? undefined : { file, line: 1, column: 1 },
    covers: { before: lastValid.id, after: spec.id },
  };
}

function asSquash(examination: Examination, first: Against, message: string): Promise<Judged[]> {
  const { commits = [] } = examination.comparison;
  const squash = describeCommit(message, commits[0]?.author ?? "", first.parent.commit ? [first.parent.commit.id] : []);
  const byAgent = commits.some((commit) => commit.byAgent);
  const comparison = {
    ...examination.comparison,
    commits: [{ ...squash, byAgent: squash.byAgent || byAgent }],
    steps: undefined,
  };
  return examine({ ...examination, comparison }, { ...first, kinds: KINDS_READING_MESSAGE, more: undefined });
}
