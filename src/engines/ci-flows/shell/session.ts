// One running shell: its variables, its functions and its folder. `step.ts` explains how a script is interpreted.

import { once } from "../../../base/once.js";
import {
  type Command,
  declaresDictionary,
  MAX_NESTING,
  namesIn,
  parseScript,
  type Script,
  TooDeep,
  type Word,
} from "../../../base/text/shell.js";
import { Unreadable, type YamlNode } from "../document.js";
import type { Exports } from "../exports.js";
import { enterUnknownFolder } from "../fork-files.js";
import { CHARACTERS_PER_STEP, type Pasted } from "../interpolation.js";
import { reach, type Step } from "../run.js";
import { STARTUP_FILE, WRAPPERS } from "../tables/programs.js";
import { type Mark, marksOfJoinedText, ofKind, onOneLine, union, withoutText } from "../taint.js";
import { resolve } from "../workspace.js";
import { ARITHMETIC_HELP, arithmeticOperands } from "./arithmetic.js";
import { argumentsFromXargs, operandsIn, runBuiltIn } from "./builtins.js";
import { keepsOnlyPlainText } from "./filters.js";
import { carried, nameOf, type Piece } from "./invocation.js";
import { asShellText, callMethod, evaluateExpression, FILE_WRITERS } from "./powershell.js";
import type { ScriptContext, Shell } from "./shell.js";
import { startProgram } from "./start.js";
import { type Arm, armsOf, branchesOf, exits, validatedBy } from "./validation.js";
import type { Variables } from "./variables.js";

const MAX_CALL_DEPTH = 10;
const MAX_CALLED_CHARACTERS = 200_000;
const DECLARATION = /^(export|local|declare|readonly)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)(\[[^\]]*\])?(\+?)=/;

type Callable = Pick<Command, "source" | "body">;

export class Session implements Shell {
  /** The status of the first `exit`, if nothing can avoid it. */
  exit: string | undefined;
  readonly step: Step;
  readonly part: YamlNode;
  readonly pasted: Pasted;
  readonly isBash: boolean;
  readonly exports: Exports;
  readonly variables: Variables;
  readonly functions: Map<string, Command>;
  private readonly integers = new Set<string>();
  /** Variables that were set to the name of one of the runner's files: `OUT=$GITHUB_OUTPUT`. */
  private readonly aliases = new Map<string, string>();
  private readonly calls = new Set<Callable>();
  private calledCharacters = 0;
  private looping = false;

  constructor(
    context: ScriptContext,
    private folder: string,
  ) {
    this.step = context.step;
    this.part = context.part;
    this.pasted = context.pasted;
    this.isBash = context.isBash;
    this.exports = context.exports;
    this.variables = context.variables;
    this.functions = context.functions;
  }

  run(text: string, stdin: Piece[], certain: boolean): Piece[] {
    try {
      return this.script(parseScript(this.isBash ? text : asShellText(text)), stdin, certain);
    } catch (error) {
      if (!(error instanceof TooDeep)) throw error;
      throw new Unreadable(`a script nests deeper than the limit of ${MAX_NESTING}`, this.part.at);
    }
  }

  child(context: ScriptContext, folder: string): Shell {
    return new Session(context, folder);
  }

  inline(text: string, args: Piece[], stdin: Piece[]): void {
    const { folder, exit } = this;
    this.call({ source: text, body: parseScript(text) }, args, stdin);
    this.folder = folder;
    this.exit = exit;
  }

  private script(script: Script, stdin: Piece[], certain: boolean): Piece[] {
    const run = (): Piece[] => this.pipelines(script, stdin, certain);
    return certain ? run() : this.variables.branch([], run);
  }

  /** Runs pipelines in turn. In `[[ $x =~ ^[0-9]+$ ]] && use $x`, the second one finds `x` validated. */
  private pipelines(script: Script, stdin: Piece[], certain: boolean): Piece[] {
    let validated: string[] = [];
    return script.flatMap(({ commands, after: operator }, index) => {
      const previous = script[index - 1];
      const isConditional = operator !== "";
      const followsFirstTest = isConditional && previous?.after === "";
      // In a chain of one operator, each earlier test has come out as that operator needs.
      const continuesChain = isConditional && previous?.after === operator && validated.length > 0;
      if (previous && (followsFirstTest || continuesChain))
        validated = [...validated, ...validatedBy(previous, operator === "&&")];
      else validated = [];
      const pipe = (): Piece[] =>
        commands.reduce((input, command) => this.command(command, input, certain && !isConditional), stdin);
      const printed = isConditional ? this.variables.branch(validated, pipe) : pipe();
      // After `test || exit`, the test holds for the rest of the script.
      if (previous && followsFirstTest && exits([{ commands, after: "" }]))
        this.variables.trust(validatedBy(previous, operator === "||"));
      return printed;
    });
  }

  private compound(command: Command, stdin: Piece[], certain: boolean): Piece[] {
    const { opener, body = [] } = command;
    const choice = opener === "case" ? armsOf(command) : undefined;
    if (choice) {
      const { name, arms } = choice;
      const run = ({ script, isPlain }: Arm): Piece[] =>
        this.variables.branch(isPlain ? [name] : [], () => this.script(script, stdin, false));
      const printed = arms.flatMap(run);
      // An arm with no commands is not listed, so the text must show that there is none with an open pattern.
      const admitsOnlyWords = arms.every(({ script, isPlain }) => isPlain || exits(script));
      const hasEmptyOpenArm = /[*?\]$][^\s)]*\)\s*;;/.test(command.source);
      if (arms.at(-1)?.isDefault && admitsOnlyWords && !hasEmptyOpenArm) this.variables.trust([name]);
      return printed;
    }
    if (opener === "(") return this.inSubshell(body, stdin);
    if (/^(for|while|until)$/.test(opener ?? "")) return this.loop(body, stdin);
    const branches = opener === "if" ? branchesOf(body) : undefined;
    if (!branches) return this.script(body, stdin, certain && opener === "{");
    const { test, taken, otherwise } = branches;
    const within = (branch: Script, outcome: boolean): Piece[] =>
      this.variables.branch(validatedBy(test, outcome), () => this.script(branch, stdin, false));
    const printed = [...this.script([test], stdin, false), ...within(taken, true), ...within(otherwise, false)];
    if (exits(taken)) this.variables.trust(validatedBy(test, false));
    else if (exits(otherwise) && !otherwise.some(({ commands }) => commands[0]?.keywords.includes("elif")))
      this.variables.trust(validatedBy(test, true));
    return printed;
  }

  /** A second round sees what the first has assigned. Inner loops get theirs from the outermost. */
  private loop(body: Script, stdin: Piece[]): Piece[] {
    if (this.looping) return this.script(body, stdin, false);
    const { folder } = this;
    this.looping = true;
    this.script(body, stdin, false);
    this.folder = folder;
    const printed = this.script(body, stdin, false);
    this.looping = false;
    return printed;
  }

  private call(definition: Callable, args: Piece[], stdin: Piece[]): Piece[] {
    if (this.calls.size >= MAX_CALL_DEPTH)
      throw new Unreadable(`a script's functions nest deeper than the limit of ${MAX_CALL_DEPTH}`, this.part.at);
    this.calledCharacters += definition.source.length;
    if (this.calledCharacters > MAX_CALLED_CHARACTERS)
      throw new Unreadable(
        `a script's calls expand to over the limit of ${MAX_CALLED_CHARACTERS} characters`,
        this.part.at,
      );
    this.step.runner.trace.spend(this.part, definition.source.length / CHARACTERS_PER_STEP);
    const { positional } = this.variables;
    this.variables.positional = args;
    this.calls.add(definition);
    const printed = this.script(definition.body ?? [], stdin, false);
    this.calls.delete(definition);
    this.variables.positional = positional;
    return printed;
  }

  /** What the variables carry that a piece of arithmetic names. */
  private marksOfNamesIn(sum: string): Mark[] {
    return union(...namesIn(sum).map((name) => this.variables.get(name)));
  }

  /** Bash's arithmetic runs any command substitution in an array index, so it is a sink. */
  private reportArithmetic(marks: Mark[], command: Command): void {
    const words = ofKind(marks, "text");
    if (words.length === 0 || !this.isBash) return;
    const at = this.placeOf(command);
    reach(this.step, { kind: "eval", what: "Bash's arithmetic", at, help: ARITHMETIC_HELP }, words);
  }

  /** The text and the marks of a word, after variables, substitutions and patterns are expanded. */
  private expand(word: Word, command: Command): Piece {
    const { variables, scripts, sums, splits, isPattern } = word;
    const text = this.isBash ? word.text : word.text.replace(/\$(\{?)env:/gi, "$$$1");
    for (const sum of sums) this.reportArithmetic(this.expand(sum, command).marks, command);
    const read = variables.map(({ name, operation }) => {
      const marks = this.variables.get(name);
      if (keepsOnlyPlainText(operation)) return withoutText(marks);
      const removesLineBreaks = /^(\/\/|%%)\$?'?\\?n/.test(operation);
      return removesLineBreaks ? onOneLine(marks) : marks;
    });
    const printed = scripts.map((script) => carried(this.inSubshell(script, [])));
    const known = text.replace(/\$\{?(\w+)\}?/g, (written, name: string) => {
      const value = this.variables.constant(name);
      return typeof value === "string" && /^[\w./$-]+$/.test(value) ? value : written.replace(/^\$\{(\w+)\}$/, "$$$1");
    });
    const folder = isPattern && this.isBash ? resolve(this.folder, known.replace(/[^/]*\*.*/s, "")) : undefined;
    const names = folder === undefined ? [] : this.step.runner.workspace.namesIn(folder);
    const marks = marksOfJoinedText(text, union(...read, ...printed, names, this.pasted.marksIn(text)));
    return { text: known, marks, splits: splits && this.isBash };
  }

  private inSubshell(script: Script, stdin: Piece[]): Piece[] {
    const { folder } = this;
    const printed = this.script(script, stdin, false);
    this.folder = folder;
    return printed;
  }

  private command(command: Command, piped: Piece[], certain: boolean): Piece[] {
    const { workspace, trace } = this.step.runner;
    const words = command.words.map((word) => this.expand(word, command));
    for (const { text, marks } of arithmeticOperands(command, this.integers).flatMap((index) => words[index] ?? []))
      this.reportArithmetic(union(marks, this.marksOfNamesIn(text)), command);
    const files = command.reads.map((word) => {
      const { text, marks } = this.expand(word, command);
      if (text === "$GITHUB_EVENT_PATH") return { text: "", marks: trace.payload.eventAt([]).marks };
      return { text: "", marks: word.scripts.length > 0 ? marks : workspace.contentOf(resolve(this.folder, text)) };
    });
    const redirected = [...command.input.map((word) => this.expand(word, command)), ...files];
    const stdin = redirected.length > 0 ? redirected : piped;

    if (!this.isBash) callMethod(this, command);
    let printed: Piece[];
    if (command.body) {
      if (command.defines) this.functions.set(command.defines, command);
      if (command.opener === "for" && words[0]) this.variables.assign(words[0].text, carried(words), false);
      printed = this.compound(command, stdin, certain);
    } else printed = this.simple(command, words, stdin, certain);

    for (const target of command.writes) this.write(this.expand(target, command).text, printed, command);
    if (command.writes.length > 0) return [];
    for (const line of printed) {
      const [, verb, name] = /^::set-(output|env) name=([\w-]+)::/.exec(line.text) ?? [];
      if (name) this.exports.set(verb === "env" ? "env" : "output", name, line.marks, this.placeOf(command));
    }
    return printed;
  }

  placeOf({ source }: Command): ReturnType<YamlNode["place"]> {
    return this.part.place(source.split("__pasted")[0]?.trim() ?? "");
  }

  write(target: string, lines: Piece[], command: Command): void {
    const special = /GITHUB_(OUTPUT|ENV|PATH)\b/i.exec(this.aliases.get(target) ?? target)?.[1]?.toLowerCase();
    if (STARTUP_FILE.test(target))
      reach(
        this.step,
        { kind: "eval", what: `\`${target}\``, at: this.placeOf(command) },
        ofKind(carried(lines), "text"),
      );
    if (!special) this.step.runner.workspace.write(resolve(this.folder, target), carried(lines));
    else if (special === "output" || special === "env") this.exports.append(special, lines, this.placeOf(command));
    else {
      const sink = { kind: "environment", what: "`GITHUB_PATH`", at: this.placeOf(command) } as const;
      reach(this.step, sink, ofKind(carried(lines), "text"));
      const folders = lines.map(({ text }) => resolve(this.folder, text.replace(/^\$(PWD|\(pwd\))/, ".")));
      const code = union(...folders.map((folder) => this.step.runner.workspace.codeAt(folder)));
      reach(this.step, { ...sink, kind: "code", what: "a command that `GITHUB_PATH` leads to" }, code);
    }
  }

  simple(command: Command, all: Piece[], stdin: Piece[], certain: boolean): Piece[] {
    // A job that names no shell may run on Windows, so PowerShell's plainest forms are read in any script.
    const looksLikePowerShell =
      /^\$[\w:]+ = /.test(command.source) || (all.length === 1 && /^"[\w-]+=/.test(command.source));
    const value =
      !this.isBash || looksLikePowerShell ? evaluateExpression(this, command, all, stdin, certain) : undefined;
    if (value) return value;
    const words = this.withoutPrefixes(command, all, certain);
    const [program, ...args] = this.variables.withCommandArray(words);
    if (!program) return command.reads.length > 0 ? stdin : [];
    const name = nameOf(program);
    const operands = operandsIn(args);
    const definition = this.functions.get(program.text);
    if (definition && !this.calls.has(definition)) return this.call(definition, args, stdin);
    const printed = runBuiltIn(this.variables, name, args, stdin, certain);
    if (printed) return printed;
    switch (name) {
      case "cd":
      case "pushd": {
        const target = operands[0]?.text ?? ".";
        const isUnknown = /^[$_]/.test(target) && !/^\$(GITHUB_WORKSPACE|RUNNER_TEMP)/.test(target);
        if (isUnknown) enterUnknownFolder(this.step, this.folder, this.placeOf(command));
        else this.folder = resolve(this.folder, target);
        return [];
      }
      case "popd":
        this.folder = ".";
        return [];
      case "exit":
        this.exit ??= certain && /^[1-9]\d*$/.test(args[0]?.text ?? "") ? args[0]?.text : "0";
        return [];
    }
    if (name === "cat" && operands.length === 0) return stdin;
    if (FILE_WRITERS.test(name)) {
      const content = [...stdin, ...operands.filter(({ marks }) => marks.length > 0)];
      for (const { text } of operands) this.write(text, content, command);
      return stdin;
    }
    const input = carried(stdin);
    const given = all.some(({ text }) => text === "xargs") ? argumentsFromXargs(args, input) : args;
    const at = once(() => this.placeOf(command));
    const invocation = { step: this.step, program, args: given, stdin: input, folder: this.folder, at };
    return startProgram(this, invocation, command, stdin, certain);
  }

  /** Takes assignments and wrappers such as `sudo` off the front of a command. */
  private withoutPrefixes(command: Command, words: Piece[], certain: boolean): Piece[] {
    let wrapped = false;
    const assignments: [name: string, marks: Mark[], whole: boolean][] = [];
    const first = words.findIndex(({ text, marks }, index) => {
      const [, name, element, appends] = ASSIGNMENT.exec(text) ?? [];
      if (name && (index > 0 || words.length > 1 || !/^["']/.test(text))) {
        if (/=\$\{?GITHUB_(OUTPUT|ENV|PATH)\b/.test(text)) this.aliases.set(`$${name}`, text);
        if (element && !declaresDictionary(this.pasted.text))
          this.reportArithmetic(this.marksOfNamesIn(element), command);
        this.variables.noteArray(name, command.source.includes(`${name}${appends}=(`) ? text : undefined, !!appends);
        assignments.push([name, marks, !element && !appends]);
        return false;
      }
      if (wrapped && (/^(-|\d|\{\}$)/.test(text) || /^(-u|--user)$/.test(words[index - 1]?.text ?? ""))) return false;
      wrapped = WRAPPERS.has(text) || DECLARATION.test(text);
      return !wrapped;
    });
    // Before a command, an assignment is for that command alone: afterwards the old value is back.
    for (const [name, marks, whole] of assignments) this.variables.assign(name, marks, certain && whole && first < 0);
    const exports =
      first >= 0 || /^(export|declare)$/.test(words[0]?.text ?? "") || /\bset -\w*a/.test(this.pasted.text);
    if (exports) for (const [name] of assignments) this.variables.export(name);
    // What follows a declaration is more names, and no command.
    if (DECLARATION.test(words[0]?.text ?? "") && first >= 0) {
      if (words[0]?.text === "export") for (const { text } of words.slice(first)) this.variables.export(text);
      const rest = words.slice(first + 1);
      return rest.length > 0 ? this.withoutPrefixes(command, [words[0] as Piece, ...rest], false) : [];
    }
    return first < 0 ? [] : words.slice(first);
  }
}
