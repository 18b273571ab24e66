// `proviso context`: the declarations that an agent should know before it edits some files. The project's own come
// first, and then those from guidebooks.

import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { globMatcher } from "../../base/text/glob.js";
import { examplesOf } from "../../base/text/overlap.js";
import type { Declared } from "../../dsl/spec.js";
import { openProject, type Project } from "../../gate/project.js";
import { nearestRoot } from "../../gate/roots.js";
import type { Session } from "../../gate/session.js";
import { fromTop } from "../../repo/given-path.js";
import { headState, workTreeState } from "../../repo/states.js";
import { featureNamed } from "../claims/claims.js";
import { type AgentContext, fitted } from "./budget.js";
import { dependantsOf } from "./dependants.js";
import { inapplicableRules, isFromGuidebook } from "./guidebooks.js";
import { quoteOf } from "./quote.js";
import { type Binding, bindingsOf, supportOf, workflowsOf } from "./slice.js";

export interface ContextOptions {
  /** Files or folders, which need not exist yet. */
  paths?: string[];
  feature?: string;
  /** The most characters that the text may have. Names of what is left out are never dropped. */
  budget?: number;
}

export async function contextIn(
  session: Session,
  { paths = [], feature, budget = Number.POSITIVE_INFINITY }: ContextOptions,
): Promise<AgentContext> {
  if (paths.length === 0 && feature === undefined)
    throw new ProvisoError(
      "usage",
      "name the files, or a feature",
      "Write `proviso context PATH…` or `proviso context --feature NAME`.",
    );
  if (!(budget > 0))
    throw new ProvisoError("usage", "the budget is not a count of characters", "Write `--budget 4000`.");
  const { repo } = session;
  const whole = repo.workTree ? workTreeState(repo) : headState(repo);
  const given = paths.map((each) => fromTop(repo, each));
  // A nested root takes no file away from an outer one.
  const projects = new Map<string, Project>();
  for (const from of given.length > 0 ? given.map((file) => (file === "" ? "" : `${file}/`)) : [repo.prefix]) {
    const project = await openProject(session, whole, from);
    projects.set(project.state.prefix, project);
    for (const outer of feature === undefined ? outerRoots(whole, project.state.prefix) : [])
      if (!projects.has(outer)) projects.set(outer, await openProject(session, whole, outer));
  }
  const own: AgentContext["declarations"][] = [];
  const fromGuidebooks: AgentContext["declarations"][] = [];
  const inapplicable = new Set<string>();
  for (const project of projects.values()) {
    const { spec, state } = project;
    const support = supportOf(spec);
    const quoted = (declaration: Declared, why: string): AgentContext["declarations"][number] => ({
      ...quoteOf(spec, state.prefix, declaration),
      why,
    });
    for (const { declaration, why, cannotApply } of await bindingsIn(session, project, given, feature)) {
      const used = support(declaration).map((each) => quoted(each, `is used by ${declaration.name}`));
      if (cannotApply) inapplicable.add(declaration.name);
      else (isFromGuidebook(declaration) ? fromGuidebooks : own).push([quoted(declaration, why), ...used]);
    }
  }
  return fitted([...own, ...fromGuidebooks], budget, [...inapplicable]);
}

function outerRoots(whole: Project["state"], prefix: string): string[] {
  const outer = prefix === "" ? undefined : nearestRoot([whole], prefix.replace(/[^/]*\/$/, ""));
  return outer === undefined ? [] : [outer, ...outerRoots(whole, outer)];
}

async function bindingsIn(
  { services }: Session,
  { spec, state }: Project,
  given: string[],
  name: string | undefined,
): Promise<(Binding & { cannotApply?: boolean })[]> {
  const feature = name === undefined ? undefined : featureNamed(spec, name);
  const named = given.flatMap((file) => {
    const own = path.posix.relative(`/${state.prefix}`, `/${file}`);
    return state.entry(own)?.kind === "directory" ? state.paths(own) : [own];
  });
  // A feature's files may not be written yet, so an example of each glob stands in for them.
  const scope = [feature?.code ?? [], feature?.tests ?? []].flatMap((globs) => [
    ...state.match(globs),
    ...globs
      .filter((glob) => !glob.startsWith("!"))
      .flatMap(examplesOf)
      .filter(globMatcher(globs)),
  ]);
  const files = [...new Set([...named, ...scope])];
  // An edit to a guidebook, or to the `use` that brings it in, is about all of its rules.
  const inapplicable = new Set<Declared>(
    files.some((file) => file.endsWith(".proviso")) ? [] : inapplicableRules(spec, files),
  );
  const bindings = bindingsOf(spec, files, await dependantsOf(state, services.cache, files));
  return [
    ...(feature ? [{ declaration: feature, why: "is the feature" }, ...workflowsOf(spec, feature)] : []),
    ...bindings.map((binding) => ({ ...binding, cannotApply: inapplicable.has(binding.declaration) })),
  ];
}
