// Lists the commands that a shell command line would run, so that running `git commit -n` is told from merely
// mentioning it. The parsing itself is done by `base/text/shell.ts`.
import { type Command, parseScript, type Script, TooDeep, type Word } from "../../base/text/shell.js";

export interface SimpleCommand {
  words: string[];
  /** Files that its output is redirected to. */
  writes: string[];
  /** Here-documents and here-strings. */
  input: string[];
  /** The command whose output is piped into it. */
  after?: SimpleCommand;
}

const MAX_VALUE_LENGTH = 4096;
export const ASSIGNMENT: RegExp = /^([A-Za-z_]\w*)=(.*)/s;
export const DECLARERS: string[] = ["export", "declare", "typeset", "local", "readonly", "set"];

/** Every simple command, those in substitutions too. It never fails: what is left open ends with the text. */
export function commandsIn(text: string): SimpleCommand[] {
  const lister = new Lister();
  lister.script(parsedOrFlattened(text));
  return lister.commands.filter(({ words, writes }) => words.length + writes.length > 0);
}

/** A text that nests too deeply is read with each bracket as the end of a command. */
function parsedOrFlattened(text: string): Script {
  try {
    return parseScript(text);
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    return parseScript(text.replace(/[(){}`[\]]|\b(if|for|while|until|case)\b/g, ";"));
  }
}

class Lister {
  readonly commands: SimpleCommand[] = [];
  /** The variables to which the command line itself gives a plain value. */
  private readonly variables = new Map<string, string>();

  script(script: Script): void {
    for (const { commands } of script) {
      let previous: SimpleCommand | undefined;
      for (const command of commands) previous = this.command(command, previous);
    }
  }

  private command(
    { words, writes, otherWrites, reads, input, body, opener }: Command,
    after?: SimpleCommand,
  ): SimpleCommand {
    const command: SimpleCommand = { words: [], writes: [], input: [], after };
    this.commands.push(command);
    for (const word of reads) this.expanded(word);
    // The words of a loop or a `case` are its list, and no command.
    const fields = words.flatMap((word) => this.fieldsOf(word));
    if (!body || opener === "(") command.words = fields;
    command.writes = [...writes, ...otherWrites].map((word) => this.expanded(word));
    if (input.length > 0) command.input = [input.map((line) => this.expanded(line)).join("\n")];
    this.remember(command.words);
    this.script(body ?? []);
    // What a group prints last is what its pipe gets.
    return body ? (this.commands.at(-1) as SimpleCommand) : command;
  }

  /** The shell splits the value of a variable that has no quotes. */
  private fieldsOf(word: Word): string[] {
    const text = this.expanded(word);
    return word.splits && text !== word.text && !ASSIGNMENT.test(text) ? text.trim().split(/\s+/) : [text];
  }

  /** Also lists the commands that the word's substitutions run. */
  private expanded({ text, variables, scripts, sums }: Word): string {
    for (const script of scripts) this.script(script);
    for (const sum of sums) this.expanded(sum);
    return text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare, braced) => {
      const name = bare ?? braced;
      return variables.some((variable) => variable.name === name) ? (this.variables.get(name) ?? written) : written;
    });
  }

  private remember(words: string[]): void {
    const [first = "", ...rest] = words;
    if (first === "unset") for (const name of rest) this.variables.delete(name);
    if (!DECLARERS.includes(first) && !words.every((word) => ASSIGNMENT.test(word))) return;
    for (const word of words) {
      const [, name = "", value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (value.length > MAX_VALUE_LENGTH || /\$\(|`/.test(value)) this.variables.delete(name);
      else this.variables.set(name, value);
    }
  }
}
