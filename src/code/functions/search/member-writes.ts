// Scans a file's text for assignments to members of objects other than `this`, such as `cart.total = …`.

/** By name, whether some assignment looks as if it stores a function. */
export type MemberWrites = [name: string, isFunction: boolean][];

const ASSIGNMENT = String.raw`\s*(?:\+\+|--|(?:[-+*/%|&?^]{0,2}|<<|>>>?)=(?![=>]))`;
const NOT_ON_THIS = String.raw`(?<!\b(?:this|exports|prototype|globalThis|window))`;
const MEMBER = String.raw`(?:\.([\w$]+)|\[["']([\w$]+)["']\])`;
const WRITE = new RegExp(String.raw`${NOT_ON_THIS}${MEMBER}${ASSIGNMENT}(?=\s*([^\n]{0,200}))`, "g");
/** The `jobs` of `queue.jobs.length = 0`, of `queue.jobs[0].done = true` and of `queue.jobs.pop()`. */
const WRITE_INSIDE = new RegExp(
  String.raw`${NOT_ON_THIS}${MEMBER}(?=(?:!?\??\.[\w$]+|\[[^\]\n]{1,40}\]){0,3}?(?:(?:!?\.[\w$]+|\[[^\]\n]{1,40}\])${ASSIGNMENT}|\??\.(?:push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)\())`,
  "g",
);
const FUNCTION = /^(?:async\b|function\b|(?:\([^()]*\)(?::[^=]*)?|[\w$]+)\s*=>|\($)|\.bind\(/;

/** A call that copies data into its first argument, or that makes an instance of it from data. */
const FILLING_CALL =
  /\b(?:assign\w*|merge\w*|deepmerge|defaults\w*|extend|definePropert\w+|Reflect\.set|plainTo\w+|deserialize|hydrate|Object\.create)\(\s*(?:new\s+)?(?:[\w$]+\.(?!prototype))*([\w$]+)(?=([^;]{0,400}))/g;
const ADOPTED_PROTOTYPE = /\bsetPrototypeOf\([^;]{0,200}?([\w$]+)\.prototype\b/g;
const COMPUTED_WRITE = /([\w$]+)(?:\s+as\s+[^()\n]{1,80}\))?\[[^\]"'\d][^\]\n]{0,80}\]\s*=(?![=>])/g;
/** A method, or a property that holds a function, in an object literal. */
const LITERAL_FUNCTION =
  /[{,]\s*(?:async\s+)?([\w$]+)\s*(?:\([^()]*\)\s*[{:]|:\s*(?:async\b|function\b|(?:\([^()]*\)|[\w$]+)\s*=>))/g;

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
    const wrapsItself = /^[\w$.]+\(/.test(value) && [")", ","].some((end) => value.includes(`.${name}${end}`));
    writes.set(name, writes.get(name) || FUNCTION.test(value) || wrapsItself);
  }
  for (const [, dotted, quoted] of text.matchAll(WRITE_INSIDE)) writes.set(insideName(dotted ?? quoted ?? ""), false);
  const filled = new Set<string>();
  for (const [, name = "", rest = ""] of text.matchAll(FILLING_CALL)) {
    filled.add(name);
    for (const [, method = ""] of name === "this" ? [] : rest.matchAll(LITERAL_FUNCTION)) writes.set(method, true);
  }
  for (const pattern of [ADOPTED_PROTOTYPE, COMPUTED_WRITE])
    for (const [, name = ""] of text.matchAll(pattern)) filled.add(name);
  for (const name of filled.size > 0 ? withTheirClasses(text, filled) : []) writes.set(filledName(name), false);
  return writes.size > 0 ? [...writes] : undefined;
}

/**
 * The names, and the class `C` of each that is declared as `name: C` or `name = new C`. An instance is often named after
 * its class, as `orderService` is, which is all that shows of one that is imported.
 */
function withTheirClasses(text: string, names: ReadonlySet<string>): string[] {
  const declarations = [...text.matchAll(/\b([\w$]+)(?:[?!]?:\s*|\s*=\s*new\s+)([A-Z][\w$]*)/g)];
  const declared = declarations.flatMap(([, name = "", type = ""]) => (names.has(name) ? type : []));
  return [...names, ...declared, ...[...names].map((name) => name.charAt(0).toUpperCase() + name.slice(1))];
}
