// The fact `files`: each file's path, component, length, exports and text, as rules see them.
import { once } from "../../../base/once.js";
import { isFullOfNuls } from "../../../base/text/decode.js";
import type { CodeIndex } from "../../../code/facts/code-index.js";
import type { Component, Spec } from "../../../dsl/spec.js";
import { type LinearRegex, linearRegex } from "../../../engines/regex/index.js";
import { contentOf } from "../../../repo/lines.js";
import { ownersOf } from "../../import/owners.js";
import type { Job } from "../../plan.js";
import {
  aboutFile,
  type DiffJob,
  described,
  type FactSource,
  type Fields,
  matching,
  refuseGarbled,
  searching,
  Unknowable,
} from "./item.js";

export const byName = (a: Component, b: Component): number => (a.name < b.name ? -1 : 1);

/** Where components overlap, the name decides. If their order did, moving a declaration would change what rules see. */
export const componentOf = (spec: Spec, path: string): string | null =>
  ownersOf(spec.components)(path).toSorted(byName)[0]?.name ?? null;

export function componentsMoved({ spec, diff }: DiffJob): boolean {
  const layout = (components: Component[]): string =>
    JSON.stringify(components.map(({ name, files }) => [name, files]));
  return spec !== diff.baseSpec && layout(spec.components) !== layout(diff.baseSpec.components);
}

/** Whether a rule reads something of a file that an edit to it can change. */
export const readsContent = (fields: Fields): boolean =>
  ["lines", "exports", "contains"].some((one) => fields.has(one));

const indexes = new WeakMap<Job, CodeIndex>();

/** Loads the scanner, without which a file's `exports` cannot be read. */
export async function prepareExports(job: Job): Promise<void> {
  const { codeIndexOf } = await import("../../../code/facts/code-index.js");
  indexes.set(job, codeIndexOf(job.head, job.services.cache));
}

function exportsOf(job: Job, path: string): string[] {
  const { names, unparsed } = (indexes.get(job) as CodeIndex).exportsOf(path);
  if (unparsed) throw new Unknowable(`\`${unparsed}\` does not parse, so its exports are not known`);
  return names;
}

const entries = new WeakMap<Job, Map<string, object>>();

/** A file as rules see it. It is one object wherever it turns up, so that `===` and `includes` find it. */
export function fileEntry(job: Job, path: string): object {
  const known = entries.get(job) ?? new Map<string, object>();
  const entry = known.get(path) ?? entryOf(job, path);
  entries.set(job, known.set(path, entry));
  return entry;
}

function entryOf(job: Job, path: string): object {
  const { head, spec } = job;
  const { cache } = job.services;
  const readableLines = (): string[] => {
    const { lines, isGarbled } = contentOf(path, head.bytes(path));
    return isGarbled ? refuseGarbled(path) : lines;
  };
  const readableText = (): string => {
    const text = head.text(path) ?? "";
    return isFullOfNuls(text) && contentOf(path, head.bytes(path)).isGarbled ? refuseGarbled(path) : text;
  };
  const lines = once(() => {
    const { id = "" } = head.entry(path) ?? {};
    // Whether a file is binary depends on its name too.
    const key = `${id}/${path}`;
    const count = cache.get<number>("lines", key) ?? readableLines().length;
    cache.set("lines", key, count);
    return count;
  });
  const entry = {
    path,
    get lines() {
      return lines();
    },
    get component() {
      return componentOf(spec, path);
    },
    matches: matching(path),
  };
  const contains = searching(
    (regex: LinearRegex) => regex.test(readableText()),
    ({ source, flags }) => readableText().match(linearRegex(source, `${flags.replace("g", "")}g`) as never) ?? [],
  );
  // These are costly, so a rule that lists all of a file's properties does not get them.
  Object.defineProperties(entry, {
    exports: { get: once(() => exportsOf(job, path)) },
    contains: { value: contains },
  });
  return described(entry, () => aboutFile(path));
}

/** Whether an untouched file may now export other names, through an `export *`. */
export async function mayExportOtherNames({ head, diff, services }: DiffJob): Promise<boolean> {
  const { exportsDiffer } = await import("../../../code/facts/affected.js");
  return exportsDiffer(diff.base, head, services.cache);
}

export const FILES: FactSource = {
  load: (job) => job.head.paths().map((path) => fileEntry(job, path)),
  differs: (job, fields) =>
    job.diff.change.files.some(({ status }) => status !== "modified" || readsContent(fields)) ||
    (fields.has("component") && componentsMoved(job)),
  within: (job, files) =>
    files
      .filter((path) => (job.head.entry(path)?.kind ?? "directory") !== "directory")
      .map((path) => fileEntry(job, path)),
  async affected(job, fields) {
    if (fields.has("component") && componentsMoved(job)) return undefined;
    if (fields.has("exports") && (await mayExportOtherNames(job))) return undefined;
    return job.diff.change.files.map(({ path }) => path);
  },
};
