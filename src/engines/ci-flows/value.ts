// The values of GitHub's expression language, as the analysis sees them.
//
// A value has two sides. Its terms say whether it is truthy and what text it has, so that Z3 can decide an `if:`. Its
// marks say what of an outsider's it carries. For example, `github.event.issue.title` is a string variable with one
// mark of the kind `text`. Comparing it with `'bug'` gives a Boolean term and no such mark, because a truth value
// cannot carry an attack.
//
// Whatever is not modelled is a free variable, so every real run is one of Z3's models.

import {
  and,
  BOOL,
  bool,
  eq,
  FALSE,
  ite,
  not,
  or,
  STRING,
  str,
  type Term,
  TRUE,
  text,
  variable,
} from "../../solver/index.js";
import { inField } from "./fields.js";
import { type Hop, type Mark, marksOfJoinedText, ofKind, onlyIf, union, withHop } from "./taint.js";

export type Constant = string | number | boolean | null;

export interface Value {
  type: "constant" | "boolean" | "string" | "object" | "choice" | "unknown";
  truthy: Term;
  /** As a string, in lower case: GitHub compares without regard to case. */
  text: Term;
  marks: Mark[];
  constant?: Constant;
  /** An account's or a fork's name. Its owner chose it, but could not take one that the workflow knows. */
  isOutsidersName?: boolean;
  /** Keys are in lower case; `*` is the filter. */
  member?(key: string): Value;
  items?: Value[];
  choice?: { test: Term; yes: Value; no: Value; leaves: number };
}

/** Beyond this, a choice forgets its branches, or comparing two would cost their product. */
const MAX_LEAVES = 32;
const MAX_TEXT = 1 << 16;

let serial = 0;
export const freshName = (): string => `free ${++serial}`;
export const anyBoolean = (): Term => variable(freshName(), BOOL);

export function constant(value: Constant): Value {
  const written = text(String(value ?? "").toLowerCase());
  return { type: "constant", constant: value, truthy: bool(Boolean(value)), text: written, marks: [] };
}

export const NULL: Value = constant(null);

/** A truth value carries no text, but still depends on any check that it was made from. */
export function boolean(term: Term, from: Value[] = []): Value {
  const marks = union(...from.map((value) => ofKind(value.marks, "check")));
  if (typeof term.value === "boolean") return { ...constant(term.value), marks };
  return { type: "boolean", truthy: term, text: ite(term, text("true"), text("false")), marks };
}

export function string(marks: Mark[], term: Term = variable(freshName(), STRING)): Value {
  return { type: "string", truthy: not(eq(term, text(""))), text: term, marks };
}

/** Any value at all; its members carry its marks, unless it is a record that says otherwise. Equal names mean equal values. */
export function unknown(marks: Mark[], name: string = freshName()): Value {
  const member = (key: string): Value => unknown(inField(marks, key), `${name}.${key}`);
  return { type: "unknown", truthy: variable(name, BOOL), text: variable(name, STRING), marks, member };
}

export function object(member: (key: string) => Value, marks: () => Mark[]): Value {
  return {
    type: "object",
    truthy: TRUE,
    text: text("object"),
    member,
    get marks() {
      return marks();
    },
  };
}

export function record(entries: ReadonlyMap<string, Value>, otherwise: (key: string) => Value = () => NULL): Value {
  const marks = (): Mark[] => union(...[...entries.values()].map((value) => value.marks));
  return object((key) => (key === "*" ? unknown(marks()) : (entries.get(key) ?? otherwise(key))), marks);
}

export function choose(test: Term, yes: Value, no: Value): Value {
  if (test.value !== undefined) return test.value ? yes : no;
  const marks = union(onlyIf(test, yes.marks), onlyIf(not(test), no.marks));
  const leafCount = (yes.choice?.leaves ?? 1) + (no.choice?.leaves ?? 1);
  const truthy = ite(test, yes.truthy, no.truthy);
  if (leafCount > MAX_LEAVES) return { ...unknown(marks), truthy };
  return {
    type: "choice",
    truthy,
    text: ite(test, yes.text, no.text),
    marks,
    choice: { test, yes, no, leaves: leafCount },
  };
}

export function memberOf(value: Value, key: string): Value {
  if (!value.choice) return value.member?.(key.toLowerCase()) ?? NULL;
  const { test, yes, no } = value.choice;
  return choose(test, memberOf(yes, key), memberOf(no, key));
}

/** The same value, with a hop on the trail of all that it carries. */
export function via(hop: Hop, value: Value): Value {
  if (value.marks.length === 0) return value;
  const { member, choice } = value;
  return {
    ...value,
    marks: withHop(hop, value.marks),
    member: member && ((key) => via(hop, member(key))),
    choice: choice && { ...choice, yes: via(hop, choice.yes), no: via(hop, choice.no) },
  };
}

export function concatenate(parts: Value[]): Value {
  const written = parts.map((part) => String(part.constant ?? "")).join("");
  const marks = marksOfJoinedText(
    written,
    parts.flatMap((part) => part.marks),
  );
  const [only] = parts;
  if (only?.type === "string" && parts.length === 1) return only;
  if (parts.every(({ type }) => type === "constant")) {
    return written.length > MAX_TEXT ? string(marks) : { ...constant(written), marks };
  }
  const joined = string(marks, written.length > MAX_TEXT ? undefined : str.concat(...parts.map((part) => part.text)));
  return parts.some((part) => part.type === "boolean" || part.constant) ? { ...joined, truthy: TRUE } : joined;
}

/** What a value becomes in `env`, an input or an output. */
export function asString(value: Value): Value {
  if (!value.choice) return concatenate([value]);
  return choose(value.choice.test, asString(value.choice.yes), asString(value.choice.no));
}

/** Applies a test to each branch of a choice. */
export function inEachCase(value: Value, test: (leaf: Value) => Term): Term {
  const { choice } = value;
  return choice ? ite(choice.test, inEachCase(choice.yes, test), inEachCase(choice.no, test)) : test(value);
}

export function equal(left: Value, right: Value): Term {
  return inEachCase(left, (a) =>
    inEachCase(right, (b) => (a.type === "constant" ? looselyEqual(b, a) : looselyEqual(a, b))),
  );
}

/** Values of different types are compared as numbers. If one of the two is a constant, it is `b`. */
function looselyEqual(a: Value, b: Value): Term {
  const isText = (value: Value): boolean => value.type === "string" || typeof value.constant === "string";
  if (a.isOutsidersName || b.isOutsidersName) {
    // An outsider's name can only equal something else that an outsider chose.
    const chosen = (a.isOutsidersName ? b : a).marks.some(({ kind }) => kind === "text" || kind === "code");
    return (a.isOutsidersName && b.isOutsidersName) || chosen ? eq(a.text, b.text) : FALSE;
  }
  if (isText(a) && isText(b)) return eq(a.text, b.text);
  if (a.type === "boolean" && b.type === "boolean") return eq(a.truthy, b.truthy);
  if (b.type !== "constant") return anyBoolean();
  const number = Number(b.constant);
  if (a.type === "constant") return bool(Number(a.constant) === number);
  if (a.type === "object") return FALSE;
  if (a.type === "boolean") {
    if (number === 1) return a.truthy;
    return number === 0 ? not(a.truthy) : FALSE;
  }
  if (Number.isNaN(number) && !/^(true|false)$/i.test(String(b.constant))) return eq(a.text, b.text);
  const coerces = a.text.name === undefined ? anyBoolean() : variable(`free ${a.text.name} ${b.text.value}`, BOOL);
  return number === 0 ? or(not(a.truthy), coerces) : and(a.truthy, coerces);
}
