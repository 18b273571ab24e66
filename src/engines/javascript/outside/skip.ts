// Recovers from code that the prover cannot follow. That code is treated as an outside call which was passed everything
// that the code names.

import type { Expr, Statement } from "../../../ir/syntax.js";
import { namesOf } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { waitForOthers } from "../language/promises.js";
import { initialise } from "../language/variables.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { listed } from "../state/sequence.js";
import { always, Name, Place } from "../state/trail.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, meetOutside } from "./boundary.js";
import { callOutside } from "./calls.js";
import { noteNewPromise } from "./endless.js";
import { advance } from "./exposure.js";
import { failure } from "./failures.js";
import { mayLoop } from "./reachable-code.js";
import { exposeMentioned } from "./stranded.js";
import { mentionsIn } from "./syntax.js";
import { isTracing } from "./trace.js";
import { freshOutside } from "./values.js";

/**
 * Whether to recover from gaps. In pure code we first try without, since most gaps are unreachable and the proof is
 * simpler.
 */
export function mayRecover(m: Machine): boolean {
  const { inClause, comparing } = boundaryOf(m);
  return (
    !inClause &&
    !comparing &&
    !m.origin &&
    !m.strategy.concrete &&
    (m.strategy.recover === true || m.met.has("outside"))
  );
}

/** The gaps that were recovered from, each with the condition under which that happened. */
export const skipped = (): Gap[] => [];

/** The built-ins whose results the prover leaves open, so that two sides would not agree on them. */
const OPEN_ENDED = /^(JSON\.stringify|RegExp\.prototype\.exec|String\.prototype\.(match|replace|replaceAll|split))$/;

/** Whether a comparison takes a built-in for an outside call, which both sides then have to make alike. */
export const isComparedAsCall = (m: Machine, name: string): boolean =>
  isTracing(m) && boundaryOf(m).isShallow === true && OPEN_ENDED.test(name);

/** A comparison cannot skip code, which may differ between its sides. A built-in is the same on both. */
export const recoveringBuiltIn = (m: Machine, run: () => Value, instead: () => Value): Value =>
  recovering(m, run, instead, isTracing(m) ? boundaryOf(m).isShallow === true : mayRecover(m));

/** Runs something. On the paths where that leaves a gap, `instead` runs from the state before it. */
function recovering(
  m: Machine,
  run: () => Value | undefined,
  instead: (gap: Gap) => Value | undefined,
  isAllowed: boolean = mayRecover(m),
): Value {
  // Taking a snapshot costs a copy of the store at the next write, which pure code is spared.
  if (!isAllowed) return run() ?? v.UNDEFINED;
  const { state, at } = m;
  const start = m.gaps.length;
  const firstEvent = m.events.length;
  const end = m.attempt(run);
  const isCovered = ({ final, cut }: Gap): boolean => !final && (!cut || m.strategy.summarise);
  const recent = m.gaps.splice(start);
  const [gap, ...others] = recent.filter(isCovered);
  m.gaps.push(...recent.filter((each) => !isCovered(each)));
  if (!gap) return m.join([end]);
  // The steps of the first try would stand beside those of the second.
  if (m.events.slice(firstEvent).some(({ kind }) => kind === "step")) {
    m.gaps.push(gap, ...others);
    return m.join([end]);
  }
  const when = t.anyOf([gap, ...others].map((each) => each.when));
  m.own(skipped).push({ ...gap, when, mayHang: recent.some(({ cut }) => cut) });
  m.state = { ...state, path: state.path.and(when) };
  m.at = at;
  return m.join([m.attempt(() => instead(gap)), end]);
}

const anyValue = (m: Machine, syntax: object, what: string): Value =>
  freshOutside(m, { kind: "state", label: "skipped", changedBy: what, code: [syntax], borrowed: [] }).cases;

function skip(m: Machine, syntax: Expr | Statement, scope: Scope, gap: Gap): () => Value {
  const what = `the code at ${gap.at?.file ?? syntax.at.file}:${(gap.at ?? syntax.at).line}`;
  meetOutside(m, what);
  if (mayLoop(boundaryOf(m), syntax)) m.own(skipped).push({ ...gap, when: m.path.term, mayHang: true });
  boundaryOf(m).isObserved = true;
  const known = m.events.length;
  exposeMentioned(m, syntax, scope, what);
  for (const event of boundaryOf(m).watchedCode ? m.events.slice(known) : [])
    if (event.kind === "hidden" && event.code === syntax.at) event.reason += `, since ${gap.reason}`;
  if (mentionsIn(syntax).waits) waitForOthers(m);
  advance(m);
  m.branch(m.fresh("fails", t.BOOL), () => m.leave("throw", failure(m, m.fresh("failure", t.INT), false)));
  // A policy's sites in it have just been judged or put in doubt, on this path alone. What it gives hides none of them.
  const code = boundaryOf(m).watchedCode && !m.origin ? {} : syntax;
  return () => anyValue(m, code, what);
}

export function evaluateOrSkip(m: Machine, expr: Expr, scope: Scope, run: () => Value): Value {
  return recovering(m, run, (gap) => skip(m, expr, scope, gap)());
}

export function executeOrSkip(m: Machine, statement: Statement, scope: Scope, run: () => undefined): void {
  recovering(m, run, (gap) => {
    const any = skip(m, statement, scope, gap);
    for (const { kind, label } of mentionsIn(statement).jumps)
      m.branch(m.fresh(kind, t.BOOL), () => m.leave(kind, kind === "return" ? any() : v.UNDEFINED, label));
    // Calling a generator gives an iterator, although its body is all that lowering has left.
    const isWholeBody = statement.kind === "expression" && statement.expr.kind === "unsupported";
    if (isWholeBody) m.branch(m.fresh("return", t.BOOL), () => m.leave("return", any()));
    for (const name of statement.kind === "declare" ? namesOf(statement.pattern) : [])
      initialise(m, scope, name, any(), statement.kind === "declare" && statement.constant);
    return undefined;
  });
}

/** The built-ins that write to their receiver or to an argument, or keep one. No other does. */
const WRITES =
  /\.(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set\w*|add|delete\w*|clear|assign|define\w+|freeze|seal|preventExtensions|captureStackTrace|next|return|exec|test|call|apply|bind|construct|get|__\w+__|getOrInsert\w*)$|^Promise$|^Weak|^Map$|^Set$/;

function declaresToJson(m: Machine): boolean {
  const values = Object.values(boundaryOf(m).program?.bindings ?? {}).map(({ value }) => value);
  const members = values.flatMap((value) => (value.kind === "class" ? value.members : []));
  return members.some(({ key }) => key.kind === "literal" && key.value === "toJSON");
}

/** A built-in that has no meaning here, or none for these arguments. */
export function callUnmodelled(m: Machine, name: string, self: Value, args: Value[], constructs: boolean): Value {
  if (constructs && name === "Promise") noteNewPromise(m, args[0]);
  const readOnly = !WRITES.test(name);
  const shown = name.replace(/^get /, "");
  const takesCallback = args.flat().some(({ atom }) => v.isCallable(atom) && !atom.outside);
  const isQuiet = readOnly && !(name === "JSON.stringify" && declaresToJson(m));
  const isInert = isQuiet && !takesCallback;
  const place = new Place({ kind: "service", label: shown, serial: 0 });
  return callOutside(m, {
    callee: {
      names: always([new Name(shown.replace(/^\w+\.prototype\./, "").split("."), undefined, false, true)]),
      places: always([place]),
    },
    self,
    args: listed(args),
    constructs: constructs ? {} : undefined,
    known: { source: "built-in", readOnly, isQuiet, isInert },
  });
}
