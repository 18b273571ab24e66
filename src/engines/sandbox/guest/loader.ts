// Loads a bundle's modules inside the sandbox, one top-level statement ("unit") at a time, and links their imports. It
// also provides the common part of `node:assert`.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.

import type { Assertion, Bundle, Link } from "../../../ir/bundle.js";
import type { StandIns } from "./stand-ins.js";

/** A doubt is a reason why a run says nothing about the function. */
export interface Doubts {
  raise(reason: string): never;
  /** The doubt that has been raised, which is then forgotten. */
  take(): string | undefined;
}

/**
 * Returns a function that loads the bundle afresh and gives its entry. Every top-level name is read through a getter.
 * So a statement that failed, or a missing package, makes only those runs inconclusive that use it.
 */
export function createLoader(bundle: Bundle, doubts: Doubts, standIns: StandIns): () => unknown {
  type Accessors = Record<string, unknown>;
  type Body = (scope: object, define: (names: Accessors) => void) => () => void;
  const bodies = bundle.units.map(({ code, file }): Body => {
    try {
      return new Function("$scope", "$define", `with ($scope) return function () {${code}\n}`) as Body;
    } catch (error) {
      return () => doubts.raise(`the sandbox cannot run a part of \`${file}\` (${(error as Error).message})`);
    }
  });

  class AssertionError extends Error {
    override name = "AssertionError";
    code = "ERR_ASSERTION";
  }
  const check = (holds: unknown, message: unknown): void => {
    if (holds) return;
    if (Object(message) === message) doubts.raise("the message of a failed assertion is an object");
    const error = new AssertionError(String(message ?? "an assertion failed"));
    const get = (): never => doubts.raise("it reads the details of a failed assertion");
    for (const key of ["actual", "expected", "operator", "generatedMessage"])
      Object.defineProperty(error, key, { get });
    throw error;
  };
  /** Primitives of two kinds are loosely equal when each is at most the other. */
  const looselyEqual = (a: unknown, b: unknown): boolean => {
    if ([a, b].some((value) => value === null || value === undefined)) return (a ?? null) === (b ?? null);
    if (typeof a === typeof b) return a === b;
    if (Object(a) === a || Object(b) === b) doubts.raise("it asserts that an object loosely equals something else");
    return typeof a !== "symbol" && typeof b !== "symbol" && (a as 0) <= (b as 0) && (a as 0) >= (b as 0);
  };
  const assertion = ({ strict, name }: Assertion): unknown => {
    const refuse = (): never => doubts.raise("it needs more of `node:assert` than `ok`, `equal` and `strictEqual`");
    const ok = (value: unknown, message: unknown): void => check(value, message);
    const equal = (...args: unknown[]): void => {
      const [actual, expected, message] = args.length < 2 ? refuse() : args;
      check(Object.is(actual, expected) || (!strict && name === "equal" && looselyEqual(actual, expected)), message);
    };
    if (name === "ok" || name === "equal" || name === "strictEqual") return name === "ok" ? ok : equal;
    const get = (_: object, key: string): unknown =>
      assertion(key === "strict" ? { strict: true, name: "default" } : { strict, name: key });
    const traps = { get, set: refuse, has: refuse, ownKeys: refuse };
    return name === "default" || name === "*" ? new Proxy(name === "*" ? {} : ok, traps) : refuse();
  };

  return () => {
    // For each top-level name, the object that holds it and its key there.
    const cells = new Map<string, [Accessors, string]>();
    const whyUnavailable = new Map(Object.entries(bundle.unknown ?? {}));
    const cell = (id: string): [Accessors, string] => {
      const reason = whyUnavailable.get(id);
      if (reason !== undefined) doubts.raise(reason);
      return cells.get(id) ?? doubts.raise(`\`${id.split("#").pop()}\` is read before its module has loaded`);
    };
    const read = (link: Link): unknown => {
      if ("members" in link) return namespace(link.members);
      if ("outside" in link) {
        if (link.provided) return link.provided.value;
        if (link.assertion) return assertion(link.assertion);
        const key = `package:${link.module?.replace(/^node:/, "")}#${link.path?.join(".")}`;
        return (
          (link.module === undefined ? undefined : standIns.supplied(key)) ?? doubts.raise(`it needs ${link.outside}`)
        ).value;
      }
      const real = (): unknown => {
        const [names, name] = cell(link.id);
        return standIns.watched(link.id, names[name]);
      };
      const { value } = standIns.supplied(link.id) ?? { value: real() };
      return link.path.reduce((object, key) => (object as Accessors)[key], value);
    };
    const write = (link: Link, value: unknown): void => {
      const [names, name] = "id" in link ? cell(link.id) : doubts.raise("it assigns to an import");
      names[name] = value;
    };
    const scopeOf = (links: Record<string, Link>): object => {
      const scope = Object.create(null);
      for (const [name, link] of Object.entries(links))
        Object.defineProperty(scope, name, { get: () => read(link), set: (value) => write(link, value) });
      return scope;
    };
    const namespace = (members: Record<string, Link>): object => {
      const whole = (): never => doubts.raise("it uses a whole module as a value");
      const get = (_: object, key: string): unknown =>
        Object.hasOwn(members, key) ? read(members[key] as Link) : whole();
      return new Proxy({}, { get, set: whole, has: whole, ownKeys: whole, getOwnPropertyDescriptor: whole });
    };
    const scopes = new Map(Object.entries(bundle.scopes).map(([file, links]) => [file, scopeOf(links)]));
    for (const [index, { file, defines, affects }] of bundle.units.entries()) {
      let failure: string | undefined;
      try {
        const define = (names: Accessors): void => {
          for (const name of Object.keys(names)) cells.set(`${file}#${name}`, [names, name]);
        };
        (bodies[index] as Body)(scopes.get(file) as object, define)();
      } catch (error) {
        failure = `\`${file}\` throws as it loads (${error instanceof Error ? error.message : "not an error"})`;
      }
      failure = doubts.take() ?? failure;
      if (failure !== undefined) for (const id of [...defines, ...affects]) whyUnavailable.set(id, failure);
    }
    return read(bundle.entry);
  };
}
