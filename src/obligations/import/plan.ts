// Plans the import obligations: one task for each file of a component that the change may affect.

import type { Finding } from "../../base/findings/finding.js";
import { ImportChange } from "../../code/imports/affected.js";
import { type FileImports, importsOf } from "../../code/imports/graph.js";
import { Outline } from "../../code/imports/outline.js";
import { isSourceFile } from "../../code/resolve/paths.js";
import type { Component } from "../../dsl/spec.js";
import type { Job, Planner } from "../plan.js";
import { checksOf, holds, isAtRunTime } from "./checks.js";
import { emptyGlobs } from "./globs.js";
import { ownersOf, scopeOf } from "./owners.js";
import { changedComponents, raisedByChains, raisedBySpec } from "./raised.js";
import { Reach } from "./reach.js";
import { doubtsOf, provedFinding, refutedFinding } from "./wording.js";

/** A snapshot that differs from HEAD in at most this many files is taken to be HEAD plus uncommitted work. */
const MAX_UNCOMMITTED_FILES = 200;

interface Raised {
  files: string[];
  reach?: Reach;
}

export const plan: Planner = async (job) => {
  const { head, spec, diff, focus, settings, services } = job;
  const owners = ownersOf(spec.components);
  services.progress("import: reading the graph");
  const { files, reach } = diff ? await raisedByDiff(job, diff) : await raisedByState(job);
  const governed = [...new Set(files)].filter((file) => isSourceFile(file) || owners(file).length > 1).sort();
  if (settings.z3 && governed.length > 0) await services.solver.warm();
  return (await importsOf(head, services.cache, governed)).map((facts) => ({
    key: facts.file,
    discharge: async () => {
      const findings = await judge(job, facts, reach);
      return findings.filter(({ declaration = "" }) => focus?.declarations?.has(declaration) ?? true);
    },
  }));
};

const followsChains = ({ acyclic, neverReaches }: Component): boolean => acyclic || neverReaches.length > 0;

async function raisedByState({ head, spec, focus, services, note }: Job): Promise<Raised> {
  const owners = ownersOf(spec.components);
  const scope = scopeOf(spec.components);
  const exists = (file: string): boolean => (head.entry(file)?.kind ?? "directory") !== "directory";
  const files = focus?.files
    ? [...focus.files].filter((file) => scope.includes(file) && exists(file))
    : scope.files(head);
  if (!focus) for (const component of spec.components) emptyGlobs(head, component).forEach(note);
  if (focus && !files.some((file) => owners(file).some(followsChains))) return { files };
  // A full check builds the import graph even if no clause needs it, so that the next commit finds it cached.
  const committed = focus || !services.workTree || !services.storage ? head : services.snapshotOf("HEAD", head.prefix);
  const similarSnapshot = committed && committed.differences(head).length <= MAX_UNCOMMITTED_FILES ? committed : head;
  return { files, reach: new Reach(await Outline.of(head, services.cache, scope, similarSnapshot), owners) };
}

async function raisedByDiff(job: Job, { base, baseSpec, change }: NonNullable<Job["diff"]>): Promise<Raised> {
  const { head, spec, services, note } = job;
  const owners = ownersOf(spec.components);
  const changed = changedComponents(baseSpec, spec);
  const shrunk = change.files.flatMap(({ status, oldPath }) =>
    status === "deleted" || status === "renamed" ? owners(oldPath) : [],
  );
  for (const component of new Set([...spec.components.filter(({ name }) => changed.has(name)), ...shrunk]))
    emptyGlobs(head, component).forEach(note);

  const imports = new ImportChange(base, head, services.cache, scopeOf(spec.components));
  const files = [
    ...(await imports.importers()),
    ...change.files.flatMap(({ status, path }) => (status !== "deleted" && owners(path).length > 1 ? path : [])),
    ...(await raisedBySpec(job, baseSpec, changed)),
  ];
  // A chain may pass through files that no component holds, and through other folders of the repository.
  const mayAddImports = files.length > 0 || [...change.touched].some(isSourceFile) || imports.disturbs();
  if (!mayAddImports || !spec.components.some(followsChains)) return { files };
  const chains = await raisedByChains(spec, imports);
  return { files: [...files, ...chains.files], reach: chains.reach };
}

async function judge(
  { head, spec, focus, settings, services }: Job,
  facts: FileImports,
  reach?: Reach,
): Promise<Finding[]> {
  const { file } = facts;
  const owners = ownersOf(spec.components);
  const checks = checksOf(facts, owners, reach);
  const [first] = checks;
  if (!first) return [];
  const broken = checks.filter((check) => !holds(check));
  const failures = new Map<string, Finding>();
  // One finding stands for all imports of a target, and an import at run time is the worst of them.
  for (const check of [...broken.filter(isAtRunTime), ...broken.filter((each) => !isAtRunTime(each))]) {
    const finding = refutedFinding(file, check, reach);
    if (!failures.has(finding.id)) failures.set(finding.id, finding);
  }
  const doubts = owners(file).flatMap((component) => doubtsOf(facts, component, () => head.entry(file)?.id ?? ""));
  const decided = failures.size + doubts.length > 0 ? [...failures.values()] : [provedFinding(file, first.component)];
  if (!settings.z3 || focus) return [...decided, ...doubts];

  const undecided = await (await import("./formula.js")).confirm(file, checks, services.solver);
  const confirmed = decided.map((finding): Finding => {
    if (!undecided) return { ...finding, engine: "z3" };
    if (finding.status !== "proved") return finding;
    const message = `Z3 could not decide the imports of \`${file}\`: ${undecided.reason}`;
    return { ...finding, engine: "z3", status: "unknown", message, transient: undecided.transient };
  });
  return [...confirmed, ...doubts];
}
