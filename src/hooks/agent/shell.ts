// Splits a shell command line into the commands that it would run, so that a mention is told from a use.

export interface SimpleCommand {
  words: string[];
  /** Files that its output is redirected to. */
  writes: string[];
  /** Here-documents and here-strings. */
  input: string[];
  /** The command whose output is piped into it. */
  after?: SimpleCommand;
}

const DEEPEST = 32;
const LONGEST_VALUE = 4096;
/** Stands where the shell would split an unquoted variable's value into words. */
const SPLIT = "\0";
export const ASSIGNMENT: RegExp = /^([A-Za-z_]\w*)=(.*)/s;
export const DECLARERS: string[] = ["export", "declare", "typeset", "local", "readonly", "set"];
const OPERATOR = /^(?:&>>?|\d*(?:<<<|<<-?|>>|>\||>&|<&|[<>](?!\()))/;

/** Every simple command, those in substitutions too. It never fails: what is left open ends with the text. */
export function commandsIn(text: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  new Reader(text, found).list(undefined, 0);
  return found.filter(({ words, writes }) => words.length + writes.length > 0);
}

class Reader {
  readonly #text: string;
  readonly #found: SimpleCommand[];
  /** Those that the text itself gives a plain value. */
  readonly #variables = new Map<string, string>();
  #at = 0;
  #documents: { end: string; expands: boolean; command: SimpleCommand }[] = [];

  constructor(text: string, found: SimpleCommand[]) {
    this.#text = text;
    this.#found = found;
  }

  list(closer: string | undefined, depth: number): void {
    let command = this.#start();
    while (this.#at < this.#text.length) {
      const character = this.#text[this.#at] as string;
      const operator = OPERATOR.exec(this.#text.slice(this.#at, this.#at + 8))?.[0];
      if (character === closer) {
        this.#at++;
        return;
      }
      if (operator) this.#redirect(operator, command, closer, depth);
      else if (/[ \t\r<>]/.test(character)) this.#at++;
      else if (this.#text.startsWith("\\\n", this.#at)) this.#at += 2;
      else if (character === "#") this.#at = this.#lineEnd();
      else if (/[\n;&|()]/.test(character)) {
        this.#at++;
        if (character === "\n") this.#readDocuments(depth);
        if (character === "(" && depth < DEEPEST) this.list(")", depth + 1);
        this.#remember(command);
        const after = character === "|" && this.#text[this.#at] !== "|" ? command : undefined;
        // A pipe's other end may be on the next line.
        command = this.#start(character === "\n" && command.words.length === 0 ? command.after : after);
      } else {
        const word = this.#word(closer, depth);
        command.words.push(...(ASSIGNMENT.test(word) ? [word.replaceAll(SPLIT, " ")] : word.split(SPLIT)));
      }
    }
  }

  #remember({ words }: SimpleCommand): void {
    const [first = "", ...rest] = words;
    if (first === "unset") for (const name of rest) this.#variables.delete(name);
    if (!DECLARERS.includes(first) && !words.every((word) => ASSIGNMENT.test(word))) return;
    for (const word of words) {
      const [, name = "", value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (value.length > LONGEST_VALUE || /\$\(|`/.test(value)) this.#variables.delete(name);
      else this.#variables.set(name, value);
    }
  }

  #start(after?: SimpleCommand): SimpleCommand {
    const command = { words: [], writes: [], input: [], after };
    this.#found.push(command);
    return command;
  }

  #lineEnd(): number {
    const end = this.#text.indexOf("\n", this.#at);
    return end < 0 ? this.#text.length : end;
  }

  #redirect(operator: string, command: SimpleCommand, closer: string | undefined, depth: number): void {
    this.#at += operator.length;
    while (/[ \t]/.test(this.#text[this.#at] ?? "")) this.#at++;
    const start = this.#at;
    const target = this.#word(closer, depth);
    if (operator.endsWith("<<<")) command.input.push(target);
    else if (operator.includes("<<"))
      this.#documents.push({ end: target, expands: target === this.#text.slice(start, this.#at), command });
    else if (operator.includes(">")) command.writes.push(target);
  }

  #readDocuments(depth: number): void {
    for (const { end, expands, command } of this.#documents.splice(0)) {
      const lines: string[] = [];
      while (this.#at < this.#text.length) {
        const line = this.#text.slice(this.#at, this.#lineEnd());
        this.#at += line.length + 1;
        if (line.trim() === end) break;
        lines.push(line);
      }
      command.input.push(lines.join("\n"));
      if (expands) new Reader(lines.join("\n"), this.#found).#quoted(undefined, depth);
    }
  }

  #word(closer: string | undefined, depth: number): string {
    let word = "";
    while (this.#at < this.#text.length) {
      const character = this.#text[this.#at] as string;
      if (character === closer || /[ \t\r\n;&|()<>]/.test(character)) break;
      if (character === "'" || this.#text.startsWith("$'", this.#at)) {
        const form = character === "'" ? /'([^']*)'?/y : /\$'((?:[^'\\]|\\.?)*)'?/sy;
        form.lastIndex = this.#at;
        word += form.exec(this.#text)?.[1] ?? "";
        this.#at = form.lastIndex;
      } else if (character === '"') {
        this.#at++;
        word += this.#quoted('"', depth);
      } else word += this.#variable()?.trim().replace(/\s+/g, SPLIT) ?? this.#piece(depth);
    }
    return word;
  }

  #quoted(closer: string | undefined, depth: number): string {
    let content = "";
    while (this.#at < this.#text.length && this.#text[this.#at] !== closer)
      content += this.#variable() ?? this.#piece(depth, true);
    this.#at++;
    return content;
  }

  #variable(): string | undefined {
    if (this.#text[this.#at] !== "$") return undefined;
    const form = /\$(?:(\w+)|\{(\w+)\})/y;
    form.lastIndex = this.#at;
    const [, bare, braced] = form.exec(this.#text) ?? [];
    const name = bare ?? braced;
    const value = name === undefined ? undefined : this.#variables.get(name);
    if (value !== undefined) this.#at = form.lastIndex;
    return value;
  }

  /** One character, an escaped one, or a substitution, which stands for itself in the word. */
  #piece(depth: number, quoted = false): string {
    const start = this.#at;
    const character = this.#text[this.#at++] as string;
    const escapes = character === "\\" && (!quoted || /[$`"\\\n]/.test(this.#text[this.#at] ?? ""));
    if (escapes) return (this.#text[this.#at++] ?? "").replace("\n", "");
    const substitutes = character === "`" || (character === "$" && this.#text[this.#at] === "(");
    if (!substitutes || depth >= DEEPEST) return character;
    if (character === "$") this.#at++;
    this.list(character === "$" ? ")" : "`", depth + 1);
    return this.#text.slice(start, this.#at);
  }
}
