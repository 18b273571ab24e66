// Turns a model from Z3 into a witness: an example change, in the form that the rule evaluator reads.
//
// The model gives a "sketch", which is plain data with gaps. This file fills the gaps, and simplifies the sketch so
// that a person can read it.
import { CALL, FACT_TYPES, FILE, FUNCTION, SETTING } from "../../../dsl/facts.js";
import type { Spec, Value } from "../../../dsl/spec.js";
import type { LinearRegex } from "../../../engines/regex/index.js";
import type { Locals } from "../../../ir/evaluate.js";
import type { Type } from "../../../ir/type.js";
import type { ChangedFile } from "../../../repo/change.js";
import { changedFile } from "../facts/change.js";
import { matchingNames } from "../facts/code.js";
import { componentOf } from "../facts/files.js";
import { aboutFile, described, matching } from "../facts/item.js";
import { sourceOf } from "../shape.js";
import type { Sketch } from "./symbolic-facts.js";

type Data = Record<string, unknown>;
type FileData = Partial<ChangedFile> & {
  added?: number;
  removed?: number;
  addedLines?: string[];
  removedLines?: string[];
  settings?: object[];
  calledBy?: string[];
};

/** Beyond these, the blank lines of a witness are only counted. */
const MAX_LINES_WRITTEN = 2000;
const MAX_TIDYING_TRIES = 600;

const listIn = <T = Data>(data: unknown, name: string): T[] =>
  ((data as Data | undefined)?.[name] as T[] | undefined) ?? [];

function isPath(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((name) => name !== "" && name !== "." && name !== "..");
}

function changedFileOf(data: FileData, spec: Spec): { added: number; removed: number } {
  const { path = "a", status = "modified", addedLines = [], removedLines = [] } = data;
  const numbered = (texts: string[], count: number) =>
    Array.from({ length: Math.min(count, MAX_LINES_WRITTEN) }, (_, index) => ({
      line: index + 1,
      text: texts[index] ?? "",
    }));
  const counts = {
    added: Math.max(data.added ?? 0, addedLines.length),
    removed: Math.max(data.removed ?? 0, removedLines.length),
  };
  const oldPath = status === "renamed" ? (data.oldPath ?? `old/${path}`) : path;
  const file = { path, oldPath, status, ...counts, component: componentOf(spec, path) };
  Object.defineProperties(file, {
    settings: { value: (data.settings ?? []).map((setting) => withDefaults(setting, SETTING, spec)) },
    calledBy: { value: data.calledBy ?? [] },
    overrides: { value: () => false },
  });
  return changedFile(file, () => ({
    added: numbered(addedLines, counts.added),
    removed: numbered(removedLines, counts.removed),
  }));
}

function fileOf(data: { path?: string; lines?: number; exports?: string[]; text?: string }, spec: Spec): object {
  const { path = "a", lines = 0, exports = [], text = "" } = data;
  const file = { path, lines, component: componentOf(spec, path), matches: matching(path) };
  const contains = (regex: LinearRegex): boolean => regex.test(text);
  Object.defineProperties(file, { exports: { value: exports }, contains: { value: contains } });
  return described(file, () => aboutFile(path));
}

function withDefaults(data: unknown, type: Type, spec: Spec): unknown {
  if (type === FILE) return fileOf(data ?? {}, spec);
  if (type === FUNCTION && type.kind === "named") {
    const fields = withDefaults({ lines: 1, ...(data as Data) }, type.type, spec) as Data;
    return { ...fields, calls: matchingNames(() => listIn<string>(data, "called")) };
  }
  if (type === CALL && type.kind === "named") {
    const fields = withDefaults({ name: "f", ...(data as Data) }, type.type, spec) as { name: string };
    return { ...fields, matches: matchingNames(() => [fields.name, ...listIn<string>(data, "otherNames")]) };
  }
  if (typeof data !== "object" && data !== undefined) return data;
  switch (type.kind) {
    case "named":
    case "where":
      return withDefaults(data, type.kind === "named" ? type.type : type.base, spec);
    case "union":
      return data === null || (data === undefined && type.members.some(({ kind }) => kind === "undefined"))
        ? data
        : withDefaults(data, type.members[0] as Type, spec);
    case "array":
      return Array.isArray(data) ? data.map((item) => withDefaults(item, type.element, spec)) : [];
    case "object": {
      const fields = type.properties.filter(
        ({ name, optional }) => !optional || (data as Data | undefined)?.[name] !== undefined,
      );
      return Object.fromEntries(
        fields.map(({ name, type }) => [name, withDefaults((data as Data | undefined)?.[name], type, spec)]),
      );
    }
    case "literal":
      return type.value;
    default:
      return data ?? ({ string: "", int: 0, number: 0, boolean: false, null: null } as Data)[type.kind];
  }
}

/** The facts of a sketch. What the sketch leaves out gets the plainest value of its type. */
export function factsOf(sketch: Sketch, spec: Spec, values: Value[]): Locals {
  const change = (sketch.change ?? {}) as Data;
  const files = listIn<FileData>(change, "files").map((file) => changedFileOf(file, spec));
  const commits = listIn(change, "commits").map((commit) => ({
    ...{ subject: "", type: "", scope: "", author: "", byAgent: false, merge: false, ...commit },
    trailer: (name: string) => (commit.trailers as Data | undefined)?.[name.toLowerCase()],
  }));
  const others = Object.entries(FACT_TYPES).flatMap(([name, type]) =>
    name === "change" ? [] : [[name, withDefaults(sketch[name], type, spec)]],
  );
  return {
    ...sketch,
    ...Object.fromEntries(others),
    change: {
      ...{ features: [], tier: "standard", ...change, files, commits },
      byAgent: change.byAgent === true || commits.some(({ byAgent }) => byAgent),
      added: files.reduce((sum, file) => sum + file.added, 0),
      removed: files.reduce((sum, file) => sum + file.removed, 0),
    },
    ...Object.fromEntries(values.map((value) => [value.name, withDefaults(sketch[sourceOf(value)], value.type, spec)])),
  };
}

const fileListsOf = (sketch: Sketch): FileData[][] => [listIn(sketch.change, "files"), listIn(sketch, "files")];

/** Whether some repository is like this. */
function isReal(sketch: Sketch): boolean {
  return fileListsOf(sketch).every((files) => {
    const paths = files.flatMap(({ path }) => path ?? []);
    return new Set(paths).size === paths.length && files.every(isRealFile);
  });
}

function isRealFile(file: FileData): boolean {
  const { path = "a", oldPath = "b", status, added, removed, addedLines = [], removedLines = [] } = file;
  if (!isPath(path) || !isPath(oldPath)) return false;
  if (status === "renamed" && path === oldPath) return false;
  if (status === "deleted" && (added || addedLines.length > 0)) return false;
  if (status === "added" && (removed || removedLines.length > 0)) return false;
  return !/[\r\n]/.test([...addedLines, ...removedLines].join(""));
}

/** Ways to give the copies of a file different paths. */
const RENUMBERINGS: ((path: string, n: number) => string)[] = [
  (path, n) => path.replace(/(\.[^/]*)?$/, `${n}$1`),
  (path, n) => path.replace(/[^/]*$/, `${n}$&`),
  (path, n) => path.replace(/[^/]*$/, `${n}/$&`),
  (path, n) => `${n}/${path}`,
  (path, n) => `${path}${n}`,
];

/** Makes a sketch from a model realistic and short, while `confirm` still holds of it. */
export function tidied(raw: Sketch, confirm: (sketch: Sketch) => boolean): Sketch | undefined {
  for (const renumber of RENUMBERINGS) {
    const sketch = structuredClone(raw);
    for (const files of fileListsOf(sketch)) {
      const seen = new Set<string | undefined>();
      for (const [index, file] of files.entries()) {
        if (file.path !== undefined && seen.has(file.path)) file.path = renumber(file.path, index + 1);
        seen.add(file.path);
      }
    }
    if (!confirm(sketch)) continue;
    let tries = MAX_TIDYING_TRIES;
    let real = isReal(sketch);
    simplify(sketch, () => {
      if (tries-- <= 0 || (real && !isReal(sketch)) || !confirm(sketch)) return false;
      real = isReal(sketch);
      return true;
    });
    if (real) return sketch;
  }
  return undefined;
}

/** Tries small edits in place, and undoes each that is not `accepted`. */
function simplify(holder: object, accepted: () => boolean): void {
  const data = holder as Data;
  const attempt = (key: string, value: unknown): boolean => {
    const former = data[key];
    data[key] = value;
    if (accepted()) return true;
    data[key] = former;
    return false;
  };
  for (const key of Object.keys(data).slice(0, 20)) {
    if (!Array.isArray(data) && (data[key] === undefined || ["status", "oldPath", "added", "removed"].includes(key))) {
      const former = data[key];
      delete data[key];
      if (former === undefined || accepted()) continue;
      data[key] = former;
    }
    const value = data[key];
    if (Array.isArray(value) && value.length <= 20)
      for (let i = value.length - 1; i >= 0; i--)
        attempt(
          key,
          (data[key] as unknown[]).filter((_, index) => index !== i),
        );
    if (typeof value === "object" && value !== null) simplify(data[key] as object, accepted);
  }
}
