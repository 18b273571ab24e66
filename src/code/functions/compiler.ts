// Gives access to the TypeScript compiler that ts-morph bundles, with a few helpers for its syntax tree.
//
// Importing this file loads the compiler, which is slow. So only code that is about to read a function may import it.
import type { ts as TS } from "ts-morph";
import { loadDependency } from "../../base/platform/install.js";
import { charge, stopIfOutOfWork } from "../../base/platform/work.js";

export type { TS };
export const ts: typeof TS = loadDependency<{ ts: typeof TS }>("ts-morph").ts;

/** The work charged to the budget for parsing a file, and for the analyses that follow. */
const WORK_PER_CHARACTER = 4;

export function parse(file: string, text: string): TS.SourceFile {
  stopIfOutOfWork();
  charge(text.length * WORK_PER_CHARACTER);
  const options = { languageVersion: ts.ScriptTarget.ESNext, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  return ts.createSourceFile(file, text, options, false, /\.json$/.test(file) ? ts.ScriptKind.JS : undefined);
}

export function syntaxErrorOf(source: TS.SourceFile): { message: string; start: number } | undefined {
  const [first] = (source as unknown as { parseDiagnostics: TS.DiagnosticWithLocation[] }).parseDiagnostics;
  return first && { message: ts.flattenDiagnosticMessageText(first.messageText, " "), start: first.start };
}

export function hasModifier(node: TS.Node, kind: TS.SyntaxKind): boolean {
  return (node as { modifiers?: readonly TS.Node[] }).modifiers?.some((modifier) => modifier.kind === kind) ?? false;
}

/** The expression inside any parentheses, `as`, `satisfies`, `!` and type arguments. */
export function unwrapped(node: TS.Expression): TS.Expression {
  let inner = node;
  while (
    ts.isParenthesizedExpression(inner) ||
    ts.isAssertionExpression(inner) ||
    ts.isSatisfiesExpression(inner) ||
    ts.isNonNullExpression(inner) ||
    ts.isExpressionWithTypeArguments(inner)
  )
    inner = inner.expression;
  return inner;
}

/** Whether a statement leaves nothing behind when types are erased. */
export function isErased(node: TS.Statement): boolean {
  if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEmptyStatement(node)) return true;
  if (hasModifier(node, ts.SyntaxKind.DeclareKeyword)) return true;
  if (ts.isFunctionDeclaration(node)) return !node.body;
  if (!ts.isModuleDeclaration(node)) return false;
  return !node.body || (ts.isModuleBlock(node.body) && node.body.statements.every(isErased));
}
