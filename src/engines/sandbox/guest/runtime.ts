// The sandbox's side of the conversation with `Sandbox`. It puts the other parts of this folder together, and answers
// each `Command` with a `Reply` in JSON.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
//
// A "doubt" is a reason why a run says nothing about the real function, such as a limit of the sandbox. It is kept in a
// variable as well as thrown, so that the function cannot hide it with a `catch`.

import type { Bundle } from "../../../ir/bundle.js";
import type { Usage } from "../../../ir/usage.js";
import type { Reply } from "../wire.js";
import type { createEncoder } from "./encoder.js";
import type { installEnvironment, Observer } from "./environment.js";
import type { createImproviser } from "./improviser.js";
import type { createLoader } from "./loader.js";
import type { mocksOf } from "./mocks.js";
import type { createRecorder } from "./recorder.js";
import type { createStandIns } from "./stand-ins.js";

export interface Parts {
  createEncoder: typeof createEncoder;
  installEnvironment: typeof installEnvironment;
  createLoader: typeof createLoader;
  createStandIns: typeof createStandIns;
  /** For a comparison. */
  recording?: {
    usage: Usage;
    createRecorder: typeof createRecorder;
    createImproviser: typeof createImproviser;
    mocksOf: typeof mocksOf;
  };
  math: Observer["math"];
  maxValues: number;
  /** The promise that `call` gave has settled. */
  onSettled?(): void;
}

/**
 * - `script`: `text` is the script that the next run follows, as JSON.
 * - `calls`: gives the calls that the run has made of the outside.
 * - `prepare`: loads the modules if need be, and evaluates `text` to `[receiver, arguments, ...values by parameter]`.
 * - `call`: runs the function on them. If it gives a promise, `finish` has the reply once that has settled.
 * - `probe`: evaluates `text`, in which `$object(id)` is an object that has crossed the boundary.
 * - `choose`: `text` holds the choices that the outside makes in the next run of a comparison.
 * - `record`: starts that run. Each `resume` gives the outside a turn, and the last gives the recording.
 */
export type Command = "script" | "calls" | "prepare" | "call" | "finish" | "probe" | "choose" | "record" | "resume";

export function createRuntime(bundle: Bundle, parts: Parts): (command: Command, text: string) => string {
  const { parse, stringify } = JSON;
  const { apply, construct } = Reflect;
  const compile = Function;
  const { InternalError } = globalThis as unknown as { InternalError?: ErrorConstructor };
  let doubt: string | undefined;
  let usedClockOrRandom = false;
  const raiseDoubt = (reason: string): never => {
    doubt ??= reason;
    throw new Error(reason);
  };
  const takeDoubt = (): string | undefined => {
    const reason = doubt;
    doubt = undefined;
    return reason;
  };
  const noteClockOrRandom = (): void => {
    usedClockOrRandom = true;
  };
  const standIns = parts.createStandIns(raiseDoubt, (roots) => encoder.encode(roots));
  const { recording } = parts;
  const recorder = recording?.createRecorder(recording.usage, recording.createImproviser, recording.mocksOf, {
    encoder: () => encoder,
    prepared: () => prepared,
    doubt: () => doubt,
    isLoading: () => standIns.isLoading,
    inspect(thrown) {
      doubt ??= doubtAbout(thrown);
    },
  });
  if (recorder) Object.assign(standIns, { supplied: recorder.supplied, watched: recorder.watched });
  const mayApproximate = (what: string): boolean => recorder?.approximate(what) === true;
  const constructs = (name: string): boolean => bundle.units.some(({ code }) => code.includes(`new ${name}(`));
  const observer = { doubt: raiseDoubt, noteClockOrRandom, constructs, mayApproximate, standIns, math: parts.math };
  const resetRandom = parts.installEnvironment(observer, bundle.globals);
  const load = parts.createLoader(bundle, { raise: raiseDoubt, take: takeDoubt }, standIns);

  type Callable = (...args: unknown[]) => unknown;
  let entry: Record<string, unknown> | undefined;
  let encoder = parts.createEncoder(parts.maxValues);
  let prepared: [receiver: unknown, args: unknown[], ...values: unknown[]] = [undefined, []];
  let inputs: unknown[] = [];
  let script: Parameters<typeof standIns.follow>[0];
  /** The modules were loaded with stand-ins in them, and are no good for another run. */
  let wasScripted = false;
  let outcome: { ending: Reply["ending"]; value: unknown; awaited?: boolean } | undefined;

  /** An object and its prototypes. */
  const chainOf = (start: unknown): object[] => (start ? [start, ...chainOf(Object.getPrototypeOf(start))] : []);

  /** A prototype that adds the arrow functions and constants which an instance's fields would hold. */
  function withMethodFields(instance: unknown, prototype: object): object {
    const layer = Object.create(prototype);
    // The base class comes first, so that a subclass's field replaces its parent's.
    for (const link of chainOf(prototype).reverse()) {
      const fields = Object.getOwnPropertyDescriptor(link, "$fields")?.value.call(instance) ?? [];
      for (const [name, value] of fields) {
        if (value === undefined) delete layer[name];
        else Object.defineProperty(layer, name, { value, writable: true, configurable: true });
      }
    }
    return Object.getOwnPropertyNames(layer).length > 0 ? layer : prototype;
  }

  /** The function to run and its `this`. For a method, the plain data given as `this` gets the class's prototype. */
  function callee(): [Callable, unknown] {
    const { method } = bundle;
    let holder = method && (method.static ? entry : entry?.prototype);
    if (method && !holder) raiseDoubt("it is not a class or an object");
    if (method?.name === "constructor") return [(...args) => construct(entry as unknown as Callable, args), undefined];
    let receiver = prepared[0];
    if (holder && method?.static) receiver ??= holder;
    else if (holder) {
      receiver ??= {};
      holder = withMethodFields(receiver, holder as object);
      Object.setPrototypeOf(receiver, holder as object);
    }
    const slot =
      method && chainOf(holder).flatMap((link) => Object.getOwnPropertyDescriptor(link, method.name) ?? [])[0];
    const found = method ? (slot?.get ?? slot?.value) : entry;
    return typeof found === "function"
      ? [found as Callable, receiver]
      : raiseDoubt("it is not a function that can be called alone");
  }

  function call(): void {
    const [fn, receiver] = callee();
    outcome = undefined;
    try {
      const value = apply(fn, receiver, prepared[1]);
      // A promise that settles after the next `prepare` belongs to an earlier run.
      const own = prepared;
      const settle = (ending: Reply["ending"]) => (settled: unknown) => {
        if (own !== prepared) return;
        outcome = { ending, value: settled, awaited: true };
        parts.onSettled?.();
      };
      if (value instanceof Promise) value.then(settle("returned"), settle("threw"));
      else outcome = { ending: "returned", value };
    } catch (value) {
      outcome = { ending: "threw", value };
    }
  }

  /** Why a thrown value says more about the sandbox than about the function. */
  function doubtAbout(thrown: unknown): string | undefined {
    if (InternalError && thrown instanceof InternalError)
      return `it reaches a limit of the sandbox (${thrown.message})`;
    const isPrivate = thrown instanceof TypeError && /private|brand/.test(thrown.message);
    return isPrivate ? "it uses a `#private` member, which plain data cannot have" : undefined;
  }

  function finish(): Reply {
    const { ending, value, awaited } = outcome ?? raiseDoubt("its promise never settles");
    const reason = ending === "threw" ? doubtAbout(value) : undefined;
    if (reason) raiseDoubt(reason);
    return { ending, awaited, usedClockOrRandom, graph: encoder.encode([...prepared.slice(2), value, ...inputs]) };
  }

  function prepare(text: string): Reply {
    resetRandom();
    const mustLoad = entry === undefined || bundle.stateful || wasScripted || script !== undefined;
    standIns.follow(script);
    wasScripted = script !== undefined;
    script = undefined;
    if (mustLoad) {
      usedClockOrRandom = false;
      standIns.isLoading = true;
      try {
        entry = load() as typeof entry;
      } finally {
        standIns.isLoading = false;
      }
    }
    encoder = parts.createEncoder(parts.maxValues, recorder?.describe);
    prepared = compile(text)();
    const graph = encoder.encode(prepared.slice(2));
    // An object that the call takes out of an argument may still be written.
    inputs = Object.keys(graph.objects).map((id) => encoder.objectOf(+id));
    return { graph };
  }

  function handle(command: Command, text: string): Reply {
    switch (command) {
      case "script":
        script = parse(text);
        return {};
      case "calls":
        return { calls: standIns.calls() };
      case "prepare":
        return prepare(text);
      case "call":
        call();
        return outcome ? finish() : {};
      case "finish":
        return finish();
      case "probe":
        return { graph: encoder.encode([compile("$object", `return ${text}`)(encoder.objectOf)]) };
      case "choose":
        if (recorder?.begin(parse(text))) wasScripted = true;
        return {};
      case "record": {
        const [fn, receiver] = callee();
        recorder?.start(() => apply(fn, receiver, prepared[1]), bundle.isWritten === true);
        return {};
      }
      case "resume":
        return { recording: recorder?.resume(), usedClockOrRandom };
    }
  }

  return (command, text) => {
    if (command !== "finish" && command !== "resume") doubt = undefined;
    try {
      const reply = handle(command, text);
      return stringify(doubt === undefined || command === "resume" || command === "record" ? reply : { doubt });
    } catch (error) {
      return stringify({ doubt: doubt ?? (error instanceof Error ? error.message : "the sandbox failed") });
    }
  };
}
