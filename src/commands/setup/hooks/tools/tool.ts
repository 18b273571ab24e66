// The interface for a hook tool: a program, such as lefthook, that writes git's hooks from a settings file of its own.
import type { LocalHook } from "../../../../base/platform/hook-names.js";

/** A way to start Proviso as a hook would, without running anything else of the project's. */
export interface Trial {
  hook: LocalHook;
  /** By default, git runs the hook. */
  command?: string[];
}

export interface Checkout {
  /** The configuration's path and text. */
  config: string;
  text: string;
  /** The script that git runs, or `""`. */
  stubOf(hook: LocalHook): string;
  /** A folder for a trial's files. */
  scratch: string;
}

export interface HookTool {
  /** The program and arguments that write the hooks, in the configuration's folder. */
  install: string[];
  /** What to do when a hook does not reach Proviso. */
  unreached: string;
  /** The hooks for which a configuration does not run Proviso yet. */
  lacking(text: string): LocalHook[];
  /** The settings with Proviso added. Undefined if the file is of a kind that Proviso does not edit. */
  withEntries(text: string, name: string, command: string): string | undefined;
  /** Matches the hook scripts that the tool writes. It is also given to `grep -iE`. */
  stubMark: RegExp;
  /** For a tool that rewrites its scripts by itself: one of them, edited so that it does not. `help` runs the tool. */
  pinned?(script: string, help: (command: string[]) => string): string;
  trials(checkout: Checkout): Trial[];
}

export type ToolName = "lefthook" | "pre-commit" | "simple-git-hooks";
