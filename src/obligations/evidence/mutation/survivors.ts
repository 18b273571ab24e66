// Mutation testing of a change: plants faults in its lines, one at a time, and keeps those that no test notices.
import { globMatcher, type PathTest } from "../../../base/text/glob.js";
import { runnerConfigOf, syntaxesOf } from "../../../engines/test-runner/index.js";
import { rolesOf, USUAL_TESTS } from "../../../engines/test-runner/inputs.js";
import type { Cell, Matrix } from "../matrix.js";
import type { Effect } from "./effect.js";
import { type Fault, faultsIn } from "./faults.js";
import { Trials } from "./trials.js";

export const MAX_FAULTS = 10;

export interface Survivor {
  fault: Fault;
  effect: Exclude<Effect, "none">;
  /** No test runs its line at all. */
  unreached: boolean;
  /** How many earlier faults make the same edit in its file. It keeps the ids of their findings apart. */
  earlierDuplicates: number;
}

export interface Mutation {
  caught: number;
  /** Proved to change nothing. */
  dropped: number;
  /** Not noticed, but in a function that is proved to behave as in the base. */
  inherited: number;
  survivors: Survivor[];
  /** Changed lines that could have had a fault, and got none within the limit. */
  linesLeft: number;
}

interface Choice {
  syntaxes: ReturnType<typeof syntaxesOf>;
  /** The faults of the whole change, and those of them that this shard plants. */
  all: Fault[];
  chosen: Fault[];
  linesLeft: number;
}

/** The faults of one line stay in one shard, since the first that survives ends the trials of its line. */
export function chooseFaults(matrix: Matrix, isMutated: PathTest): Choice {
  const { job } = matrix;
  const changed = changedLines(matrix, codeAmong(matrix, isMutated));
  const syntaxes = syntaxesOf(job.head, [...changed.keys()]);
  const possible = [...syntaxes].flatMap(([file, syntax]) => faultsIn(file, syntax, changed.get(file) ?? new Set()));
  const all = choose(possible);
  const lines = [...new Set(all.map(lineOf))];
  const { index, count } = job.shard ?? { index: 1, count: 1 };
  const chosen = all.filter((fault) => lines.indexOf(lineOf(fault)) % count === index - 1);
  return { syntaxes, all, chosen, linesLeft: new Set(possible.map(lineOf)).size - lines.length };
}

export async function mutate(matrix: Matrix, head: Cell, isMutated: PathTest): Promise<Mutation> {
  const { job } = matrix;
  const { syntaxes, all, chosen, linesLeft } = chooseFaults(matrix, isMutated);
  const mutation: Mutation = { caught: 0, dropped: 0, inherited: 0, survivors: [], linesLeft };
  if (chosen.length === 0) return mutation;

  const trials = new Trials(
    matrix,
    head,
    new Map([...syntaxes].filter(([file]) => chosen.some((fault) => fault.file === file))),
  );
  await trials.prepare(chosen);
  // Faults that no test seems to reach share one run.
  const unreached = chosen.filter((fault) => trials.isUnreached(fault));
  const areUnreached = unreached.length > 0 && !(await trials.areNoticed(unreached));
  for (const fault of chosen) {
    if (mutation.survivors.some((survivor) => lineOf(survivor.fault) === lineOf(fault))) continue;
    const isUnreached = areUnreached && unreached.includes(fault);
    if (!isUnreached && (await trials.areNoticed([fault]))) {
      mutation.caught++;
      continue;
    }
    const { effectOf, isInOldBehaviour } = await import("./effect.js");
    const effect = await effectOf(job, fault, syntaxes.get(fault.file)?.text ?? "");
    const earlierDuplicates = all
      .slice(0, all.indexOf(fault))
      .filter((other) => other.file === fault.file && other.original === fault.original && other.text === fault.text);
    if (effect === "none") mutation.dropped++;
    else if (await isInOldBehaviour(job, fault)) mutation.inherited++;
    else
      mutation.survivors.push({ fault, effect, unreached: isUnreached, earlierDuplicates: earlierDuplicates.length });
  }
  return mutation;
}

const lineOf = ({ file, line }: Fault): string => `${file}:${line}`;

/** Narrows a test on paths to the product's own code, leaving out tests and configuration. */
export function codeAmong({ job, evidence }: Matrix, isMutated: PathTest): PathTest {
  const { isSource } = rolesOf(evidence);
  const looksLikeTest = globMatcher(evidence.tests.length > 0 ? [] : USUAL_TESTS);
  const setUp = runnerConfigOf(evidence, job.head).files;
  return (file) => isMutated(file) && isSource(file) && !looksLikeTest(file) && !setUp.has(file);
}

/** The changed lines of each file. A line that has only moved or been reformatted does not count. */
function changedLines({ job }: Matrix, isCode: PathTest): Map<string, Set<number>> {
  const change = job.diff?.change;
  const edits = (change?.files ?? [])
    .filter(({ path }) => isCode(path))
    .map((file) => ({ file, ...change?.lines(file) }));
  const plain = (text: string): string => text.replace(/[\s"'`;,]/g, "");
  const removed = new Map<string, number>();
  for (const { text } of edits.flatMap((edit) => edit.removed ?? []))
    removed.set(plain(text), (removed.get(plain(text)) ?? 0) + 1);
  const isNew = ({ text }: { text: string }): boolean => {
    const left = removed.get(plain(text)) ?? 0;
    removed.set(plain(text), left - 1);
    return left <= 0;
  };
  return new Map(
    edits.map(({ file, added = [] }) => [file.path, new Set(added.filter(isNew).map(({ line }) => line))]),
  );
}

/** Every line gets its first fault before any gets a second. Where there are too many, they are spread evenly. */
function choose(possible: Fault[]): Fault[] {
  const rounds: Fault[][] = [];
  const counts = new Map<string, number>();
  for (const fault of possible) {
    const round = counts.get(lineOf(fault)) ?? 0;
    counts.set(lineOf(fault), round + 1);
    rounds[round] = [...(rounds[round] ?? []), fault];
  }
  const chosen: Fault[] = [];
  for (const round of rounds) {
    const room = Math.min(MAX_FAULTS - chosen.length, round.length);
    for (let index = 0; index < room; index++) chosen.push(round[Math.floor((index * round.length) / room)] as Fault);
  }
  return chosen;
}
