// What one file does with a database client: which members it takes, and where the client goes. See `clients.ts`.
import type { Node } from "oxc-parser";
import { chainOf, stringOf, unwrapped } from "../nodes.js";
import { type NodePath, outermost } from "../scopes.js";
import { commonJsName } from "./exports.js";
import { COMPUTED, type Reached, type SourceRange } from "./facts.js";
import { reachedOf } from "./names.js";
import { calleeAndArguments, type FileContext } from "./scanner.js";
import { isAlias, valueAt } from "./uses.js";
import { isFunction, segmentOf } from "./variables.js";
import { CLIENT_NAME, importWord } from "./words.js";

/** A function by its index in the file's `functions`, and the position of one of its parameters. */
export type Parameter = [fn: number, position: number];

/** What holds a client in a file, besides the usual names. */
export interface Holders {
  /** Of variables, of properties, and of functions that return one. */
  names: string[];
  /** Names that mostly stand for other things, such as `value`. Only their members that are spelt out count. */
  doubtful: string[];
  parameters: Parameter[];
}

/** A member of a client that is used as a value, or a call through a client. */
export interface ClientMember extends SourceRange, Reached {
  isCall: boolean;
  /** What follows the client: `token`, `delete` in `store.token.delete`. */
  member: string[];
}

export interface Handover {
  /** Where the call ends that is handed the client. */
  call: number;
  position: number;
  /** The callee is what another call gave, as in `make(options)(db)`. */
  isCurried: boolean;
  /** The callee is a parameter of this function. */
  callbackOf?: number;
}

export interface ClientUses {
  members: ClientMember[];
  handovers: Handover[];
  /** The properties and the top-level variables that are given a client, and the functions that return one. */
  holders: string[];
  /** The functions that return a client which they were handed. */
  passing: string[];
}

const USUAL_NAME = new RegExp(`^/?${CLIENT_NAME}$`);
const CHOICE = /^(?:Await|Conditional|Logical|Sequence)Expression$/;
/** These give one member of their first argument, or each of them. */
const REFLECTION = /^(?:Reflect\.get|Object\.(?:values|entries)|\w+\.getOwnPropertyDescriptors?|(?:_\.|lodash\.)?get)$/;
const FOR_EACH_ITEM = /^(?:forEach|map|flatMap|filter|find|some|every)$/;

export const isUsualClientName = (name: string): boolean => USUAL_NAME.test(name);

export function clientUsesIn(file: FileContext, holders: Holders): ClientUses {
  return new ClientScan(file, holders).run();
}

class ClientScan {
  readonly #file: FileContext;
  readonly #holders: Holders;
  readonly #functions: NodePath[];
  readonly #found: ClientUses = { members: [], handovers: [], holders: [], passing: [] };

  constructor(file: FileContext, holders: Holders) {
    this.#file = file;
    this.#holders = holders;
    this.#functions = file.variables.places.filter(({ node }) => isFunction(node));
  }

  run(): ClientUses {
    const { variables } = this.#file;
    for (const [index, position] of this.#holders.parameters)
      this.#markParameter(this.#functions[index]?.node, position);
    for (const { node, parent } of this.#functions)
      if (parent?.node.type === "CallExpression" && this.#visitsClients(parent.node.callee))
        this.#markParameter(node, 0);
    for (const place of variables.places) {
      const callee = calleeAndArguments(place)?.callee;
      if (callee) this.#noteMember(place.node, reachedOf(variables, callee), true);
      const startsChain =
        callee || /^(?:Identifier|(?:This|Await|Conditional|Logical)Expression)$/.test(place.node.type);
      const value = startsChain && valueAt(place);
      if (value && value.key !== "left") this.#noteValue(value);
      else if (value && value.parent?.node.type === "LogicalExpression") this.#noteValue(value);
    }
    return this.#found;
  }

  #markParameter(fn: Node | undefined, position: number): void {
    const params = (fn as { params?: Node[] } | undefined)?.params ?? [];
    const written = params.filter((param) => chainOf(param)[0] !== "this")[position];
    const inner = written?.type === "TSParameterProperty" ? written.parameter : written;
    const pattern = inner?.type === "AssignmentPattern" ? inner.left : inner;
    const names = pattern?.type === "ObjectPattern" ? pattern.properties.map((each) => each.value ?? each) : [pattern];
    for (const name of names) {
      const variable = name && this.#file.variables.of(name);
      if (variable) variable.isClient = true;
    }
    if (written?.type === "TSParameterProperty" && pattern) this.#found.holders.push(...chainOf(pattern));
  }

  /** As `[primary, replica].forEach` does. */
  #visitsClients(callee: Node): boolean {
    if (callee.type !== "MemberExpression" || !FOR_EACH_ITEM.test(chainOf(callee).at(-1) ?? "")) return false;
    const items = reachedOf(this.#file.variables, { ...callee, computed: true } as Node);
    return this.#membersIn(items).some((member) => member.length === 0);
  }

  /** For each name of a value that goes through a client, what follows the client. */
  #membersIn({ names, origins }: Reached): string[][] {
    const defaults = origins.flatMap(({ specifier, path }) =>
      specifier !== undefined && path[0] === "default" ? [[importWord(specifier), ...path.slice(1)]] : [],
    );
    return [...names.map((name) => name.split(".")), ...defaults].flatMap((path) =>
      path.flatMap((segment, index) => {
        const member = path.slice(index + 1);
        const isSpelt = member.length > 0 && member[0] !== COMPUTED;
        const isHeld = this.#holders.names.includes(segment) || (isSpelt && this.#holders.doubtful.includes(segment));
        return isHeld || isUsualClientName(segment) ? [member] : [];
      }),
    );
  }

  #noteMember(node: Node, reached: Reached, isCall: boolean, members: string[][] = this.#membersIn(reached)): void {
    for (const member of members.filter(({ length }) => length > 0))
      this.#found.members.push({ ...this.#file.rangeOf(node, node), ...reached, isCall, member });
  }

  #noteValue(place: NodePath): void {
    const node = unwrapped(place.node);
    const reached = reachedOf(this.#file.variables, node);
    const members = this.#membersIn(reached);
    if (members.some((member) => member.length === 0)) this.#follow(place);
    // A call's result keeps the callee's name, so only a member that is written here is known to be a method.
    const longest = node.type === "MemberExpression" ? 2 : 1;
    const isKept = place.key === "init" || isAlias(place) || isInTrap(place);
    if (isKept || node.type === "CallExpression") return;
    const taken = members.filter(({ length }) => length <= longest);
    this.#noteMember(place.node, reached, false, taken);
  }

  /** Notes where the client at this place goes. A local variable needs no note, since names see through it. */
  #follow(from: NodePath): void {
    let place = from;
    while (CHOICE.test(place.parent?.node.type ?? "") && place.key !== "test")
      place = outermost(place.parent as NodePath);
    const { key, parent } = place;
    const { holders } = this.#found;
    if (key === "arguments" && parent) this.#noteHandover(place, parent);
    else if (parent?.node.type === "ReturnStatement" || key === "body") this.#noteReturn(from);
    else if (parent?.node.type === "VariableDeclarator" && !isAlias(place)) return;
    else holders.push(...nameGivenTo(place));
  }

  #noteHandover({ node }: NodePath, call: NodePath): void {
    const { variables } = this.#file;
    const { callee, args = [] } = calleeAndArguments(call) ?? {};
    if (!callee) return;
    const position = args.indexOf(node);
    const reflects = position === 0 && reachedOf(variables, callee).names.some((name) => REFLECTION.test(name));
    if (reflects && !isInTrap(call)) {
      const [model = COMPUTED] = (args[1] && stringOf(args[1]))?.split(".") ?? [];
      const names = [`${chainOf(node).at(-1)}.${model}`];
      this.#noteMember(call.node, { names, origins: [] }, false, [[model, COMPUTED]]);
    }
    const variable = variables.of(unwrapped(callee));
    const declares = ({ node: fn }: NodePath): boolean =>
      (fn as { params: Node[] }).params.some((param) => variables.of(param) === variable);
    const owner = variable?.kind === "parameter" ? this.#functions.findIndex(declares) : -1;
    const isCurried = unwrapped(callee).type === "CallExpression";
    this.#found.handovers.push({ call: call.node.end, position, isCurried, callbackOf: owner < 0 ? undefined : owner });
  }

  #noteReturn(value: NodePath): void {
    let place: NodePath | undefined = value.parent;
    while (place && !isFunction(place.node)) place = place.parent;
    if (!place) return;
    const { id } = place.node as { id?: Node | null };
    // In `const store = remember("store", () => new PrismaClient())`, the call gives what its callback does.
    while (outermost(place).key === "arguments") place = outermost(place).parent as NodePath;
    const names = [...(id ? chainOf(id) : []), ...nameGivenTo(outermost(place))];
    const wasHanded = this.#file.variables.of(unwrapped(value.node))?.kind === "parameter";
    this.#found[wasHanded ? "passing" : "holders"].push(...names);
  }
}

/** The variable, property or method whose value stands at this place. */
function nameGivenTo({ key, parent }: NodePath): string[] {
  const node = parent?.node;
  if (node?.type === "VariableDeclarator") return chainOf(node.id);
  if (node?.type === "AssignmentExpression") return [commonJsName(node.left) ?? chainOf(node.left).at(-1) ?? ""];
  const isMember =
    node?.type === "Property" || node?.type === "PropertyDefinition" || node?.type === "MethodDefinition";
  return isMember && key === "value" ? [segmentOf(node.key, node.computed)] : [];
}

/** A proxy that hands each member of a client on, as a lazy client does, is that client under its own name. */
function isInTrap(from: NodePath): boolean {
  for (let place: NodePath | undefined = from; place; place = place.parent)
    if (place.node.type === "NewExpression" && chainOf(place.node.callee).join() === "Proxy") return true;
  return false;
}
