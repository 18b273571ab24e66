// Finds out whether a built-in that some code uses is patched by any file that may run in the same process.
//
// If it is, the prover's model of that built-in would be wrong.

import { topOfFile } from "../../../ir/span.js";
import type { Expr } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import { SharedWork } from "../footprint.js";
import { idOf, type Module, type Unit } from "../module.js";
import { Modules } from "../modules.js";
import { MINIFIED_FILE } from "../search/import-graph.js";
import { BUILT_IN, patchSignsIn } from "../search/patch-signs.js";
import type { Ask } from "../search/questions.js";
import { StateAnalysis } from "./analysis.js";
import type { Patch } from "./places.js";

/** Members that the language looks up implicitly. */
const IMPLICIT = /^(?:\?|toString|valueOf|then|next|constructor|exec)$/;
/** No built-in's result depends on these. */
const HARMLESS = /^console\b|Error\.(?:stackTraceLimit|prepareStackTrace|captureStackTrace)$/;

/** What some code names. */
interface Uses {
  globals: Set<string>;
  keys: Set<unknown>;
  /** The globals of which it reads a computed member, or that it hands on as a whole. */
  wholes: Set<string>;
}

/** The first patch that this code, which is loaded with `file`, might notice. */
export function noticeablePatch(linked: Modules, ask: Ask, file: string, code: unknown): Patch | undefined {
  const uses = usesIn(code);
  const suspects = new Map<string, string[]>();
  for (const entry of ask({ kind: "patch signs" })) {
    const space = entry.indexOf(" ");
    const path = entry.slice(0, space).split(".");
    // What is done to the global object as a whole shows only when it is analysed.
    const mayBeNoticed = isNoticeable(path, uses) || (path.join() === "?" && uses.globals.size > 0);
    if (mayBeNoticed) suspects.set(entry.slice(space + 1), path);
  }
  for (const [other, sign] of suspects) {
    const isNoticed = ({ path }: Patch): boolean => isNoticeable(path, uses);
    // A minified file takes many seconds to analyse, so it is asked first whether it runs at all.
    if (MINIFIED_FILE.test(other) && ask({ kind: "runs with", file, other }).length === 0) continue;
    if (!patchesBy(linked, ask, other, sign, "all").some(isNoticed)) continue;
    if (other !== file && ask({ kind: "runs with", file, other }).length === 0) continue;
    const patch = patchesBy(linked, ask, other, sign, "called").find(isNoticed);
    if (patch) return patch;
  }
  return undefined;
}

const analysedFiles = new SharedWork<Patch[]>();

/** The files that a function reaches have no bearing on this, so every function shares the answer. */
function patchesBy({ snapshot }: Modules, outer: Ask, file: string, sign: string[], scope: "all" | "called"): Patch[] {
  return analysedFiles.get(JSON.stringify([snapshot.prefix, file, sign, scope]), snapshot, outer, (tracked, ask) => {
    const modules = new Modules(tracked, () => ask({ kind: "schemas" }));
    const module = modules.get(file);
    const units = module.units.filter(({ source }) => patchSignsIn(source).length > 0);
    const counts = (unit: Unit): boolean => scope === "all" || !isNeverCalled(modules, ask, module, unit);
    return patchesIn(modules, ask, module, units.filter(counts), sign);
  });
}

/** A file that cannot be analysed is taken to do what its text suggests. */
function patchesIn(modules: Modules, ask: Ask, module: Module, units: Unit[], sign: string[]): Patch[] {
  const { file } = module;
  const analysis = new StateAnalysis(modules, ask);
  const { heap, top } = analysis;
  analysis.alsoWatched = () =>
    [...heap.root.places.values()].filter(
      ({ kind, path }) => kind === "global" && (path.length <= 1 || path.at(-1) === "prototype"),
    );
  for (const unit of units) top.analyse(module, unit);
  if (!module.problem && analysis.run()) return [...heap.patches.values()];
  const isCertain = !module.problem || (sign.length > 1 && !sign.includes("?"));
  return isCertain ? [{ path: sign, at: topOfFile(file) }] : [];
}

/** Whether a statement is a function that nothing calls, such as one whose text is sent to a browser or a sandbox. */
function isNeverCalled(modules: Modules, ask: Ask, module: Module, { names: [name = ""] }: Unit): boolean {
  if (module.definitions.get(name)?.value.kind !== "function") return false;
  const analysis = new StateAnalysis(modules, ask);
  const { top } = analysis;
  top.traced = idOf(module.file, name);
  top.follow(top.traced);
  return (
    analysis.run() && [...top.valueOf(top.traced)].every(({ callers, escapedAt }) => !escapedAt && callers.size === 0)
  );
}

function usesIn(code: unknown): Uses {
  const uses: Uses = { globals: new Set(), keys: new Set(), wholes: new Set() };
  const named = new Set<Expr>();
  walk(code, (expr) => {
    if (expr.kind === "literal") uses.keys.add(expr.value);
    if (expr.kind === "member" && expr.key.kind === "literal") named.add(expr.object);
    if (expr.kind === "call" || expr.kind === "new") named.add(expr.callee);
    if (expr.kind !== "global") return;
    uses.globals.add(expr.name);
    if (!named.has(expr)) uses.wholes.add(expr.name);
  });
  // `JSON.stringify` asks each value for it.
  if (uses.keys.has("stringify")) uses.keys.add("toJSON");
  return uses;
}

function isNoticeable(path: string[], { globals, keys, wholes }: Uses): boolean {
  const [root = "", ...below] = path;
  const key = below.at(-1);
  if (HARMLESS.test(path.join("."))) return false;
  if (below.includes("prototype") || below.includes("__proto__"))
    return root === "Object" || keys.has(key) || IMPLICIT.test(key ?? "") || key === "prototype";
  if (!BUILT_IN.test(root) || !(globals.has(root) || keys.has(root))) return false;
  return key === undefined || key === "?" || keys.has(key) || wholes.has(root);
}
