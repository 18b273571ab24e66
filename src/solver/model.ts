// Parses Z3's output: s-expressions, and the constants in a model.
import { ratio } from "./arithmetic.js";
import { BOOL, type Constant, FLOAT, INT, type Ratio, REAL, type Sort, STRING } from "./term.js";

export type Expression = string | Expression[];

export function parseExpressions(output: string): Expression[] {
  const stack: Expression[][] = [[]];
  for (const [token] of output.matchAll(/"[^"]*(?:""[^"]*)*"|\|[^|]*\||[()]|[^\s()]+/g)) {
    if (token === "(") stack.push([]);
    else {
      const item = token === ")" && stack.length > 1 ? (stack.pop() as Expression[]) : token;
      stack.at(-1)?.push(item);
    }
  }
  return stack[0] ?? [];
}

function ratioFrom(value: Expression | undefined): Ratio | undefined {
  if (typeof value === "string") {
    const [, whole, fraction = ""] = /^(\d+)(?:\.(\d*))?\??$/.exec(value) ?? [];
    return whole ? (ratio(BigInt(whole + fraction), 10n ** BigInt(fraction.length)).value as Ratio) : undefined;
  }
  const op = value?.[0];
  const a = value && ratioFrom(value[1]);
  const b = value && ratioFrom(value[2]);
  if (op === "-" && a && !b) return { numerator: -a.numerator, denominator: a.denominator };
  if (op === "/" && a && b && b.numerator !== 0n)
    return ratio(a.numerator * b.denominator, a.denominator * b.numerator).value as Ratio;
  return undefined;
}

const bitsFrom = (value: Expression | undefined): bigint | undefined =>
  typeof value === "string" && /^#[bx]/.test(value) ? BigInt(`0${value.slice(1)}`) : undefined;

const SPECIAL_FLOATS = new Map<unknown, number>([
  ["NaN", Number.NaN],
  ["+oo", Number.POSITIVE_INFINITY],
  ["-oo", Number.NEGATIVE_INFINITY],
  ["+zero", 0],
  ["-zero", -0],
]);

function floatFrom(value: Expression): number | undefined {
  if (value[0] === "_") return SPECIAL_FLOATS.get(value[1]);
  const sign = bitsFrom(value[1]);
  const exponent = bitsFrom(value[2]);
  const fraction = bitsFrom(value[3]);
  if (value[0] !== "fp" || sign === undefined || exponent === undefined || fraction === undefined) return undefined;
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, (sign << 63n) | (exponent << 52n) | fraction);
  return view.getFloat64(0);
}

/** Each of the solver's characters stands for one code unit, so one beyond them becomes U+FFFD. */
function stringFrom(value: Expression): string | undefined {
  if (typeof value !== "string" || !value.startsWith('"')) return undefined;
  return value
    .slice(1, -1)
    .replace(/""|\\u\{([0-9a-f]+)\}/gi, (_, hex?: string) =>
      hex === undefined ? '"' : String.fromCharCode(hex.length > 4 ? 0xfffd : Number.parseInt(hex, 16)),
    );
}

/** Undefined for what is no plain constant, such as an irrational root. */
export function constantFrom(value: Expression, sort: Sort): Constant | undefined {
  if (sort === BOOL) return value === "true" || value === "false" ? value === "true" : undefined;
  if (sort === INT) return ratioFrom(value)?.numerator;
  if (sort === REAL) return ratioFrom(value);
  if (sort === FLOAT) return floatFrom(value);
  return sort === STRING ? stringFrom(value) : bitsFrom(value);
}

/** A double within one step of a ratio, and the ratio itself if it is a double. */
export function approximate({ numerator, denominator }: Ratio): number {
  const size = (value: bigint): number => value.toString(2).length;
  const shift = 64 - (size(numerator) - size(denominator));
  const scaled = shift >= 0 ? (numerator << BigInt(shift)) / denominator : numerator / (denominator << BigInt(-shift));
  const half = Math.trunc(shift / 2);
  return Number(scaled) * 2 ** -half * 2 ** (half - shift);
}
