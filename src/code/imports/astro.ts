// Splits an Astro component into its scripts, and finds the imports in the markup around them.
import { after, attributesOf, callsIn, endOf, type Markup, shifted } from "./markup.js";

const FRONT_MATTER = /^(?:\s|<!--[\s\S]*?-->)*---/;

export function splitAstro(text: string): Markup {
  const markup: Markup = { scripts: [], imports: [] };
  const next = /<!--|<(script|style)(?=[\s>/])|[{}]/g;
  const start = FRONT_MATTER.exec(text)?.[0].length;
  if (start !== undefined) {
    const end = after(text, /(?=^[ \t]*---[ \t]*$|^---|---[ \t]*(?:\r?\n\s*<|\s*(?![\s\S])))/gm, start);
    markup.scripts.push({ language: "ts", start, end, code: withoutReturns(text.slice(start, end)) });
    next.lastIndex = end;
  }
  // An expression can contain markup, in which a quote starts no string. So only braces are counted.
  let depth = 0;
  let from = next.lastIndex;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const { 0: token, 1: element, index } = match;
    if (depth > 0) for (const call of callsIn(text.slice(from, index + 1))) markup.imports.push(shifted(call, from));
    if (token === "{") depth++;
    else if (token === "}") depth = Math.max(0, depth - 1);
    else if (element === undefined) next.lastIndex = after(text, /-->/g, index + 2);
    else next.lastIndex = readRawElement(text, element, index, markup);
    from = next.lastIndex;
  }
  return markup;
}

/** The front matter may `return`, which the parser refuses in a module. Each is replaced by a word of the same length. */
function withoutReturns(code: string): string {
  return code.replace(/(?<=^|[\s;{})])return\b(?=([ \t]*(?:[;}\r\n]|\/\/))?)/g, (_, end) =>
    end === undefined ? "throw " : "void 0",
  );
}

/** Returns where the element's content ends. */
function readRawElement(text: string, element: string, start: number, { scripts, imports }: Markup): number {
  const afterName = start + element.length + 1;
  const body = endOf(text, afterName, ">");
  const isEmpty = text[body - 2] === "/";
  const end = isEmpty ? body : after(text, new RegExp(`(?=</${element}[\\s>])`, "g"), body);
  if (element !== "script") return end;
  const attributes = attributesOf(text.slice(afterName, body - 1));
  // Astro bundles a script only if it has no other attribute. Any other is sent to the browser as it stands.
  if ([...attributes.keys()].some((name) => name !== "src" && name !== "hoist")) return end;
  const specifier = attributes.get("src");
  if (specifier && /^[.~@$#]|^\/?src\//.test(specifier)) imports.push({ specifier, style: "import", start, end: body });
  if (!isEmpty) scripts.push({ language: "ts", start: body, end });
  return end;
}
