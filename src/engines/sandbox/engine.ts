// Starts and limits QuickJS, compiled to WebAssembly. The code inside (the guest) has no files, network or environment.
// Its steps, memory and wall-clock time are bounded, and passing a limit throws `Stopped`.
import vm from "node:vm";
import type * as QuickJS from "quickjs-emscripten-core";
import { loadDependency } from "../../base/platform/install.js";
import { compiledWasm, wasm } from "../../base/platform/wasm.js";
import { charge } from "../../base/platform/work.js";

const MAX_MEMORY_MB = 256;
export const WATCHDOG_SECONDS = 10;
/** Well below what the host's own stack can hold of the interpreter's frames. */
const MAX_STACK_BYTES = 200_000;
const PAGES_PER_MB = 16;
const INITIAL_MB = 16;
/**
 * What each activity costs in the budget of work: starting an engine, a call, an interrupt poll, and a character of
 * text.
 */
const WORK = { start: 40_000, call: 150, poll: 2000, character: 0.5 } as const;
const VARIANT = "@jitl/quickjs-wasmfile-release-sync";

interface Instance {
  module: QuickJS.QuickJSWASMModule;
  memory: { buffer: ArrayBuffer };
}

/** The guest met a limit. `transient` marks the wall-clock limit, which another run might not meet. */
export class Stopped extends Error {
  constructor(
    message: string,
    readonly transient: boolean = false,
  ) {
    super(message);
  }
}

const idleInstances: Instance[] = [];

async function instantiate(): Promise<Instance> {
  const core = loadDependency<typeof QuickJS>("quickjs-emscripten-core");
  const variant: QuickJS.QuickJSSyncVariant = {
    ...loadDependency<{ default: QuickJS.QuickJSSyncVariant }>(VARIANT).default,
    // The package's own loader uses `import()`, which Yarn's Plug'n'Play serves only through an experimental hook.
    importModuleLoader: async () => loadDependency(`${VARIANT}/emscripten-module`),
  };
  const wasmModule = compiledWasm(`${VARIANT}/wasm`);
  // QuickJS's own memory limit does not hold in this build; the memory's maximum does.
  const memory = new wasm.Memory({ initial: INITIAL_MB * PAGES_PER_MB, maximum: MAX_MEMORY_MB * PAGES_PER_MB });
  const quiet = { print: () => {}, printErr: () => {} } as QuickJS.EmscriptenModuleLoaderOptions;
  const custom = core.newVariant(variant, { wasmMemory: memory, wasmModule, emscriptenModule: quiet });
  return { module: await core.newQuickJSWASMModuleFromVariant(custom), memory };
}

// `node:vm` is only the watchdog here: it can stop a built-in that never returns to the interpreter.
const watchdogContext = vm.createContext({ work: undefined });
const watchedCall = new vm.Script("work()");
let watching = false;
let running: Engine | undefined;

/** Runs work under the wall-clock limit. Starting a watchdog costs a thread, so many short runs should share one. */
export function watched<T>(work: () => T): T {
  if (watching) return work();
  watching = true;
  watchdogContext.work = work;
  try {
    return watchedCall.runInContext(watchdogContext, { timeout: WATCHDOG_SECONDS * 1000, displayErrors: false });
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    if (running) running.stopped = true;
    throw new Stopped(`it runs for longer than the limit of ${WATCHDOG_SECONDS} seconds`, true);
  } finally {
    watching = false;
    running = undefined;
    watchdogContext.work = undefined;
  }
}

/**
 * One fresh JavaScript realm. The host talks to it through one function, `serve(command, text)`, which returns a
 * string.
 */
export class Engine {
  /** Once it has been stopped it answers no more. */
  stopped = false;
  readonly #instance: Instance;
  readonly #context: QuickJS.QuickJSContext;
  #serve: QuickJS.QuickJSHandle | undefined;
  #pollsLeft = 0;

  /** `source` must evaluate to a function that takes a way to call the host's `Math`, and returns `serve`. */
  static async start(source: string): Promise<Engine> {
    const engine = new Engine(idleInstances.pop() ?? (await instantiate()));
    const context = engine.#context;
    charge(WORK.start + source.length * WORK.character);
    engine.#withinLimits(Number.POSITIVE_INFINITY, () => {
      const math = context.newFunction("math", (name, ...args) => {
        const fn = Math[context.getString(name) as "pow"];
        return context.newNumber(fn(...(args.map((arg) => context.getNumber(arg)) as [number, number])));
      });
      const setUp = context.unwrapResult(context.evalCode(source));
      engine.#serve = context.unwrapResult(context.callFunction(setUp, context.undefined, math));
      for (const handle of [math, setUp]) handle.dispose();
    });
    return engine;
  }

  private constructor(instance: Instance) {
    this.#instance = instance;
    this.#context = instance.module.newContext();
    this.#context.runtime.setMaxStackSize(MAX_STACK_BYTES);
    this.#context.runtime.setInterruptHandler(() => {
      charge(WORK.poll);
      return --this.#pollsLeft < 0;
    });
  }

  /** Calls `serve`, and then runs every promise job. `steps` is a limit that counts the same on every machine. */
  ask(command: string, text: string, steps: number): string {
    const context = this.#context;
    return this.#withinLimits(steps, () => {
      const args = [context.newString(command), context.newString(text)];
      const result = context.callFunction(this.#serve as QuickJS.QuickJSHandle, context.undefined, args);
      for (const handle of args) handle.dispose();
      const answer = context.unwrapResult(result).consume((handle) => context.getString(handle));
      if (context.runtime.hasPendingJob()) context.unwrapResult(context.runtime.executePendingJobs());
      charge(WORK.call + (text.length + answer.length) * WORK.character);
      return answer;
    });
  }

  close(): void {
    if (this.stopped) return;
    this.stopped = true;
    this.#release();
  }

  #withinLimits<T>(steps: number, work: () => T): T {
    if (this.stopped) throw new Stopped("the sandbox has been stopped");
    // The interpreter polls once in ten thousand calls and backward jumps.
    this.#pollsLeft = steps / 10_000;
    let failure: unknown;
    try {
      running = this;
      const result = watched(work);
      if (this.#pollsLeft >= 0 && !this.#isFull()) return result;
    } catch (error) {
      if (error instanceof Stopped) throw error;
      failure = error;
    }
    this.stopped = true;
    if (this.#isFull()) throw new Stopped(`it needs more memory than the limit of ${MAX_MEMORY_MB} MB`);
    if (this.#pollsLeft >= 0) throw new Stopped(`it reaches a limit of the sandbox (${(failure as Error).message})`);
    this.#release();
    throw new Stopped(`it takes more than the limit of ${steps} steps`);
  }

  /** The guest can catch a failed allocation, so coming near the limit counts as reaching it. */
  #isFull(): boolean {
    return this.#instance.memory.buffer.byteLength > (MAX_MEMORY_MB / 2) * 2 ** 20;
  }

  #release(): void {
    try {
      this.#serve?.dispose();
      this.#context.dispose();
      if (this.#instance.memory.buffer.byteLength <= 2 * INITIAL_MB * 2 ** 20) idleInstances.push(this.#instance);
    } catch {
      // An instance that cannot be cleaned is not used again.
    }
  }
}
