// Loads the facts and values of one snapshot, each only once, however many rules read it.

import type { Footprint } from "../../code/functions/footprint.js";
import type { Fault } from "../../code/values/read.js";
import type { Reading } from "../../code/values/reading.js";
import type { Fact, Rule, Value } from "../../dsl/spec.js";
import { HOST, UnrunnableRegex, withRegexes } from "../../engines/regex/index.js";
import { Unevaluable } from "../../ir/evaluate.js";
import { mismatchOf } from "../../ir/membership.js";
import { printType } from "../../ir/print.js";
import type { Job } from "../plan.js";
import { shown } from "./explain.js";
import { prepareExports } from "./facts/files.js";
import { SOURCES } from "./facts/table.js";
import { type Judgement, judgeRule } from "./judge.js";
import { entrywiseFact, fieldsOf, valuesOf } from "./shape.js";

/** What reading a `value` from the code gave: the constant, or why there is none. */
export type Figure = (Reading | Fault) & { footprint: Footprint };

export interface Inputs {
  locals: Record<string, unknown>;
  /** A value that has no figure; the rule cannot be judged. */
  unread?: Value;
}

function kept<Key, T>(known: Map<Key, T>, key: Key, compute: () => T): T {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as T;
}

export class State {
  readonly job: Job;
  readonly #figures = new Map<Value, Promise<Figure>>();
  readonly #facts = new Map<Fact, unknown>();
  #fields: ReturnType<typeof fieldsOf>[] | undefined;

  constructor(job: Job) {
    this.job = job;
  }

  figure(value: Value): Promise<Figure> {
    return kept(this.#figures, value, async () => {
      const { readValue } = await import("../../code/values/read.js");
      const figure = await readValue(this.job.services.cache, this.job.head, value.file, value.path);
      const fault = "value" in figure ? await withRegexes(() => typeFault(value, figure.value)) : undefined;
      return fault ? { fault, location: figure.location, footprint: figure.footprint } : figure;
    });
  }

  /** With `files`, an entrywise rule sees only the entries of those files. */
  async inputs(rule: Rule, files?: readonly string[]): Promise<Inputs> {
    const locals: Record<string, unknown> = {};
    for (const value of valuesOf(rule, this.job.spec)) {
      const figure = await this.figure(value);
      if ("fault" in figure) return { locals, unread: value };
      locals[value.name] = figure.value;
    }
    if (rule.facts.length > 0 && fieldsOf(rule).has("exports")) await prepareExports(this.job);
    for (const fact of rule.facts) {
      const part = files && entrywiseFact(rule) ? SOURCES[fact].within?.(this.job, files) : undefined;
      locals[fact] = await (part ?? kept(this.#facts, fact, () => this.#load(fact)));
    }
    return { locals };
  }

  async judge(rule: Rule, files?: readonly string[]): Promise<Judgement> {
    const { locals, unread } = await this.inputs(rule, files);
    if (unread) return { failures: [], judged: 0, doubt: `\`${unread.name}\` has no figure` };
    return withRegexes(() => judgeRule(rule, locals));
  }

  #load(fact: Fact): unknown {
    const has = (name: string): boolean => {
      this.#fields ??= this.job.spec.rules.filter(({ facts }) => facts.length > 0).map(fieldsOf);
      return this.#fields.some((fields) => fields.has(name));
    };
    return SOURCES[fact].load(this.job, { has });
  }
}

function typeFault({ type, path }: Value, figure: unknown): string | undefined {
  try {
    const mismatch = mismatchOf(figure, type, HOST);
    return (
      mismatch &&
      `\`${path.join(".")}${mismatch.path}\` is \`${shown(mismatch.value)}\`, which is not of type \`${printType(mismatch.expected)}\``
    );
  } catch (error) {
    if (error instanceof Unevaluable || error instanceof UnrunnableRegex)
      return `its type cannot be checked: ${error.message}`;
    throw error;
  }
}
