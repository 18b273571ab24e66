// Finds out whether code that linking skipped could make a call that the spec watches.
//
// The test is on words. A call that matches `token.delete` needs both of those names somewhere in that code, or in what
// it imports.
import { expandBraces } from "../../ir/call-pattern.js";
import type { CallPattern } from "../../ir/calls.js";
import type { Binding, Expr } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { referenceIn } from "./decorators.js";
import { exportsMatching } from "./export-names.js";
import { fileOf } from "./module.js";
import type { Modules } from "./modules.js";
import type { Ask } from "./search/questions.js";

/** Fills in each `mayCall`. The bindings' values must be the program's own copies. */
export function markSkippedCalls(
  modules: Modules,
  bindings: Record<string, Binding>,
  patterns: readonly CallPattern[],
  ask: Ask,
): void {
  const isTracked = (file: string): boolean => modules.snapshot.entry(file)?.kind === "file";
  const mayCall = (file: string, { text, module }: CallPattern): boolean => {
    if (!isTracked(file)) return true;
    const reaches = (others: string[], regexes: string[][]): boolean =>
      ask({ kind: "reaches", file, others, regexes }).length > 0;
    if (module === undefined) return reaches([], expandBraces(text).flatMap(spellingsOf));
    if (!isTracked(module)) return reaches([], [[importOf(module)]]);
    // What the module exports again can also be imported from where it is defined.
    const sources = [module, ...modules.get(module).stars, ...sourcesOf(modules, module, text)];
    const packages = sources.filter((source) => !isTracked(source) && !source.startsWith("."));
    return reaches(
      sources.filter(isTracked),
      packages.map((name) => [importOf(name)]),
    );
  };
  // A decorator's `() => Customer` names a class for a schema, and runs none of its code.
  const references = new Set<Expr | undefined>();
  walk(bindings, (expr) => {
    const decorators = expr.kind === "class" ? [expr, ...expr.members].map((each) => each.decorators) : [];
    walk(decorators, (argument) => references.add(referenceIn(argument)));
    if (expr.kind !== "outside" || !expr.skipped || references.has(expr)) return;
    const texts = patterns.filter((pattern) => mayCall(expr.module, pattern)).map(({ text }) => text);
    expr.skipped = { ...expr.skipped, mayCall: [...new Set(texts)] };
  });
}

function sourcesOf(modules: Modules, module: string, text: string): string[] {
  return exportsMatching(modules, module, text, []).flatMap(({ meaning }) => {
    if (meaning.kind === "binding") return fileOf(meaning.id);
    return meaning.kind === "namespace" ? meaning.file : (meaning.origin?.module ?? []);
  });
}

const escaped = (text: string): string => text.replace(/[^\w*]/g, "\\$&");
const importOf = (name: string): string => `["'\`](?:node:)?${escaped(name.replace(/^node:/, ""))}["'\`/]`;

/** The ways to spell a call, as sets of regexes. Code that makes the call matches every regex of at least one set. */
function spellingsOf(alternative: string): string[][] {
  const words = alternative
    .split(".")
    .map((segment) => (/^(?:\*+|this)$/.test(segment) ? undefined : escaped(segment).replaceAll("*", "[\\w$]*")));
  const whole = (word: string): string => `(?<![\\w$])${word}(?![\\w$])`;
  const last = words.at(-1);
  const receiver = words.slice(0, -1).findLast((word) => word !== undefined);
  if (last === undefined) return [receiver === undefined ? [] : [whole(receiver)]];
  // Either name may be computed, as in `db[model].delete(…)` and `db.token[action](…)`.
  if (receiver === undefined) return [[whole(last)]];
  return [[whole(receiver), whole(last)], [`\\]\\s*\\??\\.\\s*${last}`], [`${whole(receiver)}(?:\\?\\.)?\\[`]];
}
