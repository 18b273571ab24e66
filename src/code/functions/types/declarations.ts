// Finds the declaration that a type's name refers to, through imports and re-exports.
import type { Snapshot } from "../../../repo/snapshot.js";
import { resolverFor } from "../../resolve/resolver.js";
import { type TS, ts } from "../compiler.js";

export type TypeDeclaration =
  TS.TypeAliasDeclaration | TS.InterfaceDeclaration | TS.EnumDeclaration | TS.ClassDeclaration;

const TREES_KEPT = 32;
const trees = new Map<string, TS.SourceFile>();

export class Declarations {
  constructor(readonly snapshot: Snapshot) {}

  /** With parents and JSDoc, which lowering does without. */
  tree(file: string): TS.SourceFile {
    const key = `${this.snapshot.entry(file)?.id} ${file}`;
    const tree =
      trees.get(key) ?? ts.createSourceFile(file, this.snapshot.text(file) ?? "", ts.ScriptTarget.ESNext, true);
    if (trees.size > TREES_KEPT) trees.clear();
    trees.set(key, tree);
    return tree;
  }

  /** Several, if an interface is declared in parts. */
  find(file: string, name: string): TypeDeclaration[] {
    return this.#search(file, name, (statements) => statements.filter(isTypeDeclaration));
  }

  /** The top-level constant or enum that a name stands for, unless a parameter may hide it. */
  value(name: TS.Identifier): TS.VariableDeclaration | TS.EnumDeclaration | undefined {
    const isHidden = ts.findAncestor(
      name,
      (node) =>
        ts.isModuleBlock(node) ||
        ts.isBlock(node) ||
        (ts.isFunctionLike(node) && node.parameters.some((each) => each.name.getText() === name.text)),
    );
    const found = this.#search(name.getSourceFile().fileName, name.text, (statements) =>
      statements.flatMap((node): (TS.VariableDeclaration | TS.EnumDeclaration)[] => {
        if (ts.isEnumDeclaration(node)) return [node];
        return ts.isVariableStatement(node) ? [...node.declarationList.declarations] : [];
      }),
    );
    return isHidden || found.length > 1 ? undefined : found[0];
  }

  #search<T extends TS.NamedDeclaration>(
    file: string,
    name: string,
    declared: (statements: readonly TS.Statement[]) => T[],
    seen: Set<string> = new Set(),
  ): T[] {
    if (seen.has(`${file}#${name}`)) return [];
    seen.add(`${file}#${name}`);
    const { statements } = this.tree(file);
    const own = declared(statements).filter((node) => node.name?.getText() === name);
    if (own.length > 0) return own;
    for (const node of statements) {
      const list = ts.isImportDeclaration(node)
        ? node.importClause?.namedBindings
        : ts.isExportDeclaration(node) && node.exportClause;
      const isStar = ts.isExportDeclaration(node) && !node.exportClause;
      const element =
        list && "elements" in list ? [...list.elements].find((each) => each.name.text === name) : undefined;
      if (!element && !isStar) continue;
      const { moduleSpecifier } = node as TS.ExportDeclaration;
      const source = moduleSpecifier ? this.#fileFor(file, moduleSpecifier) : file;
      const found = source ? this.#search(source, element?.propertyName?.text ?? name, declared, seen) : [];
      if (found.length > 0) return found;
    }
    return [];
  }

  #fileFor(importer: string, specifier: TS.Expression): string | undefined {
    const { targets } = resolverFor(this.snapshot).resolve(
      importer,
      ts.isStringLiteral(specifier) ? specifier.text : "",
    );
    return targets.find(({ kind }) => kind === "file" || kind === "declaration")?.name;
  }
}

function isTypeDeclaration(node: TS.Statement): node is TypeDeclaration {
  return (
    ts.isTypeAliasDeclaration(node) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isClassDeclaration(node)
  );
}

/** Whether a function or a namespace around a type's name declares it, and so hides any at the top level. */
export function isDeclaredLocally(name: TS.Identifier): boolean {
  const declares = (node: TS.Node): boolean =>
    (ts.isBlock(node) || ts.isModuleBlock(node)) &&
    node.statements.some((each) => isTypeDeclaration(each) && each.name?.text === name.text);
  return ts.findAncestor(name, declares) !== undefined;
}
