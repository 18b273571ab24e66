// Makes up outside values while two versions of a function are compared.
//
// A static analysis has recorded how the code uses each outside value (its `Shape`). If the code has `team.role ===
// "admin"`, then `team` becomes a proxy, and its `role` is made up on first reading: `"admin"`, or another text.
// Picking one of those is a choice. Values are remembered by their path, so both versions see the same ones.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
import type { Shape, Usage, Use } from "../../../ir/usage.js";
import type { Choice, Choices, Option } from "../recording.js";

/**
 * The path to one outside value, such as `db.team.findFirst().role`. The value is made up when the code first reads it.
 */
export interface OutsidePath {
  /** Identifies the path, and is the same in both versions. */
  id: string;
  /** For messages. */
  name: string;
  /** The string to use if the value is a string. It does not depend on the names of variables. */
  token: string;
  shape: Shape;
  isImported: boolean;
  /** It is a module, whose functions do not care what they are called on. */
  isModule?: boolean;
  /** If the value is the result of a call, the name of the callee. */
  answers?: string;
}

export interface Listener {
  call(callee: OutsidePath, receiver: unknown, args: unknown[], isNew: boolean): unknown;
  write(holder: OutsidePath, key: string, value: unknown): void;
  /** The argument at a position, or `this`. */
  argument(position: string): unknown;
  isLoading(): boolean;
}

export interface Improviser {
  /** Starts a run. */
  begin(choices: Choices): void;
  choose<T extends Option>(id: string, subject: string, options: T[]): T;
  made(): Choice[];
  /** The values of this run, by their ids. */
  madeUp(): ReadonlyMap<string, unknown>;
  root(key: string): OutsidePath;
  child(parent: OutsidePath, key: string): OutsidePath;
  valueAt(outsidePath: OutsidePath): unknown;
  /** The path of a stand-in, or nothing for any other value. */
  pathOf(value: unknown): OutsidePath | undefined;
  readUnpredicted: boolean;
}

/** `listener` is told of each call of a stand-in, and of each write to one. */
export function createImproviser(usage: Usage, listener: Listener): Improviser {
  type Candidate = Option & { make(): unknown };
  const { stringify } = JSON;
  const UNUSED: Shape = { uses: [], constants: [], fragments: [], peers: [], members: [] };
  const SPECIAL_KEY = /^(\(\)|\(await\)|\[\]|\[\?\])$/;
  /** The language and common code look for these on any object. */
  const PROBED_KEY = /^(then|toJSON|length|\$\$typeof|__esModule)$/;
  const FLAG_NAME = /(^|\.)((is|has|can|should|allow|show)[A-Z]\w*|ok|success|enabled|disabled|loading)(\(\))?$/;
  /** These flags are tried as false first, because code usually returns early when they are true. */
  const TROUBLE_NAME = /(loading|pending|error|disabled|validating|submitting)(\(\))?$/i;
  const DAY = 86_400_000;
  const NOW = 1700000000000;
  const pathsOfStandIns = new WeakMap<object, OutsidePath>();
  let choices: Choices = {};
  let consulted = new Map<string, Choice>();
  let values = new Map<string, unknown>();

  const shapeAt = (shape: Shape, key: string): Shape | undefined => shape.members.find(([name]) => name === key)?.[1];
  const propertiesOf = ({ members }: Shape): string[] =>
    members.map(([key]) => key).filter((key) => !SPECIAL_KEY.test(key));
  const lastTwoNames = (text: string): string => text.split(".").slice(-2).join(".");
  const constant = (value: unknown, isGuess?: boolean): Candidate => ({
    text: value === undefined ? "undefined" : stringify(value),
    make: () => value,
    isGuess,
  });

  function child(parent: OutsidePath, key: string): OutsidePath {
    const isItem = /^\d+$/.test(key);
    const shape = shapeAt(parent.shape, key) ?? shapeAt(parent.shape, isItem ? "[]" : "[?]") ?? UNUSED;
    const { id, name, token, isImported, isModule } = parent;
    if (key === "(await)") return { ...parent, id: `${id}!`, shape };
    const step = isItem ? `[${key}]` : `.${key}`;
    // An imported constant such as `Status.DONE` holds its own name.
    const isConstant = isImported && /^[A-Z][A-Z\d_]*$/.test(key);
    const ownToken = isModule || isConstant ? key : lastTwoNames(token + step);
    // A parameter that is taken apart has no name of its own.
    const isNameless = isModule || (!isItem && /^(arg\d+|global(This)?)$/.test(name));
    return { id: id + step, name: isNameless ? key : name + step, token: ownToken, shape, isImported };
  }

  /** A proxy whose properties are made up as they are read, and whose calls and writes are reported. */
  function standIn(outsidePath: OutsidePath, target: object): object {
    const known = propertiesOf(outsidePath.shape);
    // Copying all of an object's properties must show, even if the code names none of them.
    const keys = outsidePath.shape.uses.includes("listed") ? [...known, "other"] : known;
    const has = (key: string | symbol): key is string =>
      typeof key === "string" && keys.includes(key) && !values.has(`${outsidePath.id}.${key} deleted`);
    const get = (_: object, key: string | symbol, receiver: unknown): unknown => {
      const isWritten = typeof key === "string" && values.has(`${outsidePath.id}.${key}`);
      if (typeof key === "symbol")
        return key === Symbol.toPrimitive ? () => outsidePath.token : Reflect.get(target, key);
      const isBuiltIn = key in target && !(has(key) && /^(name|length|call|apply|bind)$/.test(key));
      if (isBuiltIn && !isWritten) {
        const inherited = key === "toString" ? () => outsidePath.token : Reflect.get(target, key, receiver);
        return target instanceof Promise && typeof inherited === "function" ? inherited.bind(target) : inherited;
      }
      if (has(key) || isWritten || shapeAt(outsidePath.shape, "[?]")) return valueAt(child(outsidePath, key));
      if (PROBED_KEY.test(key) || keys.includes(key) || target instanceof Promise) return undefined;
      improviser.readUnpredicted = true;
      const unforeseen = child(outsidePath, key);
      return remembered(`${unforeseen.id}?`, () => callable(unforeseen));
    };
    const isPresent = (key: string | symbol): boolean => has(key) && get(target, key, target) !== undefined;
    const store = (key: string | symbol, value: unknown, isDeleted: boolean): boolean => {
      listener.write(outsidePath, String(key), value);
      values.set(`${outsidePath.id}.${String(key)}`, value);
      if (isDeleted) values.set(`${outsidePath.id}.${String(key)} deleted`, true);
      else if (typeof key === "string" && !keys.includes(key)) keys.push(key);
      return true;
    };
    const proxy: object = new Proxy(target, {
      get,
      set: (_, key, value, receiver) =>
        receiver === proxy
          ? store(key, value, false)
          : Reflect.defineProperty(receiver, key, { value, writable: true, enumerable: true, configurable: true }),
      deleteProperty: (_, key) => store(key, undefined, true),
      has: (_, key) => key in target || isPresent(key),
      ownKeys: () => [...new Set([...Reflect.ownKeys(target), ...keys.filter(isPresent)])],
      getOwnPropertyDescriptor: (_, key) =>
        Reflect.getOwnPropertyDescriptor(target, key) ??
        (isPresent(key)
          ? { value: get(target, key, proxy), writable: true, enumerable: true, configurable: true }
          : undefined),
      apply: (_, receiver, args) => listener.call(outsidePath, receiver, args, false),
      construct: (_, args, maker): object => {
        // A class that extends a stand-in keeps its own methods.
        if (maker !== proxy) return Object.create(maker.prototype);
        const made = listener.call(outsidePath, undefined, args, true);
        return Object(made) === made
          ? (made as object)
          : standIn({ ...outsidePath, id: `new ${outsidePath.id} ${made}` }, {});
      },
    });
    pathsOfStandIns.set(proxy, outsidePath);
    return proxy;
  }

  function callable(outsidePath: OutsidePath): object {
    // It is no arrow function, since code may call it with `new`.
    function outside(): void {}
    // A class that extends it inherits whichever methods it calls.
    const inherited = (target: object, key: string | symbol, receiver: unknown): unknown => {
      if (typeof key === "symbol" || key in target || PROBED_KEY.test(key)) return Reflect.get(target, key, receiver);
      improviser.readUnpredicted = true;
      const method = { ...child(outsidePath, key), name: `super.${key}` };
      return remembered(`${method.id} inherited`, () => callable(method));
    };
    outside.prototype = new Proxy({}, { get: inherited });
    return standIn(outsidePath, outside);
  }

  function stringOptions({ shape, token }: OutsidePath, has: (use: Use) => boolean): Candidate[] {
    const compared = shape.constants.filter((each) => typeof each === "string");
    if (has("json")) return [constant("{}")];
    if (has("digits")) return [...compared, "3", "0", "100"].map((text) => constant(text));
    const containing = shape.fragments.flatMap((text) => [text + token, `a${text}b`, token + text]);
    const odd = has("string") ? [` ${token.toUpperCase()} `] : [];
    const empty = has("string") || has("sized") ? [""] : [];
    // Several constants are likely to be all that it can be.
    const free = [token, ...containing, ...odd, ...empty].map((text) => constant(text, compared.length > 1));
    return [...compared.map((text) => constant(text)), ...free];
  }

  function numberOptions({ shape }: OutsidePath): Candidate[] {
    const compared = shape.constants.filter((each) => typeof each === "number");
    const near = compared.flatMap((value) => [value, value + 1, ...(value > 0 ? [value - 1] : [])]);
    return [...new Set([3, 0, 1, ...near, 1000])].map((value) => constant(value));
  }

  function listOptions(outsidePath: OutsidePath): Candidate[] {
    const fixed = propertiesOf(outsidePath.shape).filter((key) => /^\d+$/.test(key));
    const lengths = fixed.length > 0 ? [Math.max(...fixed.map(Number)) + 1] : [1, 0, 2];
    return lengths.map((length) => ({
      text: length === 0 ? "[]" : `a list of ${length}`,
      make: () => {
        const list = Array.from({ length }, (_, index) => valueAt(child(outsidePath, `${index}`)));
        // It may stand for a `Set` or for bytes, whose size one version reads while the other goes through them.
        return Object.defineProperties(list, { size: { value: length }, byteLength: { value: length } });
      },
    }));
  }

  /**
   * The candidates for a value other than `null` and `undefined`, from the kind of value that the code treats it as.
   */
  function presentOptions(outsidePath: OutsidePath, has: (use: Use) => boolean): Candidate[] {
    const { shape, token } = outsidePath;
    const properties = propertiesOf(shape);
    const isCompared = (kind: string): boolean => shape.constants.some((each) => typeof each === kind);
    if (has("called")) return [{ text: "a function", make: () => callable(outsidePath) }];
    const isTuple = properties.some((key) => /^\d+$/.test(key));
    const isObject = properties.length > 0 || has("listed") || shapeAt(shape, "[?]");
    const isText = has("string") || has("digits") || has("json") || isCompared("string");
    const isOnlySized = has("sized") && !isText && !isObject && shape.fragments.length === 0;
    if (has("array") || isTuple || isOnlySized)
      return has("string")
        ? [...stringOptions(outsidePath, has), ...listOptions(outsidePath)]
        : listOptions(outsidePath);
    if (has("date"))
      return [NOW - DAY, NOW + DAY].map((time) => ({
        text: time < NOW ? "yesterday" : "tomorrow",
        make: () => new Date(time),
      }));
    if (isObject && !has("string")) return [{ text: "an object", make: () => standIn(outsidePath, {}) }];
    if (has("number") || (isCompared("number") && !isText)) return numberOptions(outsidePath);
    if (has("boolean") || isCompared("boolean") || (!isText && FLAG_NAME.test(token)))
      return (TROUBLE_NAME.test(token) ? [false, true] : [true, false]).map((flag) => constant(flag));
    return stringOptions(outsidePath, has);
  }

  /** All candidates, the likeliest first: an argument that the code compares it with, then other values, then none. */
  function optionsAt(outsidePath: OutsidePath): Candidate[] {
    const { uses, peers } = outsidePath.shape;
    const has = (use: Use): boolean => uses.includes(use);
    const comparedArguments = peers.flatMap(([position = "", ...keys]) => {
      const start = listener.argument(position);
      const value = keys.reduce(
        (held, key) => (held as Record<string, unknown> | undefined)?.[key === "[]" ? 0 : key],
        start,
      );
      return /^(string|number)$/.test(typeof value) ? [constant(value)] : [];
    });
    const present = presentOptions(outsidePath, has);
    // A value that is only ever tested is missing as `null`, unless the code speaks of `undefined`.
    const mayBeNull =
      has("null") || (has("tested") && !has("undefined") && !/^(true|false)$/.test(present[0]?.text ?? ""));
    const missing = [...(mayBeNull ? [null] : []), ...(has("undefined") ? [undefined] : [])];
    const others = typeof comparedArguments[0]?.make() === "number" ? numberOptions(outsidePath) : present;
    return [...comparedArguments, ...others, ...missing.map((value) => constant(value))];
  }

  function remembered(id: string, make: () => unknown): unknown {
    if (!values.has(id)) values.set(id, make());
    return values.get(id);
  }

  function valueAt(outsidePath: OutsidePath): unknown {
    return remembered(outsidePath.id, () => {
      if (shapeAt(outsidePath.shape, "(await)") && !outsidePath.shape.uses.includes("called")) {
        const promise = Promise.resolve(valueAt(child(outsidePath, "(await)")));
        return propertiesOf(outsidePath.shape).length > 0 ? standIn(outsidePath, promise) : promise;
      }
      // A statement that sets up module state may use a value that the function's own code never does.
      if (outsidePath.shape === UNUSED && listener.isLoading()) return callable(outsidePath);
      const subject = outsidePath.answers ? `\`${outsidePath.answers}\` returns` : `\`${outsidePath.name}\` is`;
      return improviser.choose(outsidePath.id, subject, optionsAt(outsidePath)).make();
    });
  }

  const improviser: Improviser = {
    readUnpredicted: false,
    begin(next) {
      choices = next;
      consulted = new Map();
      values = new Map();
      improviser.readUnpredicted = false;
    },
    choose<T extends Option>(id: string, subject: string, options: T[]) {
      if (options.length > 1) consulted.set(id, { id, subject, options });
      return (options[Object.hasOwn(choices, id) ? (choices[id] as number) : 0] ?? options[0]) as T;
    },
    made: () => [...consulted.values()],
    madeUp: () => values,
    root(key) {
      const name = key.replace(/^\w+:/, "").replace(/^.*\/|\.[cm]?[jt]sx?$/g, "");
      const shape = Object.hasOwn(usage.roots, key) ? (usage.roots[key] as Shape) : UNUSED;
      const isModule = key.startsWith("package:");
      return { id: key, name, token: name, shape, isModule, isImported: isModule || key.startsWith("global:") };
    },
    child,
    valueAt,
    pathOf: (value) => pathsOfStandIns.get(value as object),
  };
  return improviser;
}
