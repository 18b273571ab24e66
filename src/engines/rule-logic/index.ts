// Turns a rule's expressions into formulas over any change and any repository, so that Z3 can compare two rules.
//
// Take `must change.files.every(f => f.added <= 50)`. A list of any length is modelled by a few entries: one for each claim
// that some entry is so, with every claim about all entries stated of each. So "the rule fails" becomes "there is a file
// whose `added` is over 50". A test on a string, such as `f.matches("src/**")`, is a regular language. Z3 sees it as a
// Boolean, and the automata check each model. The encoding over-approximates: `unsat` is a proof, and a model is only a
// candidate, on which the caller has to evaluate the rule.

export { Arbitraries, type Arbitrary, type Maker } from "./arbitrary.js";
export * from "./automata.js";
export { Encoder, literal, type Scope } from "./encode.js";
export { ANY_PATHS, globLanguage, LINES, PATHS } from "./languages.js";
export { finds } from "./string-methods.js";
export { boolean, type Context, constantText, type Model, type Of, type Sym } from "./symbols.js";
