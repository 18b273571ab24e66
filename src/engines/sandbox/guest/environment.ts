// Patches the sandbox's built-ins wherever QuickJS could answer differently from Node: `Math`, dates, locales, error
// messages and host globals. Each patch either gives Node's answer or marks the run as inconclusive ("raises a doubt").
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.

import type { StandIns } from "./stand-ins.js";

export interface Observer {
  /** Marks the run as inconclusive, and throws. */
  doubt(reason: string): never;
  /** Notes that the run has read the clock or a random number. */
  noteClockOrRandom(): void;
  /** Whether the code itself makes instances of this class. */
  constructs(name: string): boolean;
  /** Whether a made-up answer will do for something that depends on the host. It does if two versions both ask for it. */
  mayApproximate(what: string): boolean;
  standIns: Pick<StandIns, "supplied" | "isLoading" | "watched" | "time">;
  /** The host engine's `Math[name](x, y)`. */
  math(name: string, x: number, y: number): number;
}

/**
 * Installs the patches. `mentioned` lists the globals that the code names. Returns a function that resets
 * `Math.random`.
 */
export function installEnvironment(observer: Observer, mentioned: string[]): () => void {
  const define = (owner: object, name: string, value: unknown): unknown =>
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  const nothing = (): void => {};

  // The standard leaves the last digits of these to the engine.
  const approximate =
    "acos acosh asin asinh atan atanh atan2 cbrt cos cosh exp expm1 log log10 log1p log2 pow sin sinh tan tanh";
  for (const name of approximate.split(" "))
    define(Math, name, (x: number, y: number) => observer.math(name, +x, /^(pow|atan2)$/.test(name) ? +y : 0));
  define(Math, "hypot", (...all: number[]) =>
    all.length > 2
      ? observer.doubt("`Math.hypot` depends on the engine")
      : observer.math("hypot", +(all.length ? (all[0] as 0) : 0), +(all.length > 1 ? (all[1] as 0) : 0)),
  );
  // The bundle calls this for a class field without an initial value.
  define(globalThis, "$unset", (object: Record<string, unknown>, name: string) =>
    object[name] === undefined
      ? undefined
      : observer.doubt(`whether the field \`${name}\` is wiped depends on \`useDefineForClassFields\``),
  );
  // The bundle calls this for `x ** y`.
  define(globalThis, "$power", (x: number, y: number) =>
    typeof x === "bigint" || typeof y === "bigint" ? x ** y : observer.math("pow", +x, +y),
  );

  // The bundle calls this before it reads an error's message or stack, whose wording differs between engines.
  const engineErrors = [TypeError, SyntaxError, RangeError, ReferenceError, URIError];
  define(globalThis, "$inspected", (error: unknown, key: string) => {
    if (!(error instanceof Error)) return error;
    const isFromEngine = engineErrors.some((kind) => error.constructor === kind && !observer.constructs(kind.name));
    if ((key === "stack" || isFromEngine) && !observer.mayApproximate(`the ${key} of an error`))
      observer.doubt(`the ${key} of this error depends on the engine`);
    return error;
  });

  // Randomness and the clock are fixed, so that a run can be repeated.
  let seed = 0;
  define(Math, "random", () => {
    observer.noteClockOrRandom();
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 4294967296;
  });
  const now = (): number => {
    observer.noteClockOrRandom();
    return observer.standIns.time() ?? 1700000000000;
  };

  const { parse, UTC, prototype } = Date;
  const parseUtc = (text: string): number => {
    if (!/^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{3})?)?(Z|[+-]\d\d:\d\d))?$/.test(text) || /-(29|3\d)(T|$)/.test(text))
      return observer.mayApproximate(`a date of ${text}`)
        ? UTC(2023, 0, text.length)
        : observer.doubt("how a date is parsed depends on the engine");
    return parse(text);
  };
  const timeOf = (args: unknown[]): unknown => {
    if (args.length !== 1) return args.length === 0 ? now() : UTC(...(args as [number]));
    return typeof args[0] === "string" ? parseUtc(args[0]) : args[0];
  };
  const clock = new Proxy(Date, {
    construct: (original, args, target) => Reflect.construct(original, [timeOf(args)], target),
    apply: () => observer.doubt("`Date()` depends on the time zone"),
  });
  define(Date, "now", now);
  define(Date, "parse", (text: unknown) => parseUtc(`${text}`));
  define(prototype, "constructor", clock);
  define(prototype, "getTimezoneOffset", () => 0);
  define(globalThis, "Date", clock);
  for (const name of Object.getOwnPropertyNames(prototype))
    if (/^[gs]etUTC/.test(name)) define(prototype, name.replace("UTC", ""), Reflect.get(prototype, name));

  const localised = (name: string) =>
    function (this: object, ...args: unknown[]): unknown {
      const isOrder = name === "localeCompare";
      if (!observer.mayApproximate(name + JSON.stringify(args.slice(isOrder ? 1 : 0))))
        observer.doubt(`\`${name}\` depends on the locale`);
      const text = this instanceof Date ? this.toISOString() : `${this}`;
      if (isOrder) return Number(text > `${args[0]}`) - Number(text < `${args[0]}`);
      if (name === "toLocaleUpperCase") return text.toUpperCase();
      return name === "toLocaleLowerCase" ? text.toLowerCase() : text;
    };
  for (const { prototype: owner } of [String, Number, BigInt, Array, Date])
    for (const name of Object.getOwnPropertyNames(owner))
      if (/locale/i.test(name) || (owner === prototype && /^to(Date|Time)?String$/.test(name)))
        define(owner, name, localised(name));

  define(Error, "captureStackTrace", nothing);
  // Decorators record metadata as their modules load. Only the function's own run could tell that none is kept.
  for (const name of ["define", "get", "getOwn", "has", "hasOwn"])
    define(Reflect, `${name}Metadata`, () =>
      observer.standIns.isLoading ? undefined : observer.doubt("it needs the metadata of a class"),
    );
  define(
    globalThis,
    "console",
    new Proxy({}, { get: (_, name) => observer.standIns.watched(`console.${String(name)}`, nothing) }),
  );
  const hostGlobals = "process window document navigator crypto fetch performance Intl Buffer URL structuredClone";
  for (const name of [...mentioned, ...hostGlobals.split(" ")]) {
    const absent = (): never => observer.doubt(`\`${name}\` does not exist in the sandbox`);
    const get = (): unknown => (observer.standIns.supplied(`global:${name}`) ?? absent()).value;
    if (!(name in globalThis)) Object.defineProperty(globalThis, name, { get, set: absent });
  }
  return () => {
    seed = 0;
  };
}
