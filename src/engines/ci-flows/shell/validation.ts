// Recognises a script that validates a variable, as in `[[ $x =~ ^[0-9]+$ ]] || exit 1`. After that test, `x` holds no
// dangerous text.

import type { Command, Pipeline, Script, Word } from "../../../base/text/shell.js";
import { matchesPlainText } from "./filters.js";

/** The variables that are harmless when a `[[ … ]]` comes out as `outcome`. */
export function validatedBy({ commands }: Pipeline, outcome: boolean): string[] {
  const [{ words, keywords }] = commands as [Command];
  if (commands.length > 1 || words[0]?.text !== "[[") return [];
  const holds = outcome !== keywords.includes("!");
  // All parts of a true `&&` are true, and all parts of a false `||` are false.
  const separator = holds ? "&&" : "||";
  const otherOperator = holds ? "||" : "&&";
  if (words.some(({ text }) => text === otherOperator)) return [];
  const tests: Word[][] = [[]];
  for (const word of words.slice(1, -1)) {
    if (word.text === separator) tests.push([]);
    else tests.at(-1)?.push(word);
  }
  return tests.flatMap((test) => {
    const negated = test[0]?.text === "!";
    const [subject, operator, pattern] = test.slice(negated ? 1 : 0);
    const fits = holds !== negated && operator?.text === "=~" && isAnchoredAndPlain(pattern?.text ?? "");
    return fits && /^\$\{?\w+\}?$/.test(subject?.text ?? "") ? (subject?.variables[0]?.name ?? []) : [];
  });
}

function isAnchoredAndPlain(pattern: string): boolean {
  return /^\^[^|]*\$$/.test(pattern.replace(/\([^()]*\)/g, "")) && matchesPlainText(pattern);
}

/** Whether a script certainly runs `exit`. */
export function exits(script: Script): boolean {
  const leaves = ({ words, opener, body = [] }: Command): boolean =>
    words[0]?.text === "exit" || (opener === "{" && exits(body));
  return script.some(({ commands, after }) => after === "" && commands.length === 1 && commands.some(leaves));
}

/** An `if` with one test, as its parts; `otherwise` starts at the first `else` or `elif`. */
export function branchesOf(body: Script): { test: Pipeline; taken: Script; otherwise: Script } | undefined {
  const opens = (keyword: RegExp) => (pipeline: Pipeline) => keyword.test(pipeline.commands[0]?.keywords[0] ?? "");
  const [test] = body;
  if (!test || body.findIndex(opens(/^then$/)) !== 1) return undefined;
  const split = body.findIndex(opens(/^el(se|if)$/));
  const end = split < 0 ? body.length : split;
  return { test, taken: body.slice(1, end), otherwise: body.slice(end) };
}

export interface Arm {
  script: Script;
  /** It is taken only for fixed words, as `bug|feature)` is. */
  isPlain: boolean;
  isDefault: boolean;
}

/** The variable that a `case` tests, and its arms. Nothing if it tests something else, or if an arm runs on into the next. */
export function armsOf({ words: [subject], body = [], source }: Command): { name: string; arms: Arm[] } | undefined {
  const name = /^\$\{?\w+\}?$/.test(subject?.text ?? "") ? subject?.variables[0]?.name : undefined;
  if (name === undefined || source.includes(";&") || !body[0]?.patterns) return undefined;
  const arms: Arm[] = [];
  for (const pipeline of body) {
    const { patterns } = pipeline;
    const isPlain = patterns?.every((pattern) => /^["']?[\w./-]*["']?$/.test(pattern)) === true;
    if (patterns) arms.push({ script: [], isPlain, isDefault: patterns.includes("*") });
    arms.at(-1)?.script.push(pipeline);
  }
  return { name, arms };
}
