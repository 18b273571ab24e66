// Decides whether some run of a workflow reaches a goal. Every claim is put that way: an invariant holds if no run reaches
// a state that breaks it.
//
// Take a counter that starts at 0, an action `when n < 3  set n = n + 1`, and `invariant n <= 3`. The goal is `n > 3`. No
// initial state meets it, and no step leads to it from a state that does not, so induction proves it out of reach. Where
// that fails, `Decider` guesses further lemmas from sample runs, asks Z3's Horn solver, and searches runs of growing length.
// Each trace is replayed on concrete values before it is believed.

export { Decider, type Decision } from "./decide.js";
export { anyGap } from "./encode/context.js";
export { numbersIn, type System, type Truth, withSystem } from "./encode/system.js";
export { equal } from "./encode/types.js";
export { UNDEFINED } from "./encode/value.js";
export { explore } from "./explore.js";
export {
  ANY_STATE,
  actionIsTried,
  clauseFails,
  clauseHolds,
  fieldIsIllTyped,
  type Goal,
  ifEvaluable,
  type Witness,
} from "./goal.js";
export { endOf, firstIllTyped, isInitial, type Run, type Step, stepFrom, takeAction } from "./machine.js";
export { sampleInitialStates, samplesOf } from "./samples.js";
export { findModel } from "./search.js";
export { conditionsOf, describeType, membersOf, oneLine } from "./shapes.js";
export { isExact, isTrue, mismatch, ownValue, type State, sourcesOf, withDeclaredProperties } from "./values.js";
