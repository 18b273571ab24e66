// The members that a file's text assigns on objects other than `this`.

/** By name, whether some assignment looks as if it stores a function. */
export type MemberWrites = [name: string, isFunction: boolean][];

const WRITE =
  /(?<!\b(?:this|exports|prototype|globalThis|window))(?:\.([\w$]+)|\[["']([\w$]+)["']\])\s*(?:\+\+|--|[-+*/%|&?^]{0,2}=(?![=>])(?=\s*([^\n]{0,200})))/g;
const FUNCTION = /^(?:async\b|function\b|(?:\([^()]*\)(?::[^=]*)?|[\w$]+)\s*=>|\($)|\.bind\(/;

export function memberWritesIn(text: string): MemberWrites | undefined {
  const writes = new Map<string, boolean>();
  for (const [, dotted, quoted, value = ""] of text.matchAll(WRITE)) {
    const name = (dotted ?? quoted) as string;
    const wrapsItself = /^[\w$.]+\(/.test(value) && [")", ","].some((end) => value.includes(`.${name}${end}`));
    writes.set(name, writes.get(name) || FUNCTION.test(value) || wrapsItself);
  }
  return writes.size > 0 ? [...writes] : undefined;
}
