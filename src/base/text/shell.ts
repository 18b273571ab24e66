// The one parser of shell scripts. It knows enough of the grammar to tell which commands a script runs, and to follow
// text through it. It never rejects a script, since that may be written for another shell.
//
// A `Script` is a list of pipelines, a `Pipeline` is a list of commands, and a `Command` has words, redirections and
// perhaps a body. In `a | b && c` there are two pipelines, and the second has `after: "&&"`.

export interface Word {
  /** Without its quotes; expansions stay as written. */
  text: string;
  /** `${name/operation}`. */
  variables: { name: string; operation: string }[];
  /** Command and process substitutions. */
  scripts: Script[];
  /** What Bash evaluates as arithmetic in it: `$((…))`, an index, an offset. */
  sums: Word[];
  /** An expansion stands outside quotes, so its value is split into words. */
  splits?: boolean;
  /** A `*` stands outside quotes. */
  isPattern?: boolean;
}

export interface Command {
  words: Word[];
  /** Set for `if`, a loop, `case`, a group or a subshell. */
  body?: Script;
  /** The keyword or bracket that opens the body. */
  opener?: string;
  /** The function that it defines. */
  defines?: string;
  /** Those before its first word: `then`, `else`, `!`. */
  keywords: string[];
  reads: Word[];
  writes: Word[];
  /** The files that its errors go to, or that `>&` names. */
  otherWrites: Word[];
  /** The lines of its here-documents and here-strings. */
  input: Word[];
  /** As written, and where. */
  source: string;
  offset: number;
}

export interface Pipeline {
  commands: Command[];
  /** The `&&` or `||` before it, if any. */
  after: string;
  /** If it starts an arm of a `case`, the patterns of that arm. */
  patterns?: string[];
}

export type Script = Pipeline[];

export const MAX_NESTING = 64;
export class TooDeep extends Error {}

const CLOSERS = new Map(
  Object.entries({ if: "fi", for: "done", while: "done", until: "done", case: "esac", "{": "}" }),
);
const LEADING_KEYWORDS = new Set(["then", "else", "elif", "do", "!"]);
const REDIRECTION = /(\d*|&)(<<<|<<-?|>>|>\||>&|<&|>|<)(?!\()/y;
const VARIABLE = /\$(?:[eE]nv:)?([A-Za-z_]\w*|[1-9@*])/y;

export function parseScript(text: string): Script {
  return new Reader(text).script("");
}

/** Whether the script declares an associative array. An index may then be a plain key, and not arithmetic. */
export const declaresDictionary = (script: string): boolean => /\b(declare|local|typeset) +-\w*A/.test(script);

/** The variables that a piece of arithmetic reads. There a name needs no `$`. */
export const namesIn = (text: string): string[] =>
  (/\$\(|`/.test(text) ? null : text.match(/\b[A-Za-z_]\w*\b(?!\s*=[^=])/g)) ?? [];

const emptyWord = (): Word => ({ text: "", variables: [], scripts: [], sums: [] });

const plainVariable = (name: string): Word["variables"][number] => ({ name, operation: "" });

class Reader {
  private at = 0;
  private pendingHereDocuments: { command: Command; delimiter: string; expands: boolean }[] = [];

  private readonly hasDictionaries: boolean;

  constructor(
    private readonly text: string,
    private depth = 0,
  ) {
    this.hasDictionaries = declaresDictionary(text);
  }

  /** The whole text as arithmetic. */
  private sum(): Word {
    const word = emptyWord();
    this.nested(() => {
      while (this.at < this.text.length) {
        const name = this.take(/[A-Za-z_]\w*/y)?.[0];
        if (name === undefined) this.piece(word);
        else if (!this.take(/\s*=(?!=)/y)) word.variables.push(plainVariable(name));
      }
    });
    return word;
  }

  /** Reads `((…))` or `[…]`, if that is what stands here. */
  private bracketedArithmetic(open: "((" | "[", close: "))" | "]"): Word | undefined {
    if (!this.text.startsWith(open, this.at)) return undefined;
    const start = this.at + open.length;
    let end = start;
    for (let level = 1; end < this.text.length; end++) {
      level += Number(this.text[end] === open[0]) - Number(this.text[end] === close[0]);
      if (level === 0) break;
      if (level > MAX_NESTING) throw new TooDeep();
    }
    if (!this.text.startsWith(close, end)) return undefined;
    this.at = end + close.length;
    return new Reader(this.text.slice(start, end), this.depth).sum();
  }

  script(closer: string): Script {
    return this.nested(() => {
      const script: Script = [];
      let pipeline: Pipeline = { commands: [], after: "" };
      const finish = (after = ""): void => {
        const isEmpty = pipeline.commands.length === 0;
        if (!isEmpty) script.push(pipeline);
        pipeline = { commands: [], after, patterns: isEmpty ? pipeline.patterns : undefined };
      };
      // A pipe's other end may be on a later line.
      let piped = false;
      while (this.skipBlanks()) {
        if (this.take(/\n/y)) {
          this.readHereDocuments();
          if (!piped && pipeline.commands.length > 0) finish();
        } else if (this.take(/&&|\|\|/y)) finish(this.text.slice(this.at - 2, this.at));
        else if (this.take(/;|&(?!>>?[^(>])/y)) finish();
        else if (this.take(/\|&?/y)) piped = true;
        else if (/^[)`]$/.test(closer) && this.text[this.at] === closer) {
          this.at++;
          break;
        } else if (this.take(/\)/y)) {
          const patterns = pipeline.commands.map(({ source }) => source);
          pipeline = { commands: [], after: "", patterns };
        } else {
          const command = this.command(closer);
          if (!command) break;
          pipeline.commands.push(command);
          piped = false;
        }
      }
      finish();
      return script;
    });
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw new TooDeep();
    const result = read();
    this.depth--;
    return result;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at += match[0].length;
    return match;
  }

  private skipBlanks(): boolean {
    while (this.take(/[^\S\n]+|\\\n|#[^\n]*/y));
    return this.at < this.text.length;
  }

  /** Undefined at the keyword that closes the enclosing body. */
  private command(closer: string): Command | undefined {
    const command: Command = {
      words: [],
      keywords: [],
      reads: [],
      writes: [],
      otherWrites: [],
      input: [],
      source: "",
      offset: this.at,
    };
    const { words } = command;
    while (this.skipBlanks()) {
      const isInsideTest = words[0]?.text === "[[" && words.at(-1)?.text !== "]]";
      const from = this.at;
      const next = this.text[from] ?? "";
      if (isInsideTest && !/[\n;]/.test(next)) words.push(this.word(/[\s;]/));
      else if (this.redirection(command, closer)) continue;
      else if (/[\n;&|)]/.test(next) || (next === "`" && closer === "`")) break;
      else if (
        (words.length === 1 && this.take(/\(\s*\)\s*\{/y)) ||
        (words.length === 0 && this.take(/function\s+[\w:-]+\s*(\(\s*\)\s*)?\{/y))
      ) {
        const defines = words[0]?.text ?? this.text.slice(from, this.at).split(/[\s({]+/)[1];
        // A function's body is also read as if it might run here, since a trap or `xargs` can call it unseen.
        Object.assign(command, { words: [], defines, opener: "function", body: this.script("}") });
      } else if (next === "(") {
        const sum = this.bracketedArithmetic("((", "))");
        if (sum) words.push({ ...emptyWord(), text: "((", sums: [sum] });
        else if (this.take(/\(/y)) Object.assign(command, { opener: "(", body: this.script(")") });
      } else {
        const start = this.at;
        const word = this.word(closer === "`" ? /[\s;&|()<>`]/ : /[\s;&|()<>]/);
        const keyword = words.length === 0 && !command.body ? this.text.slice(start, this.at) : "";
        if (keyword !== "" && keyword === closer) return undefined;
        const end = CLOSERS.get(keyword);
        if (LEADING_KEYWORDS.has(keyword)) {
          command.keywords.push(keyword);
          command.offset = this.at + 1;
        } else if (end === undefined) words.push(word);
        else {
          if (keyword === "for" || keyword === "case") this.header(command, keyword);
          Object.assign(command, { opener: keyword, body: this.script(end) });
        }
      }
    }
    command.source = this.text.slice(command.offset, this.at).trim();
    return command;
  }

  /** `NAME in WORDS` of a `for`, or `WORD in` of a `case`. */
  private header({ words }: Command, keyword: string): void {
    while (this.skipBlanks() && !/[\n;&|()<>]/.test(this.text[this.at] ?? "")) {
      words.push(this.word(/[\s;&|()<>]/));
      if (keyword === "case" && words.length === 2) return;
    }
  }

  private redirection(command: Command, closer: string): boolean {
    const [, descriptor, operator] = this.take(REDIRECTION) ?? [];
    if (operator === undefined) return false;
    this.skipBlanks();
    const start = this.at;
    const target = this.word(closer === "`" ? /[\s;&|()<>`]/ : /[\s;&|()<>]/);
    if (operator === "<<<") command.input.push(target);
    else if (operator.startsWith("<<")) {
      this.pendingHereDocuments.push({
        command,
        delimiter: target.text,
        expands: !/["'\\]/.test(this.text.slice(start, this.at)),
      });
    } else if (!operator.endsWith("&") && descriptor !== "2") {
      (operator === "<" ? command.reads : command.writes).push(target);
    } else if (operator.includes(">")) command.otherWrites.push(target);
    return true;
  }

  private readHereDocuments(): void {
    for (const { command, delimiter, expands } of this.pendingHereDocuments.splice(0)) {
      while (this.at < this.text.length) {
        const start = this.at;
        const written = this.take(/[^\n]*/y)?.[0] ?? "";
        const line = { ...emptyWord(), text: expands ? "" : written };
        if (expands && written.trim() !== delimiter) {
          this.at = start;
          this.readExpanding(line, "\n");
        } else this.at++;
        if (written.trim() === delimiter) break;
        command.input.push(line);
      }
    }
  }

  private word(boundary: RegExp): Word {
    const word = emptyWord();
    if (this.take(/[<>]\(/y)) word.scripts.push(this.script(")"));
    while (this.at < this.text.length) {
      const next = this.text[this.at] as string;
      if (next === "(" && word.text.endsWith("=")) {
        this.at++;
        this.readExpanding(word, ")");
      } else if (boundary.test(next)) break;
      else if (this.take(/"/y)) this.readExpanding(word, '"');
      else if (this.text.startsWith("$'", this.at)) word.text += this.take(/\$'((?:[^'\\]|\\.?)*)'?/sy)?.[1];
      else if (next === "'") word.text += this.take(/'([^']*)'?/y)?.[1];
      else if (this.take(/\\\n/y)) continue;
      else if (next === "\\") word.text += this.take(/\\(.?)/sy)?.[1];
      else {
        word.splits ||= next === "$" || next === "`";
        word.isPattern ||= next === "*";
        this.piece(word);
      }
    }
    return word;
  }

  /** Reads up to and past `end`, where only `$`, backticks and backslashes are special. */
  private readExpanding(word: Word, end: string): void {
    this.nested(() => {
      while (this.at < this.text.length && this.text[this.at] !== end) {
        const escaped = this.take(/\\([$`"\\\n])/y);
        if (escaped) word.text += escaped[1];
        else this.piece(word);
      }
      this.at++;
    });
  }

  /** One expansion, or one plain character. */
  private piece(word: Word): void {
    const start = this.at;
    const next = this.text[start];
    const plain = next === "$" && this.take(VARIABLE);
    const braced = next === "$" && !plain && this.take(/\$\{([#!]?)(?:[eE]nv:)?([@*]|\w*)/y);
    if (plain) word.variables.push(plainVariable(plain[1] as string));
    else if (braced) {
      const [, sign, name = ""] = braced;
      const index = this.hasDictionaries ? undefined : this.bracketedArithmetic("[", "]");
      const isOffset = /^:[^-=+?]/.test(this.text.slice(this.at, this.at + 2));
      const rest = isOffset ? emptyWord() : { ...word, text: "" };
      this.readExpanding(rest, "}");
      if (sign !== "#") word.variables.push({ name, operation: rest.text });
      if (index) word.sums.push(index);
      if (isOffset)
        word.sums.push({ ...rest, variables: [...rest.variables, ...namesIn(rest.text).map(plainVariable)] });
      // The value of `${!name}` may be a name with an index.
      if (sign === "!" && !index && rest.text === "")
        word.sums.push({ ...emptyWord(), variables: [plainVariable(name)] });
    } else if (next === "$") {
      this.at++;
      const sum = this.bracketedArithmetic("((", "))") ?? this.bracketedArithmetic("[", "]");
      if (sum) word.sums.push(sum);
      else if (this.take(/\(/y)) word.scripts.push(this.script(")"));
    } else {
      this.at++;
      if (next === "`") word.scripts.push(this.script("`"));
    }
    word.text += this.text.slice(start, this.at);
  }
}
