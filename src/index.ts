export {
  type Counterexample,
  type Diagnostic,
  type Kind,
  type Location,
  ProvisoError,
  type Status,
} from "./findings/finding.js";
export type { Obligation, Report, Verdict } from "./findings/report.js";
export { check } from "./gate/judge.js";
export type { CheckOptions } from "./gate/options.js";
export type { Candidate } from "./gate/rank/candidates.js";
export type { Ranked, Ranking, RankOptions } from "./gate/rank/rank.js";
export { type SimulateOptions, type Simulator, simulate } from "./simulator/index.js";

/** Orders attempts at one task, best first. */
export const rank: typeof import("./gate/rank/rank.js").rank = async (options) =>
  (await import("./gate/rank/rank.js")).rank(options);
export { type Diff, type DiffOptions, diff, type FunctionDiff } from "./gate/functions/diff.js";
export { type Accident, type Draft, type DraftOptions, type Drafts, draft } from "./gate/functions/draft.js";
