// Records what one version of a function does to the outside, so that it can be compared with the other version.
//
// Each call of a stand-in, each write to one and the final result become a `Step`. The answers come from
// `improviser.ts`. Promises are settled one at a time, only when the code has nothing else to do, which shows where it
// waits. At the end, each function that the code gave away is called, since its behaviour counts too.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
import type { Shape, Usage } from "../../../ir/usage.js";
import type { CallStep, Choices, Recording, Step } from "../recording.js";
import type { Graph, WireObject } from "../wire.js";
import type { Encoder } from "./encoder.js";
import type { createImproviser, OutsidePath } from "./improviser.js";
import type { Answer, mocksOf } from "./mocks.js";
import type { StandIns } from "./stand-ins.js";

/** What the recorder needs of the runtime around it. */
export interface RecorderHost {
  encoder(): Encoder;
  /** The receiver, the arguments, and then the values by parameter. */
  prepared(): [receiver: unknown, args: unknown[], ...values: unknown[]];
  doubt(): string | undefined;
  isLoading(): boolean;
  /** Raises a doubt if the sandbox, and not the code, is why this was thrown. */
  inspect(thrown: unknown): void;
}

export interface Recorder extends Pick<StandIns, "supplied" | "watched"> {
  /** Starts a run. Returns true if the modules must be loaded again, because they hold stand-ins of an earlier run. */
  begin(choices: Choices): boolean;
  /** Calls the function, and with `twice` calls it again at the end. */
  start(call: () => unknown, twice: boolean): void;
  /** Settles one promise or calls one callback. Returns the recording once there is none left. */
  resume(): Recording | undefined;
  /** Notes that the run rests on a made-up answer of the host, such as a date in the user's locale. */
  approximate(what: string): true;
  /** How a stand-in or a top-level function crosses the boundary. */
  describe(value: object): Pick<WireObject, "type" | "label" | "name"> | undefined;
}

export function createRecorder(
  usage: Usage,
  improvise: typeof createImproviser,
  mock: typeof mocksOf,
  host: RecorderHost,
): Recorder {
  type Callable = (...args: unknown[]) => unknown;
  const MAX_STEPS = 300;
  const MAX_CALLBACKS = 16;
  const MAX_ID_LENGTH = 60;
  const MAX_TOKEN_LENGTH = 40;
  const GETTER_NAME = /^((get|has|is|to)([A-Z]\w*)?|header|query|param|valid)$/;
  /** Two calls of these give two answers, even with the same arguments. */
  const SOURCE_NAME = /(id|now|next|token|secret)$|random|^(generate|create)/i;
  /** These give back the response that they are called on, so a chain of them is the same as separate calls. */
  const CHAINED_NAME = /(^|\.)(res|response|reply)\.(status|code|set|header|type|cookie)$/;
  const { stringify } = JSON;
  const define = (name: string, value: unknown): unknown => Object.defineProperty(globalThis, name, { value });
  const topLevel = new WeakMap<object, string>();
  const sourceHashes = new Map<string, string>();
  const approximated = new Set<string>();
  const reached = new Set<number>();
  let steps: Step[] = [];
  let counts = new Map<string, number>();
  let unsettled: (() => void)[] = [];
  let callbacks: (() => void)[] = [];
  let scheduledFunctions = new Set<unknown>();
  let loaded: string[] = [];
  let stateNames: string[] = [];
  let answers: Answer[] = [];
  /** The run may give mocks: they were asked for, and it has needed no import. */
  let mayMock = false;
  let isRunning = false;
  let holdsStandIns = false;

  const improviser = improvise(usage, {
    call: callStandIn,
    isLoading: host.isLoading,
    write(holder, key, value) {
      recordStep(() => ({
        kind: "write",
        id: `${holder.id}.${key}`,
        name: `${holder.name}.${key}`,
        args: encode([value]),
      }));
    },
    argument: (position) => (position === "this" ? host.prepared()[0] : host.prepared()[1][Number(position)]),
  });
  const encode = (values: unknown[]): Graph => host.encoder().encode(values);
  const shapeAt = (shape: Shape, key: string): Shape | undefined => shape.members.find(([name]) => name === key)?.[1];

  function hash(text: string): string {
    let sum = 7;
    for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) >>> 0;
    return sum.toString(36);
  }

  function hashOfSource(fn: object): string {
    const source = `${fn}`;
    if (!sourceHashes.has(source)) sourceHashes.set(source, hash(source));
    return sourceHashes.get(source) as string;
  }

  /** Equal data gives equal text, whatever the order of its keys. */
  function summarise(value: unknown, depth = 0): string {
    if (Object(value) !== value) return `${typeof value} ${String(value)}`;
    const id = improviser.pathOf(value)?.id;
    if (id !== undefined || typeof value === "function" || depth > 4) return id ?? typeof value;
    if (value instanceof Date || value instanceof RegExp) return stringify(value instanceof Date ? +value : `${value}`);
    const entries = Object.entries(value as object).map(([key, held]) => `${key}:${summarise(held, depth + 1)}`);
    return `{${entries.sort().join()}}`;
  }

  function recordStep(make: () => Step): void {
    if (host.isLoading() || host.doubt() !== undefined || steps.length >= MAX_STEPS) return;
    const step = make();
    steps.push(step);
    if (!("args" in step)) return;
    const name = step.kind === "end" ? "result" : step.name.replace(/^.*\./, "");
    const seen = new Set<unknown>();
    for (const root of step.args.roots) scheduleCallbacks(step.args, root, name, seen);
  }

  /**
   * Queues a call of each function in an argument, to run after the code has finished. `name` is the key that holds it.
   */
  function scheduleCallbacks(graph: Graph, id: unknown, name: string, seen: Set<unknown>): void {
    const object = typeof id === "number" ? graph.objects[id] : undefined;
    if (object?.type !== "function" && object?.type !== "outside") {
      if (!object || seen.has(id)) return;
      seen.add(id);
      const isList = object.type === "array";
      const properties = isList ? object.properties : object.properties.toSorted(([a], [b]) => (a < b ? -1 : 1));
      for (const [key, held] of properties)
        if (key !== "type") scheduleCallbacks(graph, held, isList ? name : key, seen);
      return;
    }
    const fn = host.encoder().objectOf(id as number);
    if (typeof fn !== "function") return;
    if (
      object.label ||
      scheduledFunctions.has(fn) ||
      scheduledFunctions.size >= MAX_CALLBACKS ||
      /^class\b/.test(`${fn}`)
    )
      return;
    scheduledFunctions.add(fn);
    // In `new Promise((resolve) => setTimeout(resolve, 10))` the code waits for this call.
    const isResolver = name === "setTimeout" && `${fn}`.includes("[native code]");
    if (isResolver) {
      unsettled.push(() => fn());
      return;
    }
    callbacks.push(() => {
      recordStep(() => ({ kind: "callback", id: "given", name, text: hashOfSource(fn) }));
      run(() => fn(...argumentsFor(name)));
    });
  }

  function argumentsFor(name: string): unknown[] {
    const root = improviser.root(`callback:${name}`);
    return root.shape.members.map(([key]) => {
      const label = name.endsWith("transaction")
        ? "tx"
        : `${name}'s argument${key === "0" ? "" : ` ${Number(key) + 1}`}`;
      return improviser.valueAt({ ...improviser.child(root, key), name: label });
    });
  }

  /** Makes a call, and records how it ends. An ending that arrives after the next run has begun is ignored. */
  function run(call: () => unknown): void {
    const own = steps;
    const end = (ending: "returned" | "threw", awaited: boolean) => (value: unknown) => {
      if (own !== steps) return;
      isRunning = false;
      if (ending === "threw") host.inspect(value);
      recordStep(() => ({ kind: "end", ending, awaited, args: encode([value, ...host.prepared().slice(2)]) }));
    };
    isRunning = true;
    try {
      const value = call();
      if (value instanceof Promise) value.then(end("returned", true), end("threw", true));
      else end("returned", false)(value);
    } catch (error) {
      end("threw", false)(error);
    }
  }

  /** React's own hooks give back what they were given, so that a component can go on. */
  function hookResult(name: string, [first]: unknown[]): { value: unknown } | undefined {
    if (name === "useMemo" && typeof first === "function") return { value: first() };
    if (name === "useCallback") return { value: first };
    return name === "useRef" ? { value: { current: first } } : undefined;
  }

  /**
   * Plays React's `useState`. A state is identified by its variable if both versions have that, and otherwise by
   * position.
   */
  function useState(call: Omit<CallStep, "args">, args: unknown[]): unknown {
    const [variable = "", setter = ""] = stateNames.splice(0);
    const root = improviser.root(`state:${variable}`);
    const isShared = variable !== "" && root.shape.members.length > 0 && !root.shape.onlyIn;
    const id = nextCall(isShared ? root.id : "state");
    recordStep(() => ({ ...call, id, args: encode(args), isQuery: true }));
    const [first] = args;
    const initial = typeof first === "function" && !improviser.pathOf(first) ? first() : first;
    const outsidePath = { ...improviser.child(root, "0"), id: `${id} value`, name: variable, token: variable };
    const other = { boolean: !initial, number: initial + 1 }[typeof initial as string];
    const options = [{ text: "as at first", make: () => initial }];
    if (other !== undefined) options.push({ text: stringify(other), make: () => other });
    else if (isShared && !(Array.isArray(initial) && !outsidePath.shape.uses.includes("array")))
      options.push({ text: "set", make: () => improviser.valueAt(outsidePath) });
    const value = improviser.choose(id, `the state \`${variable}\` is`, options).make();
    const shape = { ...improviser.child(root, "1").shape, uses: ["called" as const], members: [] };
    return [value, improviser.valueAt({ ...root, id: `${id} setter`, name: setter || "setState", shape })];
  }

  /** The string that a call returns, if it returns a string. Different calls get different strings. */
  function tokenOf(callee: OutsidePath, id: string, key: unknown[] | undefined): string {
    const isPlain = key?.every((arg) => /^(string|number|boolean)$/.test(typeof arg));
    const written = isPlain ? key?.join(", ") : undefined;
    if (written !== undefined && written.length <= MAX_TOKEN_LENGTH) return `${callee.token}(${written})`;
    return `${callee.token}()${id.endsWith("#1") ? "" : `~${hash(id).slice(-3)}`}`;
  }

  /** A promise that settles only when the code has nothing else to do, which shows where it waits. */
  function promiseOf(id: string, name: string, settle: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      unsettled.push(() => {
        recordStep(() => ({ kind: "settle", id, name }));
        try {
          resolve(settle());
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  /** Numbers the calls of one callee: `id#1`, `id#2` and so on. */
  function nextCall(id: string): string {
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return `${id}#${counts.get(id)}`;
  }

  function failIfChosen(id: string, name: string): void {
    const options = [{ text: "succeeds" }, { text: "fails", isFailure: true }];
    if (improviser.choose(`${id} fails`, `\`${name}\``, options).isFailure) throw new Error("the call failed");
  }

  function callStandIn(callee: OutsidePath, self: unknown, args: unknown[], isNew: boolean): unknown {
    const { name, isImported, shape } = callee;
    const methodName = name.replace(/^.*\./, "");
    const resultShape = shapeAt(shape, "()");
    const isPromise = !!resultShape && !!shapeAt(resultShape, "(await)");
    const isUsed = !isPromise && !!resultShape && !resultShape.uses.includes("dropped");
    const isQuery = isUsed && (isImported || GETTER_NAME.test(methodName));
    const holder = improviser.pathOf(self);
    const holderId = holder?.isModule ? undefined : holder?.id;
    const receiver = isNew ? "new" : holderId;
    const isOneSided = shape.onlyIn !== undefined;
    const call = { kind: "call" as const, id: callee.id, name, receiver, isImported, isQuery, isOneSided };
    if (methodName === "useState") return useState(call, args);
    if (host.isLoading()) loaded.push(callee.id);
    // An answer that depends on the arguments alone stays the same when such calls are reordered.
    const isKeyed = host.isLoading() || (isQuery && (args.length > 0 || !SOURCE_NAME.test(methodName)));
    const fullId = isKeyed ? `${callee.id}(${hash(summarise(args))})` : nextCall(callee.id);
    const id = fullId.length > MAX_ID_LENGTH ? `${hash(fullId)}${fullId.slice(-20)}` : fullId;
    const isTransaction = /transaction$/i.test(methodName) && typeof args[0] === "function";
    if (isTransaction) scheduledFunctions.add(args[0]);
    if (!/^use(Memo|Callback)$/.test(methodName)) recordStep(() => ({ ...call, args: encode(args) }));
    const hook = hookResult(methodName, args);
    if (hook) return hook.value;
    if (holder && CHAINED_NAME.test(name)) return self;
    if (isTransaction) return (args[0] as Callable)(...argumentsFor(methodName));

    const token = tokenOf(callee, id, isKeyed ? args : undefined);
    const answer = { ...improviser.child(callee, "()"), id, name: `${name}()`, token, answers: name };
    // A query builder is a promise with further methods, and runs only if it is awaited.
    const isBuilder = isPromise && resultShape.members.some(([, member]) => member.uses.includes("called"));
    const settlesLater = isPromise && !isBuilder && !host.isLoading();
    const mayFail = !host.isLoading() && !isBuilder && (!isQuery || shape.uses.includes("guarded"));
    const record: Answer = { callee: callee.id, isPromise: settlesLater };
    answers.push(record);
    const respond = (): unknown => {
      record.hasFailed = true;
      if (mayFail) failIfChosen(id, name);
      record.hasFailed = false;
      record.result = { value: improviser.valueAt(settlesLater ? improviser.child(answer, "(await)") : answer) };
      return record.result.value;
    };
    return settlesLater ? promiseOf(callee.id, name, respond) : respond();
  }

  /** Makes the functions in an argument record their calls. */
  function withRecordedCalls(value: unknown, id: string, name: string, holder?: object): unknown {
    if (improviser.pathOf(value) || scheduledFunctions.has(value)) return value;
    if (typeof value === "object" && value !== null) {
      const object = value as Record<string, unknown>;
      for (const [key, held] of Object.entries(object))
        if (Object(held) === held) object[key] = withRecordedCalls(held, `${id}.${key}`, `${name}.${key}`, object);
    }
    if (typeof value !== "function") return value;
    function passed(this: unknown, ...args: unknown[]): unknown {
      const receiver = holder && this === holder ? "its object" : undefined;
      const flags = { isImported: false, isQuery: false, isOneSided: false };
      recordStep(() => ({ kind: "call", id, name, receiver, args: encode(args), ...flags }));
      const call = nextCall(id);
      const result = (value as Callable).apply(this, args);
      const settle = (): unknown => {
        failIfChosen(call, name);
        return result;
      };
      if (!(result instanceof Promise)) return settle();
      result.catch(() => {});
      return promiseOf(id, name, settle);
    }
    topLevel.set(passed, id);
    return passed;
  }

  // The bundle calls these hooks: `$reach` at a probe, `$state` before a `useState`, and the others to make arguments.
  define("$reach", (probe: number) => void reached.add(probe));
  define("$state", (...names: string[]) => {
    stateNames = names;
  });
  define("$given", (position: string, name: string, value: unknown) =>
    withRecordedCalls(value, `argument:${position}`, name),
  );
  define("$outside", (name: string, position: string, ...keys: string[]) => {
    const root = { ...improviser.root(`argument:${position}`), name, token: name };
    return improviser.valueAt(keys.reduce(improviser.child, root));
  });

  return {
    begin(choices) {
      improviser.begin(choices);
      steps = [];
      counts = new Map();
      unsettled = [];
      callbacks = [];
      scheduledFunctions = new Set();
      reached.clear();
      approximated.clear();
      answers = [];
      mayMock = Object.hasOwn(choices, "with mocks");
      if (holdsStandIns) loaded = [];
      return holdsStandIns;
    },
    start(call, twice) {
      reached.clear();
      improviser.readUnpredicted = false;
      run(call);
      if (!twice) return;
      callbacks.push(() => {
        recordStep(() => ({ kind: "callback", id: "again", name: "", text: "" }));
        run(call);
      });
    },
    resume() {
      const wasCutShort = host.doubt() !== undefined || steps.length >= MAX_STEPS;
      const next = wasCutShort ? undefined : (unsettled.shift() ?? (isRunning ? undefined : callbacks.shift()));
      if (next) return void next();
      const unfinished = wasCutShort ? "it makes too many calls" : "its promise never settles";
      const doubt = host.doubt() ?? (wasCutShort || isRunning ? unfinished : undefined);
      const { readUnpredicted } = improviser;
      const lists = { choices: improviser.made(), reached: [...reached], approximated: [...approximated].sort() };
      const mocks = mayMock && approximated.size === 0 ? mock(improviser, answers) : undefined;
      return { steps, doubt, loaded, ...lists, readUnpredicted, mocks };
    },
    approximate(what) {
      approximated.add(what);
      return true;
    },
    supplied(key) {
      if (!/^(package|global):/.test(key)) return undefined;
      holdsStandIns ||= host.isLoading();
      mayMock = false;
      const [root = "", path] = key.split("#");
      return {
        value: improviser.valueAt((path ? path.split(".") : []).reduce(improviser.child, improviser.root(root))),
      };
    },
    watched(id, real) {
      const outsidePath = improviser.pathOf(real);
      // What a module made as it loaded goes by the name of its variable.
      if (outsidePath?.answers) outsidePath.name = id.replace(/^.*#/, "");
      else if (typeof real === "function") topLevel.set(real, id);
      return real;
    },
    describe(value) {
      const outsidePath = improviser.pathOf(value);
      if (outsidePath) return { type: "outside", label: outsidePath.id, name: outsidePath.name };
      const id = topLevel.get(value);
      return id === undefined ? undefined : { type: "function", label: id };
    },
  };
}
