// Follows an outsider's text and code through a GitHub workflow. This is taint analysis, with the guards kept as
// formulas.
//
// Take a job on `issues` with `if: github.actor != 'bot'` and the step `run: echo "${{ github.event.issue.title }}"`.
// The workflow is run symbolically once for each way in which it can start. The title carries a mark, and pasting it
// into a script is a sink, so the run records a flow with the condition `github.actor != 'bot'`. Z3 then says whether
// an outsider can meet that condition, and with which event. Text that reaches code which cannot be read is recorded
// too, as a gap.
//
// An outsider is anyone without write access, and a member is anyone with it. A mark is a taint label (`taint.ts`), and
// a value "carries" its marks. A thread is an issue, a pull request or a discussion. A doubt is a variable for a
// protection that cannot be read, such as a reviewer that an environment may require.

export { type Decision, decide } from "./decide.js";
export { Unreadable } from "./document.js";
export { exposureOf } from "./exposure.js";
export { traceWorkflow } from "./jobs.js";
export { type Flow, isInjection, type Sink, type Trace } from "./run.js";
export type { Scenario } from "./scenario.js";
