// Plays the outside from a script, to replay a counterexample of the prover. The script says what each outside call
// returns or throws, in order. A call that the script does not foresee makes the run inconclusive.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
import type { Script, WatchedCall } from "../../../ir/script.js";
import type { Graph, RecordedCall } from "../wire.js";

export interface StandIns {
  /** Starts a run. Without a script there is no outside, and a run that needs one is inconclusive. */
  follow(script: Script | undefined): void;
  /** What the script puts in the place of a package's export, a global or a top-level name. */
  supplied(key: string): { value: unknown } | undefined;
  /** A real function, which records its calls if the script watches it. */
  watched<T>(key: string, real: T): T;
  /** The next reading of the clock that the script has. */
  time(): number | undefined;
  /** The calls so far. */
  calls(): RecordedCall[];
  /** Modules are loading, and what they call then is no part of the run. */
  isLoading: boolean;
}

/** Also defines the global `standIn(label)`, with which an argument's source text makes an outside function. */
export function createStandIns(doubt: (reason: string) => never, encode: (roots: unknown[]) => Graph): StandIns {
  type Callable = (...args: unknown[]) => unknown;
  const compile = Function;
  const evaluate = (source: string): unknown => compile(`return (${source}\n)`)();
  let script: Script | undefined;
  let made = new Map<string, unknown>();
  let calls: RecordedCall[] = [];

  function recorded(call: WatchedCall, args: unknown[], run: () => unknown): unknown {
    const log = calls;
    const record: RecordedCall = {
      name: call.name,
      matches: call.matches,
      isScripted: "standIn" in call,
      args: encode(args),
    };
    log.push(record);
    const finish = (value: unknown): RecordedCall["returned"] => ({ value: encode([value]), before: log.length });
    const result = run();
    record.returned = finish(result);
    record.isPromise = result instanceof Promise;
    if (!(result instanceof Promise)) record.fulfilled = record.returned;
    else
      result.then(
        (value) => {
          record.fulfilled = finish(value);
        },
        () => {},
      );
    return result;
  }

  function answer(label: string, args: unknown[]): unknown {
    const position = standIns.isLoading ? -1 : (script?.calls.findIndex(({ standIn }) => standIn === label) ?? -1);
    const [call] = position < 0 ? [] : (script?.calls.splice(position, 1) ?? []);
    if (!call) return doubt(`it calls \`${label.replace(/^.*#/, "")}\` once more than was foreseen`);
    return recorded(call, args, () => {
      for (const callback of call.callbacks)
        try {
          const result = (args[callback.position] as Callable)(...callback.args.map(evaluate));
          if (result instanceof Promise) result.catch(() => {});
        } catch {
          // What the outside makes of a callback's failure is in the call's own outcome.
        }
      const value = evaluate(call.value);
      if (call.outcome === "throws") throw value;
      if (call.outcome === "returns") return value;
      return call.outcome === "resolves" ? Promise.resolve(value) : Promise.reject(value);
    });
  }

  function standIn(label: string): Callable {
    // It is no arrow function, since code may call it with `new`.
    function outside(...args: unknown[]): unknown {
      return answer(label, args);
    }
    return outside;
  }
  Object.defineProperty(globalThis, "standIn", { value: standIn });

  const once = <T>(key: string, make: () => T): T => {
    if (!made.has(key)) made.set(key, make());
    return made.get(key) as T;
  };
  const standIns: StandIns = {
    isLoading: false,
    follow(next) {
      script = next;
      made = new Map();
      calls = [];
    },
    supplied(key) {
      const source = script && Object.hasOwn(script.values, key) ? script.values[key] : undefined;
      return source === undefined ? undefined : { value: once(key, () => evaluate(source)) };
    },
    watched(key, real) {
      const call = script && Object.hasOwn(script.watched, key) ? script.watched[key] : undefined;
      if (!call || typeof real !== "function") return real;
      const apply = (fn: Callable, self: unknown, args: unknown[]): unknown =>
        standIns.isLoading ? Reflect.apply(fn, self, args) : recorded(call, args, () => Reflect.apply(fn, self, args));
      return once(key, () => new Proxy(real as Callable, { apply })) as typeof real;
    },
    time: () => (standIns.isLoading ? undefined : script?.clock.shift()),
    calls: () => calls,
  };
  return standIns;
}
