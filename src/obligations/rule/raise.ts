// Decides which rules and values a change may affect, and so have to be checked again.

import { holdsIn } from "../../code/functions/footprint.js";
import type { Rule, Spec, Value } from "../../dsl/spec.js";
import { printValue } from "../../ir/print.js";
import { isNowDemanded, valueTarget } from "../not-written.js";
import type { DiffJob } from "./facts/item.js";
import { SOURCES } from "./facts/table.js";
import { entrywiseFact, fieldsOf, valuesOf } from "./shape.js";
import { State } from "./state.js";

/** Which subjects of a rule to check: those in `files`, or all if `files` is absent. Undefined means none. */
export type Extent = { files?: string[] } | undefined;

export class Differences {
  readonly job: DiffJob;
  /** The base tree under the head's spec. */
  readonly base: State;
  readonly #head: State;
  readonly #baseRules: Map<string, Rule>;
  readonly #baseValues: Set<string>;
  readonly #unwaived: Set<string>;

  constructor(job: DiffJob, head: State) {
    const { base, baseSpec } = job.diff;
    this.job = job;
    this.#head = head;
    this.base = new State({ ...job, head: base, diff: undefined });
    this.#baseRules = new Map(baseSpec.rules.map((rule) => [rule.key, rule]));
    this.#baseValues = new Set(baseSpec.values.map(({ fingerprint }) => fingerprint));
    this.#unwaived = baseSpec === job.spec ? new Set() : unwaived(baseSpec, job.spec);
  }

  edited(rule: Rule): boolean {
    return this.#baseRules.get(rule.key)?.fingerprint !== rule.fingerprint;
  }

  async raisesValue(value: Value): Promise<boolean> {
    return (
      !this.#baseValues.has(value.fingerprint) ||
      !(await this.#readsAlike(value)) ||
      isNowDemanded(this.job, valueTarget(this.job, value))
    );
  }

  async #readsAlike(value: Value): Promise<boolean> {
    const { footprint } = await this.#head.figure(value);
    return holdsIn(footprint, this.job.diff.base, this.job.services.cache);
  }

  /** The value in the base, as JavaScript source or `nothing`. Undefined if it is the same as in the head. */
  async formerFigure(value: Value): Promise<string | undefined> {
    if (await this.#readsAlike(value)) return undefined;
    const [before, after] = await Promise.all(
      [this.base, this.#head].map(async (state) => {
        const figure = await state.figure(value);
        return "value" in figure ? printValue(figure.value) : "nothing";
      }),
    );
    return before === after ? undefined : before;
  }

  async extentOf(rule: Rule): Promise<Extent> {
    const { job } = this;
    if (rule.facts.includes("change") || this.edited(rule) || this.#unwaived.has(rule.key)) return {};
    for (const value of valuesOf(rule, job.spec)) if (await this.raisesValue(value)) return {};
    if (rule.facts.length === 0) return undefined;
    const fields = fieldsOf(rule);
    if (!rule.facts.some((fact) => SOURCES[fact].differs(job, fields))) return undefined;
    const fact = entrywiseFact(rule);
    const files = fact && (await SOURCES[fact].affected?.(job, fields));
    return files?.length === 0 ? undefined : { files };
  }
}

/** The keys of the declarations that lost a waiver, or part of one. */
function unwaived(before: Spec, after: Spec): Set<string> {
  const kept = new Set(after.waivers.map(({ fingerprint }) => fingerprint));
  return new Set(before.waivers.flatMap(({ fingerprint, targets }) => (kept.has(fingerprint) ? [] : targets)));
}
