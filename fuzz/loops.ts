// Programs that are dense in what a loop's summary must notice: writes through aliases, closures and inner loops,
// values that change their kind, and every way out of an iteration. Their arithmetic is trivial, so a query is cheap.
import { programWith } from "./generate.js";
import type { Random } from "./random.js";

/** `$O` is an object, `$A` an array of numbers, `$V` any value, `$C` a condition, `$W` a write and `$_` a block. */
const HOLES: Record<string, string[]> = {
  O: ["o", "p", "held", "held", "local", "(items[0] ?? o)", "(items.at(-1) ?? local)", "(kept[0] ?? p)", "box.inner"],
  A: ["xs", "list", "row", "box.list"],
  V: ["1", "-7.5", "300", "v", "v + 1", "$O.n", "$O.n + 1", "$A.length", "$A[0]", "undefined", '"t"', "flag", "count"],
  C: [
    "flag",
    "!flag",
    "count > 1",
    "count === 2",
    "$O === $O",
    "$A.length > 1",
    "v > 0",
    '"k" in $O',
    '"k" in local',
    "w === 1",
  ],
  W: [
    ...["v = $V", "w = $V", "$O.n = $V", "$O.n++", "$O.k = $V", "delete $O.k", "count++", "count++", "bump()"],
    ...["held = $O", "box.inner = $O", "held = { n: $V }", "row = $A", "box.list = $A", "row = [$V]", "kept.push($O)"],
    ...[
      "$A.push($V)",
      "$A.pop()",
      "$A[0] = $V",
      "[v, w] = [w, v]",
      "r.a = $V",
      "delete r.a",
      "Object.assign($O, { k: $V })",
    ],
    ...["seen.add($V)", "seen.add($O)", "seen.delete($V)", 'table.set("a", $V)', "table.clear()", "touch($O)"],
    ...["$A.length = 0", "$A.shift()", "$A.unshift($V)", "$A.splice(1, 1)", "$A.reverse()", "row = $A.slice(1)"],
    ...[
      'text += "a"',
      "text = text.slice(1)",
      "local.k ??= xs.length",
      "r[text] = count",
      "count -= 2",
      "local.n += 3",
    ],
  ],
  L: [
    "for (const item of items) { held = item; $_ }",
    "for (const item of items) { item.n = $V; $_ }",
    "for (const item of items) { if ($C) continue; touch(item); $_ }",
    "for (const q of xs.slice()) { $_ if ($C) break; $W; }",
    "for (let i = 0; i < (a & 3); i++) { $_ $_ }",
    "for (let i = 0; i < items.length; i++) { items[i].k = i; $_ }",
    "for (let i = 0; i < xs.length && i < 4; i++) { if ($C) xs[i] = $V; $_ }",
    "for (let i = xs.length - 1; i >= 0; i -= 2) { list[0] = xs[i]; $_ if ($C) break; }",
    "for (const item of items) { if ($C) return [count, $O.k]; $_ }",
    "{ let i = b & 3; do { $_ } while (i-- > 0); }",
    "items.forEach((item) => { item.n++; $W; });",
    "w = items.some((item) => { held = item; $W; return $C; });",
    "v = items.reduce((sum, item) => { $W; return item.n; }, $V);",
    "try { for (const item of items) { $W; if ($C) throw item; $_ } } catch (thrown) { held = thrown; }",
    "for (let i = 0; i < (b & 3); i++) try { if ($C) continue; $_ } finally { $W; }",
    "$K: for (let i = 0; i < (a & 3); i++) { for (const item of items) { $W; if ($C) continue $K; $W; } $W; }",
  ],
};

const START = `let held = o, row = list, count = 0;
  const local = { n: 0 }, kept = [], box = { inner: p, list: [] }, seen = new Set(), table = new Map();
  const bump = () => { count++; held.n = count; }, touch = (target) => { target.k = v; };
  v = 0; w = 0;`;

/** A claim about many places holds of few runs, but one about two is quick to put. */
const OBSERVED = [
  ...["v", "w", "count", "$O.n", "$O.n", "$O.k", "$O === $O", "$A.length", "$A[0]", "$A === $A", "items[1]?.n"],
  ...["r.a", "seen.size", "seen.has($O)", 'table.get("a")', "kept.length", "text.length", "xs[1]", "local.k"],
];

export function loopProgram(random: Random): string {
  let labels = 0;
  const fill = (template: string, depth: number): string =>
    template.replaceAll("$K", `outer${labels++}`).replace(/\$([OAVCW_])/g, (_, hole) => {
      if (hole !== "_") return fill(random.pick(HOLES[hole]), depth);
      if (depth > 0 && random.below(3) === 0) return fill(random.pick(HOLES.L), depth - 1);
      return fill(random.pick(["$W;", "$W; $W;", "if ($C) $W;", "if ($C) $W; else $W;"]), depth);
    });
  const result = Array.from({ length: 5 }, () => fill(random.pick(OBSERVED), 0));
  return programWith(`${START}\n${fill(random.pick(HOLES.L), 1)}\nreturn [${result.join(", ")}];`);
}
