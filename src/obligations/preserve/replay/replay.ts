// Runs two versions of a function side by side, and looks for a run on which they differ.
//
// A run is given its arguments and its "choices": what each call of untracked code returns, or whether it fails. The
// search is guided by coverage. A run that reaches new code is kept, and further runs are made from it by changing one
// choice or one part of an argument.

import type { TestCase } from "../../../base/findings/behaviour.js";
import { stopIfOutOfWork } from "../../../base/platform/work.js";
import { hashOf } from "../../../base/text/hash.js";
import type { Inputs } from "../../../engines/javascript/index.js";
import {
  type Choice,
  type Choices,
  type Inconclusive,
  type Recording,
  Sandbox,
  using,
  WITH_MOCKS,
} from "../../../engines/sandbox/index.js";
import type { Bundle } from "../../../ir/bundle.js";
import type { Domain } from "../../../ir/type.js";
import type { Shape, Usage } from "../../../ir/usage.js";
import { withoutSpans } from "../../../ir/walk.js";
import { argumentsFor, mayAdmit } from "../../contract/inputs/generate.js";
import { shrinking } from "../../contract/inputs/shrink.js";
import { inputsOf } from "../../contract/inputs/source.js";
import type { Effort } from "../../contract/search.js";
import { admits, unlessUnevaluable } from "../../contract/trial.js";
import { ordinaryValue, positionOf, type StandInAt, standInsFor } from "./arguments.js";
import { differenceOf, isAboutQuery, type Rules } from "./difference.js";
import { testCaseOf } from "./test-case.js";
import { Variants } from "./variants.js";
import { type Description, describeDifference, describeStep } from "./wording.js";

const MAX_CALLS_LISTED = 12;
/** A version that needs this many times the steps in which the other has ended is taken not to end. */
const HANG_FACTOR = 40;
/** The search ends after this many inconclusive runs in a row, since something then stops them all. */
const MAX_FAILED_RUNS = 24;
/**
 * It also ends when the runs since the last that reached new code have cost this much. A run costs one for each step
 * and each statement that it passes, so a small function gets many more of them than a page does.
 */
const MAX_IDLE_COST = 3000;

export interface ReplaySetup {
  bundles: [Bundle, Bundle];
  usage: Usage;
  domain: Domain;
  /** Seeds the inputs and lends them its constants. */
  code: unknown;
  /** Some type could not be read, so an `unknown` may not be just anything. */
  isWidened: boolean;
  isTable: boolean;
  isHarmless: Rules["isHarmless"];
  isUnchanged: Rules["isUnchanged"];
}

/** A run on which the versions differ. */
export interface Found extends Description {
  inputs: Inputs;
  /** The only difference is in a query. The search goes on, in the hope of finding what that leads to. */
  isSlight: boolean;
  /**
   * The difference needs a part of an untyped argument to be missing, or to be an unusual text. Its real type may rule
   * that out.
   */
  needsTypes: boolean;
  /** Why it may not matter. */
  doubt?: string;
  /** The outside calls of each version, where they call different imported functions. */
  calls?: { before: string[]; after: string[] };
  /** Makes a test that shows the difference. It is absent if the test would have to mock an import. */
  test?(name: string): TestCase | undefined;
}

interface Trial {
  values: unknown[];
  choices: Choices;
}

interface Result {
  found?: Found;
  consulted: Choice[];
  reached: number[];
  callsOut: boolean;
  cost: number;
  /** A run stopped short, so that it does not show the versions to be alike. */
  isCut?: boolean;
}

/** The probes around code that only one version has. */
function changedProbes([before, after]: [Bundle, Bundle]): Set<number> {
  const only = ({ probes = [] }: Bundle, other: Bundle): number[] => {
    const shared = new Set(other.probes?.map(({ id }) => id));
    return probes
      .filter(({ id, inner }) => !shared.has(id) && inner.every((each) => shared.has(each)))
      .map(({ id }) => id);
  };
  return new Set([...only(before, after), ...only(after, before)]);
}

function swapsImports({ roots }: Usage): boolean {
  const sides = new Set<unknown>();
  const visit = ({ onlyIn, members }: Shape): void => {
    sides.add(onlyIn);
    for (const [, member] of members) visit(member);
  };
  for (const [key, shape] of Object.entries(roots)) if (/^(package|global):/.test(key)) visit(shape);
  return sides.has("before") && sides.has("after");
}

export class Replay {
  /** The runs that reached the changed lines and showed no difference. */
  runs = 0;
  transient = false;
  /** The first difference that may not matter. */
  doubted: Found | undefined;
  /** One version ended on some input, and the other did not. */
  hangs = false;
  isReworded = false;
  /** Some run has called the outside. */
  callsOut = false;
  /** The reason for the first inconclusive run. */
  obstacle: string | undefined;
  readonly #setup: ReplaySetup;
  readonly #sandboxes: [Sandbox, Sandbox];
  readonly #improvised: StandInAt;
  readonly #changed: Set<number>;
  readonly #swapsImports: boolean;
  readonly #covered = new Set<number>();
  readonly #flipped = new Set<string>();
  readonly #tried = new Set<string>();
  /** The runs that reached new code. */
  readonly #corpus: Trial[] = [];
  /** Runs to try next: kept runs with one choice changed. */
  readonly #queue: Trial[] = [];
  /**
   * Kept runs with one part of their arguments changed. Those of the first run to reach the changed code come first.
   */
  readonly #varied: Trial[] = [];
  readonly #variants: Variants;
  readonly #values = new WeakMap<Inputs, unknown[]>();
  #stops = 0;
  #failedRuns = 0;
  #idleCost = 0;

  constructor(setup: ReplaySetup) {
    const { bundles, usage, domain, isWidened } = setup;
    this.#setup = setup;
    this.#sandboxes = [new Sandbox(bundles[0], { usage }), new Sandbox(bundles[1], { usage })];
    this.#improvised = standInsFor(domain.params, usage, isWidened);
    this.#variants = new Variants(setup.code, this.#improvised);
    this.#changed = changedProbes(bundles);
    this.#swapsImports = swapsImports(usage);
    const values = domain.params.map(({ name, type }) => ordinaryValue(type, name, this.#improvised));
    if (mayAdmit(domain, values)) this.#queue.push({ values, choices: {} });
  }

  close(): void {
    for (const sandbox of this.#sandboxes) sandbox.close();
  }

  /** Goes on from where the last search ended. */
  async search(effort: Effort): Promise<Found | undefined> {
    const { domain, code } = this.#setup;
    const seed = Number.parseInt(hashOf(withoutSpans([domain, code]), effort).slice(0, 7), 16);
    const generated = argumentsFor(domain, code, seed, effort.inputs, this.#improvised);
    let slight: [Trial, Result] | undefined;
    this.#stops = 0;
    for (let turn = 0; turn < effort.inputs * 2 && this.#stops < effort.stops && !this.#isHopeless; turn++) {
      stopIfOutOfWork();
      const trial = (turn % 2 === 0 && this.#queue.shift()) || this.#freshTrial(generated, turn) || this.#queue.shift();
      if (!trial) break;
      const result = await this.#try(trial, effort.steps);
      if (!result) continue;
      if (result.found?.doubt) this.doubted ??= result.found;
      else if (result.found?.isSlight) slight ??= [trial, result];
      else if (result.found) return this.#shrink(trial, result, effort.steps);
      this.#learn(trial, result);
    }
    return slight && this.#shrink(...slight, effort.steps);
  }

  get #isHopeless(): boolean {
    return this.transient || this.#failedRuns > MAX_FAILED_RUNS || this.#idleCost > MAX_IDLE_COST;
  }

  /** Runs the arguments that the solver suggests, with each set of choices that has reached new code. */
  async confirm(inputs: Inputs): Promise<Found | undefined> {
    const choiceSets = new Map([{}, ...this.#corpus.map(({ choices }) => choices)].map((each) => [hashOf(each), each]));
    for (const choices of choiceSets.values()) {
      const found = (await this.#run(inputs, choices, true))?.found;
      if (found && !found.doubt) return found;
      this.doubted ??= found;
    }
    return undefined;
  }

  #freshTrial(generated: Iterator<unknown[]>, turn: number): Trial | undefined {
    const varied = turn % 4 === 1 ? this.#varied.shift() : undefined;
    if (varied) return varied;
    const next = generated.next();
    const kept = this.#corpus[(turn >> 1) % Math.max(1, this.#corpus.length)];
    return next.done ? this.#varied.shift() : { values: next.value, choices: kept?.choices ?? {} };
  }

  #vary({ values, choices }: Trial): Trial[] {
    const { domain } = this.#setup;
    const lists = domain.params.flatMap(({ name, type }, index) =>
      this.#variants.of(type, values[index], name).map((value) => values.with(index, value)),
    );
    return lists.filter((each) => mayAdmit(domain, each)).map((each) => ({ values: each, choices }));
  }

  /** Keeps a run if it reached new code, and queues its variations. */
  #learn(trial: Trial, { reached, consulted, cost }: Result): void {
    const reachesChange = reached.some((probe) => this.#changed.has(probe));
    const isNew = reached.some((probe) => !this.#covered.has(probe));
    for (const probe of reached) this.#covered.add(probe);
    if (isNew) this.#corpus.push(trial);
    if (isNew && reachesChange && this.runs <= 1) this.#varied.unshift(...this.#vary(trial));
    else if (isNew) this.#varied.push(...this.#vary(trial));
    this.#idleCost = isNew ? 0 : this.#idleCost + cost;
    const flips: Trial[] = [];
    const failures: Trial[] = [];
    for (const { id, subject, options } of consulted) {
      if (id.endsWith(" fails") && this.#setup.isHarmless(subject.replaceAll("`", ""))) continue;
      // Each choice is flipped once before the changed code is reached, and once more for each new piece of it.
      const key = `${id} ${reachesChange && isNew ? this.#corpus.length : ""}`;
      if (this.#flipped.has(key)) continue;
      this.#flipped.add(key);
      for (const [index, { isFailure }] of options.entries())
        if (index !== (trial.choices[id] ?? 0))
          (isFailure ? failures : flips).push({ ...trial, choices: { ...trial.choices, [id]: index } });
    }
    if (reachesChange && isNew) this.#queue.unshift(...flips);
    else this.#queue.push(...flips);
    this.#queue.push(...failures);
  }

  /** Undoes each choice that the difference does not need, and then makes the arguments smaller. */
  async #shrink(trial: Trial, result: Result, steps: number): Promise<Found | undefined> {
    const { domain } = this.#setup;
    let { found } = result;
    let { choices } = trial;
    const stillDiffers = async (values: unknown[], fewer: Choices): Promise<boolean> => {
      const next = (await this.#run(this.#inputsOf(values), fewer, false, steps))?.found;
      if (!next || next.doubt || (next.isSlight && !found?.isSlight)) return false;
      found = next;
      choices = fewer;
      return true;
    };
    for (const id of Object.keys(choices)) await stillDiffers(trial.values, { ...choices, [id]: 0 });
    if (result.callsOut && trial.values === (this.#corpus[0] ?? trial).values) return found;
    const simpler = shrinking(trial.values);
    for (let step = simpler.next(); !step.done && !this.transient; )
      step = simpler.next(
        mayAdmit(domain, step.value) && this.#fits(step.value) && (await stillDiffers(step.value, choices)),
      );
    return found;
  }

  /** Whether shrunk arguments are plain data. The types of functions, promises and stand-ins cannot be checked here. */
  #fits(values: unknown[]): boolean {
    return !/=>|Promise|\$outside/.test(Object.values(inputsOf(this.#setup.domain.params, values)).join());
  }

  #inputsOf(values: unknown[]): Inputs {
    const inputs = inputsOf(this.#setup.domain.params, values);
    this.#values.set(inputs, values);
    return inputs;
  }

  async #try({ values, choices }: Trial, steps: number): Promise<Result | undefined> {
    const inputs = this.#inputsOf(values);
    const key = hashOf(inputs, choices);
    if (this.#tried.has(key)) return undefined;
    this.#tried.add(key);
    const result = await this.#run(inputs, choices, false, steps);
    // A contract's `requires` may turn most inputs away, which is no sign of an obstacle.
    if ((result && !result.isCut) || this.#setup.domain.requires.length > 0) this.#failedRuns = 0;
    else if (this.obstacle) this.#failedRuns++;
    const reachesChange = this.#changed.size === 0 || result?.reached.some((probe) => this.#changed.has(probe));
    if (result && !result.found && !result.isCut && reachesChange) this.runs++;
    return result;
  }

  async #run(inputs: Inputs, choices: Choices, mayBeIllTyped: boolean, steps?: number): Promise<Result | undefined> {
    const outcome = await using(this.#sandboxes, () => this.#compare(inputs, choices, mayBeIllTyped, steps));
    if (!outcome || !("doubt" in outcome)) return outcome;
    this.obstacle ??= outcome.doubt;
    this.transient ||= outcome.transient === true;
    if (!outcome.stopped) return undefined;
    this.#stops++;
    if (steps && !this.hangs && !this.transient) this.hangs = await this.#onlyOneEnds(inputs, choices, steps);
    return undefined;
  }

  async #onlyOneEnds(inputs: Inputs, choices: Choices, steps: number): Promise<boolean> {
    const ends = async (sandbox: Sandbox, limit: number): Promise<boolean> => {
      const outcome = await using([sandbox], () => this.#record(sandbox, inputs, choices, limit));
      return !("stopped" in outcome && outcome.stopped);
    };
    const [before, after] = this.#sandboxes;
    const beforeEnds = await ends(before, steps);
    if (beforeEnds === (await ends(after, steps))) return false;
    return !(await ends(beforeEnds ? after : before, steps * HANG_FACTOR));
  }

  #record(sandbox: Sandbox, inputs: Inputs, choices: Choices, steps?: number): ReturnType<Sandbox["record"]> {
    const { params } = this.#setup.domain;
    const recorded = params.map(({ name }, index) => {
      const source = inputs[name] as string;
      const labels = [positionOf(params, index), name].map((text) => JSON.stringify(text));
      return [name, source.includes("=>") ? `$given(${labels.join(", ")}, ${source})` : source];
    });
    return sandbox.record(params, Object.fromEntries(recorded), choices, steps);
  }

  #isAdmitted(inputs: Inputs): boolean | Inconclusive {
    const { domain } = this.#setup;
    const start = this.#sandboxes[0].prepare(domain.params, inputs);
    return "doubt" in start ? start : unlessUnevaluable(() => admits(domain, start) === true);
  }

  #compare(
    inputs: Inputs,
    choices: Choices,
    mayBeIllTyped: boolean,
    steps?: number,
  ): Result | Inconclusive | undefined {
    const { domain, usage, isHarmless, isUnchanged, isTable } = this.#setup;
    const admitted = mayBeIllTyped || domain.requires.length > 0 ? this.#isAdmitted(inputs) : true;
    if (admitted !== true) return admitted || undefined;
    const old = this.#record(this.#sandboxes[0], inputs, choices, steps);
    if (!("recording" in old)) return old;
    const now = this.#record(this.#sandboxes[1], inputs, choices, steps);
    if (!("recording" in now)) return now;
    const recordings: Recording[] = [old.recording, now.recording];
    const consulted = recordings.flatMap((each) => each.choices);
    const calls = recordings.map((each) => each.steps.filter((step) => step.kind === "call"));
    const result: Result = {
      consulted,
      reached: recordings.flatMap((each) => each.reached),
      callsOut: calls.flat().length > 0,
      cost: old.recording.steps.length + old.recording.reached.length + old.recording.loaded.length,
    };
    this.callsOut ||= result.callsOut;
    const [overflowed, overflows] = recordings.map(({ doubt }) => doubt?.includes("stack overflow") === true);
    this.hangs ||= overflowed !== overflows;
    const given = Object.keys(old.start.objects).length;
    const rules: Rules = { given, isHarmless, isUnchanged, isTable, swapsImports: this.#swapsImports };
    const difference = differenceOf(old.recording, now.recording, rules);
    this.isReworded ||= rules.isReworded === true;
    const cut = old.recording.doubt ?? now.recording.doubt;
    if (!difference) {
      this.obstacle ??= cut;
      return cut || rules.isSpoilt ? { ...result, isCut: true } : result;
    }
    if (
      usage.roots["global:Math"]?.members.some(([key]) => key === "random") &&
      (old.usedClockOrRandom || now.usedClockOrRandom)
    )
      return { doubt: "it draws a random number" };
    const divergence = "reason" in difference ? difference.divergence : difference;
    if (!divergence) return { doubt: (difference as { reason: string }).reason };
    const setting = { params: domain.params, start: old.start, consulted, choices };
    const guess = consulted.find(({ id, options }) => options[choices[id] ?? 0]?.isGuess);
    const guessed = guess && `it differs only if ${guess.subject} a text that the code does not name`;
    const listed = calls.map((all) =>
      all.slice(0, MAX_CALLS_LISTED).map((step) => describeStep(step, setting).slice(6)),
    );
    const mayTest = !("reason" in difference) && !calls.flat().some(({ isImported }) => isImported);
    const mocked = mayTest && this.#record(this.#sandboxes[0], inputs, { ...choices, ...WITH_MOCKS }, steps);
    const mocks = mocked && "recording" in mocked ? mocked.recording.mocks : undefined;
    // A function that is written out in an argument cannot be told to fail.
    const failsGiven =
      Object.values(inputs).join().includes("=>") && consulted.some(({ id }) => id.endsWith(" fails") && choices[id]);
    const isSelfContained = mocks && !failsGiven;
    const found: Found = {
      ...describeDifference(divergence, setting),
      isSlight: isAboutQuery(divergence),
      needsTypes: consulted.some(({ id, options }) => {
        const { isGuess, text = "" } = options[choices[id] ?? 0] ?? {};
        return id.startsWith("argument:") && !id.includes("#") && (isGuess || /^(null|undefined)$/.test(text));
      }),
      inputs,
      doubt: "reason" in difference ? difference.reason : guessed,
      calls: "reason" in difference ? { before: listed[0] ?? [], after: listed[1] ?? [] } : undefined,
      test: isSelfContained
        ? (name) => testCaseOf(name, domain.params, inputs, old.recording.steps, mocks, this.#values.get(inputs))
        : undefined,
    };
    return { ...result, found };
  }
}
