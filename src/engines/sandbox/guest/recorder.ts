// Runs inside the sandbox, from its source text: it may use nothing from outside its own body.
import type { Shape, Usage } from "../../../ir/usage.js";
import type { CallStep, Choices, Recording, Step } from "../recording.js";
import type { Graph, WireObject } from "../wire.js";
import type { Encoder } from "./encoder.js";
import type { createImproviser, Spot } from "./improviser.js";
import type { Answer, mocksOf } from "./mocks.js";
import type { StandIns } from "./stand-ins.js";

/** What the recorder needs of the runtime around it. */
export interface Stage {
  encoder(): Encoder;
  /** The receiver, the arguments, and then the values by parameter. */
  prepared(): [receiver: unknown, args: unknown[], ...values: unknown[]];
  doubt(): string | undefined;
  isLoading(): boolean;
  /** Raises a doubt if the sandbox, and not the code, is why this was thrown. */
  inspect(thrown: unknown): void;
}

export interface Recorder extends Pick<StandIns, "supplied" | "watched"> {
  /** Starts a run. It says whether the modules hold stand-ins of an earlier one. */
  begin(choices: Choices): boolean;
  /** Calls the function, and with `twice` calls it again at the end. */
  start(call: () => unknown, twice: boolean): void;
  /** Lets the outside take one turn, once the code can do nothing more. Gives the recording when none is left. */
  resume(): Recording | undefined;
  /** Notes that the run rests on a made-up answer of the host, such as a date in the user's locale. */
  approximate(what: string): true;
  /** How a stand-in or a top-level function crosses the boundary. */
  describe(value: object): Pick<WireObject, "type" | "label" | "name"> | undefined;
}

/** Plays the outside for a comparison, and writes down all that the code does to it. */
export function createRecorder(
  usage: Usage,
  improvise: typeof createImproviser,
  mock: typeof mocksOf,
  stage: Stage,
): Recorder {
  type Callable = (...args: unknown[]) => unknown;
  const MAX_STEPS = 300;
  const MAX_CALLBACKS = 16;
  const MAX_ID_LENGTH = 60;
  const MAX_TOKEN_LENGTH = 40;
  const GETTER_NAME = /^((get|has|is|to)([A-Z]\w*)?|header|query|param|valid)$/;
  /** Two calls of these give two answers, even with the same arguments. */
  const SOURCE_NAME = /(id|now|next|token|secret)$|random|^(generate|create)/i;
  const { stringify } = JSON;
  const define = (name: string, value: unknown): unknown => Object.defineProperty(globalThis, name, { value });
  const topLevel = new WeakMap<object, string>();
  const texts = new Map<string, string>();
  const approximated = new Set<string>();
  const reached = new Set<number>();
  let steps: Step[] = [];
  let counts = new Map<string, number>();
  let pending: (() => void)[] = [];
  let callbacks: (() => void)[] = [];
  let handed = new Set<unknown>();
  let loaded: string[] = [];
  let stateNames: string[] = [];
  let answers: Answer[] = [];
  /** The run may give mocks: they were asked for, and it has needed no import. */
  let mayMock = false;
  let isRunning = false;
  let holdsStandIns = false;

  const improviser = improvise(usage, {
    call: callStandIn,
    isLoading: stage.isLoading,
    write(holder, key, value) {
      note(() => ({ kind: "write", id: `${holder.id}.${key}`, name: `${holder.name}.${key}`, args: encode([value]) }));
    },
    argument: (position) => (position === "this" ? stage.prepared()[0] : stage.prepared()[1][Number(position)]),
  });
  const encode = (values: unknown[]): Graph => stage.encoder().encode(values);
  const shapeAt = (shape: Shape, key: string): Shape | undefined => shape.members.find(([name]) => name === key)?.[1];

  function hash(text: string): string {
    let sum = 7;
    for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) >>> 0;
    return sum.toString(36);
  }

  function textOf(fn: object): string {
    const source = `${fn}`;
    if (!texts.has(source)) texts.set(source, hash(source));
    return texts.get(source) as string;
  }

  /** Equal data gives equal text, whatever the order of its keys. */
  function summarise(value: unknown, depth = 0): string {
    if (Object(value) !== value) return `${typeof value} ${String(value)}`;
    const id = improviser.spotOf(value)?.id;
    if (id !== undefined || typeof value === "function" || depth > 4) return id ?? typeof value;
    if (value instanceof Date || value instanceof RegExp) return stringify(value instanceof Date ? +value : `${value}`);
    const entries = Object.entries(value as object).map(([key, held]) => `${key}:${summarise(held, depth + 1)}`);
    return `{${entries.sort().join()}}`;
  }

  function note(make: () => Step): void {
    if (stage.isLoading() || stage.doubt() !== undefined || steps.length >= MAX_STEPS) return;
    const step = make();
    steps.push(step);
    if (!("args" in step)) return;
    const name = step.kind === "end" ? "result" : step.name.replace(/^.*\./, "");
    const seen = new Set<unknown>();
    for (const root of step.args.roots) schedule(step.args, root, name, seen);
  }

  /** A function that the code has made and given away is called once the code has finished, by the name that it left under. */
  function schedule(graph: Graph, id: unknown, name: string, seen: Set<unknown>): void {
    const object = typeof id === "number" ? graph.objects[id] : undefined;
    if (object?.type !== "function" && object?.type !== "outside") {
      if (!object || seen.has(id)) return;
      seen.add(id);
      const isList = object.type === "array";
      const properties = isList ? object.properties : object.properties.toSorted(([a], [b]) => (a < b ? -1 : 1));
      for (const [key, held] of properties) if (key !== "type") schedule(graph, held, isList ? name : key, seen);
      return;
    }
    const fn = stage.encoder().objectOf(id as number);
    if (typeof fn !== "function") return;
    if (object.label || handed.has(fn) || handed.size >= MAX_CALLBACKS || /^class\b/.test(`${fn}`)) return;
    handed.add(fn);
    // In `new Promise((resolve) => setTimeout(resolve, 10))` the code waits for this call.
    const isResolver = name === "setTimeout" && `${fn}`.includes("[native code]");
    if (isResolver) {
      pending.push(() => fn());
      return;
    }
    callbacks.push(() => {
      note(() => ({ kind: "callback", id: "given", name, text: textOf(fn) }));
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

  function run(call: () => unknown): void {
    const own = steps;
    const end = (ending: "returned" | "threw", awaited: boolean) => (value: unknown) => {
      if (own !== steps) return;
      isRunning = false;
      if (ending === "threw") stage.inspect(value);
      note(() => ({ kind: "end", ending, awaited, args: encode([value, ...stage.prepared().slice(2)]) }));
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

  /** A state goes by its variable if both versions have that, and otherwise by its place among the others. */
  function useState(call: Omit<CallStep, "args">, args: unknown[]): unknown {
    const [variable = "", setter = ""] = stateNames.splice(0);
    const root = improviser.root(`state:${variable}`);
    const isShared = variable !== "" && root.shape.members.length > 0 && !root.shape.onlyIn;
    const id = nextCall(isShared ? root.id : "state");
    note(() => ({ ...call, id, args: encode(args), isQuery: true }));
    const [first] = args;
    const initial = typeof first === "function" && !improviser.spotOf(first) ? first() : first;
    const spot = { ...improviser.child(root, "0"), id: `${id} value`, name: variable, token: variable };
    const other = { boolean: !initial, number: initial + 1 }[typeof initial as string];
    const options = [{ text: "as at first", make: () => initial }];
    if (other !== undefined) options.push({ text: stringify(other), make: () => other });
    else if (isShared && !(Array.isArray(initial) && !spot.shape.uses.includes("array")))
      options.push({ text: "set", make: () => improviser.valueAt(spot) });
    const value = improviser.choose(id, `the state \`${variable}\` is`, options).make();
    const shape = { ...improviser.child(root, "1").shape, uses: ["called" as const], members: [] };
    return [value, improviser.valueAt({ ...root, id: `${id} setter`, name: setter || "setState", shape })];
  }

  /** The text that a call gives, if it gives text. Calls with other answers give other texts. */
  function tokenOf(callee: Spot, id: string, key: unknown[] | undefined): string {
    const isPlain = key?.every((arg) => /^(string|number|boolean)$/.test(typeof arg));
    const written = isPlain ? key?.join(", ") : undefined;
    if (written !== undefined && written.length <= MAX_TOKEN_LENGTH) return `${callee.token}(${written})`;
    return `${callee.token}()${id.endsWith("#1") ? "" : `~${hash(id).slice(-3)}`}`;
  }

  /** A promise that settles only when the code has nothing else to do, which shows where it waits. */
  function promiseOf(id: string, name: string, settle: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      pending.push(() => {
        note(() => ({ kind: "settle", id, name }));
        try {
          resolve(settle());
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  function nextCall(id: string): string {
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return `${id}#${counts.get(id)}`;
  }

  function failIfChosen(id: string, name: string): void {
    const options = [{ text: "succeeds" }, { text: "fails", isFailure: true }];
    if (improviser.choose(`${id} fails`, `\`${name}\``, options).isFailure) throw new Error("the call failed");
  }

  function callStandIn(callee: Spot, self: unknown, args: unknown[], isNew: boolean): unknown {
    const { name, isImported, shape } = callee;
    const word = name.replace(/^.*\./, "");
    const given = shapeAt(shape, "()");
    const isPromise = !!given && !!shapeAt(given, "(await)");
    const isUsed = !isPromise && !!given && !given.uses.includes("dropped");
    const isQuery = isUsed && (isImported || GETTER_NAME.test(word));
    const holder = improviser.spotOf(self);
    const holderId = holder?.isModule ? undefined : holder?.id;
    const receiver = isNew ? "new" : holderId;
    const isOneSided = shape.onlyIn !== undefined;
    const call = { kind: "call" as const, id: callee.id, name, receiver, isImported, isQuery, isOneSided };
    if (word === "useState") return useState(call, args);
    if (stage.isLoading()) loaded.push(callee.id);
    // An answer that depends on the arguments alone stays the same when such calls are reordered.
    const isKeyed = stage.isLoading() || (isQuery && (args.length > 0 || !SOURCE_NAME.test(word)));
    const long = isKeyed ? `${callee.id}(${hash(summarise(args))})` : nextCall(callee.id);
    const id = long.length > MAX_ID_LENGTH ? `${hash(long)}${long.slice(-20)}` : long;
    const isTransaction = /transaction$/i.test(word) && typeof args[0] === "function";
    if (isTransaction) handed.add(args[0]);
    if (!/^use(Memo|Callback)$/.test(word)) note(() => ({ ...call, args: encode(args) }));
    const hook = hookResult(word, args);
    if (hook) return hook.value;
    if (isTransaction) return (args[0] as Callable)(...argumentsFor(word));

    const token = tokenOf(callee, id, isKeyed ? args : undefined);
    const answer = { ...improviser.child(callee, "()"), id, name: `${name}()`, token, answers: name };
    // A query builder is a promise with further methods, and runs only if it is awaited.
    const isBuilder = isPromise && given.members.some(([, member]) => member.uses.includes("called"));
    const isLater = isPromise && !isBuilder && !stage.isLoading();
    const mayFail = !stage.isLoading() && !isBuilder && (!isQuery || shape.uses.includes("guarded"));
    const record: Answer = { callee: callee.id, isPromise: isLater };
    answers.push(record);
    const respond = (): unknown => {
      record.hasFailed = true;
      if (mayFail) failIfChosen(id, name);
      record.hasFailed = false;
      record.result = { value: improviser.valueAt(isLater ? improviser.child(answer, "(await)") : answer) };
      return record.result.value;
    };
    return isLater ? promiseOf(callee.id, name, respond) : respond();
  }

  /** Makes the functions in an argument record their calls. */
  function recording(value: unknown, id: string, name: string, holder?: object): unknown {
    if (improviser.spotOf(value) || handed.has(value)) return value;
    if (typeof value === "object" && value !== null) {
      const object = value as Record<string, unknown>;
      for (const [key, held] of Object.entries(object))
        if (Object(held) === held) object[key] = recording(held, `${id}.${key}`, `${name}.${key}`, object);
    }
    if (typeof value !== "function") return value;
    function passed(this: unknown, ...args: unknown[]): unknown {
      const receiver = holder && this === holder ? "its object" : undefined;
      const flags = { isImported: false, isQuery: false, isOneSided: false };
      note(() => ({ kind: "call", id, name, receiver, args: encode(args), ...flags }));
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

  define("$reach", (probe: number) => void reached.add(probe));
  define("$state", (...names: string[]) => {
    stateNames = names;
  });
  define("$given", (position: string, name: string, value: unknown) => recording(value, `argument:${position}`, name));
  define("$outside", (name: string, position: string, ...keys: string[]) => {
    const root = { ...improviser.root(`argument:${position}`), name, token: name };
    return improviser.valueAt(keys.reduce(improviser.child, root));
  });

  return {
    begin(choices) {
      improviser.begin(choices);
      steps = [];
      counts = new Map();
      pending = [];
      callbacks = [];
      handed = new Set();
      reached.clear();
      approximated.clear();
      answers = [];
      mayMock = Object.hasOwn(choices, "with mocks");
      if (holdsStandIns) loaded = [];
      return holdsStandIns;
    },
    start(call, twice) {
      reached.clear();
      improviser.wasSurprised = false;
      run(call);
      if (!twice) return;
      callbacks.push(() => {
        note(() => ({ kind: "callback", id: "again", name: "", text: "" }));
        run(call);
      });
    },
    resume() {
      const isCut = stage.doubt() !== undefined || steps.length >= MAX_STEPS;
      const next = isCut ? undefined : (pending.shift() ?? (isRunning ? undefined : callbacks.shift()));
      if (next) return void next();
      const unfinished = isCut ? "it makes too many calls" : "its promise never settles";
      const doubt = stage.doubt() ?? (isCut || isRunning ? unfinished : undefined);
      const { wasSurprised } = improviser;
      const lists = { choices: improviser.made(), reached: [...reached], approximated: [...approximated].sort() };
      const mocks = mayMock && approximated.size === 0 ? mock(improviser, answers) : undefined;
      return { steps, doubt, loaded, ...lists, wasSurprised, mocks };
    },
    approximate(what) {
      approximated.add(what);
      return true;
    },
    supplied(key) {
      if (!/^(package|global):/.test(key)) return undefined;
      holdsStandIns ||= stage.isLoading();
      mayMock = false;
      const [root = "", path] = key.split("#");
      return {
        value: improviser.valueAt((path ? path.split(".") : []).reduce(improviser.child, improviser.root(root))),
      };
    },
    watched(id, real) {
      const spot = improviser.spotOf(real);
      // What a module made as it loaded goes by the name of its variable.
      if (spot?.answers) spot.name = id.replace(/^.*#/, "");
      else if (typeof real === "function") topLevel.set(real, id);
      return real;
    },
    describe(value) {
      const spot = improviser.spotOf(value);
      if (spot) return { type: "outside", label: spot.id, name: spot.name };
      const id = topLevel.get(value);
      return id === undefined ? undefined : { type: "function", label: id };
    },
  };
}
