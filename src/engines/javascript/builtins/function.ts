// `call`, `apply` and `bind`, and promises.

import * as t from "../../../solver/index.js";
import { arrayOf, itemsOf, solid } from "../language/arrays.js";
import { collect } from "../language/iterate.js";
import { promiseOf, resolve, settledPromise, waitForOthers } from "../language/promises.js";
import { boundaryOf } from "../outside/boundary.js";
import { failure, whenPassedFailure } from "../outside/failures.js";
import { step } from "../outside/trace.js";
import { splitOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import { listed } from "../state/sequence.js";
import * as v from "../state/value.js";
import { of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIns, callback, methodsOf } from "./entry.js";
import { transform } from "./iteration.js";
import { callWithSequence } from "./variadic.js";

/** The promise of a handler's result. A handler runs after a wait, as the code after an `await` does. */
function later(m: Machine, promise: Value, run: () => Value): Value {
  const waited = (): Value => {
    waitForOthers(m, promise);
    return run();
  };
  return promiseOf(m, waited, false);
}

/** `promise.then(fulfilled, rejected)`. */
function chained(m: Machine, promise: Value, fulfilled: Value = UNDEFINED, rejected: Value = UNDEFINED): Value {
  const handle = (handler: Value, value: Value, otherwise: () => Value): Value =>
    m.split(handler, (atom) => (v.isCallable(atom) ? callback(m, of(atom))(value) : otherwise()));
  return later(m, promise, () => {
    const outcome = m.catching(
      ({ kind }) => kind === "throw",
      () => settledPromise(m, resolve(m, promise), false),
      (error) => settledPromise(m, error, true),
    );
    return m.split(outcome, (atom) => {
      const [failed, value] = itemsOf(m, atom as v.Obj).items as [Value, Value];
      return m.branch(
        v.truthy(failed),
        () => handle(rejected, value, () => m.leave("throw", value)),
        () => handle(fulfilled, value, () => value),
      );
    });
  });
}

export const FUNCTION: BuiltIns = {
  "Function.prototype.call": (m, [receiver = UNDEFINED, ...args], self) => m.language.call(m, self, receiver, args),
  "Function.prototype.apply": (m, [receiver = UNDEFINED, list = UNDEFINED], self) =>
    m.split(list, (atom) => {
      if (v.isNullish(atom)) return m.language.call(m, self, receiver, []);
      const args =
        atom.kind === "object" && atom.class === "Array"
          ? collect(m, of(atom))
          : m.giveUp("`apply` to what is no array");
      return args.items
        ? m.language.call(m, self, receiver, [...args.items])
        : m.split(self, (callee) => callWithSequence(m, callee, receiver, args));
    }),
  "Function.prototype.bind": (m, [receiver, ...first], self) => {
    const run = callback(m, self, receiver);
    // Whoever holds the bound function holds these too.
    const items = listed([self, receiver ?? UNDEFINED, ...first]);
    const call = (_: Value, rest: Value[]): Value => run(...first, ...rest);
    return of(Object.assign(m.allocate("Function", { items }), { call }));
  },
  "Promise.resolve": (m, [value = UNDEFINED]) => {
    const wrapped = (inner: Value): Value => promiseOf(m, () => inner, false);
    const isPromise = (atom: v.Atom): boolean => atom.kind === "object" && atom.class === "Promise";
    return splitOutside(
      m,
      value,
      (_, cases) => wrapped(cases),
      (others) => m.split(others, (atom) => (isPromise(atom) ? of(atom) : wrapped(of(atom)))),
    );
  },
  "Promise.reject": (m, [error = UNDEFINED]) => settledPromise(m, error, true),
  "Promise.all": (m, [source = UNDEFINED]) => {
    const all = (): Value => {
      const items = collect(m, source);
      step(m, "all", [source]);
      waitForOthers(m);
      const exits = m.exits.length;
      const settle = (item: Value): Value => resolve(m, solid(m, item));
      // A list that is written out is no loop, and summarising it would forget which promises have fulfilled.
      const results = items.items
        ? arrayOf(m, items.items.map(settle))
        : transform(m, items, "Array", (i) => settle(items.at(i)));
      const { comparing, position } = boundaryOf(m);
      const rejection = comparing
        ? m.symbol("rejection", t.INT, [m.count(position).value])
        : m.fresh("rejection", t.INT);
      // Which of several rejections comes first depends on timing.
      for (const exit of items.most > 1 ? m.exits.slice(exits) : []) {
        m.approximate("which rejection `Promise.all` gives");
        const isPassed = whenPassedFailure(m, exit.value) === t.TRUE;
        exit.value = failure(m, rejection, isPassed);
      }
      return results;
    };
    return promiseOf(m, all, false);
  },
  ...methodsOf("Promise", "Promise", {
    // biome-ignore lint/suspicious/noThenProperty: this table is keyed by method name, and is never awaited
    then: (m, [fulfilled, rejected], self) => chained(m, of(self), fulfilled, rejected),
    catch: (m, [rejected], self) => chained(m, of(self), UNDEFINED, rejected),
    finally: (m, [handler = UNDEFINED], self) => {
      const cleanUp = (): Value =>
        m.split(handler, (atom) => (v.isCallable(atom) ? resolve(m, callback(m, of(atom))()) : undefined));
      const afterFailure = (error: Value): Value => {
        cleanUp();
        return m.leave("throw", error);
      };
      return later(m, of(self), () => {
        const value = m.catching(
          ({ kind }) => kind === "throw",
          () => resolve(m, of(self)),
          afterFailure,
        );
        cleanUp();
        return value;
      });
    },
  }),
};
