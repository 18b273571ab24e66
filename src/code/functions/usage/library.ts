// What the standard library and React's hooks reveal about the values that they are given, for the usage analysis.
import type { Expr, Statement } from "../../../ir/syntax.js";
import { ANY_KEY, ITEM, SETTLED, type Use } from "../../../ir/usage.js";
import { namesOf } from "../../../ir/walk.js";
import { keyOf } from "../nodes.js";
import { noteComparison, read, settle } from "./operations.js";
import {
  addAll,
  constantsOf,
  noteUse,
  type OwnValue,
  outsideIn,
  ownIn,
  setOf,
  unionOf,
  type ValueSet,
} from "./values.js";

export interface CallSite {
  args: ValueSet[];
  /** An object that stands for what this call makes. */
  made(): OwnValue;
  apply(callee: ValueSet, args: ValueSet[]): ValueSet;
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

function holding(site: CallSite, key: string, values: ValueSet): ValueSet {
  const made = site.made();
  addAll(made.slot(key), values);
  return setOf(made);
}

/** A function of the standard library, by a name such as `Object.keys`. */
export function callStandard(name: string, site: CallSite): ValueSet {
  const [first = setOf()] = site.args;
  const use = ARGUMENT_USES.find(([pattern]) => pattern.test(name))?.[1];
  if (use) for (const arg of use === "number" ? site.args : [first]) noteUse(arg, use);
  if (/^(Object\.(freeze|assign)|Array\.from|Set)$/.test(name)) return unionOf(site.args);
  if (name === "Map") return holding(site, ITEM, setOf());
  if (name === "Object.values") return holding(site, ITEM, read(first, ANY_KEY));
  if (name === "Promise.resolve") return holding(site, SETTLED, first);
  if (!/^Promise\.(all|allSettled|race)$/.test(name)) return setOf();
  // One object stands for both the promise and the list that it gives.
  const list = site.made();
  addAll(list.slot(ITEM), settle(read(first, ITEM), false));
  for (const [key, held] of ownIn(first).flatMap(({ holds }) => [...holds]))
    addAll(list.slot(key), settle(held, false));
  return setOf(list);
}

/** A method of an array, a string, a collection or a promise. */
export function callMethod(receiver: ValueSet, method: string, site: CallSite): ValueSet {
  const [first = setOf(), second = setOf()] = site.args;
  if (/^(then|catch|finally)$/.test(method)) {
    const value = settle(receiver, true);
    const result = site.apply(first, method === "then" ? [value] : []);
    return holding(site, SETTLED, method === "then" ? result : unionOf([value, result]));
  }
  if (/^(includes|startsWith|endsWith|split|indexOf|replace\w*)$/.test(method))
    for (const value of outsideIn(receiver))
      for (const text of constantsOf(first)) if (typeof text === "string" && text) value.fragments.add(text);
  const lists = setOf(...ownIn(receiver), ...outsideIn(receiver).filter(({ uses }) => uses.has("array")));
  const items = read(lists, ITEM);
  if (/^(includes|indexOf|has)$/.test(method)) noteComparison(items, first);
  if (/^(push|unshift|add|set)$/.test(method))
    for (const list of ownIn(receiver)) addAll(list.slot(ITEM), method === "set" ? second : first);
  if (method === "reduce") return unionOf([second, site.apply(first, [second, items])]);
  const result = site.apply(first, /sort/i.test(method) ? [items, items] : [items]);
  if (/^(filter|some|every|find\w*)$/.test(method)) noteUse(result, "tested");
  if (method === "map") return holding(site, ITEM, result);
  if (method === "flatMap") return holding(site, ITEM, unionOf([result, read(setOf(...ownIn(result)), ITEM)]));
  if (/^(find|findLast|at|pop|shift|get)$/.test(method)) return items;
  return /^(filter|slice|concat|sort|toSorted|reverse|flat|values)$/.test(method) ? receiver : setOf();
}

/** In `const [open, setOpen] = useState(false)` it is `open`. */
export function stateNameOf({ pattern, value }: Statement & { kind: "declare" }): string | undefined {
  const callee = value?.kind === "call" ? value.callee : undefined;
  const word = callee?.kind === "outside" ? callee.path.at(-1) : callee?.kind === "member" && keyOf(callee.key);
  const first = pattern.kind === "array" ? pattern.items[0] : undefined;
  return word === "useState" && first?.kind === "target" ? namesOf(first)[0] : undefined;
}

/** What an outside function gives, if it is one whose stand-in passes on what it was given. */
export function passedThrough(name: string, site: CallSite): ValueSet | undefined {
  const [first = setOf()] = site.args;
  if (name === "useMemo") return site.apply(first, []);
  if (name === "useCallback") return first;
  return name === "useRef" ? holding(site, "current", first) : undefined;
}

const STANDARD =
  /^(Object|Array|Promise|JSON|Math|Number|String|Boolean|BigInt|Symbol|Date|RegExp|Reflect|(Weak)?(Map|Set)|\w*Error|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI\w*|console)$/;

/** Such as `Object.keys` or `parseInt`. */
export function standardName(callee: Expr): string | undefined {
  if (callee.kind === "global") return STANDARD.test(callee.name) ? callee.name : undefined;
  const owner = callee.kind === "member" && callee.object.kind === "global" ? standardName(callee.object) : undefined;
  return owner && callee.kind === "member" ? `${owner}.${keyOf(callee.key)}` : undefined;
}
