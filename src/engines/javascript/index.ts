// Proves claims about JavaScript functions by symbolic execution. A function runs once on symbolic arguments, with both
// sides of each branch joined, so that its result is one term that stands for every run.
//
// Take `fee = (cents) => Math.max(30, cents)` and the claim `result <= cents`. The run gives the result `ite(30 <=
// cents, cents, 30)`. Z3 is asked whether the claim can be false, and answers `cents = 0`. That is only a candidate
// until the caller's `confirm` has seen the real function fail on it. An answer of `unsat` is a proof, because the
// encoding over-approximates: a loop is replaced by invariants that are proved, and a call that is not followed may do
// anything.
//
// `state/` holds the symbolic machine, `language/` the interpreter, `numbers/` the doubles, and `builtins/` the
// standard library. `inputs/` makes the arguments, `loops/` finds invariants, and `outside/` models packages and
// services. `prove/` puts the questions to Z3. `claims.ts` loads none of that, so it may also be imported directly.
//
// All of these files share a few short names. `m` is the `Machine`, which is one symbolic run. `t` builds solver terms,
// `v` values, `n` numbers and `s` sequences. A `Value` is a list of cases, each with a guard and an `Atom` of one kind,
// such as a number or an object. "The outside" is all code that is not followed: packages, host globals, and functions
// that were passed in. A "gap" is a path that met something with no model. A `serial` numbers each object, variable and
// fresh name as it is made, so comparing serials tells what existed before a loop or a call.

export type * from "./api.js";
export { proveClaim } from "./prove/claim.js";
export { proveContract } from "./prove/contract.js";
export { proveEquivalent } from "./prove/equivalent.js";
export { evaluateCall } from "./prove/evaluate.js";
export { provePolicy } from "./prove/policy.js";
