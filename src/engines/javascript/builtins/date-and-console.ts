// The clock, dates, the locale and the console.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { escaped } from "../inputs/fresh.js";
import { textOf, toNumber } from "../language/convert.js";
import { raise, raiseIf } from "../language/errors.js";
import { ANY_NUMBER, ANY_TIME, identityOf, MAX_TIME, namedNumber } from "../numbers/arbitrary.js";
import { toInteger } from "../numbers/arithmetic.js";
import * as n from "../numbers/num.js";
import { boundaryOf, counterNamed, increment } from "../outside/boundary.js";
import type { Machine } from "../state/machine.js";
import { listed } from "../state/sequence.js";
import type { Cell } from "../state/state.js";
import * as v from "../state/value.js";
import { type Obj, of, type Value } from "../state/value.js";
import { type BuiltIn, type BuiltIns, type Constructors, type Method, methodsOf } from "./entry.js";
import { onHost, someText } from "./fold.js";
import { constantData } from "./json.js";

/** Holds the clock's last reading. Within one call, the clock is taken never to go back. */
const lastReading = (): Cell => ({ kind: "cell", serial: 0, name: "now", initial: v.number(-MAX_TIME), role: "clock" });

const readingCount = (): Cell => counterNamed("readings", "clock");

/** Each reading of the clock, so that a counterexample can replay them. */
export const clockReadings = (): { when: Term; value: Value }[] => [];

function now(m: Machine): Value {
  m.approximate("the clock");
  const last = m.own(lastReading);
  const range = { ...ANY_TIME, nan: false };
  // Both sides of a comparison read the same times, if they read them between the same steps.
  const isShared = boundaryOf(m).comparing && m.probes === 0;
  const readings = m.own(readingCount);
  const moment = isShared ? [boundaryOf(m).position, readings].map((counter) => m.count(counter).value) : [];
  if (isShared) increment(m, readings);
  const reading = namedNumber(m, isShared ? "now" : m.freshName("now"), moment, range);
  // A reading while a module loads was made long before the call, so it is not ordered with the others.
  if (m.origin) return v.number(reading);
  m.assume(n.lessOrEqual(m.count(last), reading));
  m.write(last, v.number(reading));
  m.own(clockReadings).push({ when: m.path.term, value: v.number(reading) });
  return v.number(reading);
}

const timeOf = (m: Machine, date: Obj): Value => m.content(date).items?.at(n.ZERO) as Value;

function timeFrom(m: Machine, value: Value): Value {
  const parsed = (text: Term): Value => {
    m.approximate("a date made from text");
    return v.number(namedNumber(m, "time in text", [text], ANY_TIME));
  };
  return m.split(value, (atom) => {
    if (atom.kind === "object" && atom.class === "Date") return timeOf(m, atom);
    if (atom.kind === "string") return parsed(atom.term);
    if (v.isObject(atom) && !atom.outside) m.giveUp("a date made from an object");
    const num = toNumber(m, of(atom));
    const whole = toInteger(m, num, "trunc");
    return v.number(
      n.choose(n.within(num, -MAX_TIME, MAX_TIME), n.choose(whole.minus, n.constant(0), whole), n.constant(Number.NaN)),
    );
  });
}

export const DATE_CONSTRUCTORS: Constructors = {
  Date: (m, [value, ...rest]) =>
    rest.length > 0
      ? m.giveUp("a date in the local time zone")
      : of(m.allocate("Date", { items: listed([value ? timeFrom(m, value) : now(m)]) })),
};

const time: Method = (m, _, self) => timeOf(m, self);

const DAY = 86_400_000;

/** A part of a time that counts `unit`s and starts again after `count`. */
const cyclic =
  (unit: number, count: number, start = 0) =>
  (_: Machine, time: Term): Value =>
    v.number(n.whole(t.mod(t.add(t.div(time, t.int(unit)), t.int(start)), t.int(count)), 0, count - 1));

/** A part that follows the calendar, of which only the bounds are known. */
const calendar =
  (name: string, lo: number, hi: number) =>
  (m: Machine, time: Term): Value => {
    m.approximate(`the ${name} of a date`);
    return v.number(
      n.whole(m.bounded(m.symbol(`${name} of day`, t.INT, [t.div(time, t.int(DAY))]), { lo, hi }), lo, hi),
    );
  };

const PARTS: Record<string, (m: Machine, time: Term) => Value> = {
  toISOString: (m, time) => v.string(someText(m, "toISOString", [time], 24)),
  getUTCFullYear: calendar("year", -271_821, 275_760),
  getUTCMonth: calendar("month", 0, 11),
  getUTCDate: calendar("day", 1, 31),
  getUTCDay: cyclic(DAY, 7, 4),
  getUTCHours: cyclic(3_600_000, 24),
  getUTCMinutes: cyclic(60_000, 60),
  getUTCSeconds: cyclic(1000, 60),
  getUTCMilliseconds: cyclic(1, 1000),
};

const UTC_METHODS = Object.entries(PARTS).map(([name, part]): [string, Method] => [
  name,
  (m, _, self) => {
    const { known, nan, value } = toNumber(m, timeOf(m, self));
    if (known !== undefined)
      return onHost(m, () => Reflect.apply(Reflect.get(Date.prototype, name), new Date(known), []));
    return m.branch(
      nan,
      () => (name === "toISOString" ? raise(m, "RangeError") : v.number(Number.NaN)),
      () => part(m, t.floor(value)),
    );
  },
]);

/**
 * A method whose result depends on the locale, and so is arbitrary. Its first `operands` arguments are data. The rest
 * are options, which must be constants, and are tried in Node to see whether they throw.
 */
function localised(
  name: string,
  operands: number,
  result: (m: Machine, values: Value[], label: string) => Value,
): BuiltIn {
  return (m, args, self) => {
    const given = args
      .slice(operands)
      .map((arg) => constantData(m, arg) ?? m.giveUp(`\`${name}\` with options that are not constants`));
    const options = given.map(({ value }) => value);
    const sample = operands > 0 ? "" : 0;
    onHost(m, () =>
      Reflect.apply(Reflect.get(Object(sample), name), sample, [...Array(operands).fill(sample), ...options]),
    );
    m.approximate("the locale");
    return result(m, [self, ...args.slice(0, operands)], `${name} ${escaped(JSON.stringify(options))}`);
  };
}

export const DATE_AND_CONSOLE: BuiltIns = {
  "Date.now": now,
  "String.prototype.localeCompare": localised("localeCompare", 1, (m, [self = v.UNDEFINED, other], label) => {
    raiseIf(m, v.holds(self, v.isNullish), "TypeError");
    return v.number(namedNumber(m, label, [textOf(m, self), textOf(m, other)], { ...ANY_NUMBER, nan: false }));
  }),
  "Number.prototype.toLocaleString": localised("toLocaleString", 0, (m, [self = v.UNDEFINED], label) => {
    raiseIf(
      m,
      v.holds(self, ({ kind }) => kind !== "number"),
      "TypeError",
    );
    return v.string(m.symbol(label, t.STRING, identityOf(toNumber(m, self))));
  }),
  ...methodsOf("Date", "Date", { getTime: time, valueOf: time, ...Object.fromEntries(UTC_METHODS) }),
  ...Object.fromEntries(
    "log info warn error debug trace table dir group groupEnd time timeEnd"
      .split(" ")
      .map((name) => [`console.${name}`, () => undefined]),
  ),
};
