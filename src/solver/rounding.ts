// How far the result of an operation on doubles can lie from the exact one.
//
// Three engines use this bound, and each adds what only it can use. The prover of contracts makes rounding an
// uninterpreted function, so that two versions of some code round alike, and it models overflow and underflow exactly.
// Z3's Horn solver takes no such function, so a workflow has a new variable for each result. The ratchet of rules only
// states the bound for numbers of an ordinary size.
import { mul, ratio, toReal } from "./arithmetic.js";
import type { Term } from "./term.js";

const UNIT_ROUNDOFF = ratio(1n, 2n ** 53n);

/** The bound for an exact result of this absolute value. It holds unless that overflows or is subnormal. */
export function maxRoundingError(magnitude: Term): Term {
  return mul(UNIT_ROUNDOFF, toReal(magnitude));
}
