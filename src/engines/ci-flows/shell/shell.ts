// The interface of a running shell. `session.ts` implements it, and the files that it calls use it without an import
// cycle.
import type { Location } from "../../../base/findings/finding.js";
import type { Command } from "../../../base/text/shell.js";
import type { YamlNode } from "../document.js";
import type { Exports } from "../exports.js";
import type { Pasted } from "../interpolation.js";
import type { Step } from "../run.js";
import type { Piece } from "./invocation.js";
import type { Variables } from "./variables.js";

/** A script, and what it shares with the one that started it. */
export interface ScriptContext {
  step: Step;
  part: YamlNode;
  pasted: Pasted;
  isBash: boolean;
  exports: Exports;
  variables: Variables;
  functions: Map<string, Command>;
}

/** Each method that runs something returns the lines that it prints. `certain` means that it runs whenever the script does. */
export interface Shell extends Readonly<ScriptContext> {
  run(text: string, stdin: Piece[], certain: boolean): Piece[];
  /** Runs one command, whose words are expanded already. */
  simple(command: Command, words: Piece[], stdin: Piece[], certain: boolean): Piece[];
  /** Runs a script that is spelled out for `sh -c`. */
  inline(text: string, args: Piece[], stdin: Piece[]): void;
  child(setting: ScriptContext, folder: string): Shell;
  write(file: string, lines: Piece[], command: Command): void;
  placeOf(command: Command): Location;
}
