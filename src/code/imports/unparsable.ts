// A rough text search for imports, for a file that does not parse. Without it, an old syntax error could hide a new
// import.
import type { Found } from "./scan.js";

/** One of four things: a line of a comment, the start of an import of types, a keyword with its specifier, or a `;`. */
const COMMENT_OR_IMPORT =
  /^[ \t]*(?:\/\/|\/?\*).*|\b(import|export)\s+type(?:of)?\s+(?!from\b)|\b(from|import|require)(\s*\()?\s*(["'`])([^"'`$\\\n]+)\4|;/gm;

export function roughImports(text: string): Found[] {
  const found: Found[] = [];
  let typeKeyword = false;
  for (const { 0: whole, 1: marked, 2: word, 3: call, 5: specifier, index } of text.matchAll(COMMENT_OR_IMPORT)) {
    if (specifier !== undefined && word !== (call ? "from" : "require")) {
      const end = index + whole.length;
      const callStyle = word === "require" ? "require" : "dynamic";
      const style = call ? callStyle : "import";
      const types = typeKeyword && word === "from" ? "always" : undefined;
      found.push({ specifier, style, types, start: end - specifier.length - 2, end });
    }
    typeKeyword = marked !== undefined;
  }
  return found;
}
