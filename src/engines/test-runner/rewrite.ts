// Edits that the gate makes to a scratch copy's sources, to learn what the tests notice. None reaches the user's files.
import type { Node } from "oxc-parser";
import { descend } from "../../code/nodes.js";
import type { Syntax } from "../../code/syntax.js";
import { isFunction } from "./assertions.js";
import { type DeclaredTest, namesOf } from "./declared.js";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

const IN_TEST = "globalThis.process?.env?.PROVISO_EMPTIED";

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

/**
 * The source with the edits applied, leaving out any that overlaps an earlier one. It is marked `@ts-nocheck`, so that
 * a type error cannot be mistaken for a failing test.
 */
export function applyEdits({ program, text }: Syntax, edits: readonly Edit[]): string {
  // Runners read their own comments at the very top, so this one comes after those.
  const unchecked = insertion(startOf(program.body[0]), "\n// @ts-nocheck\n");
  let result = "";
  let from = 0;
  for (const edit of [unchecked, ...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < from) continue;
    result += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return result + text.slice(from);
}

/** Where a statement starts, with the decorators that stand before its `export`. */
export function startOf(statement: Node | undefined): number {
  const declaration = statement && "declaration" in statement ? statement.declaration : statement;
  const decorator = declaration && "decorators" in declaration ? declaration.decorators?.[0] : undefined;
  return Math.min(statement?.start ?? 0, decorator?.start ?? Number.POSITIVE_INFINITY);
}

export function skipTest({ call }: DeclaredTest): Edit {
  const keyword = namesOf(call.callee)[0]?.replace(/^[xf]/, "");
  return { start: call.start, end: call.end, text: `${keyword}.skip("skipped ${call.start}", () => {})` };
}

/**
 * Edits that make every function return at once: always, or only while the body of a test marked by `markTestBody`
 * runs.
 */
export function emptyFunctions({ program }: Syntax, when: "always" | "in tests"): Edit[] {
  const condition = when === "always" ? "Math.max(1)" : IN_TEST;
  const edits: Edit[] = [];
  descend(program, true, (node) => {
    const body = bodyOf(node);
    if (body?.type === "BlockStatement") {
      const first = body.body.find((statement) => !("directive" in statement && statement.directive));
      if (first) edits.push(insertion(startOf(first), `;if (${condition}) return;`));
    } else if (body) edits.push(insertion(body.start, `${condition} ? void 0 : (`), insertion(body.end, ")"));
    return true;
  });
  return edits;
}

/** Sets a variable for as long as the test's own body runs. The processes that it starts inherit it. */
export function markTestBody({ call }: DeclaredTest): Edit[] {
  const body = call.arguments.map(bodyOf).findLast((each) => each !== undefined);
  if (!body) return [];
  const open = `{ process.env.PROVISO_EMPTIED = "1"; try `;
  const close = " finally { delete process.env.PROVISO_EMPTIED; } }";
  if (body.type === "BlockStatement") return [insertion(body.start, open), insertion(body.end, close)];
  return [insertion(body.start, `(() => ${open}{ return (`), insertion(body.end, `); }${close})()`)];
}

export function bodyOf(node: Node): Node | undefined {
  return isFunction(node) && "body" in node ? ((node.body as Node | null) ?? undefined) : undefined;
}

const PYTHON_FUNCTION =
  /^([ \t]*(?:async )?def \w+\((?:[^()]|\([^()]*\))*\)[^:\n]*:[ \t]*(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*)([ \t]+)/gm;

/** The same for Python, where pytest itself says whether a test is in its own body. */
export function emptyPythonFunctions(text: string, when: "always" | "in tests"): string {
  const inTest = `__import__("os").environ.get("PYTEST_CURRENT_TEST", "").endswith("(call)")`;
  return text.replace(PYTHON_FUNCTION, `$1$2if ${when === "always" ? "True" : inTest}: return\n$2`);
}
