// The solver's terms. They are immutable and hash-consed: building the same application twice gives the same object.

/** A sort, as SMT-LIB spells it. */
export type Sort = string;

export const BOOL: Sort = "Bool";
export const INT: Sort = "Int";
export const REAL: Sort = "Real";
export const FLOAT: Sort = "Float64";
export const STRING: Sort = "String";
export const REGEX: Sort = "RegLan";
export const bitVector = (width: number): Sort => `(_ BitVec ${width})`;

/** In lowest terms, with a positive denominator. */
export interface Ratio {
  numerator: bigint;
  denominator: bigint;
}

/** Int and bit-vectors are `bigint`, Float64 is `number`, and Real is `Ratio`. */
export type Constant = boolean | bigint | number | string | Ratio;

export interface Term {
  /** `constant`, `variable`, `bound`, `call` (of an uninterpreted function), `forall`, `exists`, or an SMT-LIB operator. */
  readonly op: string;
  readonly sort: Sort;
  /** A quantifier's are its variables, then its body. */
  readonly args: readonly Term[];
  readonly name: string | undefined;
  readonly value: Constant | undefined;
  /** Larger than that of every subterm; 0 for a constant. */
  readonly id: number;
  /** The bound variables that are free in it. */
  readonly open: readonly Term[];
}

interface Node extends Term {
  parents: Map<string, Node> | undefined;
}

const NONE: readonly Term[] = [];
let lastId = 0;

/** How many terms this process has built. */
export const termsMade = (): number => lastId;

function node(
  op: string,
  sort: Sort,
  args: readonly Term[],
  open: readonly Term[],
  name?: string,
  value?: Constant,
): Node {
  return { op, sort, args, name, value, id: op === "constant" ? 0 : ++lastId, open, parents: undefined };
}

export function constant(sort: Sort, value: Constant): Term {
  return node("constant", sort, NONE, NONE, undefined, value);
}

export const TRUE: Term = constant(BOOL, true);
export const FALSE: Term = constant(BOOL, false);

/** Any name will do. Within one query, variables of the same name and sort are the same variable. */
export function variable(name: string, sort: Sort): Term {
  return node("variable", sort, NONE, NONE, name);
}

/** A variable for a quantifier to bind. */
export function boundVariable(name: string, sort: Sort): Term {
  const open: Term[] = [];
  const term = node("bound", sort, NONE, open, name);
  open.push(term);
  return term;
}

function keyOf(term: Term): string | number {
  const { value } = term;
  if (value === undefined) return term.id;
  if (typeof value === "object") return `${value.numerator}/${value.denominator}`;
  if (typeof value === "string") return JSON.stringify(value);
  return `${term.sort}:${Object.is(value, -0) ? "-0" : value}`;
}

/** True only of terms that are certainly equal. */
export function same(a: Term, b: Term): boolean {
  return a === b || (a.id === 0 && b.id === 0 && keyOf(a) === keyOf(b));
}

/**
 * Applies an operator without simplifying. The table of shared applications is stored on their newest argument rather
 * than globally. So a proof's terms are garbage-collected with its variables, and no proof can see another's.
 */
export function apply(op: string, sort: Sort, args: readonly Term[], name?: string): Term {
  let newest: Node | undefined;
  let key = name === undefined ? op : `${op} ${sort} ${name}`;
  let open = NONE;
  for (const arg of args) {
    key += ` ${keyOf(arg)}`;
    if (arg.id > (newest?.id ?? 0)) newest = arg as Node;
    if (arg.open.length > 0) open = open.length === 0 ? arg.open : [...new Set([...open, ...arg.open])];
  }
  const known = newest?.parents?.get(key);
  if (known) return known;
  if (op === "forall" || op === "exists") open = open.filter((free) => !args.slice(0, -1).includes(free));
  const made = node(op, sort, args, open, name);
  if (newest) {
    newest.parents ??= new Map();
    newest.parents.set(key, made);
  }
  return made;
}

/** An uninterpreted function, declared by its uses. */
export function call(name: string, sort: Sort, args: readonly Term[]): Term {
  return args.length === 0 ? variable(name, sort) : apply("call", sort, args, name);
}

/** Each distinct subterm once, arguments first. It does not recurse, since unrolled loops make deep terms. */
export function subterms(roots: readonly Term[], skip: (term: Term) => boolean = () => false): Term[] {
  const seen = new Set<Term>();
  const order: Term[] = [];
  const stack = roots.map((term) => ({ term, expanded: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { term } = top;
    if (top.expanded) order.push(term);
    else if (!seen.has(term) && !skip(term)) {
      seen.add(term);
      stack.push({ term, expanded: true });
      for (let i = term.args.length - 1; i >= 0; i--) stack.push({ term: term.args[i] as Term, expanded: false });
    }
  }
  return order;
}
