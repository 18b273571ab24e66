// Resolves each identifier of a file to the variable that it names, or else to a global.
//
// In `const a = 1; f(a)`, the second `a` refers to the declared variable, and `f` is free. One walk declares the names
// and collects the references, which are only looked up afterwards, because a declaration may follow its use. Types and
// `declare`s bind nothing, since they are gone at run time.
//
// This is the one scope analysis of oxc's tree. Lowering to the IR tracks its own names as it goes, in
// `functions/context.ts`.
import type { Node, Program } from "oxc-parser";
import { descend, isWrapper } from "./nodes.js";

/** A node with its ancestors. */
export interface NodePath {
  node: Node;
  /** Its field in the parent. */
  key: string;
  parent?: NodePath;
}

/** A variable, with the identifiers that declare it and those that use it. */
export interface Declared {
  name: string;
  isTopLevel: boolean;
  bindings: NodePath[];
  references: NodePath[];
}

export interface Scopes {
  /** Every place that remains at run time, in source order. */
  places: NodePath[];
  /** The identifiers that name a global. */
  free: NodePath[];
  /** The variable that each other identifier declares or names. */
  declarations: Map<Node, Declared>;
}

interface LexicalScope {
  names: Map<string, Declared>;
  outer?: LexicalScope;
  /** `var`s stop here. */
  hoists?: boolean;
}

interface Context {
  scope: LexicalScope;
  place?: NodePath;
  /** Inside a pattern: the scope that its names go to. */
  binds?: LexicalScope;
}

const TYPE_FIELDS = /^(?:typeAnnotation|typeParameters|typeArguments|superTypeArguments|returnType|implements)$/;
const ERASED =
  /^TS(?:InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|EmptyBodyFunctionExpression)$/;
const FUNCTION = /^(?:FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/;
const BLOCK = /^(?:BlockStatement|For(?:In|Of)?Statement|SwitchStatement|CatchClause|ClassExpression|TSEnumBody)$/;
const NO_REFERENCE = /^(?:label|imported|exported|meta)$/;

export function readScopes(program: Program): Scopes {
  const places: NodePath[] = [];
  const declarations = new Map<Node, Declared>();
  const references: [string, NodePath, LexicalScope][] = [];
  descend<Context>(program, { scope: { names: new Map(), hoists: true } }, (node, context, key) => {
    if (TYPE_FIELDS.test(key) || isErased(node)) return undefined;
    const place = { node, key, parent: context.place };
    places.push(place);
    const parent = context.place?.node;
    // A method's decorators and what a switch is over lie outside the scope that follows them.
    const outside = key === "discriminant" || (key === "decorators" && context.binds !== undefined);
    const scope = outside ? (context.scope.outer ?? context.scope) : context.scope;
    const binds = bindingScope(place, scope, context.binds);
    if (node.type === "Identifier") {
      if (binds) {
        const declared = declare(binds, node.name);
        declared.bindings.push(place);
        declarations.set(node, declared);
      } else if (!isLabel(key, parent)) references.push([node.name, place, scope]);
    }
    const hoists =
      /^(?:StaticBlock|TSModuleBlock)$/.test(node.type) || (key === "body" && FUNCTION.test(parent?.type ?? ""));
    const opens = hoists || FUNCTION.test(node.type) || BLOCK.test(node.type);
    const inner = opens ? { names: new Map<string, Declared>(), outer: scope, hoists } : scope;
    const hasArguments = FUNCTION.test(node.type) && node.type !== "ArrowFunctionExpression";
    if (hasArguments) declare(inner, "arguments");
    return { scope: inner, place, binds };
  });
  const free: NodePath[] = [];
  for (const [name, place, scope] of references) {
    const declared = lookUp(scope, name);
    (declared?.references ?? free).push(place);
    if (declared) declarations.set(place.node, declared);
  }
  return { places, free, declarations };
}

function declare({ names, outer }: LexicalScope, name: string): Declared {
  const declared = names.get(name) ?? { name, isTopLevel: outer === undefined, bindings: [], references: [] };
  names.set(name, declared);
  return declared;
}

function lookUp(from: LexicalScope, name: string): Declared | undefined {
  let scope: LexicalScope | undefined = from;
  while (scope && !scope.names.has(name)) scope = scope.outer;
  return scope?.names.get(name);
}

/** The place of an expression with the casts and the `!` around it. */
export function outermost(from: NodePath): NodePath {
  let place = from;
  while (place.parent && isWrapper(place.parent.node)) place = place.parent;
  return place;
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
  const isTypeOnly = importKind === "type" || exportKind === "type";
  return ERASED.test(node.type) || declare === true || isTypeOnly || reexport;
}

/** The scope in which a name at this place would be declared, if it is a place for declaring. */
function bindingScope(
  { key, parent }: NodePath,
  scope: LexicalScope,
  inherited: LexicalScope | undefined,
): LexicalScope | undefined {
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
