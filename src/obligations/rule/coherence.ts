// Checks that edited rules make sense: each can fail, and they do not contradict the other rules.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { hashOf } from "../../base/text/hash.js";
import type { Fact, Rule, Spec } from "../../dsl/spec.js";
import { withRegexes } from "../../engines/regex/index.js";
import type { Job, Task } from "../plan.js";
import { judgeRule, passes } from "./judge.js";
import { valuesOf } from "./shape.js";
import type { State } from "./state.js";
import { factsOf } from "./witness/concrete-facts.js";

export function coherenceTasks(edited: Rule[], state: State): Task[] {
  const { job } = state;
  const own = edited.filter(({ at }) => !at.file.startsWith("proviso:"));
  const groups = groupsOf(job.spec.rules.filter(({ level }) => level === "block")).filter((group) =>
    group.some((rule) => edited.includes(rule)),
  );
  return [
    ...own.map((rule) => ({ key: `spec:${rule.key}:can-fail`, discharge: () => warnIfNeverFails(rule, job) })),
    ...groups.map((group) => ({
      key: `spec:${group[0]?.key}:together`,
      discharge: () => contradiction(group, edited, state),
    })),
  ];
}

/** Rules can conflict only through something that they both read. */
function groupsOf(rules: Rule[]): Rule[][] {
  const byName = new Map<string, Rule[]>();
  const groups = new Set<Rule[]>();
  for (const rule of rules) {
    const met = [
      ...new Set(
        [...rule.facts, ...rule.values].flatMap((name) => (byName.has(name) ? [byName.get(name) as Rule[]] : [])),
      ),
    ];
    const [group = [], ...others] = met.sort((a, b) => b.length - a.length);
    for (const member of [...others.flat(), rule]) {
      group.push(member);
      for (const name of [...member.facts, ...member.values]) byName.set(name, group);
    }
    for (const other of others) groups.delete(other);
    groups.add(group);
  }
  return [...groups];
}

/** Whether it is proved that nothing passes all of these rules, or with `fail`, that nothing fails the one. */
async function impossible(outcome: "pass" | "fail", rules: Rule[], { spec, services }: Job): Promise<boolean> {
  const key = hashOf(
    outcome,
    rules.map(({ fingerprint }) => fingerprint),
  );
  const known = services.cache.get<boolean>("coherence", key);
  if (known !== undefined) return known;
  const [{ search }, { allOf, not }] = await Promise.all([
    import("./witness/search.js"),
    import("../../solver/index.js"),
  ]);
  const found = await search(
    {
      label: `spec:${rules[0]?.key}:can-${outcome}`,
      formula(world) {
        const failures = rules.map((rule) => world.encoder.fails(rule, world.scope(valuesOf(rule, spec))));
        return outcome === "fail" ? allOf(failures) : allOf([...failures.map(not), world.hasFiles()]);
      },
    },
    services.solver,
  );
  if (found.status !== "unknown" || !found.transient)
    services.cache.set("coherence", key, found.status === "impossible");
  return found.status === "impossible";
}

export const neverFails = (rule: Rule, job: Job): Promise<boolean> => impossible("fail", [rule], job);

async function warnIfNeverFails(rule: Rule, job: Job): Promise<Finding[]> {
  if (await neverFails(rule, job)) {
    job.note({
      severity: "warning",
      code: "rule-never-fails",
      message: `\`${rule.name}\` can never fail, so it protects nothing`,
      help: "Look for a `when` that nothing meets, or a `must` that is always true.",
      location: placeOf(rule.at),
    });
  }
  return [];
}

/**
 * Looks for a state that passes all the rules, which spares the solver. It tries a minimal made-up one, then the real
 * one.
 */
async function seenToAgree(rules: Rule[], state: State): Promise<boolean> {
  const { diff, spec } = state.job;
  const plain = factsOf({ files: [{}], change: { files: [{ added: 1 }] } }, spec, []);
  const passed = async (rule: Rule, facts: Fact[]): Promise<boolean> => {
    const { locals, unread } = await state.inputs({ ...rule, facts });
    return !unread && withRegexes(() => passes(judgeRule(rule, { ...plain, ...locals })));
  };
  const all = async (factsFor: (rule: Rule) => Fact[]): Promise<boolean> =>
    (await Promise.all(rules.map((rule) => passed(rule, factsFor(rule))))).every(Boolean);
  return (await all(() => [])) || all(({ facts }) => facts.filter((fact) => fact !== "change" || diff?.change.commits));
}

async function contradiction(group: Rule[], edited: Rule[], state: State): Promise<Finding[]> {
  const conflicts = (rules: Rule[]): Promise<boolean> => impossible("pass", rules, state.job);
  if ((await seenToAgree(group, state)) || !(await conflicts(group))) return [];
  const core = await minimalConflict(
    [],
    [...group.filter((rule) => edited.includes(rule)), ...group.filter((rule) => !edited.includes(rule))],
    conflicts,
  );
  const culprit = core.findLast((rule) => edited.includes(rule));
  return culprit ? [conflictFinding(core, culprit, state.job.spec)] : [];
}

/** Junker's QuickXplain: the fewest of `candidates`, early ones preferred, that conflict along with `given`. */
async function minimalConflict(
  given: Rule[],
  candidates: Rule[],
  conflicts: (rules: Rule[]) => Promise<boolean>,
): Promise<Rule[]> {
  if (candidates.length === 1) return candidates;
  const needed = async (others: Rule[], part: Rule[]): Promise<Rule[]> =>
    others.length > 0 && (await conflicts([...given, ...others]))
      ? []
      : minimalConflict([...given, ...others], part, conflicts);
  const first = candidates.slice(0, candidates.length >> 1);
  const second = candidates.slice(candidates.length >> 1);
  const late = await needed(first, second);
  return [...(await needed(late, first)), ...late];
}

function conflictFinding(conflict: Rule[], culprit: Rule, spec: Spec): Finding {
  const core = spec.rules.filter((rule) => conflict.includes(rule));
  const names = core.map(({ name }) => `\`${name}\``);
  const listed = names.length > 1 ? `${names.slice(0, -1).join(", ")} and ${names.at(-1)} together` : names[0];
  return {
    id: `spec:conflict:${core.map(({ name }) => name).join("+")}`,
    kind: "spec",
    name: culprit.name,
    status: "refuted",
    engine: "z3",
    message: `nothing can satisfy ${listed}`,
    help:
      core.length > 1
        ? "Correct one of these rules: without any one of them, the others no longer conflict."
        : "Correct the rule.",
    location: placeOf(culprit.at),
    declaredAt: placeOf(culprit.at),
    details: core.map(({ name, at, when, must }) => {
      const clauses = [...when.map(({ text }) => `when ${text}`), ...must.map(({ text }) => `must ${text}`)];
      return `${name} (${at.file}:${at.line}): ${clauses.join("  ")}`;
    }),
  };
}
