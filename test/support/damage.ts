// Seeded damage to a text, for any reader. `FUZZ_SEED` and `FUZZ_RUNS` make a run another one, or a longer one.
import fc from "fast-check";

export const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 150) };

const SCRAPS = [
  ..."(){}[]<>'\"`/\\*?!&|#$%@^~+-=:;,. \t\n\r\0\ufeff\u2028é\ud83d09a",
  ...["\r\n", "😀", "${", "${{", "}}", "$(", "/*", "*/", "//", "<!--", "-->", "**", "..", "---", "<<", "```"],
];
/** What a field may hold in place of what its reader expects. */
const VALUES = ["null", "[]", "{}", "[null]", "[[]]", "-1", "1e999", "true", '""', '"__proto__"', '{"toString":1}'];
const FIELD = /"(?:[^"\\\n]|\\.)*"|\[[^[\]\n]*\]|\{[^{}\n]*\}|\w+/g;

const place = fc.noBias(fc.nat());
const length = fc.constantFrom(1, 1, 2, 3, 8, 30, 200);
const replaced = (text: string, at: number, removed: number, added: string) =>
  text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + removed);

/** The sample after a few edits. */
export function damaged(sample: string) {
  const scrap = fc.noBias(fc.constantFrom(...SCRAPS));
  const piece = fc.tuple(place, length).map(([at, count]) => sample.slice(at % sample.length).slice(0, count));
  const edit = fc.oneof(
    fc.tuple(place, length).map(
      ([at, count]) =>
        (text: string) =>
          replaced(text, at, count, ""),
    ),
    fc.tuple(place, fc.nat(1), scrap).map(
      ([at, count, put]) =>
        (text: string) =>
          replaced(text, at, count, put),
    ),
    fc.tuple(place, piece).map(
      ([at, put]) =>
        (text: string) =>
          replaced(text, at, 0, put),
    ),
    fc.tuple(place, fc.noBias(fc.constantFrom(...VALUES))).map(([at, put]) => (text: string) => {
      const fields = [...text.matchAll(FIELD)];
      const field = fields[at % fields.length];
      return field ? replaced(text, field.index, field[0].length, put) : text;
    }),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce((text, each) => each(text), sample));
}

/** The sample with a long run of one thing in it, on which a reader that recurses or backtracks gives out. */
export function stretched(sample: string, size: number) {
  const scrap = fc.noBias(fc.constantFrom(...SCRAPS));
  return fc
    .tuple(place, fc.option(scrap, { freq: 2 }), length, fc.option(scrap, { freq: 2 }))
    .map(([at, put, count, end]) => {
      const unit = put ?? sample.slice(at % sample.length).slice(0, count);
      return replaced(sample, at % sample.length, 0, unit.repeat(size / unit.length) + (end ?? ""));
    });
}
