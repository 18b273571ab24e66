// What one source file says of its functions, calls and exports, before any import is resolved. It is plain JSON,
// cached by blob. `code-index.ts` joins the files.
import type { Position } from "../imports/scan.js";

/** The segment of a name for a key that the source does not spell out, as in `db[model]`. */
export const COMPUTED = "[…]";
/** The first segment of a name that starts at no variable, as in `[1, 2].map`. */
export const NAMELESS = "(…)";

/** An export of such a name is the handler of a route, however it was made. */
export const HTTP_METHOD: RegExp = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/;

/** A path from a module's exports. A default import starts with `default`, and a namespace import with nothing. */
export interface Origin {
  /** As it was written. Absent for one of the file's own top-level variables, with which `path` then starts. */
  specifier?: string;
  path: string[];
}

/** Every way in which a value was reached. */
export interface Reached {
  /** Dotted names. The first is the one to show, in which aliases and local variables are resolved. */
  names: string[];
  origins: Origin[];
  /** Its variables lead to more names than the limit, so some are missing. */
  incomplete?: true;
}

export interface SourceRange extends Position {
  /** Offsets in the decoded text, in UTF-16 code units. */
  start: number;
  end: number;
}

export interface CallFact extends Reached, SourceRange {
  /** Absent for an ordinary call. */
  form?: "new" | "tag" | "decorator";
  /** The index in `functions` of the innermost function around it. Absent at the top level. */
  within?: number;
  /** The variables and properties that its arguments read. */
  mentions: string[];
  /** Those of them that are read whole: `user.token` passes `token`, and `token.id` only mentions it. */
  passes: string[];
  /** Each argument that is a variable or a chain of properties, as a dotted name; any other is `""`. */
  args: string[];
  /**
   * The properties that each argument is written with, two levels deep: `where`, `where.teamId`. A `*` stands for those
   * that the source does not show, as in `where.*`. Absent if no argument is an object literal.
   */
  keys?: string[][];
  awaited?: true;
  /** Nothing reads its result. */
  dropped?: true;
}

export interface DecoratorFact {
  name: string;
  /** The source text of each argument. */
  args: string[];
}

export interface FunctionFact extends SourceRange {
  /** `name`, `Class.method`, `object.property` or `default`. Absent for a callback that nothing names. */
  name?: string;
  /** The index of the function around it. */
  within?: number;
  exported: boolean;
  lines: number;
  async?: true;
  decorators: DecoratorFact[];
  classDecorators: DecoratorFact[];
  /** The calls that it is handed through before it gets its name, outermost first. */
  wrappers: string[];
  /** The properties of the objects that those calls are also handed, as `role` in `withSession(handler, { role })`. */
  options: string[];
  /** It has no body here, and is another name for a function, as in `export const PUT = withSession(update)`. */
  aliasOf?: Origin;
}

/** What an export, or a property of an exported object, holds. */
export interface ExportedValue extends Reached {
  path: string[];
}

/** A function or a service that is used as a value. */
export interface UseFact extends Reached, SourceRange {
  isWritten?: true;
}

/** A field of a class that is given another name's value, as in `model = prisma.token`. */
export interface FieldFact extends Reached, SourceRange {
  field: string;
}

export interface UnitFact extends SourceRange {
  /**
   * `function`: a top-level name holds it. `method`: it is a member of a top-level class or object. `inline`: it is any
   * other function that stands in none. `statement`: what is left of a top-level statement.
   */
  kind: "function" | "method" | "inline" | "statement";
  /** For messages. */
  name: string;
  /** The top-level names whose value it is, or is a part of. */
  declares: string[];
  /** Of its own text. */
  hash: string;
  method?: string;
  /** It is decorated, an accessor or a server action, and so is called by code that does not name it. */
  isEntry?: true;
  holdsData?: true;
}

export interface CodeFacts {
  /** Those with a body come first, in source order. */
  functions: FunctionFact[];
  /** In source order, outermost first. */
  calls: CallFact[];
  uses: UseFact[];
  fields: FieldFact[];
  /** In source order. A statement comes before the functions in it. */
  units: UnitFact[];
  /** It starts with `"use server"`, so that a client can call whatever it exports. */
  isOnServer?: true;
  /** It has an `import()`. */
  importsLate?: true;
  /** The names of exported values and types. */
  exports: string[];
  exportedValues: ExportedValue[];
  /** The specifiers of its `export * from`. */
  exportsAllOf: string[];
  /** Why nothing is known of the file, as the end of a sentence. */
  fault?: { reason: string; line: number; column: number };
}

export const NO_FACTS: CodeFacts = {
  functions: [],
  calls: [],
  uses: [],
  fields: [],
  units: [],
  exports: [],
  exportedValues: [],
  exportsAllOf: [],
};
