// The gate's entry point. It turns options into comparisons, finds the project roots of each, judges every root
// (stages/root.ts), and gathers the results into one report.

import path from "node:path";
import { type Diagnostic, ProvisoError, SpecError } from "../base/findings/finding.js";
import { failureReport, type Obligation, type Report, reportOf } from "../base/findings/report.js";
import type { Snapshot } from "../repo/snapshot.js";
import { headState } from "../repo/states.js";
import { type Comparison, comparisonsFor } from "./comparison.js";
import { withRootsMoved } from "./moved-roots.js";
import type { CheckOptions, GateOptions } from "./options.js";
import { allRoots, nearestRoot, noSpec } from "./roots.js";
import { type Session, withSession } from "./session.js";
import { trialSpec } from "./specs.js";
import { Budget } from "./stages/budget.js";
import { inRepository } from "./stages/present.js";
import { judgeRoot, type RootRequest } from "./stages/root.js";

/** Judges a change against its spec. It never rejects: what cannot be judged has the verdict `error`. */
export function check(options: CheckOptions = {}): Promise<Report> {
  return judge(options);
}

export function judge(options: GateOptions): Promise<Report> {
  return withSession(options, (session) => judgeIn(session, options)).catch(failureReport);
}

/**
 * Runs one check in a session that may be reused. Hooks pass their own comparisons as `given`.
 * @internal
 */
export async function judgeIn(session: Session, options: GateOptions, given?: Comparison[]): Promise<Report> {
  if (options.shard) requireValidShard(options.shard);
  const comparisons = given ?? (await session.timed("git", () => comparisonsFor(session.repo, options)));
  const trial =
    options.spec === undefined ? undefined : await trialSpec(session, path.resolve(options.cwd ?? ".", options.spec));
  const diagnostics = trial?.diagnostics.map((diagnostic) => inRepository(diagnostic, trial.prefix)) ?? [];
  if (trial && !trial.spec) throw new SpecError(diagnostics);

  const obligations: Obligation[][] = [];
  const budget = options.budget && !options.authority ? new Budget(options.budget) : undefined;
  let skipped = 0;
  for (const [index, comparison] of comparisons.map(withRootsMoved).entries()) {
    if (comparisons.length > 1) session.services.progress(`commit ${index + 1} of ${comparisons.length}`);
    const roots = trial ? [{ prefix: trial.prefix, trial: trial.spec }] : rootsOf(session, comparison, options);
    if (roots.length === 0) skipped++;
    for (const root of roots) {
      const result = await judgeRoot({ session, comparison, options, budget, ...root });
      obligations.push(result.obligations);
      const withCommit = (message: string): string =>
        comparison.commit ? `${message} (in ${comparison.commit.slice(0, 10)})` : message;
      diagnostics.push(
        ...result.diagnostics.map((found) =>
          found.severity === "error" ? { ...found, message: withCommit(found.message) } : found,
        ),
      );
    }
  }
  if (skipped === comparisons.length && !trial && !given) requireSomeSpec(session, options, comparisons[0]?.head);
  if (skipped > 0 && options.range !== undefined) {
    const message = `${skipped} of ${comparisons.length} commits are older than the spec, and were skipped`;
    diagnostics.push({
      severity: "note",
      code: "before-spec",
      message,
      help: "Add `--spec spec` to try today's spec on them.",
    });
  }
  if (!given) diagnostics.push(...noCommitsNote(options, comparisons));
  if (!options.timings) return reportOf(obligations.flat(), diagnostics);
  return { ...reportOf(obligations.flat(), diagnostics, session.timings), slowest: session.slowest };
}

function requireValidShard({ index, count }: { index: number; count: number }): void {
  if (Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count) return;
  throw new ProvisoError("usage", `\`${index}/${count}\` is not a shard`, "Write `--shard I/N`, with I from 1 to N.");
}

function rootsOf(
  session: Session,
  { head, parents, moves }: Comparison,
  { everyRoot }: GateOptions,
): Pick<RootRequest, "prefix" | "untouched">[] {
  const base = parents[0]?.state ?? head;
  if (!everyRoot) {
    const here = session.repo.prefix;
    const states = [head, ...parents.map(({ state }) => state)];
    const prefix = moves?.find(({ from }) => from === here)?.to ?? nearestRoot(states, here);
    return prefix === undefined ? [] : [{ prefix }];
  }
  const roots = new Set(
    [base, ...parents.slice(1).map(({ state }) => state)].flatMap((state) =>
      allRoots(session.services.cache, state, head),
    ),
  );
  return [...roots].map((prefix) => ({
    prefix,
    untouched: prefix !== "" && parents.length > 0 && base.entry(prefix)?.id === head.entry(prefix)?.id,
  }));
}

/** A note for when there is no commit to judge. Without it, the user might think that the work tree had passed. */
function noCommitsNote({ base, head = "HEAD", range }: GateOptions, comparisons: Comparison[]): Diagnostic[] {
  if ((base ?? range) === undefined || comparisons.some(({ commits }) => commits?.length)) return [];
  const message =
    range === undefined ? `\`${head}\` has no commit that \`${base}\` lacks` : `\`${range}\` holds no commit`;
  const help = "Only commits are judged here. With no flags, `proviso check` judges the work tree.";
  return [{ severity: "note", code: "no-commits", message, help }];
}

/** Throws if there is no spec. A range may be older than the spec, so for a range it is HEAD that must have one. */
function requireSomeSpec({ repo }: Session, { range, staged }: GateOptions, judged?: Snapshot): void {
  const head = headState(repo);
  if (range === undefined)
    throw noSpec(
      judged,
      staged ? "Run `proviso init` to write a first one, and `git add spec` to stage it." : undefined,
    );
  if (nearestRoot([head], repo.prefix) === undefined)
    throw noSpec(head, "Run `proviso init` to write one, and add `--spec spec` to try it on history.");
}
