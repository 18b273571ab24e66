// One obligation for each call site that a change can affect. Where there is none, neither the compiler nor the solver loads.
import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { once } from "../../base/once.js";
import { type CallGraph, callGraphOf, type Unit } from "../../code/facts/call-graph.js";
import type { CodeFacts } from "../../code/facts/facts.js";
import type { Policy } from "../../dsl/spec.js";
import { assumesChanged } from "../contract/assumes.js";
import type { Job, Proof, Task } from "../plan.js";
import { type Debt, debtsOf, isWithin } from "./debt.js";
import { judgeSites } from "./judge.js";
import { type Affected, affectedBy } from "./raise.js";
import { raisedSites } from "./scope.js";
import type { Site } from "./sites.js";
import { siteFinding, unparsedFinding } from "./wording.js";

export async function plan(job: Job): Promise<Task[]> {
  const { spec, diff, focus, head, services } = job;
  const graph = callGraphOf(head, services.cache);
  const affected = once(() => diff && affectedBy(job, diff));
  const tasks: Task[] = [];
  for (const policy of spec.policies) {
    if (focus?.declarations?.has(policy.key) === false) continue;
    const former = diff?.baseSpec.policies.find(({ key }) => key === policy.key);
    const isUnchanged = former?.fingerprint === policy.fingerprint && !assumesChanged(job);
    const own = tasksOf(
      job,
      graph,
      policy,
      isUnchanged ? await affected() : undefined,
      isUnchanged ? undefined : former,
    );
    if (own.length === 0 && !isUnchanged && !focus) warnOfNoMatch(job, policy);
    tasks.push(...own);
  }
  return tasks;
}

function warnOfNoMatch(job: Job, { name, rule }: Policy): void {
  job.note({
    severity: "warning",
    code: "pattern-matches-nothing",
    message: `the policy \`${name}\` matches no call: nothing in its files is named \`${rule.pattern.text}\``,
    help: "Check the pattern and the `files`. A pattern matches the end of a name, such as `prisma.token.delete`.",
    location: placeOf(rule.pattern.at),
  });
}

/** With nothing `affected`, every site is raised. `former` is the policy as the base has it, if the change edits that. */
export function tasksOf(job: Job, graph: CallGraph, policy: Policy, affected?: Affected, former?: Policy): Task[] {
  const { head, focus } = job;
  const { sites, unparsed, isPartial } = raisedSites(job, policy, affected);
  const unreadable = unparsed.map((file): Task => {
    const fault = graph.index.factsOf(file).fault as NonNullable<CodeFacts["fault"]>;
    const finding = unparsedFinding(policy, file, head.entry(file)?.id ?? "", fault);
    return { key: `${policy.key}:${file}`, discharge: () => [finding] };
  });
  // A debt's subject starts with the key of its unit.
  const isAsked = (unit: Unit): boolean => focus?.subjects?.some((each) => each.startsWith(`${unit.key} `)) ?? true;
  const proofs = [...new Set(sites.map(({ unit }) => unit))].filter(isAsked).map(
    (unit): Task => ({
      key: `${policy.key}:${unit.file}:${unit.key}`,
      proof: proofOf(policy, unit),
      async discharge() {
        const own = sites.filter((site) => site.unit === unit);
        const findings = await findingsOf(job, graph, policy, own);
        const mayInherit = !former || !findings.some(({ debt }) => debt) || (await keepsFormer(job, former, unit));
        return mayInherit ? findings : findings.map((finding) => ({ ...finding, debt: undefined }));
      },
    }),
  );
  const further = isPartial ? [{ key: `${policy.key}:further`, discharge: () => [furtherCalls(policy)] }] : [];
  return [...unreadable, ...proofs, ...further];
}

function furtherCalls({ key, name, at }: Policy): Finding {
  return {
    id: `${key}:further`,
    kind: "policy",
    name,
    status: "deferred",
    engine: "fold",
    overBudget: true,
    message:
      "the search for calls further from the change does not fit this hook's budget, and is left to a later stage",
    declaration: key,
    declaredAt: placeOf(at),
  };
}

function proofOf({ key, name, at }: Policy, unit: Unit): Proof {
  const { file, line } = unit;
  const location = { file, line, column: 1 };
  return {
    name: unit.name,
    file,
    subject: { kind: "policy", name, declaration: key, declaredAt: placeOf(at), location },
  };
}

async function findingsOf(job: Job, graph: CallGraph, policy: Policy, sites: Site[]): Promise<Finding[]> {
  if (sites.length === 0) return [];
  const comparesDebt = job.diff !== undefined || job.focus?.files !== undefined;
  const verdicts = await judgeSites(job, graph, policy, sites, comparesDebt);
  const debts = await debtsOf(job, graph, policy, verdicts, comparesDebt);
  return verdicts.flatMap((verdict) => {
    const { site, failures, isReached } = verdict;
    if (site.isSuspect && !isReached && failures.length === 0) return [];
    const position = sites.filter(({ name }) => name === site.name).indexOf(site) + 1;
    const finding = siteFinding(
      policy,
      `${policy.key}:${site.unit.file}#${site.unit.key}:${site.name}:${position}`,
      verdict,
    );
    return failures.length > 0 ? { ...finding, debt: debts.get(verdict) } : finding;
  });
}

/** A policy that is tightened until the base fails it too must not excuse what it refused before. */
async function keepsFormer(job: Job, former: Policy, { file, key }: Unit): Promise<boolean> {
  if (!job.diff) return true;
  const debtsIn = async (side: Job): Promise<Debt[]> => {
    const graph = callGraphOf(side.head, side.services.cache);
    const sites = raisedSites(side, former, { files: [file] }).sites.filter(({ unit }) => unit.key === key);
    return (await findingsOf(side, graph, former, sites)).flatMap(({ debt }) => debt ?? []);
  };
  const now = await debtsIn(job);
  if (now.length === 0) return true;
  const base = { ...job, head: job.diff.base, diff: undefined, focus: { files: new Set([file]) } };
  const before = await debtsIn(base);
  return now.every((debt) => before.some((old) => isWithin(debt, old)));
}
