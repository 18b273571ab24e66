// Cuts a file into units: each function that stands in no other, and what is left of each top-level statement. A unit is
// what a policy's proof starts at, and what a change is compared by.
import type { Node, Program } from "oxc-parser";
import { hashOf } from "../../base/text/hash.js";
import { chainOf, stringOf, unwrapped } from "../nodes.js";
import { type NodePath, outermost } from "../scopes.js";
import { boundBy, commonJsName } from "./exports.js";
import type { FunctionFact, UnitFact } from "./facts.js";
import { reachedOf } from "./names.js";
import type { FileContext } from "./scanner.js";
import { segmentOf } from "./variables.js";

const HASH_LENGTH = 12;

/** A function that stands in no other. */
export interface OutermostFunction {
  place: NodePath;
  fact: FunctionFact;
}

export const isServerFile = ({ body }: Program): boolean =>
  body.some((node) => "directive" in node && node.directive === "use server");

export function unitsIn(file: FileContext, program: Program, functions: OutermostFunction[]): UnitFact[] {
  return program.body.map(withDecorators).flatMap((statement) => {
    if (statement.type === "ImportDeclaration") return [];
    const declares = declaredBy(statement);
    const own = functions.filter(({ fact }) => statement.start <= fact.start && fact.end <= statement.end);
    const parts = own.filter(({ place }) => !isConstructor(place));
    const units = parts.map((each) => functionUnit(file, each, declares));
    if (units.length === 1 && units[0]?.kind === "function" && declares.length <= 2) {
      const isAlone = declares.filter((name) => name !== "default").length <= 1;
      if (isAlone) return [{ ...units[0], declares }];
    }
    return [statementUnit(file, statement, declares, parts), ...units];
  });
}

/** The decorators of an exported class may stand before the statement's own start. */
function withDecorators(statement: Node): Node {
  const { declaration } = statement as { declaration?: { decorators?: Node[] } | null };
  const first = declaration?.decorators?.[0] ?? (statement as { decorators?: Node[] }).decorators?.[0];
  return first && first.start < statement.start ? { ...statement, start: first.start } : statement;
}

const isConstructor = ({ parent }: NodePath): boolean =>
  parent?.node.type === "MethodDefinition" && parent.node.kind === "constructor";

function declaredBy(statement: Node): string[] {
  const namesIn = (declaration: Node): string[] => boundBy(declaration).map(({ name }) => name);
  if (statement.type === "ExportDefaultDeclaration") return [...namesIn(statement.declaration), "default"];
  if (statement.type === "ExportNamedDeclaration") return statement.declaration ? namesIn(statement.declaration) : [];
  if (statement.type !== "ExpressionStatement") return namesIn(statement);
  const { expression } = statement;
  const exported = expression.type === "AssignmentExpression" ? commonJsName(expression.left) : undefined;
  return exported === undefined ? [] : [exported];
}

function statementUnit(file: FileContext, node: Node, declares: string[], parts: OutermostFunction[]): UnitFact {
  const pieces: string[] = [];
  let from = node.start;
  for (const { place } of parts) {
    const { start, end } = place.parent?.node.type === "MethodDefinition" ? place.parent.node : place.node;
    pieces.push(file.text.slice(from, start).trim());
    from = Math.max(from, end);
  }
  pieces.push(file.text.slice(from, node.end).trim());
  return {
    ...file.rangeOf(node, node),
    kind: "statement",
    name: declares[0] ?? "the top level",
    declares,
    hash: hashOf(pieces.filter(Boolean)).slice(0, HASH_LENGTH),
    holdsData: holdsData(node) || undefined,
  };
}

/** Whether it declares a variable or a collection that other code could write to. */
function holdsData(statement: Node): boolean {
  const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  if (node?.type !== "VariableDeclaration") return false;
  const isCollection = (value: Node): boolean =>
    value.type === "NewExpression"
      ? /^(?:Map|Set)$/.test(chainOf(value.callee).join("."))
      : value.type === "ObjectExpression" || value.type === "ArrayExpression";
  return node.kind !== "const" || node.declarations.some(({ init }) => init && isCollection(unwrapped(init)));
}

function functionUnit(file: FileContext, { place, fact }: OutermostFunction, all: string[]): UnitFact {
  const { start, end, line, column, endColumn, decorators } = fact;
  const node = place.node as Node & { params: Node[]; body: Node & { body?: unknown } };
  const holder = outermost(place).parent;
  const method = methodAt(holder);
  const own = method === undefined ? ownNameAt(place) : undefined;
  const isAction = Array.isArray(node.body.body) && node.body.body[0]?.directive === "use server";
  const isAccessor = /^[gs]et$/.test(String((holder?.node as { kind?: string } | undefined)?.kind));
  const hasDecorators = decorators.length > 0;
  // The name is left out, so that a function which is only renamed can be recognised.
  const text = file.text.slice(node.params[0]?.start ?? node.body.start, end);
  const kind = own === undefined ? "inline" : "function";
  return {
    ...{ start, end, line, column, endColumn },
    kind: method === undefined ? kind : "method",
    name: fact.name ?? describeCallback(file, holder) ?? all[0] ?? "a function",
    declares: own === undefined ? all : [own],
    hash: hashOf(text, fact.async, decorators).slice(0, HASH_LENGTH),
    method,
    isEntry: hasDecorators || isAccessor || isAction || isHook(file, fact, holder, method) || undefined,
  };
}

/** A framework calls these on any class that has them. */
const LIFECYCLE_METHOD =
  /^(?:on(?:Module|Application)[A-Z]\w+|canActivate|intercept|_(?:read|write|writev|transform|flush|final|destroy))$/;
/** A framework calls these on the heirs of its own classes, and on a class that is decorated as a worker or a handler. */
const WORKER_METHOD = /^(?:process|handle|execute|run|validate|catch|fetch|alarm|on[A-Z]\w+)$/;
const WORKER_DECORATOR = /(?:Processor|Handler|Catch|Command|Gateway|Consumer|Subscriber)$/;

/** Whether a method is one that a package calls, although no decorator stands on it. */
function isHook({ variables }: FileContext, fact: FunctionFact, holder: NodePath | undefined, method = ""): boolean {
  if (LIFECYCLE_METHOD.test(method)) return true;
  if (!WORKER_METHOD.test(method)) return false;
  const parent = (holder?.parent?.parent?.node as { superClass?: Node | null } | undefined)?.superClass;
  const origins = parent ? reachedOf(variables, parent).origins : [];
  const hasForeignParent = origins.some(({ specifier = "." }) => /^(?!src\/)@?\w/.test(specifier));
  return hasForeignParent || fact.classDecorators.some(({ name }) => WORKER_DECORATOR.test(name));
}

/** The name under which a function is a member of a top-level class, or of a top-level variable's object. */
function methodAt(holder: NodePath | undefined): string | undefined {
  const node = holder?.node;
  if (node?.type !== "Property" && node?.type !== "MethodDefinition" && node?.type !== "PropertyDefinition")
    return undefined;
  const owner = node.type === "Property" ? holder?.parent : holder?.parent?.parent;
  const isTopLevel = owner !== undefined && ownNameAt(owner) !== undefined;
  return isTopLevel && !node.computed ? segmentOf(node.key, false) : undefined;
}

/** The top-level name that holds the very value at this place. */
function ownNameAt(from: NodePath): string | undefined {
  const { node, parent } = outermost(from);
  const isTopLevel = (place: NodePath | undefined): boolean => /^(?:Program|Export\w+)$/.test(place?.node.type ?? "");
  const above = parent?.node;
  if (isTopLevel(parent)) return boundBy(node)[0]?.name ?? "default";
  if (above?.type === "VariableDeclarator" && above.id.type === "Identifier")
    return isTopLevel(parent?.parent?.parent) ? above.id.name : undefined;
  if (above?.type !== "AssignmentExpression" || !isTopLevel(parent?.parent?.parent)) return undefined;
  return commonJsName(above.left);
}

/** Such as `post("/reset")`, for a function that is handed to that call. */
function describeCallback({ text }: FileContext, holder: NodePath | undefined): string | undefined {
  if (holder?.node.type !== "CallExpression") return undefined;
  const { callee, arguments: args } = holder.node;
  const route = args.find((argument) => stringOf(argument) !== undefined);
  return `${chainOf(callee).at(-1)}(${route ? text.slice(route.start, route.end) : "…"})`;
}
