// Loads the spec of a snapshot, through the cache. The parser is only imported for text that the cache has not seen.
import fs from "node:fs";
import path from "node:path";
import { type Diagnostic, ProvisoError } from "../base/findings/finding.js";
import type { LoadedSpec } from "../dsl/load.js";
import { emptySpec, type Spec } from "../dsl/spec.js";
import { memoise } from "../repo/cache.js";
import { DEEPEN } from "../repo/repository.js";
import type { Snapshot } from "../repo/snapshot.js";
import { headState, workTreeState } from "../repo/states.js";
import { isRoot, nearestRoot } from "./roots.js";
import type { Session } from "./session.js";

/** The spec of a root that has none. */
export const NO_SPEC: Spec = emptySpec();

/** Equal specs come back as the very same object. */
export async function specOf({ services }: Session, state: Snapshot): Promise<LoadedSpec> {
  if (!isRoot(state, state.prefix)) return { spec: NO_SPEC, diagnostics: [] };
  const { cache } = services;
  const load = async (snapshot: Snapshot): Promise<{ id?: string; diagnostics: Diagnostic[] }> => {
    const { spec, diagnostics } = (await import("../dsl/load.js")).loadSpec(snapshot);
    if (spec && !cache.get("spec", spec.id)) cache.set("spec", spec.id, spec);
    return { id: spec?.id, diagnostics };
  };
  return services.timed("spec", async () => {
    let { value } = await memoise(cache, "spec-id", "", state, load);
    if (value.id !== undefined && !cache.get("spec", value.id)) value = await load(state);
    return {
      spec: value.id === undefined ? undefined : cache.get<Spec>("spec", value.id),
      diagnostics: value.diagnostics,
    };
  });
}

/** The newest valid spec in a commit's first-parent history. Its owners decide on the repair of an invalid one. */
export async function lastValidSpec(session: Session, commit: string | undefined, prefix: string): Promise<Spec> {
  const { repo } = session;
  for (let id = commit; id !== undefined; ) {
    const found = repo.findCommit(id);
    if (!found)
      throw new ProvisoError(
        "shallow-clone",
        "the base's spec is invalid, and the last valid one is not in this clone",
        DEEPEN,
      );
    const { spec } = await specOf(session, repo.snapshot(found.tree).at(prefix));
    if (spec) return spec;
    id = found.parents[0];
  }
  return NO_SPEC;
}

export interface TrialSpec extends LoadedSpec {
  prefix: string;
}

/** `--spec DIR`: that folder stands in for `spec/`, and what it uses is read from the work tree. */
export async function trialSpec(session: Session, folder: string): Promise<TrialSpec> {
  const { repo } = session;
  const names = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" })
    : [];
  const files = names.filter((name) => name.endsWith(".proviso") && fs.statSync(path.join(folder, name)).isFile());
  if (files.length === 0)
    throw new ProvisoError(
      "no-spec",
      `\`${folder}\` is not a folder with \`.proviso\` files`,
      "Give `--spec` the folder that holds the spec, or run `proviso init`.",
    );
  const state = repo.workTree ? workTreeState(repo) : headState(repo);
  const place = path.relative(repo.workTree ?? repo.gitDir, fs.realpathSync(folder)).replaceAll(path.sep, "/");
  const isProjectSpec = !place.startsWith("../") && !path.isAbsolute(place) && /(^|\/)spec$/.test(place);
  const prefix = isProjectSpec ? place.slice(0, -"spec".length) : (nearestRoot([state], repo.prefix) ?? "");
  const edits = new Map<string, Uint8Array | null>(
    state
      .at(prefix)
      .match(["spec/**/*.proviso"])
      .map((file) => [file, null]),
  );
  for (const name of files)
    edits.set(`spec/${name.replaceAll(path.sep, "/")}`, fs.readFileSync(path.join(folder, name)));
  return { prefix, ...(await specOf(session, state.at(prefix).with(edits))) };
}
