// Which names a file reads without declaring them. Types and `declare`s bind nothing, since they are gone at run time.
import type { Node, Program } from "oxc-parser";
import { descend } from "../nodes.js";

/** A node with its way up the tree. */
export interface Place {
  node: Node;
  /** Its field in the parent. */
  key: string;
  parent?: Place;
}

interface Scope {
  names: Set<string>;
  outer?: Scope;
  /** `var`s stop here. */
  hoists?: boolean;
}

interface Context {
  scope: Scope;
  place?: Place;
  /** Inside a pattern: the scope that its names go to. */
  binds?: Scope;
}

const TYPE_FIELDS = /^(?:typeAnnotation|typeParameters|typeArguments|superTypeArguments|returnType|implements)$/;
const ERASED =
  /^TS(?:InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|EmptyBodyFunctionExpression)$/;
const FUNCTION = /^(?:FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/;
const BLOCK = /^(?:BlockStatement|For(?:In|Of)?Statement|SwitchStatement|CatchClause|ClassExpression|TSEnumBody)$/;
const NO_REFERENCE = /^(?:label|imported|exported|meta)$/;

/** Every place that remains at run time, and among them the identifiers that name a global. */
export function readScopes(program: Program): { places: Place[]; free: Place[] } {
  const places: Place[] = [];
  const references: [string, Place, Scope][] = [];
  descend<Context>(program, { scope: { names: new Set(), hoists: true } }, (node, context, key) => {
    if (TYPE_FIELDS.test(key) || isErased(node)) return undefined;
    const place = { node, key, parent: context.place };
    places.push(place);
    const parent = context.place?.node;
    // A method's decorators and what a switch is over lie outside the scope that follows them.
    const outside = key === "discriminant" || (key === "decorators" && context.binds !== undefined);
    const scope = outside ? (context.scope.outer ?? context.scope) : context.scope;
    const binds = bindingScope(place, scope, context.binds);
    if (node.type === "Identifier") {
      if (binds) binds.names.add(node.name);
      else if (!isLabel(key, parent)) references.push([node.name, place, scope]);
    }
    const hoists =
      /^(?:StaticBlock|TSModuleBlock)$/.test(node.type) || (key === "body" && FUNCTION.test(parent?.type ?? ""));
    const opens = hoists || FUNCTION.test(node.type) || BLOCK.test(node.type);
    const inner = opens ? { names: new Set<string>(), outer: scope, hoists } : scope;
    const own = FUNCTION.test(node.type) && node.type !== "ArrowFunctionExpression";
    if (own) inner.names.add("arguments");
    return { scope: inner, place, binds };
  });
  return { places, free: references.filter(([name, , scope]) => !declares(scope, name)).map(([, place]) => place) };
}

function declares(from: Scope, name: string): boolean {
  for (let scope: Scope | undefined = from; scope; scope = scope.outer) if (scope.names.has(name)) return true;
  return false;
}

function isErased(node: Node): boolean {
  const { declare, importKind, exportKind } = node as { declare?: boolean; importKind?: string; exportKind?: string };
  if (node.type === "TSModuleDeclaration" && !declare) {
    const statements = node.body?.type === "TSModuleBlock" ? node.body.body : [];
    return statements.every((statement) =>
      isErased(statement.type === "ExportNamedDeclaration" ? (statement.declaration ?? statement) : statement),
    );
  }
  const reexport = node.type === "ExportNamedDeclaration" && node.source !== null;
  return ERASED.test(node.type) || declare === true || importKind === "type" || exportKind === "type" || reexport;
}

/** The scope in which a name at this place would be declared, if it is a place for declaring. */
function bindingScope({ key, parent }: Place, scope: Scope, inherited: Scope | undefined): Scope | undefined {
  const above = parent?.node;
  if (inherited) return /^(?:right|key|decorators)$/.test(key) ? undefined : inherited;
  if (key === "params" || key === "param") return scope;
  if (key === "local") return above?.type === "ExportSpecifier" ? undefined : scope;
  if (key !== "id") return undefined;
  if (above?.type === "FunctionDeclaration") return scope.outer;
  const declaration = parent?.parent?.node;
  if (above?.type !== "VariableDeclarator" || declaration?.type !== "VariableDeclaration" || declaration.kind !== "var")
    return scope;
  let hoisted = scope;
  while (!hoisted.hoists && hoisted.outer) hoisted = hoisted.outer;
  return hoisted;
}

function isLabel(key: string, parent: Node | undefined): boolean {
  if (key === "key" || key === "property") return !(parent as { computed?: boolean }).computed;
  return NO_REFERENCE.test(key) || (key === "right" && parent?.type === "TSQualifiedName");
}
