// What the arguments of a call read, and how they are written.
import type { CallExpression, Node } from "oxc-parser";
import { chainOf, descend, unwrapped } from "../nodes.js";
import { type CallFact, COMPUTED } from "./facts.js";
import { type Part, partsOf } from "./names.js";
import { segmentOf, sourcesOf, type Variables, valuesInside } from "./variables.js";

const MAX_KEYS = 80;
/** These calls give their argument back as text, so a variable that holds their result still holds the argument. */
const TO_TEXT: ReadonlySet<string> = new Set(["String", "JSON.stringify"]);

const CONVERSION = /^(?:to[A-Z]\w*|trim\w*|valueOf|join|concat)$/;
/** Past this many parts, no value is followed a second time, so that literals which hold each other end the search. */
const MAX_PARTS = 2000;

/** `isHeld` says that it was put into a variable, and is not written in the call itself. */
type Reading = Part & { isHeld: boolean };

/**
 * The variables and properties that some arguments read. A variable stands for what was put into it too, so
 * `` const line = `got ${token}`; log(line) `` mentions `token`. What a call's result was made from is not followed.
 */
export function namesReadBy(variables: Variables, args: Node[]): Pick<CallFact, "mentions" | "passes"> {
  const mentions = new Set<string>();
  const passes = new Set<string>();
  /** Notes some steps of a path. The last is passed if no further key is taken from it. */
  const note = (steps: string[], further: string[]): void => {
    for (const name of steps.flatMap(spellingsOf)) mentions.add(name);
    if (further.length > 0) return;
    for (const name of spellingsOf(steps.at(-1) ?? COMPUTED)) passes.add(name);
  };
  const followed = new Set<Node>();
  const pending: Reading[] = args.map((value) => ({ value, path: [], isHeld: false }));
  for (const { value, path, isHeld } of pending) {
    const node = unwrapped(value);
    const read = (part: Node, rest: string[] = []): number => pending.push({ value: part, path: rest, isHeld });
    const parts = path.length > 0 || isHeld ? partsOf(node, path) : undefined;
    if (node.type === "Identifier" || node.type === "ThisExpression") {
      if (node.type === "Identifier") note([node.name], path);
      const variable = variables.of(node);
      note(variable?.keys ?? variable?.origin?.path ?? [], path);
      for (const source of variable ? sourcesOf(variable, path) : []) {
        note(source.path, path);
        if (!followed.has(source.value)) pending.push({ ...source, isHeld: true });
        // An object literal may be asked for several of its properties.
        const mayRecur = source.path.length > 0 && isLiteral(source.value) && pending.length <= MAX_PARTS;
        if (!mayRecur) followed.add(source.value);
      }
      for (const inner of variable?.kind === "local" ? valuesInside(variable, path) : []) {
        if (!followed.has(inner)) pending.push({ value: inner, path: [], isHeld: true });
        followed.add(inner);
      }
    } else if (node.type === "MemberExpression") {
      const key = segmentOf(node.property, node.computed);
      note([key], path);
      read(node.object, [key, ...path]);
      if (key === COMPUTED) read(node.property);
    } else if (parts) for (const part of parts) read(part.value, part.path);
    else if (!isHeld || holdsItsOperands(node)) for (const operand of operandsOf(node)) read(operand);
  }
  const isName = (name: string): boolean => name !== COMPUTED && name !== "undefined" && !/^\d+$/.test(name);
  return { mentions: [...mentions].filter(isName), passes: [...passes].filter(isName) };
}

/** A rule about `token` means the private field `#token` too. */
function spellingsOf(name: string): string[] {
  return name.startsWith("#") ? [name, name.slice(1)] : [name];
}

function isLiteral(node: Node): boolean {
  const { type } = unwrapped(node);
  return type === "ObjectExpression" || type === "ArrayExpression";
}

function holdsItsOperands(node: Node): boolean {
  if (node.type === "CallExpression") return TO_TEXT.has(chainOf(node.callee).join("."));
  if (node.type === "BinaryExpression") return node.operator === "+";
  return /^(?:TemplateLiteral|ObjectExpression|ArrayExpression|Property|SpreadElement)$/.test(node.type);
}

/** The parts that are read when it is evaluated. Of a function, only an arrow's single expression counts. */
function operandsOf(node: Node): Node[] {
  if (node.type === "ArrowFunctionExpression") return node.body.type === "BlockStatement" ? [] : [node.body];
  if (node.type === "FunctionExpression" || node.type === "ClassExpression" || node.type === "MetaProperty") return [];
  // A method that only converts its receiver gives that whole, as in `token.toString()`.
  const callee = node.type === "CallExpression" ? unwrapped(node.callee) : undefined;
  if (callee?.type === "MemberExpression" && CONVERSION.test(segmentOf(callee.property, callee.computed)))
    return [callee, callee.object, ...(node as CallExpression).arguments];
  if (node.type === "Property") return node.computed ? [node.key, node.value] : [node.value];
  const operands: Node[] = [];
  descend(node, true, (child, _, key) => {
    if (child !== node && key !== "typeArguments") operands.push(child);
    return child === node || undefined;
  });
  return operands;
}

/** `input.siteId` for that expression, and `""` for any that is no plain chain. */
export function dottedNameOf(argument: Node): string {
  const chain = chainOf(argument);
  return chain.includes("") ? "" : chain.join(".");
}

/** The properties that an argument is written with, there or in the one value that its variable is given. */
export function keysOf(variables: Variables, argument: Node, depth = 2): string[] {
  const written = unwrapped(argument);
  const variable = written.type === "Identifier" ? variables.of(written) : undefined;
  const [source, ...others] = variable ? sourcesOf(variable, []) : [];
  const node = source?.path.length === 0 && others.length === 0 ? unwrapped(source.value) : written;
  if (node.type !== "ObjectExpression") return node.type === "Literal" ? [] : ["*"];
  const keys = node.properties.flatMap((property) => {
    if (property.type === "SpreadElement") return ["*"];
    const key = segmentOf(property.key, property.computed);
    const inner = depth > 1 ? keysOf(variables, property.value, depth - 1) : [];
    return [key, ...inner.map((name) => `${key}.${name}`)];
  });
  return keys.length > MAX_KEYS ? [...keys.slice(0, MAX_KEYS), "*"] : keys;
}
