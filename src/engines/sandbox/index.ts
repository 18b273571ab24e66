// Runs a function of the change under judgement on concrete values, so that no counterexample is shown unless it is real.
//
// Suppose that Z3 says that `fee(0)` breaks a contract. The caller bundles `fee` with the tracked code that it reaches, and
// opens a `Sandbox` on that bundle. The arguments go in as source text, here `0`. The function runs in QuickJS, compiled to
// WebAssembly, where it has no files, no network and no environment, and where its steps are counted. The outcome comes
// back as a plain description of the values (`wire.ts`), from which the caller can tell that `fee(0)` returns 30.
//
// Packages and services are replaced by stand-ins. These either follow a script that the prover wrote, or make up answers
// while a comparison records each call. The files in `guest/` are the code that runs inside. `node-engine.ts` runs the same
// code in real Node, which `by testing` may do only where the gate is allowed to run evidence.

export { NodeEngine, serveInThread } from "./node-engine.js";
export { type CallStep, type Choice, type Choices, type Recording, type Step, WITH_MOCKS } from "./recording.js";
export { type ArgumentsSnapshot, type Completion, type Inconclusive, Sandbox, using } from "./sandbox.js";
export { reachable, show, Values } from "./values.js";
export type { Graph, RecordedCall, WireObject, WireValue } from "./wire.js";
