// Compares the old and new behaviour of each changed function, for the pull request's summary. It needs no spec, and
// never blocks a change.
import type { FunctionDiff } from "../base/findings/behaviour.js";
import type { Assume, Contract } from "../dsl/spec.js";
import type { ChangedFunction, Sides } from "../obligations/preserve/changed.js";
import { changeBetween } from "../repo/compare.js";
import type { Snapshot } from "../repo/snapshot.js";
import { nearestRoot } from "./roots.js";
import type { Session } from "./session.js";
import { specOf } from "./specs.js";

/** A pull request may touch thousands of functions, and its check should not wait for them all. */
const MAX_FUNCTIONS = 100;
const MAX_SECONDS = 120;

/** Compares these functions, under the contracts and assumptions of the base's spec. */
export async function compareAll(
  session: Session,
  { base, head }: Sides,
  chosen: ChangedFunction[],
): Promise<FunctionDiff[]> {
  const { services } = session;
  if (chosen.length === 0) return [];
  const [{ contractNameOf }, { compareVersions }] = await Promise.all([
    import("../obligations/preserve/changed.js"),
    import("../obligations/preserve/compare.js"),
  ]);
  const { contracts, assumptions } = await contractsAndAssumptionsOf(session, base);
  const functions = chosen.map(async (changed): Promise<FunctionDiff[]> => {
    const domain = contracts.get(`${changed.oldFile}#${contractNameOf(changed)}`);
    services.progress(`comparing ${changed.name}`);
    const comparison = await compareVersions({ base, head, changed, domain, assumptions }, services);
    const { status, location } = comparison;
    const { reason, witness, runs, calls, types, isReworded } = comparison as Partial<FunctionDiff>;
    const exportedAs = witness?.test && changed.after?.exportedAs;
    if (status === "removed" && !changed.exported) return [];
    return [{ name: changed.name, location, status, reason, witness, runs, calls, types, isReworded, exportedAs }];
  });
  return (await Promise.all(functions)).flat();
}

/** The functions in the files that a branch has edited since it left `base`. Callers in other files are left out. */
export async function behaviourOf(session: Session, base: string, head: string): Promise<FunctionDiff[]> {
  const { repo } = session;
  const start = repo.git.ask(["merge-base", base, head]) ?? base;
  const before = repo.snapshot(repo.commit(start).tree);
  const after = repo.snapshot(repo.commit(head).tree);
  const sides = { base: before, head: after, files: changeBetween(before, after).files };
  // Loading the compiler takes longer than all else that a change to the documentation needs.
  if (!sides.files.some(({ path, status }) => status !== "added" && /\.[cm]?[jt]sx?$/.test(path))) return [];
  const { changedIn } = await import("../obligations/preserve/changed.js");
  const deadline = performance.now() + MAX_SECONDS * 1000;
  const functions: FunctionDiff[] = [];
  for (const changed of sides.files.flatMap(({ path }) => changedIn(sides, path))) {
    const isLate = performance.now() > deadline;
    const limit = isLate ? `${MAX_SECONDS} seconds` : `${MAX_FUNCTIONS} functions`;
    const obstacle = `it is past the limit of ${limit} for one pull request`;
    const isOverLimit = isLate || functions.length >= MAX_FUNCTIONS;
    functions.push(...(await compareAll(session, sides, [isOverLimit ? { ...changed, obstacle } : changed])));
  }
  return functions;
}

/** The contracts go by `file#name`, from the repository's top. Without a valid spec there are none. */
async function contractsAndAssumptionsOf(
  session: Session,
  state: Snapshot,
): Promise<{ contracts: Map<string, Contract>; assumptions: Assume[] }> {
  const prefix = nearestRoot([state], session.repo.prefix);
  const spec = prefix === undefined ? undefined : (await specOf(session, state.at(prefix))).spec;
  const contracts = new Map(
    spec?.contracts.map((contract) => [`${prefix}${contract.file}#${contract.name}`, contract]),
  );
  return { contracts, assumptions: spec?.assumes ?? [] };
}
