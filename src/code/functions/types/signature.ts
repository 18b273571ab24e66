// Reads a function's parameter types from its own annotations.
//
// `preserve`, `diff` and `draft` use them to choose inputs. A contract never trusts them, since it has types of its
// own.
import type { Fn, Program } from "../../../ir/syntax.js";
import type { Param, Type } from "../../../ir/type.js";
import { mentionsThis, walk } from "../../../ir/walk.js";
import { hasModifier, type TS, ts } from "../compiler.js";
import type { Linked } from "../link.js";
import { functionIn } from "../listing.js";
import { nameOf } from "../module.js";
import { PART } from "../parts.js";
import { UNKNOWN } from "./algebra.js";
import { Converter, type Usage } from "./convert.js";
import { Declarations } from "./declarations.js";

const MAX_PARENTS = 8;

export interface Signature {
  fn: Fn;
  /** An instance method's first is `this`. */
  params: Param[];
  /** Absent unless it is annotated, and can be read. */
  result?: Type;
  /** The annotations of inputs that had to be widened. */
  widened: string[];
  /**
   * Set for a class whose fields a caller cannot set freely. `fields` lists those that the function uses, as `name:
   * initial value`.
   */
  guarded?: { name: string; fields: string[] };
}

/** Nothing if the function is made by a call, and so has no annotations of its own. */
export function signatureOf({ modules, entry, program }: Linked, successor?: Program): Signature | undefined {
  const fn =
    entry.path.length > 0 ? undefined : functionIn(modules, modules.definition(entry.id).value, program.method);
  if (!fn) return undefined;
  const declarations = new Declarations(modules.snapshot);
  const node = functionAt(declarations.tree(fn.at.file), fn);
  const constructs = program.method?.name === "constructor";
  if (!node || node.getEnd() !== fn.at.end)
    return (constructs || nameOf(entry.id) === PART) && fn.params.length === 0 && !fn.rest
      ? { fn, params: [], widened: [] }
      : undefined;
  const converter = new Converter(declarations, usageIn([program, successor]));
  const contextual =
    ts.isVariableDeclaration(node.parent) && node.parent.type ? converter.type(node.parent.type) : undefined;
  const params = converter.params(node.parameters).map((param, index) => {
    const inherited = contextual?.kind === "function" && !node.parameters[index]?.type && contextual.params[index];
    return inherited ? { ...inherited, name: param.name } : param;
  });
  let guarded: Signature["guarded"];
  const owner = ts.findAncestor(node, ts.isClassLike);
  if (owner && !constructs && program.method?.static === false && params[0]?.name !== "this") {
    const fields = withInherited(declarations, owner);
    // A class that declares no fields may still have some, which its constructor or a package's class sets.
    const isOpen = fields.length === 0 && mentionsThis(fn);
    const type = (!isOpen && converter.object(fields)) || UNKNOWN;
    params.unshift({ name: "this", type });
    if (isOpen) converter.widened.push(owner.name?.text ?? "this");
    if (guardsItsState(owner))
      guarded = { name: owner.name?.text ?? "this", fields: firstValues(fields, type, converter.usage) };
  } else if (nameOf(entry.id) === PART && !fn.arrow && mentionsThis(fn) && params[0]?.name !== "this")
    params.unshift({ name: "this", type: UNKNOWN });
  const isOverloaded = ts.isFunctionDeclaration(node) && siblings(node).length > 1;
  if (isOverloaded && params.some(({ type }) => type.kind === "unknown")) converter.widened.push("its overloads");
  const widened = [...converter.widened];
  const annotation = node.type ?? ts.getJSDocReturnType(node);
  const result = annotation && converter.type(annotation);
  return { fn, params, widened, guarded, result: converter.widened.length > widened.length ? undefined : result };
}

export function functionAt(tree: TS.SourceFile, { at }: Fn): TS.FunctionLikeDeclaration | undefined {
  const visit = (node: TS.Node): TS.FunctionLikeDeclaration | undefined => {
    if (node.pos > at.start || node.end < at.end) return undefined;
    return ts.isFunctionLike(node) && node.getStart() === at.start
      ? (node as TS.FunctionLikeDeclaration)
      : ts.forEachChild(node, visit);
  };
  return visit(tree);
}

function siblings(node: TS.FunctionDeclaration): TS.Statement[] {
  return node
    .getSourceFile()
    .statements.filter((each) => ts.isFunctionDeclaration(each) && each.name?.text === node.name?.text);
}

function fieldsOf({ members }: TS.ClassLikeDeclaration): (TS.PropertyDeclaration | TS.ParameterDeclaration)[] {
  const construct = members.filter(ts.isConstructorDeclaration).find(({ body }) => body);
  const declared = construct?.parameters.filter((each) => ts.isParameterPropertyDeclaration(each, construct)) ?? [];
  const isMethod = ({ type, initializer }: TS.PropertyDeclaration): boolean =>
    !type && !!initializer && ts.isArrowFunction(initializer);
  const fields = members
    .filter(ts.isPropertyDeclaration)
    .filter((each) => ts.isMemberName(each.name) && !isMethod(each));
  return [...fields.filter((each) => !hasModifier(each, ts.SyntaxKind.StaticKeyword)), ...declared];
}

function withInherited(
  declarations: Declarations,
  node: TS.ClassLikeDeclaration,
  depth = MAX_PARENTS,
): ReturnType<typeof fieldsOf> {
  const name = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0]?.expression;
  const [parent] = name && depth > 0 ? declarations.find(node.getSourceFile().fileName, name.getText()) : [];
  const own = fieldsOf(node);
  const inherited = parent && ts.isClassDeclaration(parent) ? withInherited(declarations, parent, depth - 1) : [];
  return [...own, ...inherited.filter((field) => !own.some((each) => each.name.getText() === field.name.getText()))];
}

/** Whether some combinations of its fields may be out of a caller's reach. */
function guardsItsState({ members, heritageClauses }: TS.ClassLikeDeclaration): boolean {
  const { PrivateKeyword, ProtectedKeyword, ReadonlyKeyword, ExtendsKeyword } = ts.SyntaxKind;
  const isGuarded = (field: TS.PropertyDeclaration): boolean =>
    !ts.isIdentifier(field.name) ||
    [PrivateKeyword, ProtectedKeyword, ReadonlyKeyword].some((modifier) => hasModifier(field, modifier));
  const guards = (member: TS.ClassElement): boolean => {
    if (ts.isConstructorDeclaration(member)) return !!member.body?.statements.length;
    if (ts.isPropertyDeclaration(member)) return isGuarded(member);
    return member.name !== undefined && ts.isPrivateIdentifier(member.name);
  };
  return heritageClauses?.some(({ token }) => token === ExtendsKeyword) || members.some(guards);
}

/** The fields of plain data that the code uses, as they are written before anything has changed them. */
function firstValues(fields: ReturnType<typeof fieldsOf>, type: Type, { mentioned }: Usage): string[] {
  const properties = type.kind === "object" ? type.properties : [];
  const isData = (name: string): boolean =>
    properties.some((each) => each.name === name && !/^(unknown|function)$/.test(each.type.kind));
  return fields
    .filter(
      (field) => ts.isPropertyDeclaration(field) && mentioned.has(field.name.getText()) && isData(field.name.getText()),
    )
    .map(({ name, initializer }) => `${name.getText()}: ${initializer?.getText() ?? "?"}`);
}

export function usageIn(program: unknown): Usage {
  const usage = { mentioned: new Set<unknown>(), flags: false };
  walk(program, (expr) => {
    if (expr.kind === "literal") usage.mentioned.add(expr.value);
    if (expr.kind === "binary" || expr.kind === "assign") usage.flags ||= /^[&|^]$/.test(expr.operator ?? "");
  });
  return usage;
}
