// Words the findings of `mutates`: each planted fault that no test notices, and code that is fitted to its tests.
import type { Finding } from "../../../base/findings/finding.js";
import { globMatcher } from "../../../base/text/glob.js";
import { hashOf } from "../../../base/text/hash.js";
import { plural } from "../../../base/text/plain.js";
import { inShard } from "../../shard.js";
import type { Cell, Matrix } from "../matrix.js";
import { specialCasesOf } from "../special-cases.js";
import { findingOf, outputLines } from "../wording.js";
import { chooseFaults, codeAmong, MAX_FAULTS, type Mutation, mutate, type Survivor } from "./survivors.js";
import { ControlRunFails } from "./trials.js";

const MAX_QUOTED_LENGTH = 70;

export function plantsAny(matrix: Matrix): boolean {
  return chooseFaults(matrix, globMatcher(matrix.evidence.mutates ?? [])).chosen.length > 0;
}

export async function survivingFaults(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence } = matrix;
  const globs = evidence.mutates ?? [];
  const clause = `mutates ${globs.map((glob) => JSON.stringify(glob)).join(", ")}`;
  try {
    const mutation = await mutate(matrix, head, globMatcher(globs));
    return [...specialCases(matrix, clause), ...findingsOf(matrix, clause, mutation)];
  } catch (error) {
    if (!(error instanceof ControlRunFails)) throw error;
    const message = `\`${evidence.name}\` fails on a copy that is only prepared for faults, so none could be judged`;
    const help = "The gate adds a `@ts-nocheck` comment there. Run linters and formatters as evidence of their own.";
    return [findingOf(evidence, "mutates", "unknown", message, { clause, help, details: outputLines(error.run) })];
  }
}

function specialCases(matrix: Matrix, clause: string): Finding[] {
  const { evidence, job } = matrix;
  const isCode = codeAmong(matrix, globMatcher(evidence.mutates ?? []));
  const found =
    job.diff && inShard(`evidence:${evidence.key}`, job.shard)
      ? specialCasesOf(evidence, { ...job.diff, head: job.head }, isCode)
      : [];
  return found
    .filter(({ isBlatant }) => isBlatant)
    .map(({ file, line, inputs, constant }, index) => {
      const message =
        constant === undefined
          ? `the code gives a test's own answer for its input ${quoted(JSON.stringify(inputs[0]))}`
          : `the code gives a test's own answer ${quoted(JSON.stringify(constant))} whatever its input is`;
      return findingOf(evidence, `special-case:${file}:${index + 1}`, "needs-approval", message, {
        clause,
        location: { file, line, column: 1 },
        help: "Handle every input of its kind. If this value really is special, ask an owner to approve.",
      });
    });
}

function findingsOf(
  { evidence, job }: Matrix,
  clause: string,
  { caught, dropped, inherited, survivors, linesLeft }: Mutation,
): Finding[] {
  const findings = survivors.map(({ fault, earlierDuplicates, ...survivor }) => {
    const { file, line, column, original, text } = fault;
    const part = `fault:${file}:${hashOf(original, text, earlierDuplicates).slice(0, 12)}`;
    const change = fault.dropped
      ? `${quoted(fault.dropped)} is removed`
      : `${quoted(original)} becomes ${quoted(text)}`;
    return findingOf(evidence, part, "needs-approval", `no test notices when ${change}`, {
      clause,
      location: { file, line, column },
      ...adviceFor(survivor),
    });
  });
  if (caught + dropped + inherited === 0) return findings;
  const message = `the tests of \`${evidence.name}\` notice ${caught} of ${plural(caught + inherited + survivors.length, "planted fault")}`;
  const details = [
    ...(dropped > 0 ? [`Dropped, since it is proved that nothing changes: ${plural(dropped, "fault")}.`] : []),
    ...(inherited > 0
      ? [`Inherited, since the code is proved to behave as before: ${plural(inherited, "fault")}.`]
      : []),
    ...(linesLeft > 0
      ? [`A change gets at most ${MAX_FAULTS} faults, so ${plural(linesLeft, "changed line")} got none.`]
      : []),
  ];
  return [
    ...findings,
    findingOf(evidence, job.shard ? `mutates:${job.shard.index}` : "mutates", "tested", message, { clause, details }),
  ];
}

function adviceFor({ effect, unreached }: Pick<Survivor, "effect" | "unreached">): Pick<Finding, "help" | "details"> {
  const details = unreached ? ["No test runs this line."] : [];
  const otherwise = "If it makes no difference that matters, ask an owner to approve.";
  if (effect === "unknown") return { details, help: `Add a test that fails with this fault. ${otherwise}` };
  return {
    details: [...details, visible(`\`${effect.call}\` ${effect.before}; with the fault it ${effect.after}`)],
    help: `Add a test of \`${visible(effect.call)}\`. ${otherwise}`,
  };
}

/** The solver may choose characters that no screen shows. */
function visible(source: string): string {
  return source.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function quoted(source: string): string {
  const text = source.replace(/\s+/g, " ").replace(/;$/, "");
  return `\`${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}\``;
}
