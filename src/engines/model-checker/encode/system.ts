// Encodes a workflow as a transition system for the solver. It is the symbolic counterpart of `machine.ts`.
//
// A gap is a construct that has no encoding, with the condition under which it is reached. Nothing is proved while a
// gap can be reached.
import type { Action, Workflow } from "../../../dsl/spec.js";
import type { Expr } from "../../../ir/syntax.js";
import type { Param } from "../../../ir/type.js";
import { walk } from "../../../ir/walk.js";
import { allOf, and, anyOf, eq, FALSE, INT, int, not, or, type Term, variable } from "../../../solver/index.js";
import { type Answer, QUICK_TACTIC, type Solver } from "../../../solver/runner.js";
import { anyGap, Context, type Gap, NeedsText } from "./context.js";
import { encode } from "./expression.js";
import { truthy } from "./operators.js";
import { arbitrary, stored, whenIllTyped } from "./types.js";
import { choose, type Fields } from "./value.js";

const BUDGET = 2_000_000;

/** `holds` is exact wherever no gap's condition holds. */
export interface Truth {
  holds: Term;
  gaps: Gap[];
}

/** One action taken from one state. */
export interface Move {
  inputs: Fields;
  /** The inputs are of their types, the guard holds and nothing goes wrong. */
  moves: Term;
  /** The inputs are of their types, and a clause throws or sets a value of the wrong shape. */
  breaks: Term;
  after: Fields;
  gaps: Gap[];
}

/** One step of a run: any one of the actions. */
export interface Transition {
  /** The index of the action taken. */
  choice: Term;
  moves: Move[];
  possible: Term;
  after: Fields;
  gaps: Gap[];
}

/** The numbers that some part of a spec names. */
export function numbersIn(node: unknown): number[] {
  const found = new Set<number>();
  walk(node, (expr) => {
    if (expr.kind === "literal" && typeof expr.value === "number") found.add(expr.value);
  });
  return [...found].sort((a, b) => a - b);
}

export class System {
  readonly workflow: Workflow;
  readonly context: Context;
  /** Any state of the right shape. It is the first of every run, and the subject of every induction. */
  readonly start: Fields;
  /** True of every initial state, and of no other unless there is a gap. */
  readonly initial: Term;
  readonly initialGaps: Gap[];
  /** Parts of the state that have no encoding: nothing can be proved. */
  readonly stateGaps: Gap[];
  /** Some query ended in a way that another run may not repeat. */
  transient = false;
  private readonly solver: Solver;
  private readonly transitions: Transition[] = [];

  constructor(workflow: Workflow, solver: Solver, strings: "numbered" | "text") {
    this.workflow = workflow;
    this.solver = solver;
    this.context = new Context(strings, numbersIn(workflow), workflow.at);
    const start = this.context.isolated(() => this.arbitrary(workflow.state));
    this.start = start.value;
    this.stateGaps = start.gaps;
    // How numbers are rounded depends on whether any input is a double, so all inputs are encoded before any clause.
    this.context.isolated(() => workflow.actions.map(({ params }) => this.arbitrary(params)));
    const parts = [
      this.typed(workflow.state, this.start),
      ...workflow.init.map(({ expr }) => this.truth(expr, this.start)),
    ];
    this.initial = allOf(parts.map(({ holds, gaps }) => or(holds, anyGap(gaps))));
    this.initialGaps = parts.flatMap(({ gaps }) => gaps);
  }

  arbitrary(params: Param[]): Fields {
    return Object.fromEntries(
      params.map(({ name, type }) => [name, arbitrary(this.context, type, this.context.name(name))]),
    );
  }

  /** An expression that throws does not hold. */
  truth(expr: Expr, locals: Fields): Truth {
    const { value, throws, gaps } = this.context.isolated(() => encode(this.context, expr, locals));
    return { holds: and(truthy(this.context, value), not(throws)), gaps };
  }

  typed(params: Param[], values: Fields): Truth {
    const { context } = this;
    const { value, gaps } = context.isolated(() =>
      params.map(({ name, type }) => whenIllTyped(context, values[name] ?? [], type, "full")),
    );
    return { holds: not(anyOf(value)), gaps };
  }

  /** One action, on any inputs unless some are given. `fields` are those of the workflow that the action is from. */
  move(action: Action, state: Fields, given?: Fields, fields: Param[] = this.workflow.state): Move {
    const { context } = this;
    context.at = action.at;
    const fresh = context.isolated(() => given ?? this.arbitrary(action.params));
    const locals = { ...state, ...fresh.value };
    const typed = this.typed(action.params, fresh.value);
    const gaps = [...fresh.gaps, ...typed.gaps];
    const after = { ...state };
    let moves = typed.holds;
    let breaks = FALSE;
    const run = (work: () => Term): Term => {
      const outcome = context.isolated(work);
      gaps.push(...outcome.gaps.map((gap) => ({ ...gap, condition: and(moves, gap.condition) })));
      breaks = or(breaks, and(moves, outcome.throws));
      return and(moves, not(outcome.throws), outcome.value);
    };
    for (const { expr } of action.when) moves = run(() => truthy(context, encode(context, expr, locals)));
    for (const { name, type } of fields) {
      const expr = action.set.find(({ field }) => field === name)?.value.expr;
      if (!expr) continue;
      moves = run(() => {
        const value = encode(context, expr, locals);
        const wrong = whenIllTyped(context, value, type, "shape");
        context.fail(wrong);
        const kept = stored(context, value, type);
        if (kept.length > 0) after[name] = kept;
        return not(wrong);
      });
    }
    const exact = not(anyGap(gaps));
    return { inputs: fresh.value, moves: and(moves, exact), breaks: and(breaks, exact), after, gaps };
  }

  /** The state after this many transitions from `start`. */
  stateAt(depth: number): Fields {
    return depth === 0 ? this.start : this.transition(depth - 1).after;
  }

  transition(depth: number): Transition {
    while (this.transitions.length <= depth) {
      const before = this.transitions.at(-1)?.after ?? this.start;
      const choice = variable(this.context.name("action"), INT);
      const moves = this.workflow.actions.map((action) => this.move(action, before));
      const after = Object.entries(before).map(([name, value]) => [
        name,
        moves.reduce(
          (rest, move, i) =>
            move.after[name] === value ? rest : choose(eq(choice, int(i)), move.after[name] ?? [], rest),
          value,
        ),
      ]);
      this.transitions.push({
        choice,
        moves,
        possible: anyOf(moves.map((move, i) => and(eq(choice, int(i)), move.moves))),
        after: Object.fromEntries(after),
        gaps: moves.flatMap((move) => move.gaps),
      });
    }
    return this.transitions[depth] as Transition;
  }

  /** The formula together with the definitions of the helper variables in it. */
  complete(formula: Term): Term {
    return allOf([formula, ...this.context.definitionsIn([formula]).map(({ fact }) => fact)]);
  }

  ask(purpose: string, formula: Term, values?: Term[]): Promise<Answer> {
    const label = `workflow ${this.workflow.name} ${purpose}`;
    return this.notingTransient(
      this.solver.check({ label, assertions: [this.complete(formula)], values, tactic: QUICK_TACTIC, rlimit: BUDGET }),
    );
  }

  runScript(purpose: string, script: string, rlimit: number = BUDGET, ifSat?: string): ReturnType<Solver["run"]> {
    return this.notingTransient(
      this.solver.run(script, { label: `workflow ${this.workflow.name} ${purpose}`, ifSat, rlimit }),
    );
  }

  private async notingTransient<T extends { status: string; transient?: boolean }>(pending: Promise<T>): Promise<T> {
    const answer = await pending;
    if (answer.transient) this.transient = true;
    return answer;
  }
}

/**
 * Runs `work` with strings encoded as numbers, which is cheaper. If it needs real strings, it is run again with those.
 */
export async function withSystem<T>(
  workflow: Workflow,
  solver: Solver,
  work: (system: System) => Promise<T>,
): Promise<T> {
  try {
    return await work(new System(workflow, solver, "numbered"));
  } catch (error) {
    if (!(error instanceof NeedsText)) throw error;
    return work(new System(workflow, solver, "text"));
  }
}
