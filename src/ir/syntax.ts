// The intermediate representation: the one language that both spec expressions and function bodies are lowered to.
//
// It has JavaScript's meaning, no type annotations, and resolved names. Nodes are plain JSON data, and `at` (the source
// position) never affects their meaning.
import type { CallPattern } from "./calls.js";
import type { Span } from "./span.js";

export type UnaryOperator = "-" | "+" | "!" | "~" | "typeof" | "void" | "delete";
export type BinaryOperator =
  | "+"
  | "-"
  | "*"
  | "/"
  | "%"
  | "**"
  | "&"
  | "|"
  | "^"
  | "<<"
  | ">>"
  | ">>>"
  | "<"
  | "<="
  | ">"
  | ">="
  | "==="
  | "!=="
  | "=="
  | "!="
  | "in"
  | "instanceof";
/** `a ==> b` is `!a || b`. */
export type LogicalOperator = "&&" | "||" | "??" | "==>";

export type Expr = {
  at: Span;
} /** A number here is finite and not -0; `NaN`, `Infinity` and `undefined` are globals. */ & (
  | { kind: "literal"; value: number | string | boolean | null }
  | { kind: "bigint"; digits: string }
  | { kind: "regex"; pattern: string; flags: string }
  /** `texts` has one more item than `parts`. */
  | { kind: "template"; texts: string[]; parts: Expr[] }
  /** A parameter or variable, by lexical scope. In a spec also `it`, `result`, `this`, a state field, a `value` or a fact. */
  | { kind: "local"; name: string }
  /** A top-level name of a tracked module: a key of `Program.bindings`. Before linking, `picked` are the only members that are read from it. */
  | { kind: "binding"; id: string; picked?: string[] }
  /** Also `new.target`. */
  | { kind: "global"; name: string }
  | { kind: "this" }
  | ({ kind: "array"; items: Argument[] } & Steady)
  /** A JSX element has the members `type`, `props` and `key`. */
  | ({ kind: "object"; members: ObjectMember[]; jsx?: boolean } & Steady)
  /** `a.b` has the literal key `"b"`; `a.#b` has `"#b"`, and is `private`. */
  | { kind: "member"; object: Expr; key: Expr; optional?: boolean; private?: boolean }
  | { kind: "call"; callee: Expr; args: Argument[]; optional?: boolean }
  /** A whole optional chain. An `optional` link inside it short-circuits to here. */
  | { kind: "chain"; expr: Expr }
  | { kind: "new"; callee: Expr; args: Argument[] }
  /** Only as a callee, or as the object of a member. */
  | { kind: "super" }
  | { kind: "unary"; operator: UnaryOperator; operand: Expr }
  | { kind: "binary"; operator: BinaryOperator; left: Expr; right: Expr }
  | { kind: "logical"; operator: LogicalOperator; left: Expr; right: Expr }
  | { kind: "conditional"; test: Expr; consequent: Expr; alternate: Expr }
  | { kind: "assign"; operator?: BinaryOperator | LogicalOperator; target: Pattern; value: Expr }
  | { kind: "update"; operator: "++" | "--"; prefix: boolean; target: Expr }
  | { kind: "sequence"; items: Expr[] }
  | { kind: "await"; operand: Expr }
  | { kind: "function"; fn: Fn }
  | ({ kind: "class"; name?: string; parent?: Expr; construct?: Fn; members: ClassMember[] } & Steady & Decorated)
  /** Only in a spec: the operand as it was on entry. */
  | { kind: "old"; operand: Expr }
  /** Only in a spec: the number of matching calls so far. */
  | { kind: "called"; pattern: CallPattern }
  /** A value whose code is not in the program. `aliases` are the tracked modules that export it again. */
  | ({ kind: "outside"; aliases?: ExportPath[]; skipped?: SkippedCode } & ExportPath)
  /** The prover does not follow it. `what` names the construct for the user; `parts` is the code inside it. */
  | { kind: "unsupported"; what: string; parts?: Expr[] }
);

/** A way to a value from a module's exports. */
export interface ExportPath {
  /** A package's specifier, or a tracked file's path from the root. */
  module: string;
  /** Empty for a package's default or namespace import, which is the module itself. */
  path: string[];
}

/** Tracked code that linking left out. */
export interface SkippedCode {
  /** Why, as a noun phrase for messages. */
  what: string;
  /** The texts of the patterns, among those that linking was given, of which it may make a call. */
  mayCall: string[];
}

/** A node that creates objects: a literal, a class, a function or a rest parameter. */
export interface Steady {
  /** Nothing ever writes to the objects that it creates. Only computed where some binding's `contents` may change. */
  steady?: boolean;
}

/** A class, or a member of one. */
export interface Decorated {
  /** As they are written, and then those of its parameters. */
  decorators?: Decorator[];
}

export interface Decorator {
  /** What follows the `@`. */
  expr: Expr;
  /** The position of the parameter that it stands on, in the method or in the class's constructor. */
  parameter?: number;
  /** Among a class's: the field that it stands on, which is only declared. */
  field?: string;
  /** It is compiled with `experimentalDecorators`. */
  legacy?: boolean;
  /** It stands on a member that the program does not use, and can change no other. */
  unused?: boolean;
}

export type Argument = Expr | { kind: "spread"; operand: Expr; at: Span };

/** Each defines an own property, even of the name `__proto__`. */
export type ObjectMember =
  | { kind: "property"; key: Expr; value: Expr }
  | { kind: "get" | "set"; key: Expr; fn: Fn }
  | { kind: "spread"; operand: Expr };

export type Class = Expr & { kind: "class" };

/**
 * A private name is the literal key `"#name"` with `private` set. A field `isConstant` if it always holds its first value,
 * and `isLikelyConstant` if it seems meant to.
 */
export type ClassMember = { key: Expr; static: boolean; private?: boolean } & Decorated &
  (
    | { kind: "field"; value?: Expr; isConstant?: boolean; isLikelyConstant?: boolean }
    | { kind: "method" | "get" | "set"; fn: Fn }
  );

export type Pattern =
  /** `target` is a `local`; in an assignment also a `member` or a `binding`. */
  | { kind: "target"; target: Expr }
  | { kind: "default"; pattern: Pattern; value: Expr }
  | { kind: "array"; items: (Pattern | null)[]; rest?: Pattern }
  | { kind: "object"; properties: { key: Expr; pattern: Pattern }[]; rest?: Pattern };

export interface Fn extends Steady {
  /** For messages: it binds nothing. */
  name?: string;
  params: Pattern[];
  rest?: Pattern & Steady;
  /** Its `length`, if `params` do not show that. */
  length?: number;
  /** An arrow's expression is one `return`. */
  body: Statement[];
  arrow: boolean;
  async?: boolean;
  /** The `// @decreases` comment above it, if it has one. */
  hints?: Hint[];
  /** It is not in strict mode. */
  sloppy?: boolean;
  at: Span;
}

/** A `// @invariant` or `// @decreases` comment: proved, never assumed. */
export interface Hint {
  decreases?: boolean;
  expr: Expr;
  text: string;
}

/** Function declarations and `var`s are hoisted by the lowering, into `declare`s at the top of their scope. */
export type Statement = { at: Span } & (
  | { kind: "declare"; pattern: Pattern; value?: Expr; constant: boolean }
  | { kind: "expression"; expr: Expr }
  | { kind: "block"; body: Statement[] }
  | { kind: "if"; test: Expr; consequent: Statement; alternate?: Statement }
  /** `for`, `while` and, with `testAfter`, `do`. What `init` declares is fresh in each iteration. */
  | { kind: "loop"; init: Statement[]; test?: Expr; update?: Expr; body: Statement; testAfter?: boolean; hints: Hint[] }
  | {
      kind: "each";
      over: "values" | "keys";
      pattern: Pattern;
      declares: boolean;
      constant?: boolean;
      source: Expr;
      body: Statement;
      hints: Hint[];
    }
  | { kind: "switch"; subject: Expr; cases: { test?: Expr; body: Statement[] }[] }
  | { kind: "labelled"; label: string; body: Statement }
  | { kind: "break" | "continue"; label?: string }
  | { kind: "return"; value?: Expr }
  | { kind: "throw"; value: Expr }
  | { kind: "try"; body: Statement[]; handler?: { pattern?: Pattern; body: Statement[] }; finalizer?: Statement[] }
);

export interface Binding {
  value: Expr;
  /** How the modules that patterns name with `in` export it. */
  exportedAs?: ExportPath[];
  /** The other names under which its file exports it. */
  aliases?: string[];
  /** A policy's pattern without `in` matches it by its own name, although it is the project's code. */
  isNamed?: boolean;
  /**
   * `fixed`: neither it nor anything it holds can change once its module has loaded.
   * `contents`: always the same object, whose contents may have changed. `variable`: may hold anything.
   */
  stability: "fixed" | "contents" | "variable";
  /** What its module assigns to it later. Only a program that is linked for some pattern has this. */
  assigned?: Expr[];
  /**
   * The listeners that its module registers with it while loading, as in `bus.on("paid", …)`. Set when `assigned` is.
   */
  listeners?: Expr[];
  /** A place that may change it. */
  changedAt?: Span;
}

/** A function with all that it can reach. */
export interface Program {
  /** The function's binding; with `method`, its class's. */
  entry: string;
  method?: { name: string; static: boolean };
  /** The fields that a method uses, and that code outside its class may write, as in `queue.paused = true`. */
  writtenFields?: { assigned: string[]; changedInside: string[] };
  /** By `file#name`. */
  bindings: Record<string, Binding>;
}

/** A function of a program at which a run can start. */
export type Start = Pick<Program, "entry" | "method">;

/** The name of a made-up global: the error of a failed check of `node:assert`. */
export const ASSERTION_ERROR = "assert.AssertionError";

/** The names of made-up globals: the functions that `reflect-metadata` adds, where one is called. */
export const METADATA_FUNCTION: RegExp = /^Reflect\.(?:define|get|getOwn|has|hasOwn)Metadata$/;
