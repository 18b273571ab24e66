// Scans a file's text for assignments to members of objects other than `this`.
//
//   cart.total = () => 0         gives  ["total", true]
//   queue.jobs.pop()             gives  ["jobs.*", false]
//   Object.assign(cart, data)    gives  ["*cart", false] and ["*Cart", false]

/** By name, whether some assignment looks as if it stores a function. */
export type MemberWrites = [name: string, isFunction: boolean][];

/** `=`, `+=`, `??=` or `++`, but not `==` or `=>`. */
const ASSIGNMENT = String.raw`\s*(?:\+\+|--|(?:[-+*/%|&?^]{0,2}|<<|>>>?)=(?![=>]))`;
const NOT_ON_THIS = String.raw`(?<!\b(?:this|exports|prototype|globalThis|window))`;
/** `.total` or `["total"]`, with a group for the name in each. */
const MEMBER = String.raw`(?:\.([\w$]+)|\[["']([\w$]+)["']\])`;
/** `.total = value`. The third group is the start of the value. */
const WRITE = new RegExp(String.raw`${NOT_ON_THIS}${MEMBER}${ASSIGNMENT}(?=\s*([^\n]{0,200}))`, "g");

const INDEX = String.raw`\[[^\]\n]{1,40}\]`;
/** `.first`, `?.first` or `[0]`. */
const READ_STEP = String.raw`(?:!?\??\.[\w$]+|${INDEX})`;
/** `.done =` or `[0] =`. */
const WRITE_STEP = String.raw`(?:!?\.[\w$]+|${INDEX})${ASSIGNMENT}`;
const MUTATING_CALL = String.raw`\??\.(?:push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)\(`;
/** The `jobs` of `queue.jobs.length = 0`, of `queue.jobs[0].done = true` and of `queue.jobs.pop()`. */
const WRITE_INSIDE = new RegExp(`${NOT_ON_THIS}${MEMBER}(?=${READ_STEP}{0,3}?(?:${WRITE_STEP}|${MUTATING_CALL}))`, "g");

/** A value that starts as a function does, such as `async …` or `(a) => …`, or that has a `.bind(`. */
const FUNCTION = /^(?:async\b|function\b|(?:\([^()]*\)(?::[^=]*)?|[\w$]+)\s*=>|\($)|\.bind\(/;

/** A value that starts with a call, such as `memoize(`. */
const CALL = /^[\w$.]+\(/;

/** Functions that copy data into their first argument, or that make an instance of it from data. */
const FILLERS = String.raw`assign\w*|merge\w*|deepmerge|defaults\w*|extend|definePropert\w+|Reflect\.set|plainTo\w+|deserialize|hydrate|Object\.create`;
/** `cart`, `this.cart` or `new Cart`, with a group for the last name. In `Cart.prototype`, that is `Cart`. */
const FILLED_ARGUMENT = String.raw`(?:new\s+)?(?:[\w$]+\.(?!prototype))*([\w$]+)`;
/** `Object.assign(cart, data)`. The second group is the rest of the statement. */
const FILLING_CALL = new RegExp(String.raw`\b(?:${FILLERS})\(\s*${FILLED_ARGUMENT}(?=([^;]{0,400}))`, "g");
/** The `Cart` of `Object.setPrototypeOf(row, Cart.prototype)`. */
const ADOPTED_PROTOTYPE = /\bsetPrototypeOf\([^;]{0,200}?([\w$]+)\.prototype\b/g;
/** The `cart` of `cart[key] = …` and of `(cart as any)[key] = …`. */
const COMPUTED_WRITE = /([\w$]+)(?:\s+as\s+[^()\n]{1,80}\))?\[[^\]"'\d][^\]\n]{0,80}\]\s*=(?![=>])/g;
/** A method, or a property that holds a function, in an object literal. */
const LITERAL_FUNCTION =
  /[{,]\s*(?:async\s+)?([\w$]+)\s*(?:\([^()]*\)\s*[{:]|:\s*(?:async\b|function\b|(?:\([^()]*\)|[\w$]+)\s*=>))/g;
/** `cart: Cart` or `cart = new Cart`. */
const TYPED_NAME = /\b([\w$]+)(?:[?!]?:\s*|\s*=\s*new\s+)([A-Z][\w$]*)/g;

/**
 * The entry which says that any member of this class or variable may be written, as `Object.assign(cart, data)` does.
 */
export const filledName = (name: string): string => `*${name}`;

/** Stands among the names for a change inside the object that a member of this name holds. */
export const insideName = (name: string): string => `${name}.*`;

export function memberWritesIn(text: string): MemberWrites | undefined {
  const writes = new Map<string, boolean>();
  for (const [, dotted, quoted, value = ""] of text.matchAll(WRITE)) {
    const name = (dotted ?? quoted) as string;
    // As in `cart.total = memoize(cart.total)`.
    const wrapsItself = CALL.test(value) && [")", ","].some((end) => value.includes(`.${name}${end}`));
    writes.set(name, writes.get(name) || FUNCTION.test(value) || wrapsItself);
  }
  for (const [, dotted, quoted] of text.matchAll(WRITE_INSIDE)) writes.set(insideName(dotted ?? quoted ?? ""), false);
  const filled = new Set<string>();
  for (const [, name = "", rest = ""] of text.matchAll(FILLING_CALL)) {
    filled.add(name);
    if (name === "this") continue;
    // `Object.assign(cart, { total() {} })` replaces a method.
    for (const [, method = ""] of rest.matchAll(LITERAL_FUNCTION)) writes.set(method, true);
  }
  for (const pattern of [ADOPTED_PROTOTYPE, COMPUTED_WRITE])
    for (const [, name = ""] of text.matchAll(pattern)) filled.add(name);
  if (filled.size > 0) for (const name of withTheirClasses(text, filled)) writes.set(filledName(name), false);
  return writes.size > 0 ? [...writes] : undefined;
}

/**
 * The names, and the class `C` of each that is declared as `name: C` or `name = new C`. An instance is often named after
 * its class, as `orderService` is, which is all that shows of one that is imported.
 */
function withTheirClasses(text: string, names: ReadonlySet<string>): string[] {
  const declarations = [...text.matchAll(TYPED_NAME)];
  const declared = declarations.flatMap(([, name = "", type = ""]) => (names.has(name) ? type : []));
  const capitalized = [...names].map((name) => name.charAt(0).toUpperCase() + name.slice(1));
  return [...names, ...declared, ...capitalized];
}
