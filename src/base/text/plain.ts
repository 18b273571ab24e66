// Small helpers for the wording of messages.

/** Users' text made safe for a terminal or a CI log: one line, with no control character and no workflow command. */
export function plainLine(text: string): string {
  return text
    .replaceAll("\t", "  ")
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
      character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
    .replace(/##(vso)?\[/g, "##$1 [")
    .replace(/^(\s*)::/, "$1: :");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A library's message as the end of one of ours: one line, in lower case, with no full stop. */
export function asClause(message: string): string {
  return message
    .replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase())
    .replace(/\s+/g, " ")
    .replace(/\.$/, "");
}
