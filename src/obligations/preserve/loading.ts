// Finds changes to what happens when a file loads, which no comparison of a function would show: its directives, its
// imports for effect, its re-exports, and the order of its statements.
import { hashOf } from "../../base/text/hash.js";
import type { Import, Module } from "../../code/functions/module.js";
import { statementName } from "../../code/functions/parts.js";
import type { Statement } from "../../ir/syntax.js";
import { nodesIn, withoutSpans } from "../../ir/walk.js";
import { namesUsedTooEarly } from "./early-uses.js";
import { subjectsOf, TEST_FILE } from "./subjects.js";
import { fileDirectives, folderTrait, READS_ITS_FOLDER, traitChange } from "./traits.js";
import type { Version, Versions } from "./versions.js";

const ROUTE_FILE = /(?:^|\/)(?:page|layout|route|middleware|proxy|\+\w+(?:\.server)?)\.\w+$|(?:^|\/)pages\//;
const ROUTE_SETTING = /^(?:config|dynamic|dynamicParams|revalidate|fetchCache|runtime|maxDuration|prerender|ssr|csr)$/;
const PUBLIC_VARIABLE = /\bprocess\.env\.((?:NEXT_PUBLIC|REACT_APP|EXPO_PUBLIC)_\w+)/g;

interface Load {
  name: string;
  hasEffects: boolean;
}

const statementsOf = ({ units }: Module): Statement[][] =>
  units.flatMap(({ names, effects }) => {
    const isDirective = effects[0]?.kind === "expression" && effects[0].expr.kind === "literal";
    return names.length === 0 && effects.length > 0 && !isDirective ? [effects] : [];
  });

const callsAsItLoads = (module: Module): boolean =>
  statementsOf(module).some(([first]) => first?.kind === "expression" && /^(call|await)$/.test(first.expr.kind));

/** The modules that a file loads at its start, in order. Those with `hasEffects` do more than define names. */
function loadsOf({ modules }: Version, file: string): Load[] {
  const { imports, preludes } = modules.get(file);
  const text = modules.snapshot.text(file) ?? "";
  const positionOf = ({ specifier }: Import): number =>
    Math.max(...["'", '"'].map((quote) => text.indexOf(quote + specifier + quote)));
  const loads = [...preludes, ...imports.values()].filter(({ inline }) => inline !== "function");
  return loads
    .toSorted((a, b) => positionOf(a) - positionOf(b))
    .map((each) => {
      const tracked = modules.fileFor(file, each);
      const hasEffects = preludes.includes(each) || (tracked !== undefined && callsAsItLoads(modules.get(tracked)));
      return { name: tracked ?? each.specifier, hasEffects };
    });
}

/** Whether a module with effects, such as `dotenv/config`, now loads on the other side of a tracked one or of another such. */
function loadsInAnotherOrder({ before, after }: Versions, old: Load[], now: Load[]): boolean {
  const namesOf = (loads: Load[], pair: string[]): string[] =>
    loads.map(({ name }) => name).filter((name) => pair.includes(name));
  const maySee = ({ name, hasEffects }: Load): boolean => hasEffects || before.has(name) || after.has(name);
  const pairs = old.flatMap((one) => (one.hasEffects ? old.filter(maySee).map((other) => [one.name, other.name]) : []));
  return pairs.some((pair) => isReordered(namesOf(old, pair), namesOf(now, pair)));
}

/** A variable that nothing uses, as in `const timer = setInterval(…)`, is there for the effect of its call. */
function unusedCalls({ definitions, exports }: Module, text: string): string[] {
  const exported = new Set(exports.values());
  const words = text.split(/[^\w$]+/);
  return [...definitions].flatMap(([name, { value }]) => {
    const isCall = !exported.has(name) && /^(call|await)$/.test(value.kind);
    const isUnused = isCall && words.indexOf(name) === words.lastIndexOf(name) && words.includes(name);
    return isUnused ? `makes the call that sets \`${name}\`` : [];
  });
}

/** What a framework or a bundler reads from a file's text, without running it. */
function staticTraits({ modules }: Version, file: string): string[] {
  const text = modules.snapshot.text(file) ?? "";
  const { exports, definitions } = modules.get(file);
  const settings = [...exports.keys()].filter((name) => ROUTE_SETTING.test(name) && ROUTE_FILE.test(file));
  const isLiteral = (name: string): boolean =>
    !nodesIn(definitions.get(name)?.value).some(({ kind }) => kind === "binding");
  return [
    ...settings.map((name) => `${isLiteral(name) ? "spells out" : "works out"} the setting \`${name}\``),
    ...unusedCalls(modules.get(file), text),
    ...Array.from(text.matchAll(/@jsx\w*\s+[^\s*]+/g), ([pragma]) => `has \`${pragma}\``),
  ];
}

/** The forms of imports and of reads that differ between the versions, among the names that both have. */
function changedForms({ before, after }: Versions, oldFile: string, file: string): string[] {
  const old = before.modules.snapshot.text(oldFile) ?? "";
  const now = after.modules.snapshot.text(file) ?? "";
  const { imports } = after.modules.get(file);
  const reshaped = [...before.modules.get(oldFile).imports].filter(([local, { name, specifier, style }]) => {
    const next = imports.get(local);
    return style === "import" && next?.specifier === specifier && [name, next.name].sort().join() === "*,default";
  });
  // A bundler fills in such a variable only where the whole of `process.env.NAME` is written.
  const spelt = Array.from(old.matchAll(PUBLIC_VARIABLE)).filter(
    ([whole, name = ""]) => now.includes(name) && !now.includes(whole),
  );
  const attributed = Array.from(old.matchAll(/(["'][^"'\n]+["'])\s+with\s*\{/g)).filter(
    ([whole, name = ""]) => now.includes(name) && !now.includes(whole),
  );
  return [
    ...reshaped.map(([local]) => `imports \`${local}\` in the same form`),
    ...spelt.map(([whole]) => `spells out \`${whole}\``),
    ...attributed.map(([, name]) => `imports ${name} with attributes`),
  ];
}

/** Whether the items that both lists have stand in another order. */
function isReordered(before: string[], after: string[]): boolean {
  const shared = (some: string[], others: string[]): string => some.filter((each) => others.includes(each)).join();
  return shared([...new Set(before)], after) !== shared([...new Set(after)], before);
}

/** Describes each re-export that is gone, or that now comes from another package. */
function lostExports({ before, after }: Versions, oldFile: string, file: string): string[] {
  const old = before.modules.get(oldFile);
  const now = after.modules.get(file);
  const sourcesOf = ({ exports, stars, imports }: Module): unknown => [
    [...exports].map(([name, source]) => [name, typeof source === "string" ? imports.get(source) : source]),
    stars,
  ];
  if (hashOf(sourcesOf(old)) === hashOf(sourcesOf(now))) return [];
  const lostStars = old.stars.filter((specifier) => !now.stars.includes(specifier));
  const isPackage = (specifier: string): boolean => !before.modules.fileFor(oldFile, { specifier, style: "import" });
  const names = lostStars.length > 0 ? before.modules.exportNames(oldFile) : [...old.exports.keys()];
  const isLost = (name: string): boolean => {
    const source = old.exports.get(name);
    if (typeof source === "string" && !old.imports.has(source)) return false;
    const was = before.modules.exported(oldFile, name);
    const is = after.modules.exported(file, name);
    // A name with no value is a type.
    if (!was || (was.kind === "outside" && !was.origin)) return false;
    return !is || is.kind !== was.kind || (was.kind !== "binding" && hashOf(was) !== hashOf(is));
  };
  return [
    ...names.filter(isLost).map((name) => `passes on the same \`${name}\``),
    ...lostStars.filter(isPackage).map((specifier) => `passes on all of \`${specifier}\``),
  ];
}

/**
 * A sentence about the change, or nothing if the file loads as it did. What each statement does is compared elsewhere.
 */
export function loadingChange(versions: Versions, oldFile: string, file: string): string | undefined {
  const { before, after } = versions;
  if (!before.has(oldFile) || !after.has(file) || TEST_FILE.test(file)) return undefined;
  const old = before.modules.get(oldFile);
  const now = after.modules.get(file);
  // If the file no longer parses, each of its functions reports that. Only a file without functions needs a report
  // here.
  if (now.problem) return subjectsOf(before, oldFile).length > 0 ? undefined : `it ${now.problem.reason}`;
  const oldNames = statementsOf(old).map((each) => statementName(before.modules, each));
  const newNames = statementsOf(now).map((each) => statementName(after.modules, each));
  const countIn = (names: string[], name: string): number => names.filter((each) => each === name).length;
  const added = newNames.filter((name) => countIn(newNames, name) > countIn(oldNames, name));
  const oldLoads = loadsOf(before, oldFile);
  const newLoads = loadsOf(after, file);
  const effectsOf = (loads: Load[]): string[] =>
    loads.flatMap(({ name, hasEffects }) => (hasEffects ? `imports \`${name}\` for its effects` : []));
  const hasMoved =
    folderTrait(oldFile) !== folderTrait(file) && READS_ITS_FOLDER.test(before.modules.snapshot.text(oldFile) ?? "");
  const lost = [...lostExports(versions, oldFile, file), ...changedForms(versions, oldFile, file)];
  if (hasMoved) lost.push(folderTrait(oldFile));
  const further = added.map((name) => `runs a further \`${name.replaceAll("`", "")}\``);
  const wereEarly = namesUsedTooEarly(old, oldFile);
  const early = namesUsedTooEarly(now, file).filter((name) => !wereEarly.includes(name));
  further.push(...early.map((name) => `uses \`${name}\` before that has a value`));
  const change = traitChange(
    [...fileDirectives(old), ...effectsOf(oldLoads), ...staticTraits(before, oldFile), ...lost],
    [...fileDirectives(now), ...effectsOf(newLoads), ...staticTraits(after, file), ...further],
  );
  const textsOf = (module: Module): string[] => statementsOf(module).map((each) => hashOf(withoutSpans(each)));
  const isMoved =
    loadsInAnotherOrder(versions, oldLoads, newLoads) ||
    isReordered(oldNames, newNames) ||
    isReordered(textsOf(old), textsOf(now));
  return change ?? (isMoved ? "its top-level statements run in another order" : undefined);
}
