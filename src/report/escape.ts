// Escapes text from the repository, so that no terminal, CI log, HTML page or Markdown comment treats it as a command
// or as markup.

// Control characters other than tab and line feed, and the marks that reorder text on a screen.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]|\p{Cs}/gu;

export function printable(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "\ufffd");
}

/** A GitHub runner obeys `::` at the start of a line, after any spaces, and `##[` anywhere. */
export function logSafe(text: string): string {
  return printable(text)
    .replace(/^([^\S\n]*):(?=:)/gm, "$1: ")
    .replaceAll("##[", "## [");
}

/** JSON with the same meaning, escaped so that a GitHub runner finds no command in it. */
export function logSafeJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function entity(character: string): string {
  return ENTITIES[character] ?? `&#${character.codePointAt(0)};`;
}

/** For the content of an XML or HTML element or attribute; log commands and mentions are disarmed too. */
export function markupSafe(text: string): string {
  return printable(text).replace(/[&<>"@]|:(?=:)|(?<=##)\[|\](?=\()/g, entity);
}

/** One line of Markdown that shows a message: its backticked parts as code, and nothing else as markup. */
export function inlineMarkdown(message: string): string {
  const parts = message.split("`");
  if (parts.length % 2 === 0) return prose(message);
  // Neighbouring code spans would merge their backticks, and end somewhere else.
  if (parts.slice(1, -1).includes("")) return prose(message);
  return parts.map((part, index) => (index % 2 ? inlineCode(part) : prose(part))).join("");
}

export function inlineCode(text: string): string {
  const line = oneLine(text);
  if (line.trim() && !/[`@]|<[^ =]|\]\(|##\[/.test(line)) return `\`${line}\``;
  return `<code>${line.replace(/[&<>@\\`*_[\]~$]/g, entity)}</code>`;
}

/** Escapes plain text. Entities disable Markdown, and a zero-width space disables mentions, references and links. */
function prose(text: string): string {
  return oneLine(text)
    .replace(/[@#](?=\w)|:(?=\/\/|:)|\bwww(?=\.)|\bGH(?=-\d)/gi, "$&\u200b")
    .replace(/[&<>\\`*_[\]~|$\u200b]|^\s*[-+#=]/g, (found) => [...found].map(entity).join(""));
}

function oneLine(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

/** At most `limit` bytes of UTF-8, ending in `…` if anything was cut. */
export function cutToBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limit - Buffer.byteLength("…")));
  return `${text.slice(0, read)}…`;
}
