// The state of a workflow's symbolic run, and what the run finds.
//
// A `Trace` lasts for the whole workflow, a `Runner` for one job, and a `Step` for one step. When marked text arrives
// at a `Sink`, such as a shell command, the code there calls `reach`. That records a `Flow` with the condition under
// which it happens. No flow is judged here: `decide.ts` later asks Z3 whether an outsider can meet its condition.
import type { Location } from "../../base/findings/finding.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { and, BOOL, FALSE, type Term, TRUE, variable } from "../../solver/index.js";
import { readDocument, scriptPart, Unreadable, type YamlNode } from "./document.js";
import type { Scope } from "./expression.js";
import type { Payload } from "./payload.js";
import { type Mark, ofKind } from "./taint.js";
import { checkExpressions } from "./template.js";
import type { Value } from "./value.js";
import type { Workspace } from "./workspace.js";

const MAX_STEPS = { perEvent: 20_000, inAll: 100_000 };
const MAX_FLOWS = 2000;
const MAX_OPAQUE_FLOWS = 500;
const MAX_CALL_DEPTH = 10;
const MAX_SCRIPT_BYTES = 100_000;

export interface Sink {
  /**
   * `shell`, `script`: text is pasted into code. `eval`: a script runs text that it holds. `environment`: text can set
   * any variable. `agent`: a model reads it. `lookup`: a model is told where to find it. `code`: a fork's files run.
   * `unread`: it goes where the analysis cannot follow, and may well run there. `opaque`: it goes to code that cannot be
   * read, and nothing suggests that it runs.
   */
  kind: "shell" | "script" | "eval" | "environment" | "agent" | "lookup" | "code" | "unread" | "opaque";
  /** In the user's words: "the prompt of `anthropics/claude-code-action`". */
  what: string;
  at: Location;
  /** What an agent holds. */
  powers?: string[];
  /** Where the advice for its kind does not fit. */
  help?: string;
}

/** The text itself runs, which nobody can have intended. */
export const isInjection = ({ kind }: Sink): boolean => /^(shell|script|eval|environment)$/.test(kind);

/** If `when` can hold, the mark reaches the sink. */
export interface Flow {
  sink: Sink;
  mark: Mark;
  when: Term;
  job: string;
  /** What the job holds: its secrets, its permissions and its machine. */
  holdings: string[];
  payload: Payload;
}

/** What the steps of one job share. */
export interface Runner {
  trace: Trace;
  /** With its callers: `release/build`. */
  job: string;
  holdings: string[];
  workspace: Workspace;
  /** What steps have written to `GITHUB_ENV`. */
  exported: Map<string, Value>;
  /** The token may write; with no `permissions`, that is the repository's setting. */
  writes: boolean;
  /** The files of the actions and workflows being called. */
  callers: string[];
}

/** One step that is running. */
export interface Step {
  runner: Runner;
  part: YamlNode;
  scope: Scope;
  when: Term;
  /** By lower-case name. */
  env: ReadonlyMap<string, Value>;
  /** What the step's own `env` carries. */
  given: Mark[];
  /** The tracked script that is being followed, and the files of those that started it. */
  script?: YamlNode;
  scripts?: string[];
}

export interface StepOutcome {
  output(name: string): Value;
  /** What its outputs carry together. */
  marks: Mark[];
  /** It does not certainly fail. */
  survives: Term;
}

export class Trace {
  readonly flows: Flow[] = [];
  /** Those into code that cannot be read, by what makes one differ from another. */
  readonly opaqueFlows: Map<string, Flow> = new Map();
  /** No workflow of the repository calls this reusable one, so its event and its inputs are not known. */
  hasUnknownCallers = false;
  /** Variables that are true if a protection which the analysis cannot read lets the outsider through, by its description. */
  readonly doubts: Map<string, Term> = new Map();
  private readonly documents = new Map<string, YamlNode>();
  private readonly scriptFiles = new Map<string, YamlNode>();
  private readonly steps = { perEvent: 0, inAll: 0 };
  payload!: Payload;
  /** Some step reads what anyone may have written, whoever's work the event is about. */
  readsLists = false;
  /** The files that jobs have uploaded under the current event, by name. */
  readonly uploaded: Map<string, Mark[]> = new Map();

  constructor(readonly snapshot: Snapshot) {}

  /** Starts the run of another event. */
  begin(payload: Payload): void {
    this.payload = payload;
    this.uploaded.clear();
    this.steps.perEvent = 0;
  }

  read(file: string): YamlNode {
    const document = this.documents.get(file) ?? readDocument(this.snapshot, file);
    if (!this.documents.has(file)) checkExpressions(document);
    this.documents.set(file, document);
    return document;
  }

  /** Returns nothing for a file that is too long to be followed. */
  readScript(file: string): YamlNode | undefined {
    if ((this.snapshot.size(file) ?? 0) > MAX_SCRIPT_BYTES) return undefined;
    const script = this.scriptFiles.get(file) ?? scriptPart(file, this.snapshot.text(file) ?? "");
    this.scriptFiles.set(file, script);
    return script;
  }

  /** A long script, or a large environment, counts as several steps. */
  spend(at: YamlNode, steps = 1): void {
    for (const extent of ["perEvent", "inAll"] as const) {
      this.steps[extent] += steps;
      if (this.steps[extent] > MAX_STEPS[extent])
        throw new Unreadable(`it expands to over the limit of ${MAX_STEPS[extent]} steps`, at.at);
    }
  }

  /** Adds a file to the stack of calls, and refuses recursion. */
  enter(callers: string[], file: string, at: YamlNode): string[] {
    if (callers.includes(file)) throw new Unreadable(`\`${file}\` calls itself`, at.at);
    if (callers.length > MAX_CALL_DEPTH)
      throw new Unreadable(`calls nest deeper than the limit of ${MAX_CALL_DEPTH}`, at.at);
    return [...callers, file];
  }

  /** A free variable for a protection that cannot be read. A flow that needs it to be true is `unknown`, not refuted. */
  doubt(reason: string): Term {
    const term = this.doubts.get(reason) ?? variable(`doubt ${reason}`, BOOL);
    this.doubts.set(reason, term);
    return term;
  }

  /** A guard that reads a permission check holds only as far as that check can be passed. */
  guarded({ holds, checks }: { holds: Term; checks: Mark[] }): Term {
    return and(holds, ...ofKind(checks, "check").map(({ source }) => this.doubt(source)));
  }

  /** Records that these marks arrive at a sink whenever `when` holds. */
  reach({ job, holdings }: Runner, when: Term, sink: Sink, marks: readonly Mark[]): void {
    const { payload } = this;
    const { actor, trigger } = payload.scenario;
    const needsNoPrivilege = isInjection(sink) || sink.kind === "opaque";
    // A member who has a fork's code run, or hands a thread to an agent by labelling it, has decided to trust it.
    const isTrustedByMember =
      actor === "member" && !trigger.unattended && (sink.kind !== "agent" || trigger.deliberate === true);
    for (const mark of marks) {
      const condition = needsNoPrivilege ? and(when, mark.when) : and(when, mark.when, payload.privileged);
      if (condition === FALSE) continue;
      const flow = { sink, mark, when: condition, job, holdings, payload };
      if (sink.kind === "opaque") this.noteGap(flow);
      else if (needsNoPrivilege || !isTrustedByMember) this.flows.push(flow);
      else if (isMovingTarget(sink, mark))
        this.noteGap({ ...flow, sink: { ...sink, kind: "opaque", what: `${sink.what}, ${MAY_HAVE_MOVED}` } });
      else if (sink.kind === "unread" && mark.kind === "text")
        this.noteGap({ ...flow, sink: { ...sink, kind: "opaque" } });
    }
    if (this.flows.length > MAX_FLOWS) throw new Unreadable(`it has over the limit of ${MAX_FLOWS} flows`, sink.at);
  }

  /** Notes a flow into code that is not read. Past the limit, a single unguarded flow stands for all the rest. */
  private noteGap(flow: Flow): void {
    const isPastLimit = this.opaqueFlows.size >= MAX_OPAQUE_FLOWS;
    const key = isPastLimit ? "" : `${flow.job} ${flow.when.id} ${flow.mark.source}`;
    if (!this.opaqueFlows.has(key)) this.opaqueFlows.set(key, isPastLimit ? { ...flow, when: TRUE } : flow);
  }
}

const MAY_HAVE_MOVED = "in a commit that may be newer than the one that a member saw";

/** A member decides on the commit that the event names. A branch or a pull request's number may lead to a later one. */
function isMovingTarget(sink: Sink, { kind, source }: Mark): boolean {
  return sink.kind === "code" && kind === "code" && !/^github\.event\..*(sha|\.id|full_name)$/.test(source);
}

export function reach({ runner, when }: Step, sink: Sink, marks: readonly Mark[]): void {
  runner.trace.reach(runner, when, sink, marks);
}
