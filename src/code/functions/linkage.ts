// Reads a module's imports and re-exports, in ES and in CommonJS form, for linking.
//
// `code/imports` reads imports too, but only to say which files depend on which. Linking needs each imported name as
// well, and the nodes of TypeScript's tree that declare it.
import { type TS, ts, unwrapped } from "./compiler.js";
import type { Import, Module } from "./module.js";

/**
 * Fills in the module's imports and re-exports. It returns the nodes that hold nothing else, which lowering can skip.
 */
export function readLinkage(source: TS.SourceFile, module: Module): Set<TS.Node> {
  const consumed = new Set<TS.Node>();
  for (const node of source.statements) {
    if (ts.isImportDeclaration(node)) readImport(node, module);
    else if (ts.isExportDeclaration(node)) readExport(node, module);
    else if (ts.isImportEqualsDeclaration(node)) {
      const reference = node.moduleReference;
      const specifier = ts.isExternalModuleReference(reference) ? textOf(reference.expression) : "";
      if (!node.isTypeOnly) module.imports.set(node.name.text, { specifier, name: "*", style: "require" });
    } else {
      if (ts.isVariableStatement(node) && !node.modifiers)
        for (const each of node.declarationList.declarations) if (readRequire(each, module)) consumed.add(each);
      const prelude = ts.isExpressionStatement(node) && required(node.expression);
      if (!prelude) continue;
      module.preludes.push(prelude);
    }
    consumed.add(node);
  }
  return consumed;
}

const textOf = (node: TS.Node): string => (ts.isStringLiteralLike(node) ? node.text : "");

function readImport({ importClause: clause, moduleSpecifier }: TS.ImportDeclaration, module: Module): void {
  const from = (name: string): Import => ({ specifier: textOf(moduleSpecifier), name, style: "import" });
  const named = clause?.namedBindings;
  const hasEmptyBraces = named && ts.isNamedImports(named) && named.elements.length === 0;
  const isOnlyForEffect = !clause || (!clause.name && hasEmptyBraces);
  if (isOnlyForEffect) module.preludes.push(from("*"));
  if (!clause || clause.phaseModifier === ts.SyntaxKind.TypeKeyword) return;
  if (clause.name) module.imports.set(clause.name.text, from("default"));
  if (named && ts.isNamespaceImport(named)) module.imports.set(named.name.text, from("*"));
  else
    for (const { isTypeOnly, name, propertyName } of named?.elements ?? [])
      if (!isTypeOnly) module.imports.set(name.text, from((propertyName ?? name).text));
}

function readExport({ exportClause, moduleSpecifier, isTypeOnly }: TS.ExportDeclaration, module: Module): void {
  if (isTypeOnly) return;
  const from = (name: string): Import | string =>
    moduleSpecifier ? { specifier: textOf(moduleSpecifier), name, style: "import" } : name;
  if (!exportClause) module.stars.push(moduleSpecifier ? textOf(moduleSpecifier) : "");
  else if (ts.isNamespaceExport(exportClause)) module.exports.set(exportClause.name.text, from("*"));
  else
    for (const { isTypeOnly, name, propertyName } of exportClause.elements)
      if (!isTypeOnly) module.exports.set(name.text, from((propertyName ?? name).text));
}

/** `require("a")` or `require("a").b`. */
function required(written: TS.Expression): Import | undefined {
  const node = unwrapped(written);
  if (ts.isPropertyAccessExpression(node)) {
    const whole = required(node.expression);
    return whole?.name === "*" ? { ...whole, name: node.name.text } : undefined;
  }
  if (!ts.isCallExpression(node) || !isName(node.expression, "require")) return undefined;
  const specifier = node.arguments[0] && textOf(node.arguments[0]);
  return specifier ? { specifier, name: "*", style: "require" } : undefined;
}

function readRequire({ name, initializer }: TS.VariableDeclaration, module: Module): boolean {
  const source = initializer && required(initializer);
  if (!source) return false;
  if (ts.isIdentifier(name)) module.imports.set(name.text, source);
  else {
    if (!ts.isObjectBindingPattern(name) || source.name !== "*") return false;
    const pairs = name.elements.map((each) =>
      each.initializer || each.dotDotDotToken
        ? []
        : [each.name, each.propertyName ?? each.name].filter(ts.isIdentifier),
    );
    if (pairs.some((pair) => pair.length < 2)) return false;
    for (const [local, key] of pairs as [TS.Identifier, TS.Identifier][])
      module.imports.set(local.text, { ...source, name: key.text });
  }
  return true;
}

export const isName = (node: TS.Node, name: string): boolean => ts.isIdentifier(node) && node.text === name;

/** `module.exports = value`, or with a name `exports.name = value` or `module.exports.name = value`. */
export function exportedPlace(
  node: TS.Statement,
  shadowed: ReadonlySet<string>,
): { name?: string; value: TS.Expression } | undefined {
  if (!ts.isExpressionStatement(node) || shadowed.has("module") || shadowed.has("exports")) return undefined;
  const { expression } = node;
  if (!ts.isBinaryExpression(expression) || expression.operatorToken.kind !== ts.SyntaxKind.EqualsToken)
    return undefined;
  const isWhole = (place: TS.Node): boolean =>
    ts.isPropertyAccessExpression(place) && isName(place.expression, "module") && place.name.text === "exports";
  const { left, right: value } = expression;
  if (isWhole(left)) return { value };
  const named = ts.isPropertyAccessExpression(left) && (isName(left.expression, "exports") || isWhole(left.expression));
  return named ? { name: left.name.text, value } : undefined;
}
