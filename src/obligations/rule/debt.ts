// Decides which failures of a rule are old debt: those that the base has too, for the same subject, and no worse.

import { once } from "../../base/once.js";
import type { Rule, Spec } from "../../dsl/spec.js";
import { withRegexes } from "../../engines/regex/index.js";
import { backThrough } from "../../repo/renames.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { aboutSubjects } from "./facts/describe.js";
import { faultsOf, identityOf, isNoWorse, type Naming } from "./faults.js";
import type { Failure } from "./judge.js";
import type { Differences } from "./raise.js";
import { State } from "./state.js";

/** The failures of one state, and how its files are named in the base. */
interface Side {
  failures: Failure[];
  naming: Naming;
}

function namingOf(state: Snapshot, path: Naming["path"] = (file) => file): Naming {
  return { path, content: (file) => state.entry(file)?.id ?? "" };
}

/** Declarations may move between files, and are the same ones. */
const ANYWHERE: Naming = { path: () => "", content: () => "" };

/** The failures that may be inherited, if the base has the same subject. */
export async function oldDebt(rule: Rule, failures: Failure[], differences: Differences): Promise<Failure[]> {
  const { base, job } = differences;
  const { baseSpec, change } = job.diff;
  // Two failures are never old debt: one in listing the subjects, and a throw in a rule that was just edited.
  const candidates = failures.filter(
    ({ clause, threw }) =>
      !rule.subjects.some(({ source }) => source === clause) && !(threw && differences.edited(rule)),
  );
  const back = backThrough(change.files);
  const files = candidates.flatMap(({ subjects }) => aboutSubjects(subjects).files.map(back));
  const { failures: inBase } = await base.judge(rule, [...new Set(files)]);
  const old = await noWorse(
    rule,
    { failures: candidates, naming: namingOf(job.head, back) },
    { failures: inBase, naming: namingOf(job.diff.base) },
  );
  if (old.length === 0 || (await breaksFormerRule(rule, differences))) return [];

  // A rule about declarations is also run on the base's own spec. So a feature newly delivered without tests is not old
  // debt.
  const describesSpec = rule.facts.some((fact) => SPEC_FACTS.includes(fact));
  if (!describesSpec || baseSpec === job.spec || Object.keys(baseSpec.sources).length === 0) return old;
  const spec = { ...baseSpec, rules: job.spec.rules, values: job.spec.values };
  const declared = await new State({ ...base.job, spec }).judge(rule);
  return noWorse(rule, { failures: old, naming: ANYWHERE }, { failures: declared.failures, naming: ANYWHERE });
}

const SPEC_FACTS: Rule["facts"] = ["components", "requirements", "features", "evidence"];

/**
 * Whether the change newly breaks the rule as it was. Tightening a rule until the base fails it too must not excuse
 * that.
 */
async function breaksFormerRule(rule: Rule, differences: Differences): Promise<boolean> {
  const { base, job } = differences;
  const { baseSpec, change } = job.diff;
  const former = differences.edited(rule) && baseSpec.rules.find(({ key }) => key === rule.key);
  if (!former || former.facts.includes("change")) return false;
  const spec: Spec = { ...job.spec, rules: [former], values: baseSpec.values };
  const { failures } = await new State({ ...job, spec }).judge(former);
  const { failures: inBase } = await new State({ ...base.job, spec }).judge(former);
  const old = await noWorse(
    former,
    { failures, naming: namingOf(job.head, backThrough(change.files)) },
    { failures: inBase, naming: namingOf(job.diff.base) },
  );
  return old.length < failures.length;
}

/** Each failure of the base excuses one of the head's, so a second call or import like an old one is new. */
function noWorse(rule: Rule, head: Side, base: Side): Promise<Failure[]> {
  return withRegexes(() => {
    const debtsOf = ({ failures, naming }: Side) =>
      failures.map((failure) => {
        const about = aboutSubjects(failure.subjects);
        const faults = once(() => faultsOf(rule, failure, naming));
        return { failure, subject: identityOf(about, naming), variant: about.variant, faults };
      });
    const unspent = new Map<string, ReturnType<typeof debtsOf>>();
    for (const old of debtsOf(base)) unspent.set(old.subject, [...(unspent.get(old.subject) ?? []), old]);
    const debts = debtsOf(head);
    const excused = new Set<Failure>();
    // Unchanged subjects take their own old failures first, so that it is the new one that is left over.
    for (const sameVariantOnly of [true, false]) {
      for (const { failure, subject, variant, faults } of debts.filter((debt) => !excused.has(debt.failure))) {
        const alike = unspent.get(subject) ?? [];
        const index = alike.findIndex(
          (old) => (!sameVariantOnly || old.variant === variant) && isNoWorse(faults(), old.faults()),
        );
        if (index < 0) continue;
        excused.add(failure);
        alike.splice(index, 1);
      }
    }
    return head.failures.filter((failure) => excused.has(failure));
  });
}
