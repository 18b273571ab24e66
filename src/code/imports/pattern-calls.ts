// Reads the patterns of calls that load many files: `import()` of a template, `import.meta.glob` and `require.context`.
import type { CallExpression, Node } from "oxc-parser";
import { keyOf, stringOf, unwrapped } from "../nodes.js";
import { VARIABLE } from "../resolve/patterns.js";

const MAX_TEMPLATE_PARTS = 32;

/** A template or a concatenation, with a mark for each variable. Returns nothing if it does not start with a fixed folder. */
export function templatePattern(source: Node): string[] | undefined {
  const parts: string[] = [];
  const pending = [source];
  for (let next = pending.pop(); next && parts.length <= MAX_TEMPLATE_PARTS; next = pending.pop()) {
    const node = unwrapped(next);
    if (node.type === "BinaryExpression" && node.operator === "+") pending.push(node.right, node.left);
    else if (node.type === "TemplateLiteral") parts.push(node.quasis.map(({ value }) => value.cooked).join(VARIABLE));
    else parts.push(stringOf(node) ?? VARIABLE);
  }
  const template = parts.join("");
  return parts.length <= MAX_TEMPLATE_PARTS && /^[^\0]*\/.*\0/s.test(template) ? [template] : undefined;
}

/** The globs of `import.meta.glob`, if they are all written out. */
export function globPatterns({ arguments: [first, options] }: CallExpression): string[] | undefined {
  if (!first || (options && !leavesGlobsAlone(options))) return undefined;
  const list = unwrapped(first);
  const globs = (list.type === "ArrayExpression" ? list.elements : [list]).map((item) =>
    item ? stringOf(item) : undefined,
  );
  return globs.every((glob) => glob !== undefined) ? globs : undefined;
}

/** The option `base` changes the folder that the globs start in. */
function leavesGlobsAlone(options: Node): boolean {
  if (options.type !== "ObjectExpression") return false;
  return options.properties.every(
    (part) => part.type === "Property" && (keyOf(part.key, part.computed) ?? "base") !== "base",
  );
}

/** The glob for webpack's `require.context(folder, recursive, filter)`. Of the filter, only a list of extensions is read. */
export function contextPatterns({ arguments: [first, recursive, filter] }: CallExpression): string[] | undefined {
  const folder = first && stringOf(first);
  if (folder === undefined) return undefined;
  const isShallow = recursive?.type === "Literal" && recursive.value === false;
  const regex =
    filter?.type === "Literal" && "regex" in filter && filter.regex.flags === "" ? filter.regex.pattern : "";
  const [, one, several] = /^[^|]*\\\.(?:(\w+)|\((?:\?:)?(\w+(?:\|\w+)+)\))\$$/.exec(regex) ?? [];
  const extensions = (one ?? several)?.split("|").map((extension) => `.${extension}`) ?? [""];
  const start = folder.replace(/\/$/, "").replace(/[[\]()]/g, "\\$&");
  return extensions.map((extension) => `${start}/${isShallow ? "" : "**/"}*${extension}`);
}
