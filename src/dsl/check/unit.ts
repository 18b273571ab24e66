// A `Unit` is one declaration while it is being checked. It collects that declaration's errors, its result, and the
// names that it looks up. It also enforces the limits on depth and work, since a spec comes from the change under
// judgement.
import type { Span } from "../../ir/span.js";
import type { Expr } from "../../ir/syntax.js";
import type { Type } from "../../ir/type.js";
import { MAX_CHECK_STEPS, MAX_DECLARATION_NODES, MAX_DEPTH } from "../limits.js";
import { measure, type Size } from "../measure.js";
import { Fault, misspelt, type Problem, quote } from "../problems.js";
import type { Declared, Fact } from "../spec.js";
import type { DeclarationNode } from "../tree.js";
import type { DeclarationKind } from "../vocabulary.js";
import { keyOf } from "./declaration-key.js";
import type { Symbols } from "./symbols.js";

const STEPS_PER_CANDIDATE = 10;
const STEPS_PER_NAME = 10;

/** A name in the text, for an editor. Two mentions with the same `target` are the same thing. */
export interface Mention {
  at: Span;
  target?: Span;
  type?: Type;
  declaration?: DeclarationNode;
}

/** What the declarations of a spec share while they are checked. */
export interface SharedCheckState {
  symbols: Symbols;
  /** Undefined while that declaration is itself being checked. */
  resolve(node: DeclarationNode): Unit | undefined;
  sizes: Map<object, Size>;
  depth: number;
  /** The work done so far. */
  steps: number;
  listening: boolean;
}

/** A typed expression with its names resolved. */
export interface Typed {
  expr: Expr;
  type: Type;
}

/** The checking of one declaration, and its results. */
export class Unit {
  readonly node: DeclarationNode;
  readonly around: SharedCheckState;
  readonly problems: Problem[] = [];
  readonly mentions: Mention[] = [];
  readonly refers: Set<string> = new Set();
  /** The names that it looked up, directly or not, found or not. */
  readonly consulted: Set<string> = new Set();
  readonly facts: Set<Fact> = new Set();
  readonly values: Set<string> = new Set();
  /** It has no fingerprint yet. */
  declared?: Omit<Declared, "fingerprint">;
  /** What a `type` stands for, or the type of a `value`. */
  type?: Type;
  typeParameters: Map<string, Type> = new Map();
  /** What a `define` stands for. */
  term?: Typed;

  constructor(node: DeclarationNode, around: SharedCheckState) {
    this.node = node;
    this.around = around;
  }

  error(code: string, message: string, at: Span, help?: string): void {
    this.problems.push({ code, message, at, help });
  }

  /** Looks a declaration up. Every look-up goes through here or `consulted`, so that an editor knows what to check again. */
  find(kind: DeclarationKind, name: string): DeclarationNode | undefined {
    this.consulted.add(name);
    return this.around.symbols.named(kind).get(name);
  }

  consultedAny(names: ReadonlySet<string>): boolean {
    for (const name of this.consulted) if (names.has(name)) return true;
    return false;
  }

  /** Reports a word that is none of the candidates. */
  suggest(...[problem, word, candidates, write]: Parameters<typeof misspelt>): void {
    this.spend(candidates.length * STEPS_PER_CANDIDATE, problem.at);
    this.problems.push(misspelt(problem, word, candidates, write));
  }

  /** Counts work that can grow faster than the text does. */
  spend(steps: number, at: Span): void {
    this.around.steps += steps;
    if (this.around.steps > MAX_CHECK_STEPS)
      throw new Fault({
        code: "limit",
        message: `checking the spec takes more than the limit of ${MAX_CHECK_STEPS} steps`,
        at,
      });
  }

  mention(mention: Mention): void {
    if (this.around.listening) this.mentions.push(mention);
  }

  /** Checks a type, `define` or `value` that this declaration names, and takes on what that refers to. */
  follow(node: DeclarationNode, at: Span): Unit | undefined {
    const other = this.deeper(at, () => this.around.resolve(node));
    this.mention({ at, target: node.name.at, declaration: node });
    if (!other) {
      this.error(
        "circular",
        `${quote(node.name.text)} is defined in terms of itself`,
        at,
        `a ${node.kind} cannot be recursive`,
      );
      return undefined;
    }
    this.spend(other.consulted.size * STEPS_PER_NAME, at);
    for (const key of [keyOf(node), ...other.refers]) this.refers.add(key);
    for (const name of other.consulted) this.consulted.add(name);
    return other;
  }

  /** Bounds the checker's recursion, through every declaration that is being checked. */
  deeper<T>(at: Span, work: () => T): T {
    if (++this.around.depth > MAX_DEPTH) throw tooLarge(`deeper than the limit of ${MAX_DEPTH}`, at);
    const result = work();
    this.around.depth--;
    return result;
  }

  bounded<T extends object>(syntax: T, at: Span): T {
    const { nodes, depth } = measure(syntax, this.around.sizes);
    if (depth > MAX_DEPTH) throw tooLarge(`deeper than the limit of ${MAX_DEPTH}`, at);
    if (nodes > MAX_DECLARATION_NODES) throw tooLarge(`larger than the limit of ${MAX_DECLARATION_NODES} nodes`, at);
    return syntax;
  }
}

function tooLarge(how: string, at: Span): Fault {
  return new Fault({ code: "limit", message: `written out in full, this is ${how}`, at });
}

export interface Local {
  type: Type;
  at?: Span;
}

/** What an expression may read besides globals and `define`s. */
export interface ClauseScope {
  locals: ReadonlyMap<string, Local>;
  /** Facts and values. */
  facts?: boolean;
  old?: boolean;
  called?: boolean;
  /** The expression is one name, after `for … in`, and so stands for a list. */
  isSubject?: boolean;
}

export function within(scope: ClauseScope, locals: Iterable<readonly [string, Local]>): ClauseScope {
  return { ...scope, locals: new Map([...scope.locals, ...locals]) };
}
