// Everything that builds terms, which are the formulas that Z3 is asked about. `runner.ts` decides them.
//
// A claim is proved by showing that its negation cannot hold. To prove that `x + 1 > x` for every integer:
//
//   const x = variable("x", INT);
//   await solver.check({ assertions: [not(gt(add(x, int(1)), x))], values: [x] });
//
// The answer `unsat` is the proof. The answer `sat` comes with a value of `x` that breaks the claim.
//
// The builders fold what they can, so `add(int(1), int(2))` is the constant 3 and many claims never reach Z3. What is
// left is printed as SMT-LIB (`print.ts`) and sent to a worker thread (`pool.ts`), whose reply `model.ts` reads.
export { charge, stopIfOutOfWork } from "../base/platform/work.js";
export * from "./arithmetic.js";
export * from "./bits.js";
export * from "./integers.js";
export * from "./logic.js";
export { approximate, type Expression, parseExpressions } from "./model.js";
export { print } from "./print.js";
export * from "./rounding.js";
export * from "./strings.js";
export * from "./term.js";
