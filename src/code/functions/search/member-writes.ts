// The members that a file's text assigns on objects other than `this`.

/** By name, whether some assignment looks as if it stores a function. */
export type MemberWrites = [name: string, isFunction: boolean][];

const WRITE =
  /(?<!\b(?:this|exports|prototype|globalThis|window))(?:\.([\w$]+)|\[["']([\w$]+)["']\])\s*(?:\+\+|--|[-+*/%|&?^]{0,2}=(?![=>])(?=\s*([^\n]{0,200})))/g;
const FUNCTION = /^(?:async\b|function\b|(?:\([^()]*\)(?::[^=]*)?|[\w$]+)\s*=>|\($)|\.bind\(/;

/** A call that copies data into its first argument, or that makes an instance of it from data. */
const FILLING_CALL =
  /\b(?:assign\w*|merge\w*|deepmerge|defaults\w*|extend|definePropert\w+|Reflect\.set|plainTo\w+|deserialize|hydrate|Object\.create)\(\s*(?:new\s+)?(?:[\w$]+\.(?!prototype))*([\w$]+)(?=([^;]{0,400}))/g;
const ADOPTED_PROTOTYPE = /\bsetPrototypeOf\([^;]{0,200}?([\w$]+)\.prototype\b/g;
const COMPUTED_WRITE = /([\w$]+)(?:\s+as\s+[^()\n]{1,80}\))?\[[^\]"'\d][^\]\n]{0,80}\]\s*=(?![=>])/g;
/** A method, or a property that holds a function, in an object literal. */
const LITERAL_FUNCTION =
  /[{,]\s*(?:async\s+)?([\w$]+)\s*(?:\([^()]*\)\s*[{:]|:\s*(?:async\b|function\b|(?:\([^()]*\)|[\w$]+)\s*=>))/g;

/** Stands among the names for a write under any name to an instance of this class, or to this variable. */
export const filledName = (name: string): string => `*${name}`;

export function memberWritesIn(text: string): MemberWrites | undefined {
  const writes = new Map<string, boolean>();
  for (const [, dotted, quoted, value = ""] of text.matchAll(WRITE)) {
    const name = (dotted ?? quoted) as string;
    const wrapsItself = /^[\w$.]+\(/.test(value) && [")", ","].some((end) => value.includes(`.${name}${end}`));
    writes.set(name, writes.get(name) || FUNCTION.test(value) || wrapsItself);
  }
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

/** The names, and the class `C` of each that is declared as `name: C` or `name = new C`. */
function withTheirClasses(text: string, names: ReadonlySet<string>): string[] {
  const declarations = [...text.matchAll(/\b([\w$]+)(?:[?!]?:\s*|\s*=\s*new\s+)([A-Z][\w$]*)/g)];
  return [...names, ...declarations.flatMap(([, name = "", type = ""]) => (names.has(name) ? type : []))];
}
