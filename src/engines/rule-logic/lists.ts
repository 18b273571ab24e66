// The methods of lists, whether written out or of unknown length.
import * as smt from "../../solver/index.js";
import { MAX_LIST_LENGTH, type Pool, type Pools } from "./list-witnesses.js";
import { boolean, type Context, type Of, type Sym } from "./symbols.js";

type List = Of<"list">;
type Fn = Of<"function">;

export const listOf = (pool: Pool): List => ({
  kind: "list",
  key: pool.key,
  pool,
  select: (value) => ({ kept: smt.TRUE, value }),
});

export class Lists {
  readonly #context: Context;
  readonly #pools: Pools;
  readonly #unmodelled = new Map<string, List>();

  constructor(context: Context, pools: Pools) {
    this.#context = context;
    this.#pools = pools;
  }

  /** Treats an opaque value as a list. Where it is not one, the method call throws. */
  assumeList(sym: Of<"opaque">): List {
    this.#context.opaque("list", sym.key);
    const list =
      this.#unmodelled.get(sym.key) ??
      listOf({ key: `of ${sym.key}`, entries: [], make: (key) => ({ kind: "opaque", key }) });
    this.#unmodelled.set(sym.key, list);
    return list;
  }

  /** Whether a test that cannot throw holds of some item. `key` must determine the test. */
  exists(list: List | Of<"tuple">, key: string, test: (item: Sym) => smt.Term): smt.Term {
    if (list.kind === "tuple") return smt.anyOf(list.items.map(test));
    const isKeptAndPasses = (entry: Sym): smt.Term => {
      const { kept, value } = list.select(entry);
      return smt.and(kept, test(value));
    };
    if (this.#pools.probe(list.pool, isKeptAndPasses) === smt.FALSE) return smt.FALSE;
    return this.#pools.some(list.pool, this.#context.key(list.key, key), isKeptAndPasses);
  }

  length(list: List): Sym {
    return this.#pools.sum(list.pool, this.#context.key("length", list.key), 1, (entry) =>
      smt.ite(list.select(entry).kept, smt.int(1), smt.int(0)),
    );
  }

  method(list: List | Of<"tuple">, name: string, [fn, start, ...others]: Sym[]): Sym | undefined {
    if (fn?.kind !== "function" || others.length > 0) return undefined;
    if (name === "reduce")
      return list.kind === "list" && start?.kind === "number" ? this.#total(list, fn, start) : undefined;
    if (fn.arity > 1) return undefined;
    if (name === "some" || name === "every") return this.#search(list, fn, name === "some");
    if (name === "map" && list.kind === "tuple")
      return {
        kind: "tuple",
        key: this.#context.key(name, list.key, fn.key),
        items: list.items.map((item) => fn.apply([item])),
      };
    if ((name !== "filter" && name !== "map") || list.kind === "tuple") return undefined;
    this.#context.require(smt.not(this.#throwsSomewhere(list, fn.key, (item) => fn.apply([item]))));
    const select: List["select"] = (entry) => {
      const { kept, value } = list.select(entry);
      const result = this.#context.attempt(() => fn.apply([value])).value;
      return name === "map" ? { kept, value: result } : { kept: smt.and(kept, this.#context.truthy(result)), value };
    };
    return { ...list, key: this.#context.key(name, list.key, fn.key), select };
  }

  #throwsSomewhere(list: List | Of<"tuple">, key: string, apply: (item: Sym) => unknown): smt.Term {
    return this.exists(list, `throws ${key}`, (item) => smt.not(this.#context.attempt(() => apply(item)).completes));
  }

  #search(list: List | Of<"tuple">, fn: Fn, wanted: boolean): Sym {
    const context = this.#context;
    const found = this.exists(list, `${wanted} ${fn.key}`, (item) => {
      const { value, completes } = context.attempt(() => context.truthy(fn.apply([item])));
      return smt.and(completes, wanted ? value : smt.not(value));
    });
    // The search may end before it meets an item on which the function throws.
    const early = smt.and(found, context.variable(`early ${context.key(list.key, `${wanted}`, fn.key)}`));
    context.require(smt.or(smt.not(this.#throwsSomewhere(list, fn.key, (item) => fn.apply([item]))), early));
    return boolean(wanted ? found : smt.not(found));
  }

  /** `reduce((sum, item) => sum + weight, 0)`, where no weight is negative and no sum is rounded. */
  #total(list: List, { summand, key }: Fn, start: Of<"number">): Sym | undefined {
    if (!summand || start.key !== "n0") return undefined;
    const context = this.#context;
    const weigh = (entry: Sym) => context.attempt(() => summand(list.select(entry).value));
    const { value: sample, completes } = this.#pools.probe(list.pool, weigh);
    const most = upperBound(sample);
    if (completes !== smt.TRUE || !(most * MAX_LIST_LENGTH <= 2 ** 53)) return undefined;
    const weight = (entry: Sym): smt.Term => smt.ite(list.select(entry).kept, termOf(weigh(entry).value), smt.int(0));
    return this.#pools.sum(list.pool, context.key("reduce", list.key, key), most, weight);
  }
}

function upperBound(sym: Sym): number {
  if (sym.kind === "choice") return Math.max(upperBound(sym.yes), upperBound(sym.no));
  return sym.kind === "number" && sym.range && sym.range[0] >= 0 ? sym.range[1] : Number.POSITIVE_INFINITY;
}

const termOf = (sym: Sym): smt.Term =>
  sym.kind === "choice" ? smt.ite(sym.test, termOf(sym.yes), termOf(sym.no)) : (sym as Of<"number">).term;
