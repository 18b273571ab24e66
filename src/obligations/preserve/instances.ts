// Runs a method on an instance that the class's own constructor has made.
//
// Other runs draw the fields of `this` at random. That can give a state which no caller can bring about, and it cannot
// set `#private` fields. A run of `new Router(options).match(path)` has neither problem. It can show a difference, but
// it proves nothing.
import type { Linked } from "../../code/functions/link.js";
import { fileOf, nameOf } from "../../code/functions/module.js";
import { local, member, target } from "../../code/functions/nodes.js";
import type { Part } from "../../code/functions/parts.js";
import { signatureOf } from "../../code/functions/types/signature.js";
import type { Argument, Expr } from "../../ir/syntax.js";
import type { Param } from "../../ir/type.js";
import type { ProofServices } from "../contract/judge.js";
import type { Question } from "./compare.js";
import { linkSide, type Pair, partsOf } from "./pair.js";
import { inputsFor } from "./parameters.js";
import { stopsFor } from "./shared.js";

/** Builds the function `($0, $1) => new Router($0).match($1)`. The first `given` parameters go to the constructor. */
function callOnNew({ entry, program, modules, at }: Linked, given: number, params: Param[]): Part {
  const { name = "" } = program.method ?? {};
  const { value: owner } = modules.definition(entry.id);
  const members = owner.kind === "class" ? owner.members : [];
  const isGetter = members.some(({ kind, key }) => kind === "get" && key.kind === "literal" && key.value === name);
  const names = params.map((_, index) => `$${index}`);
  const locals = names.map((each) => local(each, at));
  const args = locals.map(
    (operand, index): Argument => (params[index]?.rest ? { kind: "spread", operand, at } : operand),
  );
  const made: Expr = { kind: "new", callee: { kind: "binding", id: entry.id, at }, args: args.slice(0, given), at };
  const callee = member(made, name);
  const value: Expr = isGetter ? callee : { kind: "call", callee, args: args.slice(given), at };
  const fn = { params: locals.map(target), body: [{ kind: "return" as const, value, at }], arrow: true, at };
  const texts = names.map((each, index) => (params[index]?.rest ? `...${each}` : each));
  const call = isGetter ? "" : `(${texts.slice(given)})`;
  return {
    value: { kind: "function", fn, at },
    source: `(${texts}) => new ${nameOf(entry.id)}(${texts.slice(0, given)}).${name}${call}`,
  };
}

/**
 * The pair to run on new instances. There is none unless the class guards its fields, and its constructor takes the
 * same arguments in both versions.
 */
export function onNewInstance(pair: Pair, question: Question, services: ProofServices): Pair | undefined {
  const { sides, versions, signature, domain } = pair;
  const { oldFile, file } = question.changed;
  const isDeclaredHere = fileOf(sides[0].entry.id) === oldFile && fileOf(sides[1].entry.id) === file;
  if (!signature.guarded || !isDeclaredHere) return undefined;
  const [old, now] = sides.map(({ program, ...linked }) =>
    signatureOf({ ...linked, program: { ...program, method: { name: "constructor", static: false } } }),
  );
  const construction = inputsFor(old?.params ?? [], now?.params);
  const own = inputsFor(domain.params.slice(1), signatureOf(sides[1])?.params.slice(1));
  if (construction.isReshaped || own.isReshaped || construction.params.some(({ rest }) => rest)) return undefined;
  const isTaken = (name: string): boolean => own.params.some((param) => param.name === name);
  const given = construction.params.map((param) =>
    isTaken(param.name) ? { ...param, name: `${param.name}_` } : param,
  );
  const params = [...given, ...own.params];
  const parts = [callOnNew(sides[0], given.length, params), callOnNew(sides[1], given.length, params)] as const;
  const stops = stopsFor(versions, [parts[0].value, parts[1].value]);
  const before = linkSide(question, "before", parts[0], stops, services);
  const after = linkSide(question, "after", parts[1], stops, services);
  if (before.status !== "linked" || after.status !== "linked") return undefined;
  return {
    ...pair,
    ...partsOf(versions, [before, after]),
    stops,
    obstacle: "a new instance is only one of many",
    domain: { params, requires: [] },
    signature: { widened: [...signature.widened, ...(old?.widened ?? [])] },
    isReshaped: false,
    constructs: given.length,
  };
}
