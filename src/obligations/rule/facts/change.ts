// The fact `change`: the changed files and the commits, as rules see them.
import { once } from "../../../base/once.js";
import type { LinearRegex } from "../../../engines/regex/index.js";
import type { ChangedFile, Commit, LineChanges } from "../../../repo/change.js";
import { featuresNamedBy } from "../../scope/trailer.js";
import { componentOf } from "./files.js";
import { aboutFile, type DiffJob, described, type FactSource, type Fields, matching, refuseGarbled } from "./item.js";
import { SettingsFacts } from "./settings.js";

/** Thrown on reading what only the commit message can say, before there is one. */
export class MessageNeeded extends Error {}

type Line = LineChanges["added"][number];
const changedLines = new WeakMap<object, () => LineChanges>();

/** The first line that makes `adds` or `removes` true of a changed file. */
export function matchingLine(file: object, method: "adds" | "removes", regex: LinearRegex): Line | undefined {
  const lines = changedLines.get(file)?.()[method === "adds" ? "added" : "removed"];
  return lines?.find(({ text }) => regex.test(text));
}

/** The methods of a changed file, added to its data. */
export function changedFile<T extends ChangedFile>(data: T, lines: () => LineChanges): T {
  const { path, oldPath } = data;
  const file = Object.assign(data, {
    matches: matching(path, oldPath),
    adds: (regex: LinearRegex) => matchingLine(data, "adds", regex) !== undefined,
    removes: (regex: LinearRegex) => matchingLine(data, "removes", regex) !== undefined,
  });
  for (const side of ["added", "removed"] as const)
    Object.defineProperty(file, `${side}Lines`, {
      get: once(() => lines()[side].map(({ text }) => text)),
      enumerable: true,
    });
  changedLines.set(file, lines);
  const former = oldPath === path ? "" : ` (was \`${oldPath}\`)`;
  return described(file, () => ({ ...aboutFile(path), words: `\`${path}\`${former}` }));
}

function fileOf({ diff, spec }: DiffJob, file: ChangedFile): ChangedFile & { added: number; removed: number } {
  const lines = once(() => {
    const changes = diff.change.lines(file);
    return changes.isGarbled ? refuseGarbled(file.path) : changes;
  });
  const data = {
    ...file,
    get added() {
      return lines().added.length;
    },
    get removed() {
      return lines().removed.length;
    },
    get component() {
      return componentOf(spec, file.path);
    },
  };
  return changedFile(data, lines);
}

function commitOf({ id, parents, subject, type, scope, author, byAgent, trailers }: Commit, index: number): object {
  const trailer = (name: unknown): string | undefined => {
    const key = String(name).toLowerCase();
    return Object.hasOwn(trailers, key) ? trailers[key]?.[0] : undefined;
  };
  const words = `commit ${id ? `${id.slice(0, 10)} ` : ""}\`${subject}\``;
  return described({ subject, type, scope, author, byAgent, merge: parents.length > 1, trailer }, () => ({
    name: `commit-${index + 1}`,
    files: [],
    words,
  }));
}

async function changeOf(job: DiffJob, fields: Fields): Promise<object> {
  const { change } = job.diff;
  const settings = await new SettingsFacts(job).load(fields);
  const files = change.files.map((file) => Object.defineProperties(fileOf(job, file), settings.fieldsOf(file)));
  const known = (): Commit[] => {
    if (!change.commits) throw new MessageNeeded();
    return change.commits;
  };
  const commits = once(() => known().map(commitOf));
  const total = (field: "added" | "removed") => once(() => files.reduce((sum, file) => sum + file[field], 0));
  const added = total("added");
  const removed = total("removed");
  return {
    files,
    tier: job.settings.tier,
    get commits() {
      return commits();
    },
    get added() {
      return added();
    },
    get removed() {
      return removed();
    },
    /** The environment's mark is enough to say yes; to say no takes the message too. */
    get byAgent() {
      return change.byAgent || known().some(({ byAgent }) => byAgent);
    },
    get features() {
      return featuresNamedBy(known());
    },
  };
}

export const CHANGE: FactSource = { load: (job, fields) => changeOf(job as DiffJob, fields), differs: () => true };
