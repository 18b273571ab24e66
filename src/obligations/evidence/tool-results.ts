// The results of a SARIF report, as findings. Those that the base has too are old debt.

import type { Finding } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import { plural } from "../../base/text/plain.js";
import type { ToolResult } from "../../engines/test-runner/result.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Cell, Matrix } from "./matrix.js";
import { abridged, findingOf, repeatLine } from "./wording.js";

/** Beyond this many old or new results, the rest share a finding. */
const RESULTS_LISTED = 100;

interface LocatedResult {
  result: ToolResult;
  /** The rule, the file under its present name, and the message. */
  identity: string;
  /** The text of its line. */
  source: string;
  /** Its position, counted in lines that the change has left alone, and whether its own line has changed. */
  stablePosition: string;
}

export async function toolFindings(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  if (!head.results?.length) return [];
  const base = job.diff && (await matrix.cell("old", "old"));
  if (base?.broken) {
    const message = `in the base, \`${evidence.name}\` ${base.broken}, so none of its results is inherited`;
    job.note({ severity: "warning", code: "no-baseline", message });
  }
  const now = withLocations(matrix, head.results, job.head, "added");
  const fresh = job.diff
    ? unmatched(now, withLocations(matrix, base?.results ?? [], job.diff.base, "removed"))
    : new Set(now);
  const seen = new Map<string, number>();
  const findingFor = (item: LocatedResult): Finding => {
    const { rule, level, message, file, line = 1, column = 1 } = item.result;
    const identity = hashOf(item.identity, item.source).slice(0, 12);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    const isNew = fresh.has(item);
    return findingOf(
      evidence,
      `result:${rule}:${identity}:${seen.get(identity)}`,
      isNew ? "refuted" : "inherited",
      `\`${rule}\`: ${message}`,
      {
        location: file === undefined ? undefined : { file, line, column },
        warning: (isNew && level === "note") || undefined,
        help: isNew ? "Mend what the tool reports." : undefined,
        details: isNew ? [repeatLine(evidence)] : undefined,
      },
    );
  };
  const groups = {
    new: now.filter((item) => fresh.has(item) && item.result.level !== "note"),
    notes: now.filter((item) => fresh.has(item) && item.result.level === "note"),
    old: now.filter((item) => !fresh.has(item)),
  };
  return Object.entries(groups).flatMap(([group, items]) => {
    const listed = items.slice(0, RESULTS_LISTED).map(findingFor);
    const rest = items.slice(RESULTS_LISTED).map(({ result }) => `${result.file}:${result.line}: ${result.rule}`);
    const [first] = listed;
    if (!first || rest.length === 0) return listed;
    const message = `${plural(rest.length, "more result")} of \`${evidence.name}\``;
    return [
      ...listed,
      findingOf(evidence, `results:${group}`, first.status, message, {
        warning: first.warning,
        details: abridged(rest),
      }),
    ];
  });
}

function withLocations(
  matrix: Matrix,
  results: ToolResult[],
  state: Snapshot,
  side: "added" | "removed",
): LocatedResult[] {
  const change = matrix.job.diff?.change;
  const files = new Map<string, { lines: string[]; changed: number[] }>();
  return results.map((result) => {
    const { rule, message, file = "", line = 1 } = result;
    const path = side === "removed" ? matrix.moved(file) : file;
    if (!files.has(file)) {
      const edited = change?.files.find((each) => each.path === path);
      const changed = edited && change ? change.lines(edited)[side].map((each) => each.line) : [];
      const isTracked = !/^(?:\/|\w+:)/.test(file) && state.entry(file)?.kind === "file";
      files.set(file, { lines: isTracked ? (state.text(file) ?? "").split(/\r\n|\n|\r/) : [], changed });
    }
    const { lines = [], changed = [] } = files.get(file) ?? {};
    const stablePosition = `${line - changed.filter((number) => number <= line).length} ${changed.includes(line)}`;
    // A message may cite another line, which moves too.
    const identity = JSON.stringify([rule, path, message.replace(/\b(lines?|columns?) \d+/gi, "$1")]);
    return { result, identity, source: lines[line - 1]?.trim() ?? "", stablePosition };
  });
}

/** Each old result excuses one new one: the same in place, then on a line that has moved, then on one that was edited. */
function unmatched(now: LocatedResult[], before: LocatedResult[]): Set<LocatedResult> {
  const fresh = new Set(now);
  const unused = new Set(before);
  const matchKeys: ((item: LocatedResult) => string)[] = [
    ({ identity, source, stablePosition }) => identity + source + stablePosition,
    ({ identity, source }) => identity + source,
    ({ identity, stablePosition }) => identity + stablePosition,
  ];
  for (const keyOf of matchKeys) {
    const byKey = new Map<string, LocatedResult[]>();
    for (const old of unused) if (!byKey.get(keyOf(old))?.push(old)) byKey.set(keyOf(old), [old]);
    for (const item of fresh) {
      const old = byKey.get(keyOf(item))?.pop();
      if (!old) continue;
      unused.delete(old);
      fresh.delete(item);
    }
  }
  return fresh;
}
