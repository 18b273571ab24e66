// What the search is asked to settle, and what it may answer.
import type { Script } from "../../../ir/script.js";
import type { Param } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import type { Doubt, Inputs, Outcome } from "../api.js";
import type { Gap, Machine, Remark } from "../state/machine.js";
import type { Value } from "../state/value.js";
import type { Session } from "./session.js";

/** It is proved when neither the violation nor any gap can be reached. */
export interface Goal {
  violation: Term;
  gaps: Gap[];
  /** The run assumed the other goals, of smaller calls. */
  inductive?: boolean;
  /** Parts of the violation that have an explanation of their own. */
  causes?: (Remark & { when: Term })[];
  /** It fails if some answers of the outside make it fail, even if they are a package's. */
  speaksOfCalls?: boolean;
  /** No other goal rests on it, even in a proof by induction. */
  isIndependent?: boolean;
  /** No run could show that it fails. */
  cannotReplay?: boolean;
  /** Inputs to try although it is proved. It is refuted if a run fails for each condition of one list, in turn. */
  trials?: Term[][];
  /** Gives a narrower violation, once the loops' invariants are known. */
  sharpen?(session: Session): Promise<Pick<Goal, "violation" | "causes">>;
}

export interface Problem<Witness> {
  params: readonly Param[];
  /** How many goals `pose` gives. */
  count: number;
  pose(m: Machine, args: Value[]): Goal[];
  confirm(inputs: Inputs, goal: number, script?: Script): Witness | undefined | Promise<Witness | undefined>;
  onRefuted?(inputs: Inputs, witness: Witness): void;
  /** Goals that are known to be false. */
  failed?: number[];
  /** The goal is that two functions behave alike. */
  comparing?: boolean;
  /** Only the first strategy is tried, and no counterexample is looked for. */
  isHasty?: boolean;
  /** Is shown each run once its goals have been tried. */
  review?(session: Session): Promise<void>;
}

/** The more it says about the user's code, the earlier it stands. */
export const RANKS = ["outside", "construct", "hint", "loop", "approximation", "skipped", "solver", "cut"] as const;
export type RankedDoubt = Doubt & {
  rank: (typeof RANKS)[number];
  /** The solver found no way to fail on the paths that the run followed to their ends. */
  hasNoModel?: boolean;
};

/** What one strategy makes of a goal. */
export type Result<Witness> = Exclude<Outcome<Witness>, Doubt> | RankedDoubt;
