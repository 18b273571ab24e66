// Scans a file's text for signs that it patches the standard library, such as `Math.abs = …`.
//
// The analysis in `state/patches.ts` then decides whether it really does.
import { occurrenceAt } from "./handling.js";

const BUILT_INS = String.raw`Math|Number|String|Boolean|BigInt|Symbol|Object|Array|Function|Map|Set|Weak(?:Map|Set|Ref)|Promise|RegExp|Date|JSON|Reflect|(?:Type|Range|Syntax|Reference|URI)?Error|(?:Big)?(?:Ui|I)nt\d+(?:Clamped)?Array|Float\d+Array|console|parse(?:Int|Float)|is(?:NaN|Finite)|(?:en|de)codeURI(?:Component)?|structuredClone`;
const GLOBAL_OBJECTS = "globalThis|window|global|self";

export const BUILT_IN: RegExp = new RegExp(`^(?:${BUILT_INS})$`);
export const GLOBAL_OBJECT: RegExp = new RegExp(`^(?:${GLOBAL_OBJECTS})$`);

/** A mention of a built-in, other than a plain call of it or of one of its functions, as in `Map(` and `Math.abs(`. */
const NAMED_BUILT_IN = String.raw`(?<![\w$.])(?:${BUILT_INS}|${GLOBAL_OBJECTS})(?![\w$(<]|\.\w+\()`;
/** A way to reach a prototype without naming its class, such as `[].__proto__`. */
const UNNAMED_PROTOTYPE = String.raw`\bgetPrototypeOf\(|\.(?:__proto__|constructor\.prototype)\b`;
const MENTION = new RegExp(`${NAMED_BUILT_IN}|${UNNAMED_PROTOTYPE}`, "g");

/**
 * Dotted names, in which `?` is a segment that is not known. `Math.abs = f` gives `Math.abs`, and
 * `patch(Array.prototype)` gives `Array.prototype.?`.
 */
export function patchSignsIn(text: string): string[] {
  const signs = new Set<string>();
  for (const { 0: name, index } of text.matchAll(MENTION)) {
    const isUnnamedPrototype = !/^\w+$/.test(name);
    if (isUnnamedPrototype) {
      signs.add("?.prototype.?");
      continue;
    }
    const { members, written, handedOn } = occurrenceAt(text, index, index + name.length);
    const path = GLOBAL_OBJECT.test(name) ? members : [name, ...members];
    const [root] = path;
    if (root !== undefined && !BUILT_IN.test(root)) continue;
    const hasPatchableMembers = path.length <= 1 || path.at(-1) === "prototype";
    if (written && root !== undefined) signs.add(path.join("."));
    else if (handedOn && hasPatchableMembers) signs.add([...path, "?"].join("."));
  }
  return [...signs];
}
