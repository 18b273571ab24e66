// Checks that the callers of a function meet its contract (findings whose id has `:call`).
//
// "Every call of `f` meets `requires`" is a policy about the calls of `f`. So this file turns the contract into that
// policy, and lets the policy planner do the work.
import type { Finding } from "../../base/findings/finding.js";
import { once } from "../../base/once.js";
import { callGraphOf } from "../../code/facts/call-graph.js";
import type { Contract, Policy, Spec } from "../../dsl/spec.js";
import { builderAt } from "../../ir/builder.js";
import type { Precondition } from "../../ir/calls.js";
import { printType } from "../../ir/print.js";
import type { Job, Planner, Task } from "../plan.js";
import { tasksOf } from "../policy/plan.js";
import { affectedBy } from "../policy/raise.js";
import { sitesIn } from "../policy/sites.js";
import { assumesChanged } from "./assumes.js";

function policyOf(contract: Contract): Policy {
  const { name, file, params, requires, checksCallers, at } = contract;
  const types = params.flatMap(({ name: param, type }): Precondition[] =>
    type.kind === "unknown"
      ? []
      : [{ expr: builderAt(at).local(param), text: `${param}: ${printType(type)}`, type, at }],
  );
  return {
    ...contract,
    key: `${contract.key}:call`,
    name: `contract ${name}`,
    title: undefined,
    files: ["**"],
    level: "block",
    help: `Check the arguments before the call, or pass ones that \`${name}\` accepts.`,
    rule: {
      pattern: { text: name.replace(/\.constructor$/, ""), module: file, at },
      params: [],
      signature: params,
      isLenient: !checksCallers,
      when: [],
      after: [],
      must: checksCallers ? [...types, ...requires] : requires,
      at,
    },
  };
}

/** The files that mention the function. Asking the import graph spares reading all the others. */
function filesCalling({ head, services }: Pick<Job, "head" | "services">, { name, file }: Contract): string[] {
  const graph = callGraphOf(head, services.cache);
  const unit = graph.unitsIn(file).find((each) => each.name === name);
  const found = unit?.kind === "method" ? graph.callsOfMethod(unit) : graph.referrersOf(file, unit?.declares ?? []);
  return [...new Set([...found.references.map((reference) => reference.unit.file), ...found.unparsed])];
}

const constrainsCallers = ({ checksCallers, requires }: Contract): boolean =>
  checksCallers === true || requires.length > 0;
const fingerprintsOf = ({ contracts }: Spec): string => contracts.map(({ fingerprint }) => fingerprint).join();

export const plan: Planner = async (job) => {
  const { spec, diff, focus, head, services } = job;
  const graph = callGraphOf(head, services.cache);
  const affected = once(() => diff && affectedBy(job, diff));
  // A call may be proved from its caller's own contract.
  const isSpecUnchanged = diff && fingerprintsOf(diff.baseSpec) === fingerprintsOf(spec) && !assumesChanged(job);
  const tasks: Task[] = [];
  for (const contract of spec.contracts.filter(constrainsCallers)) {
    if (focus?.declarations?.has(contract.key) === false) continue;
    const earlier = diff?.baseSpec.contracts.find(({ key }) => key === contract.key);
    const former = earlier && earlier.fingerprint !== contract.fingerprint ? policyOf(earlier) : undefined;
    const scope = async (): Promise<Parameters<typeof tasksOf>[3]> => {
      if (contract.checksCallers) return isSpecUnchanged ? affected() : undefined;
      return { files: [...(diff?.change.touched ?? focus?.files ?? filesCalling(job, contract))] };
    };
    const claim = { kind: "contract", name: contract.name, declaration: contract.key } as const;
    for (const { key, proof, discharge } of tasksOf(job, graph, policyOf(contract), await scope(), former))
      tasks.push({
        key,
        proof: proof && { ...proof, subject: { ...proof.subject, ...claim } },
        discharge: async () => (await discharge()).flatMap((each) => asContractFinding(contract, each)),
      });
  }
  return tasks;
};

/** Without `checks callers`, a call is reported only if it is refuted. */
function asContractFinding({ key, name, checksCallers }: Contract, finding: Finding): Finding[] {
  if (!checksCallers && finding.status !== "refuted") return [];
  return [
    { ...finding, kind: "contract", name, declaration: key, clause: finding.clause?.replace(/^must/, "requires") },
  ];
}

/** Counts the calls outside tests that are assumed, but not proved, to meet a contract's types and `requires`. */
export function uncheckedCalls(
  job: Pick<Job, "head" | "services">,
  contract: Contract,
  findings: { id: string; status: string }[],
): number {
  const prefix = `${contract.key}:call:`;
  if (contract.checksCallers)
    return findings.filter(({ id, status }) => id.startsWith(prefix) && status !== "proved").length;
  const graph = callGraphOf(job.head, job.services.cache);
  const { pattern } = policyOf(contract).rule;
  const files = filesCalling(job, contract).filter((file) => !graph.isTest(file));
  return files.flatMap((file) => sitesIn(graph, file, pattern)).filter(({ isCall }) => isCall).length;
}
