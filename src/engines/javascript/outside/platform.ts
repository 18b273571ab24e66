// What is known of a few functions of Node and of the web platform.
import type { Type } from "../../../ir/type.js";
import { TRUE } from "../../../solver/index.js";
import { rootsOf, type Trail } from "../state/trail.js";
import type { Call } from "./calls.js";

const RESULTS: [name: RegExp, type: Type][] = [
  [/^(crypto\.randomUUID|process\.cwd|atob|btoa)$/, { kind: "string" }],
  [/^path\.(join|resolve|normalize|relative|basename|dirname|extname)$/, { kind: "string" }],
  [/^(crypto\.timingSafeEqual|path\.isAbsolute|Buffer\.isBuffer)$/, { kind: "boolean" }],
  [/^(crypto\.randomInt|Buffer\.byteLength)$/, { kind: "int" }],
  [/^performance\.now$/, { kind: "number" }],
];

/** Such as `crypto.randomUUID`, whether that is the global or is imported from Node. */
function platformName(callee: Trail): string {
  const [[name, when] = []] = callee.names;
  if (!name || when !== TRUE || name.isResult || !rootsOf(callee).every(({ isImport }) => isImport)) return "";
  if (!name.exported) return rootsOf(callee).every(({ label }) => label.startsWith("global:")) ? name.text : "";
  if (name.exported.module.includes("/")) return "";
  return [name.exported.module.replace(/^node:/, ""), ...name.exported.path].join(".");
}

export const endsProcess = (callee: Trail): boolean => platformName(callee) === "process.exit";

/** The same call, with the type of its result if that is known. */
export function withPlatformKnowledge(call: Call): Call {
  const name = call.known || call.constructs ? "" : platformName(call.callee);
  const [, result] = RESULTS.find(([pattern]) => pattern.test(name)) ?? [];
  // With a callback, `randomInt` gives nothing.
  const takesCallback = call.args.items?.some((arg) => arg.some(({ atom }) => "code" in atom && atom.code));
  return result && !takesCallback ? { ...call, known: { source: "outside", result } } : call;
}
