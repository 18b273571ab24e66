// What the variables and arguments of a running script carry.

import type { Step } from "../run.js";
import { type Mark, union, withoutText } from "../taint.js";
import { string, type Value } from "../value.js";
import { carried, type Piece } from "./invocation.js";

export class Variables {
  /** `$1`, `$2` and so on. */
  positional: Piece[] = [];
  private readonly assigned = new Map<string, Mark[]>();
  private readonly arrays = new Map<string, string[]>();
  private readonly exported = new Set<string>();
  /** What the variables that were found harmless had carried, in the order of their validation. */
  private readonly trusted: [name: string, marks: Mark[]][] = [];

  constructor(private readonly step: Step) {}

  get(name: string): Mark[] {
    if (/^[@*]$/.test(name)) return carried(this.positional);
    if (/^[1-9]\d*$/.test(name)) return this.positional[Number(name) - 1]?.marks ?? [];
    const { env, runner } = this.step;
    const given = env.get(name.toLowerCase()) ?? env.get("*");
    const own = name === "GITHUB_HEAD_REF" ? runner.trace.payload.github.member?.("head_ref") : undefined;
    return this.assigned.get(name) ?? (given ?? own)?.marks ?? [];
  }

  /** Remembers an array's elements. `written` is the whole assignment, or nothing if the value is not an array. */
  noteArray(name: string, written: string | undefined, appends: boolean): void {
    const words = written?.slice(written.indexOf("=") + 1).match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const elements = words.map((word) => word.replace(/["']/g, ""));
    const known = this.arrays.get(name);
    if (appends) {
      if (known && known.length > 0) known.push(...elements);
    } else if (!known) this.arrays.set(name, elements);
    // An array that may start with either of two programs is forgotten.
    else if (known[0] !== elements[0]) this.arrays.set(name, []);
    else this.arrays.set(name, [...known, ...elements.slice(1)]);
  }

  /** A command may be built in an array, as in `command=(gh pr edit "$n"); "${command[@]}"`. */
  withCommandArray(words: Piece[]): Piece[] {
    const [first, ...rest] = words;
    const elements = this.arrays.get(/^\$\{(\w+)\[@\]\}$/.exec(first?.text ?? "")?.[1] ?? "");
    if (!first || !elements?.length) return words;
    return [...elements.map((text) => ({ text, marks: /[$`]|__pasted/.test(text) ? first.marks : [] })), ...rest];
  }

  /** From now on the programs that the script starts can read it. */
  export(name: string): void {
    this.exported.add(name);
  }

  /** What a program that the script starts finds in its environment, by lower-case name. */
  environment(): Map<string, Value> {
    const { env } = this.step;
    const set = [...this.assigned].filter(([name]) => this.exported.has(name) || env.has(name.toLowerCase()));
    return new Map([...env, ...set.map(([name, marks]) => [name.toLowerCase(), string(marks)] as const)]);
  }

  /** The value that `env` gives, if the script has not set another. */
  constant(name: string): unknown {
    return this.assigned.has(name) ? undefined : this.step.env.get(name.toLowerCase())?.constant;
  }

  assign(name: string, marks: Mark[], replaces: boolean): void {
    this.assigned.set(name, replaces ? marks : union(this.get(name), marks));
  }

  /** Takes the marks of text off these variables, until the enclosing `branch` ends. */
  trust(names: string[]): void {
    for (const name of names) {
      this.trusted.push([name, this.get(name)]);
      this.assign(name, withoutText(this.get(name)), true);
    }
  }

  /** Runs a part that may be skipped, so that what it validates counts only within it. `names` are valid on entry. */
  branch<T>(names: string[], run: () => T): T {
    const outer = this.trusted.length;
    this.trust(names);
    const result = run();
    for (const [name, marks] of this.trusted.splice(outer)) this.assign(name, marks, false);
    return result;
  }
}
