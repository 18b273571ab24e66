// Opens the project that a command other than `check` works on: its spec and its files.

import { type Diagnostic, SpecError } from "../base/findings/finding.js";
import type { Spec } from "../dsl/spec.js";
import type { Snapshot } from "../repo/snapshot.js";
import { headState, workTreeState } from "../repo/states.js";
import { nearestRoot, noSpec } from "./roots.js";
import type { Session } from "./session.js";
import { specOf } from "./specs.js";
import { inRepository } from "./stages/present.js";

export interface Project {
  /** Seen from the project root. */
  state: Snapshot;
  spec: Spec;
  warnings: Diagnostic[];
}

/** The nearest project at or above a folder, as it is in the work tree unless another state is given. */
export async function openProject(
  session: Session,
  whole?: Snapshot,
  from: string = session.repo.prefix,
): Promise<Project> {
  const { repo } = session;
  const source = whole ?? (repo.workTree ? workTreeState(repo) : headState(repo));
  const prefix = nearestRoot([source], from);
  if (prefix === undefined) throw noSpec(source);
  const state = source.at(prefix);
  const { spec, diagnostics } = await specOf(session, state);
  const placed = diagnostics.map((diagnostic) => inRepository(diagnostic, prefix));
  if (!spec) throw new SpecError(placed);
  return { state, spec, warnings: placed };
}
