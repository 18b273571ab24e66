// What the standard library, and React's own hooks, do with the values that they are given.
import type { Statement } from "../../../ir/syntax.js";
import { ANY_KEY, ITEM, SETTLED, type Use } from "../../../ir/usage.js";
import { namesOf } from "../../../ir/walk.js";
import { keyOf } from "../nodes.js";
import { equate, read, settle } from "./operations.js";
import { constantsOf, type Flow, flowOf, foreignIn, joined, type Made, madeIn, mark, pour } from "./values.js";

export interface CallSite {
  args: Flow[];
  /** An object that stands for what this call makes. */
  made(): Made;
  apply(callee: Flow, args: Flow[]): Flow;
}

const ARGUMENT_USES: [RegExp, Use][] = [
  [/^Math\.|^Number\.is|^is(NaN|Finite)$/, "number"],
  [/^(Number|BigInt|(Number\.)?parse(Int|Float))$/, "digits"],
  [/^(en|de)codeURI/, "string"],
  [/^JSON\.parse$/, "json"],
  [/^Date$/, "date"],
  [/^Boolean$/, "tested"],
  [/^Object\.(keys|values|entries|assign)$/, "listed"],
  [/^(Array\.(from|isArray)|Set|Map)$/, "array"],
];

function holding(site: CallSite, key: string, flow: Flow): Flow {
  const made = site.made();
  pour(made.slot(key), flow);
  return flowOf(made);
}

/** A function of the standard library, by a name such as `Object.keys`. */
export function callStandard(name: string, site: CallSite): Flow {
  const [first = flowOf()] = site.args;
  const use = ARGUMENT_USES.find(([pattern]) => pattern.test(name))?.[1];
  if (use) for (const arg of use === "number" ? site.args : [first]) mark(arg, use);
  if (/^(Object\.(freeze|assign)|Array\.from|Set)$/.test(name)) return joined(site.args);
  if (name === "Map") return holding(site, ITEM, flowOf());
  if (name === "Object.values") return holding(site, ITEM, read(first, ANY_KEY));
  if (name === "Promise.resolve") return holding(site, SETTLED, first);
  if (!/^Promise\.(all|allSettled|race)$/.test(name)) return flowOf();
  // One object stands for both the promise and the list that it gives.
  const list = site.made();
  pour(list.slot(ITEM), settle(read(first, ITEM), false));
  for (const [key, held] of madeIn(first).flatMap(({ holds }) => [...holds])) pour(list.slot(key), settle(held, false));
  return flowOf(list);
}

/** A method of an array, a string, a collection or a promise. */
export function callMethod(receiver: Flow, method: string, site: CallSite): Flow {
  const [first = flowOf(), second = flowOf()] = site.args;
  if (/^(then|catch|finally)$/.test(method)) {
    const value = settle(receiver, true);
    const result = site.apply(first, method === "then" ? [value] : []);
    return holding(site, SETTLED, method === "then" ? result : joined([value, result]));
  }
  if (/^(includes|startsWith|endsWith|split|indexOf|replace\w*)$/.test(method))
    for (const value of foreignIn(receiver))
      for (const text of constantsOf(first)) if (typeof text === "string" && text) value.fragments.add(text);
  const lists = flowOf(...madeIn(receiver), ...foreignIn(receiver).filter(({ uses }) => uses.has("array")));
  const items = read(lists, ITEM);
  if (/^(includes|indexOf|has)$/.test(method)) equate(items, first);
  if (/^(push|unshift|add|set)$/.test(method))
    for (const list of madeIn(receiver)) pour(list.slot(ITEM), method === "set" ? second : first);
  if (method === "reduce") return joined([second, site.apply(first, [second, items])]);
  const result = site.apply(first, /sort/i.test(method) ? [items, items] : [items]);
  if (/^(filter|some|every|find\w*)$/.test(method)) mark(result, "tested");
  if (method === "map") return holding(site, ITEM, result);
  if (method === "flatMap") return holding(site, ITEM, joined([result, read(flowOf(...madeIn(result)), ITEM)]));
  if (/^(find|findLast|at|pop|shift|get)$/.test(method)) return items;
  return /^(filter|slice|concat|sort|toSorted|reverse|flat|values)$/.test(method) ? receiver : flowOf();
}

/** In `const [open, setOpen] = useState(false)` it is `open`. */
export function stateNameOf({ pattern, value }: Statement & { kind: "declare" }): string | undefined {
  const callee = value?.kind === "call" ? value.callee : undefined;
  const word = callee?.kind === "outside" ? callee.path.at(-1) : callee?.kind === "member" && keyOf(callee.key);
  const first = pattern.kind === "array" ? pattern.items[0] : undefined;
  return word === "useState" && first?.kind === "target" ? namesOf(first)[0] : undefined;
}

/** What an outside function gives, if it is one whose stand-in passes on what it was given. */
export function passedThrough(name: string, site: CallSite): Flow | undefined {
  const [first = flowOf()] = site.args;
  if (name === "useMemo") return site.apply(first, []);
  if (name === "useCallback") return first;
  return name === "useRef" ? holding(site, "current", first) : undefined;
}
