// Gives result types to a few functions of Node and of the web platform.
//
// An outside call may normally return anything. With this table, `path.join(a, b)` is known to return a string.

import type { Type } from "../../../ir/type.js";
import { TRUE } from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { rootsOf, shownName, type Trail } from "../state/trail.js";
import type { Value } from "../state/value.js";
import type { Call } from "./calls.js";
import { isInstanceOf } from "./operators.js";
import { asKind, onlyOutside, outsideAt } from "./values.js";

const RESULT_TYPES: [name: RegExp, type: Type][] = [
  [/^(crypto\.randomUUID|process\.cwd|atob|btoa)$/, { kind: "string" }],
  [/^path\.(join|resolve|normalize|relative|basename|dirname|extname)$/, { kind: "string" }],
  [/^(crypto\.timingSafeEqual|path\.isAbsolute|Buffer\.isBuffer)$/, { kind: "boolean" }],
  [/^(crypto\.randomInt|Buffer\.byteLength)$/, { kind: "int" }],
  [/^performance\.now$/, { kind: "number" }],
];

/** The callee's name, such as `crypto.randomUUID`, if it is certainly a global or an export of a module. Otherwise "". */
function platformName(callee: Trail): string {
  // A callee may have several names, each under a condition. Only one that holds on every path will do.
  const [first] = callee.names;
  if (!first) return "";
  const [name, condition] = first;
  const roots = rootsOf(callee);
  if (condition !== TRUE || name.isResult || !roots.every(({ isImport }) => isImport)) return "";
  if (!name.exported) {
    const isGlobal = roots.every(({ label }) => label.startsWith("global:"));
    return isGlobal ? name.text : "";
  }
  const { module, path } = name.exported;
  // A module with a slash in its name is a file of the project, or a part of a package.
  if (module.includes("/")) return "";
  return [module.replace(/^node:/, ""), ...path].join(".");
}

export const endsProcess = (callee: Trail): boolean => platformName(callee) === "process.exit";

/** The same call, with the type of its result if that is known. */
export function withPlatformKnowledge(call: Call): Call {
  const name = call.known || call.constructs ? "" : platformName(call.callee);
  const [, result] = RESULT_TYPES.find(([pattern]) => pattern.test(name)) ?? [];
  // With a callback, `randomInt` gives nothing.
  const takesCallback = call.args.items?.some((arg) => arg.some(({ atom }) => "code" in atom && atom.code));
  return result && !takesCallback ? { ...call, known: { source: "outside", result } } : call;
}

const RESPONSE_FACTORY = /^(Next)?Response\.(json|redirect|error|next|rewrite)$/;
/** Hono's take the body. With no argument, these would be the methods that read one. */
const HONO_FACTORY = /^(c|ctx|context)\.(json|text|html)$/;
const PLAIN_CLASS = /(Response|Error|Exception|URL)$/;

/**
 * A call's answer, with what is known of a response: it is an object, no promise, and an instance of its class. A helper
 * that returns one to refuse a request is told from one that returns `null` by just that.
 */
export function withResponseKnowledge(m: Machine, { callee, fn, self, args, constructs }: Call, given: Value): Value {
  const name = shownName(callee.names);
  const answer = onlyOutside(given);
  const isHono = HONO_FACTORY.test(name) && (args.items?.length ?? 0) > 0;
  const isResponse = constructs ? PLAIN_CLASS.test(name) : isHono || RESPONSE_FACTORY.test(name);
  if (!answer || !isResponse) return given;
  const response = asKind(m, outsideAt(m, answer.id, answer.trail, { ...constructs, isAwaited: true }), "object");
  const maker = isHono ? undefined : onlyOutside((constructs ? fn : self) ?? []);
  if (maker) m.assume(isInstanceOf(m, answer.id, maker));
  return response;
}
