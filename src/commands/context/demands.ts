// The sentences with which `proviso explain` describes each kind of declaration.

/** By kind of declaration: what it demands, and how to satisfy it. */
export const DEMANDS: Record<string, [demands: string, toSatisfy?: string]> = {
  component: [
    "Its files import only each other, the components under `uses`, the types of those under `types`, and the listed `packages`. Others import only what it `exposes`.",
    "Import from a component that it uses, move the code to where the import is allowed, or have the caller pass in what is needed.",
  ],
  contract: [
    "For all arguments of these types that meet every `requires`, the function throws exactly when a `throws` holds, and otherwise returns a result that meets every `ensures`. It writes only to what `modifies` lists, and each call that matches an `at` meets its body.",
    "Run the counterexample, and mend the function for it. If a loop cannot be proved, put `// @invariant EXPRESSION` above it.",
  ],
  policy: [
    "On every path to a call in `files` that matches `at` and meets `when`, each `after` has finished without failing, such that every `must` holds.",
    "Follow the path in the finding. Make the missing call first and obey its answer, or pass what `must` asks for.",
  ],
  assume: [
    "Proofs take this on trust of the outside calls or values that the pattern matches. Nothing checks it, so a new or wider one needs approval.",
  ],
  rule: [
    "`must` holds for each subject of `for`, wherever `when` holds. With `level review` an owner may approve an exception, and `level warn` never blocks.",
    "Change what the finding points at until `must` holds; its details show the figures that were read.",
  ],
  value: [
    "The file holds a constant of this type at this path, for rules to read.",
    "Keep it a constant, under this name and of this type.",
  ],
  feature: [
    "A commit with its `Feature:` trailer touches only its `code`, its `tests` and `spec/`. Once delivered, each of its requirements is backed by a passing test or a proof.",
    "Put the requirement's id in brackets in a test's name, or prove a contract, policy, rule or workflow that `satisfies` it.",
  ],
  requirement: [
    "It names a need. Declarations `satisfies` it, features deliver it, and tests cover it by its id in brackets. Rewording it needs approval.",
  ],
  evidence: [
    "The command succeeds in a scratch copy of the judged tree. No test is bent, skipped or removed without approval, and a commit of a type under `reproduces` brings a test that fails on the old code.",
    "Run it with `proviso check --evidence`, and mend the code rather than the test.",
  ],
  preserve: [
    "In a commit of a listed type, each exported function in these files returns, throws and writes as it did before.",
    "See `proviso diff`. Put a change of behaviour in a commit of its own, whose type says so.",
  ],
  workflow: [
    "Each invariant holds after every run of actions, each `reaches` can be reached, each action can fire, and a function under `by` does what its action says.",
    "Follow the trace to the step that breaks the invariant, and tighten that action's `when`, or mend its function.",
  ],
  pipeline: [
    "No text that an outsider controls reaches a shell, a script or a privileged agent's prompt in these CI workflows.",
    "Pass the text through `env` and quote the variable, or guard the job so that no outsider starts it.",
  ],
  waive: [
    "The named declaration's findings in these files do not block, until the waiver lapses. A new or wider waiver needs approval.",
  ],
  owner: [
    "This person may approve what loosens the spec, with a signature or on GitHub. Only owners in the base's spec count.",
  ],
  use: ["Every declaration of that guidebook or file is part of this spec. Dropping it needs approval."],
  type: ["A value of this type has this shape and meets its `where`. An edit to it is an edit to all that use it."],
  define: ["It names an expression. An edit to it is an edit to all that use it."],
};
