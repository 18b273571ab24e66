// The `Finding`, in which every kind of obligation reports its result, and the diagnostics and errors beside it.
// Findings are plain JSON data: built once, cached, and read by every output format.

/** Lines and columns count from 1; the end column is exclusive. */
export interface Location {
  file: string;
  line: number;
  column: number;
  endLine?: number;
  endColumn?: number;
}

export type Kind =
  | "spec"
  | "import"
  | "contract"
  | "policy"
  | "rule"
  | "ratchet"
  | "preserve"
  | "workflow"
  | "trace"
  | "evidence"
  | "pipeline"
  | "claim";

export type Status =
  | "proved"
  | "tested"
  | "refuted"
  | "unknown"
  | "needs-approval"
  | "approved"
  | "overridden"
  | "waived"
  | "inherited"
  | "deferred"
  | "skipped";

/**
 * What decided it: the solver, direct evaluation of known facts ("fold", as in constant folding), or a run of the code.
 */
export type Engine = "z3" | "fold" | "run";

export interface TraceStep {
  action: string;
  /** Arguments and the state afterwards, as JavaScript source. */
  inputs: Record<string, string>;
  state: Record<string, string>;
}

/** One call to the outside. Its arguments and its outcome are JavaScript source, such as `Promise.resolve(null)`. */
export interface CallStory {
  name: string;
  arguments: string[];
  outcome: string;
}

export interface Counterexample {
  /** JavaScript source in parameter order; an aliased argument is the earlier parameter's name. */
  inputs: Record<string, string>;
  outcome: string;
  replayed: boolean;
  /** The failing call, ready to paste: `fee(0)`. */
  call?: string;
  /** The outside's answers that it depends on, in order. */
  calls?: CallStory[];
  trace?: TraceStep[];
}

/** `cents = 0, rate = 3`. */
export function bindings(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}

export interface PathStep {
  message: string;
  location: Location;
}

/** One way in which a flaw can be set off. */
export interface Exposure {
  /** Who can set it off, and what they would hold. */
  stakes: string[];
  /** Every guard has to be passed, each by one of its alternatives. */
  guards: string[][];
}

/** What discharging an obligation found, before inheritance, waivers and approvals. Paths are relative to the project root. */
export interface Finding {
  /** Stable across runs and unrelated edits, and unique in a run: `contract:src/a.ts#share:ensures:1`. */
  id: string;
  kind: Kind;
  /** The declaration's name; for `preserve`, the function's. */
  name: string;
  status: Status;
  engine: Engine;
  /** One line, lower case, no final stop, users' text in backticks. */
  message: string;
  /** What to do next. It never teaches a way round the gate. */
  help?: string;
  location?: Location;
  declaredAt?: Location;
  /** The spec's clause, word for word. */
  clause?: string;
  because?: string;
  /** The `assume`s that its proof rests on, each as its pattern is written. */
  assumptions?: string[];
  counterexample?: Counterexample;
  /** For a policy, the way to the call, from its entry. `details` says the same as text. */
  path?: PathStep[];
  /** Further lines, shown as they are: figures read, a chain of imports, a table, the end of a command's output. */
  details?: string[];
  cached?: boolean;
  /** A failure that is reported and never blocks (`level warn`). */
  warning?: boolean;
  /** A rule about secrets raised it, so no text of the file at `location` is shown or stored. */
  secret?: boolean;
  /** The `key` of the declaration that raised it: waivers and seals apply through it. */
  declaration?: string;
  /**
   * Present if the finding may be inherited. The base has the same finding when kind, name, `subject` and `files`
   * (after following renames) are equal, so `subject` holds neither paths nor line numbers. Each of its `exposures`
   * must also be no worse than one of the base's.
   */
  debt?: { subject: string; files: string[]; exposures?: Exposure[] };
  /** The files that are at fault together with `location`'s. Waivers must cover them all. */
  alsoIn?: string[];
  /**
   * The exact content that an approval covers. By default it is the whole change; for an import, rule or pipeline
   * finding that points at a changed file, it is that file's blob on each side and the finding's words.
   */
  covers?: { before: string; after: string };
  /** It is `deferred` because a hook's budget was used up. */
  overBudget?: boolean;
  /** A warning that is given whenever this finding is. */
  note?: Diagnostic;
  /** Another run may give another result, as after the wall-clock watchdog or a crash. It is never cached. */
  transient?: boolean;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  /** Kebab-case and stable: `glob-matches-nothing`. */
  code: string;
  message: string;
  help?: string;
  location?: Location;
  /** Text that mends the fault when it replaces the located range. */
  replacement?: string;
  /** The source line at `location`, for a code frame. */
  excerpt?: string;
}

/** A failure that the user can mend. It is shown without a stack trace, and the command exits with 2. */
export class ProvisoError extends Error {
  override readonly name: string = "ProvisoError";
  readonly diagnostic: Diagnostic;

  constructor(code: string, message: string, help?: string, location?: Location) {
    super(message);
    this.diagnostic = { severity: "error", code, message, help, location };
  }
}

/** Carries every error of a spec, so that one run shows them all. */
export class SpecError extends ProvisoError {
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    const first = diagnostics.find(({ severity }) => severity === "error");
    super(first?.code ?? "invalid-spec", first?.message ?? "the spec is invalid", first?.help, first?.location);
    this.diagnostics = diagnostics;
  }
}

/** Whether another run would give the same results, so that they may be cached. */
export function areRepeatable(results: readonly { transient?: boolean }[]): boolean {
  return results.every(({ transient }) => !transient);
}
