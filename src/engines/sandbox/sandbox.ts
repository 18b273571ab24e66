// Runs one function of the change under judgement, on arguments given as source text.

import type { Bundle } from "../../ir/bundle.js";
import { Unevaluable } from "../../ir/evaluate.js";
import { PASSED_FAILURE, type Script } from "../../ir/script.js";
import type { Param } from "../../ir/type.js";
import type { Usage } from "../../ir/usage.js";
import { Engine, Stopped, watched } from "./engine.js";
import { createEncoder } from "./guest/encoder.js";
import { installEnvironment } from "./guest/environment.js";
import { createImproviser } from "./guest/improviser.js";
import { createLoader } from "./guest/loader.js";
import { mocksOf } from "./guest/mocks.js";
import { createRecorder } from "./guest/recorder.js";
import { type Command, createRuntime } from "./guest/runtime.js";
import { createStandIns } from "./guest/stand-ins.js";
import type { Choices, Recording } from "./recording.js";
import { Values } from "./values.js";
import type { Graph, RecordedCall, Reply, WireValue } from "./wire.js";

const MAX_STEPS = 20_000_000;
export const MAX_VALUE_PARTS = 100_000;

/** A run that says nothing about the function. */
// The field `doubt` holds the reason, and tells this type from a result.
export interface Inconclusive {
  doubt: string;
  /** It met a limit on time or memory. */
  stopped?: boolean;
  transient?: boolean;
}

/** The arguments at one moment, before or after the call. `args` has an item for each parameter. */
export interface ArgumentsSnapshot {
  graph: Graph;
  args: WireValue[];
  /** Copies, whose functions and accessors work until the next `prepare`. */
  values: Values;
}

export interface Completion extends ArgumentsSnapshot {
  ending: "returned" | "threw";
  value: WireValue;
  awaited: boolean;
  usedClockOrRandom: boolean;
}

const RESERVED_WORDS = new Set(
  (
    "break case catch class const continue debugger default delete do else enum export extends false finally for " +
    "function if import in instanceof let new null return super switch this throw true try typeof var void while with"
  ).split(" "),
);

/** Does synchronous work with these sandboxes, under one watchdog. After a run that is `stopped`, the work must end. */
export async function using<T>(sandboxes: Sandbox[], work: () => T): Promise<T | Inconclusive> {
  try {
    // Another caller may stop an engine while this one waits.
    while (sandboxes.some((sandbox) => !sandbox.isReady)) for (const sandbox of sandboxes) await sandbox.start();
    return watched(work);
  } catch (error) {
    return stoppedBy(error);
  }
}

function stoppedBy(error: unknown): Inconclusive {
  if (!(error instanceof Stopped)) throw error;
  return { doubt: error.message, stopped: true, transient: error.transient };
}

/** Where the code runs. */
export type Guest = Pick<Engine, "stopped" | "ask" | "close">;

/** One bundled function, ready to be run many times. Call its methods only inside `using`. */
export class Sandbox {
  readonly #source: string;
  readonly #startGuest: () => Promise<Guest>;
  #engine: Guest | undefined;
  #params = 0;

  /** With a `usage`, stand-ins of that shape play the outside, and runs can be recorded. */
  constructor(bundle: Bundle, { usage, startGuest }: { usage?: Usage; startGuest?: () => Promise<Guest> } = {}) {
    this.#startGuest = startGuest ?? (() => Engine.start(this.#source));
    const parts = Object.entries({ createEncoder, installEnvironment, createLoader, createStandIns }).map(
      ([name, fn]) => `${name}: ${fn}`,
    );
    if (usage) {
      const data = `JSON.parse(${JSON.stringify(JSON.stringify(usage))})`;
      parts.push(
        `recording: { usage: ${data}, createRecorder: ${createRecorder}, createImproviser: ${createImproviser}, mocksOf: ${mocksOf} }`,
      );
    }
    // Some bundlers wrap each function in a call of `__name`.
    this.#source = `(math) => { const __name = (fn) => fn;
      return (${createRuntime})(JSON.parse(${JSON.stringify(JSON.stringify(bundle))}),
        { ${parts.join(", ")}, math, maxValues: ${MAX_VALUE_PARTS} }); }`;
  }

  get isReady(): boolean {
    return this.#engine?.stopped === false;
  }

  async start(): Promise<void> {
    if (this.isReady) return;
    const engine = await this.#startGuest();
    if (this.isReady) engine.close();
    else this.#engine = engine;
  }

  /** Makes the arguments. A source may name an earlier parameter. With a script, stand-ins play the outside. */
  prepare(params: Param[], inputs: Record<string, string>, script?: Script): ArgumentsSnapshot | Inconclusive {
    if (script) this.#ask("script", JSON.stringify(script), MAX_STEPS);
    this.#params = params.length;
    const hasReceiver = params[0]?.name === "this";
    const lines = params.map(({ name }, index) => {
      const self = index > 0 && hasReceiver ? "$0" : "";
      const declaration = `const $${index} = (function () { return (${inputs[name]}\n); }).call(${self});`;
      return RESERVED_WORDS.has(name) ? declaration : `${declaration} var ${name} = $${index};`;
    });
    const receiver = hasReceiver ? "$0" : "undefined";
    const args = params.flatMap(({ name, rest }, index) => (name === "this" ? [] : `${rest ? "..." : ""}$${index}`));
    const all = params.map((_, index) => `$${index}`);
    const reply = this.#ask("prepare", `${lines.join("\n")}\nreturn [${receiver}, [${args}], ${all}];`, MAX_STEPS);
    return "doubt" in reply ? (reply as Inconclusive) : this.#snapshotOf(reply.graph as Graph);
  }

  /** Calls the function on the prepared arguments, and awaits its promise if it gives one. */
  call(steps: number = MAX_STEPS): Completion | Inconclusive {
    const first = this.#ask("call", "", steps);
    const reply = "doubt" in first || first.ending ? first : this.#ask("finish", "", MAX_STEPS);
    if ("doubt" in reply) return reply as Inconclusive;
    const { graph, ending, awaited = false, usedClockOrRandom = false } = reply as Required<Reply>;
    return {
      ...this.#snapshotOf(graph),
      ending,
      value: graph.roots[this.#params] as WireValue,
      awaited,
      usedClockOrRandom,
    };
  }

  /** Runs the function against an outside that makes these choices. `start` holds the arguments before the call. */
  record(
    params: Param[],
    inputs: Record<string, string>,
    choices: Choices,
    steps: number = MAX_STEPS,
  ): { start: Graph; recording: Recording; usedClockOrRandom: boolean } | Inconclusive {
    this.#ask("choose", JSON.stringify(choices), MAX_STEPS);
    const start = this.prepare(params, inputs);
    if ("doubt" in start) return start;
    let reply = this.#ask("record", "", steps);
    while (!("doubt" in reply) && !reply.recording) reply = this.#ask("resume", "", steps);
    if ("doubt" in reply) return reply as Inconclusive;
    return {
      start: start.graph,
      recording: reply.recording as Recording,
      usedClockOrRandom: reply.usedClockOrRandom === true,
    };
  }

  /** The calls that the last run made of stand-ins and watched functions, even if it was inconclusive after them. */
  calls(): RecordedCall[] {
    const reply = this.#ask("calls", "", MAX_STEPS);
    return "calls" in reply ? (reply.calls ?? []) : [];
  }

  close(): void {
    this.#engine?.close();
  }

  #snapshotOf(graph: Graph): ArgumentsSnapshot {
    return { graph, args: graph.roots.slice(0, this.#params), values: this.valuesOf(graph) };
  }

  /** Copies of a graph's objects, whose functions and accessors work until the next `prepare`. */
  valuesOf(graph: Graph): Values {
    const probe = (source: string): Graph => {
      const reply = this.#ask("probe", source, MAX_STEPS);
      if (reply.doubt === PASSED_FAILURE) throw new Error(PASSED_FAILURE);
      if ("doubt" in reply) throw new Unevaluable(`${reply.doubt}`, { file: "", line: 1, column: 1, start: 0, end: 0 });
      return reply.graph as Graph;
    };
    return new Values(graph, probe);
  }

  #ask(command: Command, text: string, steps: number): Reply | Inconclusive {
    try {
      return JSON.parse((this.#engine as Guest).ask(command, text, steps));
    } catch (error) {
      return error instanceof SyntaxError ? { doubt: "it tampers with the sandbox" } : stoppedBy(error);
    }
  }
}
