// Quick tests on source text: may it patch, change, extend or run what a name holds?
//
// They only choose the files that are worth analysing properly. So they may say yes too often, but not too seldom.
import { MUTATORS } from "../../../ir/walk.js";

// These match the text after a name.

/** The end of `(x as any)` or of `x!`. */
const CAST = String.raw`(?:\s+as\s+[^()\n]{1,80}\)|\)|!(?!=))`;
/** `.key`, `?.key` or `[key]`. */
const STEP = String.raw`\s*\??\.\s*[\w$#]+|\[[^\]\n]{1,80}\]`;
/** The `.a[b].c` of `x.a[b].c`. */
const CHAIN = new RegExp(`(?:${CAST}*(?:${STEP})){0,8}`, "y");
/** ` =`, ` +=` or `++`. */
const ASSIGNED = new RegExp(String.raw`${CAST}*\s*(?:[-+*/%|&?^]{0,2}=(?![=>])|\+\+|--)`, "y");
/** What follows a value that is used whole, as in `f(x, y)` and `y = x;`. */
const ENDS_VALUE = /(?:\s+as\s+[^(),;\n]{1,80})?[ \t]*(?:[,;)\]}\r\n]|$)/y;
/** The rest of the list in `[x, y].forEach(`. */
const LISTED = /[^[\]\n]{0,200}\]\s*\.(?:forEach|map)\(/y;
/** The `.Account` of `models.Account`. */
const CLASS_MEMBER = /\.[A-Z][\w$]*/y;

// These match the text before a name.

/** `delete x.a` or `++x.a`. */
const WRITING = /(?:\bdelete\s|\+\+|--)[\s(]*$/;
/** `y = x`, `export default x`, `export { x }` or `exports = { x }`. */
const ALIASING = /(?:[^=!<>]=|\bexport\s+default|(?:\bexport|\bexports\s*=)\s*\{[^}]*)\s*$/;
/** An argument of a plain function, of `Object` or `Reflect`, or of `_.assign`. Like a package, any other method is not taken to patch it. */
const PASSING =
  /(?:(?<![.\w$@])[\w$]+|\b(?:Object|Reflect)\.\w+|\.(?:assign|merge|extend|defaults))(?:<[^()]*>)?\((?:[^()]*,)?[\s[]*$/;
/** An item of a list that is gone through, as in `for (const each of [A, B])`. */
const LISTING = /\bof\s*\[[^\]]*$/;
/** Matches a place in a list or an object. That is common, so it counts only if the text also replaces a function. */
const STORING = /[[,:]\s*$/;
/** `extends x` or `extends mixin(x)`. */
const EXTENDING = /\bextends\s+(?:[\w$.]+\()*$/;
/** The first argument of a plain function whose result gets a class's name, as in `const Audited = withAudit(Base)`. */
const MIXING = /\b[A-Z][\w$]*\s*=\s*(?:[\w$]+\()+$/;
/** A line that starts `export const y = await x` or `export default new x`. */
const STARTING_TOP_LEVEL_VALUE = /^(?:export\s+)?(?:default\s+|(?:const|let|var)\s[^=]*=\s*)(?:await\s+|new\s+)?$/;
/** The name is only the end of a longer one, or is a member, as in `a.x` but not in `...x`. */
const CONTINUING_NAME = /[\w$]$|(?<!\.)\.$/;

// These match anywhere.

/** One step of a chain, with a group for the name in `.key` and one for that in `["key"]`. */
const STEP_NAME = /\.\s*([\w$#]+)|\[(?:["']([\w$]+)["']|[^\]]+)\]/g;
/** `a.b = function` or `a[b] = () =>`. */
const REPLACES_FUNCTION = /(?:\.[\w$]+|\])\s*=\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|[\w$]+)\s*=>)/;
/** A parent that is worked out, as in `extends (Base as any)` and `extends bases.account`. */
const COMPUTED_PARENT = /\bclass\b[^{\n]*\bextends\s*(?:\(|[a-z_$][\w$]*[.[])/;
const EXTENDS_OR_EXPORTS = /\b(?:extends|exports?)\b/;

/** How many characters before a name are looked at. */
const CONTEXT_LENGTH = 120;

export interface Occurrence {
  /** The members that are read from it in turn; `?` is one that is computed. */
  members: string[];
  /** The last of them is written. */
  written: boolean;
  /** The last of them is given another name, or is passed to a function. */
  handedOn: boolean;
}

/** What is done with the name that stands from `start` to `end`. */
export function occurrenceAt(text: string, start: number, end: number): Occurrence {
  const chain = matchAt(CHAIN, text, end) ?? "";
  const steps = chain.matchAll(STEP_NAME);
  const members = Array.from(steps, ([, name, quoted]) => name ?? quoted ?? "?");
  const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  const after = end + chain.length;
  const isWritten = matchAt(ASSIGNED, text, after) !== undefined || WRITING.test(before.slice(-12));
  const isValue = matchAt(ENDS_VALUE, text, after) !== undefined;
  const isStored = (): boolean =>
    STORING.test(before.slice(-12)) &&
    (LISTING.test(before) || matchAt(LISTED, text, after) !== undefined || replacesFunction(text));
  return {
    members,
    written: isWritten,
    handedOn: isValue && (ALIASING.test(before) || PASSING.test(before) || isStored()),
  };
}

/** Whether the text may patch what a name holds or, if that is a `whole` module, one of its exports. */
export function mayPatchName(text: string, name: string, whole = false): boolean {
  return placesOf(text, name).some((start) => {
    const { members, written, handedOn } = occurrenceAt(text, start, start + name.length);
    if (members.includes("prototype") || (written && members.length > 0)) return true;
    return handedOn && members.length <= (whole ? 1 : 0);
  });
}

/** Whether the text may change the data that a name holds. */
export function mayChangeName(text: string, name: string): boolean {
  return placesOf(text, name).some((start) => {
    const { members, written, handedOn } = occurrenceAt(text, start, start + name.length);
    const writesMember = written && members.length > 0;
    const callsMutator = MUTATORS.test(members.at(-1) ?? "");
    const isHandedOnWhole = handedOn && members.length === 0;
    return writesMember || callsMutator || isHandedOnWhole;
  });
}

/** Whether a class in the text may extend what a name holds, or another file could through this one. */
export function mayExtendName(text: string, name: string): boolean {
  return placesOf(text, name).some((start) => {
    const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    if (EXTENDING.test(before) || MIXING.test(before) || COMPUTED_PARENT.test(text)) return true;
    const nameEnd = start + name.length;
    const end = nameEnd + (matchAt(CLASS_MEMBER, text, nameEnd) ?? "").length;
    const isAliased = matchAt(ENDS_VALUE, text, end) !== undefined && ALIASING.test(before);
    return isAliased && EXTENDS_OR_EXPORTS.test(text);
  });
}

/** Whether a top-level declaration calls what a name holds, or a decorator does. */
export function isRunOnLoad(text: string, name: string): boolean {
  return placesOf(text, name).some((start) => {
    const line = text.slice(text.lastIndexOf("\n", start) + 1, start);
    return line.endsWith("@") || STARTING_TOP_LEVEL_VALUE.test(line);
  });
}

/** Where a name stands as a variable. */
function placesOf(text: string, name: string): number[] {
  const places: number[] = [];
  for (let start = text.indexOf(name); start >= 0 && name !== ""; start = text.indexOf(name, start + name.length)) {
    const before = text.slice(Math.max(0, start - 2), start);
    const after = text[start + name.length] ?? "";
    if (!CONTINUING_NAME.test(before) && !/[\w$]/.test(after)) places.push(start);
  }
  return places;
}

let lastText = { text: "", replaces: false };

/** It remembers its last answer, since it is asked many times in a row about the same text. */
function replacesFunction(text: string): boolean {
  if (lastText.text !== text) lastText = { text, replaces: REPLACES_FUNCTION.test(text) };
  return lastText.replaces;
}

function matchAt(sticky: RegExp, text: string, position: number): string | undefined {
  sticky.lastIndex = position;
  return sticky.exec(text)?.[0];
}
