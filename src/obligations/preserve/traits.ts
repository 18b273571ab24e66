// Lists the "traits" of a function: what a framework or a caller can notice without calling it.
//
// If a trait changes, a proof that all calls behave alike is not enough. For example, Express takes a handler with four
// parameters for an error handler.

import { hasModifier, type TS, ts } from "../../code/functions/compiler.js";
import { isLegacy } from "../../code/functions/decorators.js";
import type { Linked } from "../../code/functions/link.js";
import { type Module, nameOf } from "../../code/functions/module.js";
import { keyOf } from "../../code/functions/nodes.js";
import { Declarations } from "../../code/functions/types/declarations.js";
import { functionAt } from "../../code/functions/types/signature.js";
import { folderOf } from "../../code/resolve/paths.js";
import { decoratorsIn, partsOf } from "../../ir/decorators.js";
import { meaningOf } from "../../ir/meaning.js";
import type { Class, ClassMember, Expr, Fn, Statement } from "../../ir/syntax.js";
import { arityOf, mentionsThis, nodesIn, walk } from "../../ir/walk.js";
import type { Version } from "./versions.js";

const MAX_TRAITS_SHOWN = 3;
/** Methods that the language calls implicitly. */
export const IMPLICIT_MEMBER: RegExp = /^(toString|valueOf|toJSON|then|next|return|throw)$/;
const MODEL_WORD = /^(\w*Entity|\w*Model|Table|Schema|ObjectType|InputType)$/;
/** Nest and Angular call these on a decorated class. */
const LIFECYCLE_HOOK =
  /^(on(Module|Application)[A-Z]|beforeApplicationShutdown$|ng[A-Z]|configure$|afterInit$|handle(Connection|Disconnect)$)/;

/** Such as "it no longer takes 4 parameters, and now takes 3 parameters". Nothing if the lists hold the same. */
export function traitChange(before: readonly string[] = [], after: readonly string[] = []): string | undefined {
  const lost = before.filter((trait) => !after.includes(trait)).map((trait) => `no longer ${trait}`);
  const gained = after.filter((trait) => !before.includes(trait)).map((trait) => `now ${trait}`);
  const changes = [...new Set([...lost, ...gained])];
  const rest = changes.length > MAX_TRAITS_SHOWN ? `, among ${changes.length} such changes` : "";
  return changes.length > 0 ? `it ${changes.slice(0, MAX_TRAITS_SHOWN).join(", and ")}${rest}` : undefined;
}

/** The directives, such as `"use server"`. `"use strict"` is left out, since lowering takes account of it. */
function directivesAmong(statements: readonly Statement[]): string[] {
  return statements.flatMap((each) => {
    const text = each.kind === "expression" ? keyOf(each.expr) : undefined;
    return text?.startsWith("use ") && text !== "use strict" ? `has the directive ${JSON.stringify(text)}` : [];
  });
}

/** The directives of all the functions in some code. A repeated one is numbered, so that losing a copy is noticed. */
export function directivesIn(code: unknown): string[] {
  const all: string[] = [];
  walk(code, (expr) => {
    const methods = expr.kind === "class" ? expr.members.flatMap((each) => (each.kind === "field" ? [] : each.fn)) : [];
    for (const { body } of expr.kind === "function" ? [expr.fn] : methods) all.push(...directivesAmong(body));
  });
  return all.map((text, index) => {
    const count = all.slice(0, index + 1).filter((each) => each === text).length;
    return count === 1 ? text : `${text} ${count} times`;
  });
}

/** The number of parameters of a function that is passed to a call. */
export function handlerTraits({ modules }: Version, handler: Expr): string[] {
  const value = handler.kind === "binding" ? modules.definition(handler.id).value : handler;
  const count = value.kind === "function" ? arityOf(value.fn) : undefined;
  return count === undefined ? [] : [`takes ${count} ${count === 1 ? "parameter" : "parameters"}`];
}

const declarationOf = ({ modules }: Version, fn: Fn): TS.FunctionLikeDeclaration | undefined =>
  functionAt(new Declarations(modules.snapshot).tree(fn.at.file), fn);

/** A type as decorator metadata records it. A class that is imported only as a type does not exist at run time. */
function runtimeName(type: TS.TypeNode | undefined): string {
  if (!type || !ts.isTypeReferenceNode(type)) return type?.getText().replace(/\s+/g, " ") ?? "any";
  const name = type.typeName.getText();
  const isTypeOnly = type.getSourceFile().statements.some((statement) => {
    const clause = ts.isImportDeclaration(statement) ? statement.importClause : undefined;
    const listed =
      clause?.namedBindings && ts.isNamedImports(clause.namedBindings) ? clause.namedBindings.elements : [];
    const imports = [...listed, ...(clause ? [clause] : [])].filter((each) => each.name?.text === name);
    return imports.some(ts.isTypeOnlyImportDeclaration);
  });
  return isTypeOnly ? `type ${name}` : name;
}

/** With `emitDecoratorMetadata`, parameter types exist at run time, and Nest injects and validates by them. */
function declaredTypes(version: Version, fn: Fn): string {
  const parameters = declarationOf(version, fn)?.parameters ?? [];
  return `declares the types \`(${parameters.map(({ type }) => runtimeName(type)).join(", ")})\` to decorators`;
}

/** An ORM takes the type of a column from that of its decorated field. */
function declaredFieldTypes({ modules }: Version, { at }: Class): string[] {
  const traits: string[] = [];
  const visit = (node: TS.Node): void => {
    if (node.end < at.start || node.pos > at.end) return;
    if (!ts.isPropertyDeclaration(node)) ts.forEachChild(node, visit);
    else if (node.pos >= at.start && ts.getDecorators(node)?.length)
      traits.push(`declares \`${node.name.getText()}: ${runtimeName(node.type)}\` to decorators`);
  };
  visit(new Declarations(modules.snapshot).tree(at.file));
  return traits;
}

/** The properties that a static method reads from `this`, which a subclass may override. */
function readsFromSubclass({ body }: Fn): string[] {
  const names = new Set<string>();
  walk(body, (expr) => {
    if (expr.kind === "member" && expr.object.kind === "this") names.add(keyOf(expr.key) ?? "[…]");
  });
  return [...names].map((name) => `reads \`${name}\` from the class that it is called on`);
}

export function memberTraits(version: Version, member: ClassMember): string[] {
  if (member.kind !== "field")
    return [
      ...(member.decorators ? [declaredTypes(version, member.fn)] : []),
      ...(member.static ? readsFromSubclass(member.fn) : []),
    ];
  const isBound = member.value?.kind === "function" && member.value.fn.arrow && mentionsThis(member.value.fn.body);
  return isBound ? ["keeps its `this` when it is passed on"] : [];
}

/** A router tries a controller's routes in the order of their methods, so `:id` before `me` takes the requests for both. */
function routeOrder({ members }: Class): string[] {
  const routes = members
    .flatMap(({ decorators = [] }) => decorators.filter(({ parameter }) => parameter === undefined))
    .flatMap(({ expr }) => {
      const { root, args } = partsOf(expr);
      const path = args[0] && keyOf(args[0]);
      return path === undefined ? [] : { verb: meaningOf(root), path, segments: path.split("/").filter(Boolean) };
    });
  const isWildcard = (segment = ""): boolean => /^[:*{]/.test(segment);
  const overlap = (one: string[], other: string[]): boolean =>
    [...one, ...other].some(isWildcard) &&
    (one.length === other.length || [...one, ...other].some((segment) => segment.includes("*"))) &&
    one.every((segment, i) => segment === other[i] || i >= other.length || isWildcard(segment) || isWildcard(other[i]));
  return routes.flatMap((first, index) =>
    routes
      .slice(index + 1)
      .filter(({ verb, segments }) => verb === first.verb && overlap(first.segments, segments))
      .map(({ path }) => `tries the route \`${first.path}\` before \`${path}\``),
  );
}

/** A package's class may read its heirs' static fields, and a field or a constructor may undo what it sets up. */
function declarationsForParent({ modules }: Version, { members, construct, at }: Class): string[] {
  const text = modules.snapshot.text(at.file) ?? "";
  const fields = members.flatMap((member) => {
    if (member.kind !== "field" || member.private || member.value?.kind === "function") return [];
    const name = keyOf(member.key);
    if (!member.static) return `has a field \`${name}\` that may hide its parent's`;
    const value = member.value ? text.slice(member.value.at.start, member.value.at.end) : "undefined";
    return `sets \`static ${name} = ${value.replace(/\s+/g, " ").replaceAll("'", '"')}\``;
  });
  return construct ? [...fields, "has a constructor of its own"] : fields;
}

/** Code that finds files from where it lies: `__dirname`, `import.meta.url`, `require.resolve`, or a computed import. */
export const READS_ITS_FOLDER: RegExp =
  /\b__(?:dir|file)name\b|\bimport\.meta\.(?:url|dirname|filename|glob|resolve)|\brequire\.(?:resolve|context)\(|\b(?:import|require)\(\s*(?:`\.[^`]*\$\{|["']\.[^"']*["']\s*\+)/;

export const folderTrait = (file: string): string => `finds files from the folder \`${folderOf(file) || "."}\``;

/** One trait for each folder in which a part of a program does so. */
export function foldersReadBy({ program, modules }: Linked): string[] {
  return Object.values(program.bindings).flatMap(({ value: { at } }) => {
    const source = modules.snapshot.text(at.file)?.slice(at.start, at.end) ?? "";
    return READS_ITS_FOLDER.test(source) ? folderTrait(at.file) : [];
  });
}

export const fileDirectives = ({ units }: Module): string[] => directivesAmong(units.flatMap(({ effects }) => effects));

/** An ORM or a GraphQL library names a table or a type after its class. */
export function modelNamesIn(code: unknown): string[] {
  const isModel = (expr: Expr | undefined): boolean => {
    const { root, members } = expr ? partsOf(expr) : { root: undefined, members: [] };
    const own = root?.kind === "binding" ? nameOf(root.id) : root?.kind === "outside" && root.path.at(-1);
    return MODEL_WORD.test(members.at(-1) ?? (own || ""));
  };
  return nodesIn(code).flatMap((node) => {
    const marks = node.kind === "class" ? [node.parent, ...(node.decorators ?? []).map(({ expr }) => expr)] : [];
    return node.kind === "class" && marks.some(isModel) ? `has a model that is named \`${node.name}\`` : [];
  });
}

/** The members that run although no tracked code names them. */
function implicitMembers({ members, decorators }: Class): string[] {
  return members.flatMap(({ key, kind }) => {
    const name = keyOf(key) ?? (key.kind === "member" ? `[Symbol.${keyOf(key.key)}]` : "");
    const isHook = decorators !== undefined && kind === "method" && LIFECYCLE_HOOK.test(name);
    const isImplicit = IMPLICIT_MEMBER.test(name) || name.startsWith("[");
    return isImplicit || isHook ? `has \`${name}\`, which is called without being named` : [];
  });
}

/** A parent class from a package may call any method of its subclass, so each new method may be an override. */
export function classTraits(version: Version, node: Class, hasForeignParent: boolean): string[] {
  const mayOverride = (member: ClassMember): boolean => {
    const declaration = member.kind === "field" || member.private ? undefined : declarationOf(version, member.fn);
    return declaration !== undefined && !hasModifier(declaration, ts.SyntaxKind.PrivateKeyword);
  };
  const methods = hasForeignParent ? node.members.filter(mayOverride) : [];
  const hasMetadata = decoratorsIn(node).length > 0 && isLegacy(version.modules, node);
  return [
    ...methods.map(({ key }) => `has a method \`${keyOf(key) ?? "[…]"}\` that may override its parent's`),
    ...(hasMetadata && node.decorators && node.construct ? [declaredTypes(version, node.construct)] : []),
    ...(hasMetadata ? declaredFieldTypes(version, node) : []),
    ...(hasForeignParent ? declarationsForParent(version, node) : []),
    ...modelNamesIn(node),
    ...routeOrder(node),
    ...implicitMembers(node),
  ];
}

/** The order of keys in exported data can decide how a database sorts, as in `{ createdAt: "desc", id: "asc" }`. */
export function keyOrderTraits(data: unknown): string[] {
  return nodesIn(data).flatMap((node) => {
    if (node.kind !== "object") return [];
    const keys = node.members.flatMap((member) => (member.kind === "spread" ? [] : (keyOf(member.key) ?? [])));
    return keys.length > 1 ? `has the keys \`${keys.join(", ")}\` in that order` : [];
  });
}
