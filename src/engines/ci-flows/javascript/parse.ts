// Parses the script of `actions/github-script`.
import type * as oxc from "oxc-parser";
import { parser, programOf } from "../../../code/imports/native.js";
import { mayFillMemory } from "../../../code/imports/parser-limits.js";
import { Unreadable, type YamlNode } from "../document.js";

/** The parser is native code that recurses, so it is not given what could exhaust its stack. */
const MAX_SCRIPT = 50_000;
export const MAX_NESTING = 200;
const MAX_OPERATORS = 1500;

export function tooDeep(part: YamlNode): Unreadable {
  return new Unreadable(`a script nests deeper than the limit of ${MAX_NESTING}`, part.at);
}

/** Returns nothing for a script with a syntax error, which would not run either. */
export function parseJavaScript(script: string, part: YamlNode): oxc.Program | undefined {
  if (script.length > MAX_SCRIPT)
    throw new Unreadable(`a JavaScript script is over the limit of ${MAX_SCRIPT} characters`, part.at);
  let depth = 0;
  for (const [bracket] of script.matchAll(/[([{]|[)\]}]/g)) {
    depth = Math.max(0, depth + ("([{".includes(bracket) ? 1 : -1));
    if (depth > MAX_NESTING) throw tooDeep(part);
  }
  // Whatever else can nest does so by one of these tokens.
  const nesting = script.match(/[?:]|=>|\*\*|\b(new|if|do|for|while|with|class|yield)\b/g)?.length ?? 0;
  const inOneStatement = (statement: string): number =>
    statement.match(/[=!~+-]|\b(void|typeof|await|delete)\b/g)?.length ?? 0;
  if (Math.max(nesting, ...script.split(";").map(inOneStatement)) > MAX_OPERATORS) {
    throw new Unreadable(`a JavaScript script has over the limit of ${MAX_OPERATORS} nesting operators`, part.at);
  }
  if (mayFillMemory(Buffer.from(script)))
    throw new Unreadable("a JavaScript script has lines over the limit of about 16000 characters", part.at);
  const { program, errors } = parser().parseSync(
    /\.[cm]?ts$/.test(part.at.file) ? "script.mts" : "script.mjs",
    script,
    {
      preserveParens: false,
    },
  );
  return errors.every(({ message }) => message.includes("'return' statement")) ? programOf(program) : undefined;
}
