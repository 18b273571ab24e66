// The functions of a file: what each is called, and what decorates or wraps it.

import type { CallExpression, Decorator, Node } from "oxc-parser";
import { chainOf, unwrapped } from "../nodes.js";
import { type NodePath, outermost } from "../scopes.js";
import { keysOf } from "./arguments.js";
import { commonJsName, type Export } from "./exports.js";
import { type DecoratorFact, type FunctionFact, HTTP_METHOD, type Origin } from "./facts.js";
import { reachedOf, shortNameOf } from "./names.js";
import type { FileContext } from "./scanner.js";
import { isFunction, segmentOf, sourcesOf } from "./variables.js";

/** These run the function that they are handed, and give back data. */
const NO_WRAPPER =
  /\.(?:map|flatMap|filter|reduce|reduceRight|find|findLast|findIndex|some|every|forEach|sort|toSorted|from|replace|replaceAll|then|catch|finally)$/;
const MEMBER = /^(?:MethodDefinition|PropertyDefinition|AccessorProperty)$/;

interface Named {
  name: string;
  exported: boolean;
  /** What gives it the name. */
  node: Node;
  classDecorators?: Decorator[];
}

/** `within` is the index of the function around it. Only outside all functions does a wrapped one get a name. */
export function functionAt(file: FileContext, place: NodePath, within: number | undefined): FunctionFact {
  const { node } = place;
  const unwrappedFunction = { holder: outermost(place), wrappers: [], options: [] };
  const { holder, wrappers, options } = within === undefined ? climbWrappers(file, place) : unwrappedFunction;
  const named = nameAt(file, holder, within === undefined) ?? ownName(file, node);
  const shown = (named?.node as { key?: Node; id?: Node } | undefined) ?? {};
  return {
    ...file.rangeOf(node, shown.key ?? shown.id ?? node),
    name: named?.name,
    within,
    exported: named?.exported ?? false,
    lines: file.linesOf(node),
    async: (node as { async?: boolean }).async || undefined,
    decorators: decoratorsOf(file, (named?.node as { decorators?: Decorator[] } | undefined)?.decorators),
    classDecorators: decoratorsOf(file, named?.classDecorators),
    wrappers: named ? wrappers : [],
    options: named ? options : [],
  };
}

type Wrapping = Pick<FunctionFact, "wrappers" | "options">;

function optionsIn({ variables }: FileContext, { arguments: args }: CallExpression): string[] {
  return args.flatMap((argument) => keysOf(variables, argument, 1)).filter((key) => key !== "*");
}

function climbWrappers(file: FileContext, from: NodePath): Wrapping & { holder: NodePath } {
  const wrappers: string[] = [];
  const options: string[] = [];
  let holder = outermost(from);
  while (holder.key === "arguments" && holder.parent?.node.type === "CallExpression") {
    const call = holder.parent.node;
    const name = shortNameOf(file.variables, call.callee);
    // Of several functions, as in `route(validate, handler)`, the last is the one that is wrapped.
    const last = call.arguments.findLast((argument) => isFunction(unwrapped(argument)));
    if (NO_WRAPPER.test(name) || (last && last !== holder.node)) break;
    wrappers.unshift(name);
    options.unshift(...optionsIn(file, call));
    holder = outermost(holder.parent);
  }
  return { holder, wrappers, options };
}

function ownName(file: FileContext, node: Node): Named | undefined {
  const { id } = node as { id?: (Node & { name: string }) | null };
  return id ? { name: id.name, exported: file.isExported(id), node } : undefined;
}

/** The name that the value at this place is given. */
function nameAt(file: FileContext, { key, parent, node: value }: NodePath, isTopLevel: boolean): Named | undefined {
  const node = parent?.node;
  if (!parent || !node) return undefined;
  if (node.type === "VariableDeclarator" && key === "init" && node.id.type === "Identifier") return ownName(file, node);
  if (node.type === "ExportDefaultDeclaration")
    return { name: "default", ...ownName(file, value), exported: true, node: value };
  if (node.type === "AssignmentExpression" && key === "right") {
    const exportedAs = commonJsName(node.left);
    const name = exportedAs ?? chainOf(node.left).filter(Boolean).join(".");
    return name ? { name, exported: exportedAs !== undefined, node } : undefined;
  }
  if (key !== "value" || !parent.parent || !(node.type === "Property" || MEMBER.test(node.type))) return undefined;
  const member = node as Node & { key: Node; computed: boolean; accessibility?: string };
  const own = segmentOf(member.key, member.computed);
  if (node.type === "Property") {
    const holder = isTopLevel ? climbWrappers(file, parent.parent).holder : outermost(parent.parent);
    const owner = nameAt(file, holder, isTopLevel);
    const isModule = owner?.node.type === "AssignmentExpression" && owner.name === "default";
    return owner && { name: isModule ? own : `${owner.name}.${own}`, exported: owner.exported, node };
  }
  const classPlace = parent.parent.parent as NodePath;
  const owner = nameAt(file, outermost(classPlace), isTopLevel) ?? ownName(file, classPlace.node);
  const isPublic = !own.startsWith("#") && member.accessibility !== "private";
  return {
    name: owner ? `${owner.name}.${own}` : own,
    exported: isPublic && owner?.exported === true,
    node,
    classDecorators: (classPlace.node as { decorators?: Decorator[] }).decorators,
  };
}

function decoratorsOf({ variables, text }: FileContext, decorators: Decorator[] = []): DecoratorFact[] {
  return decorators.map(({ expression }) => ({
    name: shortNameOf(variables, expression),
    args:
      expression.type === "CallExpression" ? expression.arguments.map(({ start, end }) => text.slice(start, end)) : [],
  }));
}

/**
 * The exports that may be other names for a function, as in `export const PUT = withSession(update)` and
 * `export { handler as GET }`. Whether they are is only known once their origin has been looked up.
 */
export function aliasesAmong(file: FileContext, exports: Export[], known: FunctionFact[]): FunctionFact[] {
  const named = new Set(known.flatMap(({ name, within }) => (within === undefined ? name : [])));
  return exports.flatMap(({ name, node, value, origin }) => {
    if (named.has(name)) return [];
    const found = origin ? { aliasOf: origin, ...UNWRAPPED } : value && aliasedBy(file, value, named, new Set());
    const isOwnDefault = name === "default" && found?.wrappers.length === 0 && found.aliasOf.specifier === undefined;
    const known = HTTP_METHOD.test(name) && (value || origin) ? (found ?? UNWRAPPED) : found;
    if (!known || isOwnDefault) return [];
    const range = file.rangeOf(node, node);
    return { ...range, name, exported: true, lines: file.linesOf(node), decorators: [], classDecorators: [], ...known };
  });
}

type Alias = Wrapping & { aliasOf: Origin };

const UNWRAPPED: Wrapping = { wrappers: [], options: [] };

function aliasedBy(file: FileContext, value: Node, named: Set<unknown>, seen: Set<Node>): Alias | undefined {
  const node = unwrapped(value);
  if (seen.has(node)) return undefined;
  seen.add(node);
  if (node.type === "CallExpression") {
    const wrapper = shortNameOf(file.variables, node.callee);
    const inner = NO_WRAPPER.test(wrapper)
      ? []
      : node.arguments.flatMap((one) => aliasedBy(file, one, named, seen) ?? []);
    const chosen = inner.findLast(({ aliasOf }) => aliasOf.specifier === undefined) ?? inner[0];
    if (!chosen) return undefined;
    const options = [...optionsIn(file, node), ...chosen.options];
    return { ...chosen, wrappers: [wrapper, ...chosen.wrappers], options };
  }
  if (node.type !== "Identifier" && node.type !== "MemberExpression") return undefined;
  const dotted = chainOf(node).join(".");
  if (named.has(dotted)) return { aliasOf: { path: dotted.split(".") }, ...UNWRAPPED };
  const variable = file.variables.of(node);
  const [source] = variable ? sourcesOf(variable, []) : [];
  if (source?.path.length === 0) return aliasedBy(file, source.value, named, seen);
  const imported = reachedOf(file.variables, node).origins.find(({ specifier }) => specifier !== undefined);
  return imported && { aliasOf: imported, ...UNWRAPPED };
}
