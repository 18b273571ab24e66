// The pieces that programs are made of. A hole is `$` and a letter: N number, I integer, S string, B boolean,
// A array of numbers, G bigint, V any primitive. In statements, `$n`, `$s` and `$a` are variables and `$_` a block.
const lines = (text: string): string[] => text.trim().split(/\s*\n\s*| {2,}/);

/** Those that use only numbers, which is all that the Float64 encoding is tried on. */
export const SCALAR: Record<string, string[]> = {
  N: lines(`
    $N + $N  $N - $N  $N * $N  $N / $N  $N % $N  -$N  $I  $I  $I / $I  $B ? $N : $N  $N || $N  $N * 0.5  $N / 4
    Math.floor($N)  Math.ceil($N)  Math.round($N)  Math.trunc($N)  Math.abs($N)  Math.sign($N)  Math.sqrt($N)
    Math.min($N, $N)  Math.max($N, $N, $N)  +$B  Math.round($I / $I)  Math.ceil($I / $I)  Math.trunc($I / $I)`),
  I: lines(`
    $I + $I  $I - $I  $I * $I  $I % $I  $I % 3  Math.floor($I / $I)  Math.floor($I / 2)  $N | 0  ~$I  $I & $I  $I | $I
    $I ^ $I  $I & 0xf0f  (($I & 15) << 4) | ($I & 31)  (($I & 15) << 4) ^ ($I & 15)  $I << 3  $I << $I  $I >> 1  $I >> $I  $N >>> 0  $I >>> $I  Math.imul($I, 31)  Math.clz32($I)
    $B ? $I : $I  Math.min($I, $I)  2 ** ($I & 7)  Math.pow($I % 9, 2)`),
  B: lines(`
    $N < $N  $N <= $N  $N > $N  $I >= $I  $N === $N  $I !== $I  !$N  $B && $B  $B || $B  Object.is($N, $N)  isNaN($N)
    Number.isNaN($N)  Number.isFinite($N)  isFinite($N)  Number.isInteger($N)  Number.isSafeInteger($N)  Boolean($N)`),
};

export const EXPRESSIONS: Record<string, string[]> = {
  N: [
    ...SCALAR.N,
    ...lines(`
    o.n  o.k ?? $N  $A[$I] ?? $N  $A.at($I) ?? $N  +$V  Number($S)  Number($G)  parseInt($S, 10)  parseFloat($S)  parseInt($S, 16)
    $S.charCodeAt($I)  $S.codePointAt($I) ?? $N  $A.reduce((p, q) => p + q, $I)  $A.reduceRight((p, q, i) => p - q * i, 0)
    $A.reduce((p, q) => (p > q ? p : q))  $A.find((q) => q > $N) ?? $N  $A.findLast((q) => q < $N) ?? $N  Math.max(...$A)  Math.min(...$A)
    ((p, q = $N) => p - q)($N)  new Map([[$V, $N], [$V, $N]]).get($V) ?? $N  new Box($N).plus($N)  new Wide($N).size  fall($I & 3)
    Number($N.toFixed(2))  parseFloat($N.toFixed(0))  +$N.toFixed(1)  Math.fround($N)  $N.valueOf()  new Date($N).getTime()  Math.max.apply(null, $A)  Math.min.bind(null, $N)($N)  Math.abs.call(null, $N)
    Math.exp($N)  Math.log($N)  Math.sin($N)  Math.cos($N)  $N ** $N  new Uint8Array($A)[$I] ?? $N  Uint8Array.of($N, $N).reverse()[0]
    new Map($A.entries()).get($I) ?? $N  new Set($A).values().next().value ?? $N  structuredClone({ p: [$N] }).p[0]
    Math.hypot($N, $N)  Math.atan2($N, $N)  Math.log2($N)  Math.log10($N)  Math.log1p($N)  Math.expm1($N)  Math.asin($N)  Math.acos($N)
    Math.atan($N)  Math.tan($N)  Math.tanh($N)  Math.sinh($N)  Math.cosh($N)  Math.asinh($N)  Math.cbrt($N)  Date.UTC(2000, $I % 20)
    new Date($I).getUTCFullYear() + new Date($I).getUTCMonth() + new Date($I).getUTCDate() + new Date($I).getUTCDay()
    new Date($I).getUTCHours() + new Date($I).getUTCMinutes() + new Date($I).getUTCSeconds() + new Date($I).getUTCMilliseconds()
    new Uint8Array($A).subarray($I).byteLength  ((q) => (q.set($A, $I), q[1]))(new Uint8Array(4))  Object.freeze([$N])[0]
    ((q) => (q.clear(), q.add($V).size))(new Set($A))  Object.create({ q: $N }).q`),
  ],
  I: [
    ...SCALAR.I,
    ...lines(`
    $S.length  $A.length  $S.indexOf($S)  $S.indexOf($S, $I)  $S.lastIndexOf($S)  $S.lastIndexOf($S, $N)  $A.indexOf($N)  $A.indexOf($N, $I)
    $A.lastIndexOf($N)  $A.lastIndexOf($N, $I)  $A.findIndex((q) => q >= $N)  $A.findLastIndex((q, i) => q > i)  new Set($A).size
    new Set([$V, $V, $V]).size  Object.keys({ a: 1, [$S]: 2 }).length  [...$S].length  $S.split(",").length  $S.search(/b+/)  Object.keys(r).length`),
  ],
  B: [
    ...SCALAR.B,
    ...lines(`
    $S === $S  $S < $S  $V == $V  $V === $V  $V < $V  $G < $N  $G >= $G  $G == $N  $S.startsWith($S)  $S.startsWith($S, $I)  $S.endsWith($S)
    $S.endsWith($S, $I)  $S.includes($S)  $S.includes($S, $I)  $A.includes($N)  $A.includes($N, $I)  $A.every((q) => q > $N)  $A.some((q, i) => q === i)
    $S in r  "k" in o  Object.hasOwn(r, $S)  ({ a: 1 }).hasOwnProperty($S)  new Set($A).has($N)  new Map([[$S, 1]]).delete($S)  Array.isArray($B ? $A : $V)
    /^[a-c]+$/i.test($S)  /\\d{2}|^\\s/.test($S)  /(a|b)[^,]?$/.test($S)  ($B ? new Wide(1) : new Box(1)) instanceof Wide  o === p  $B.valueOf()`),
  ],
  S: lines(`
    $S + $S  $S + $V  \`\${$I}:\${$B}\`  String($V)  typeof $V  typeof r[$S]  o.t  $B ? $S : $S  $S.slice($I)  $S.slice($N, $N)  $S.substring($I, $N)
    $S.substr($I, $I)  $S.charAt($N)  $S.at($I) ?? $S  $S[$I] ?? $S  $S.concat($V)  $S.trim()  $S.trimStart()  $S.trimEnd()  $S.toLowerCase()  $S.toUpperCase()
    $S.padStart($I % 6, $S)  $S.padEnd($I % 6)  $S.repeat($I % 3)  $S.replace($S, $S)  $S.replaceAll($S, $S)  $S.replace(/a/g, "[$&]")  $S.split(",")[$I] ?? $S
    $S.split("")[$I] ?? $S  $S.split(",", $I).at(-1) ?? $S  $N.toFixed(2)  [...$S][$I] ?? $S  $A.join($S)  String($A)  $N.toString()  $I.toString(16)  $N.toFixed($I)  $N.toPrecision($I)  $G.toString()
    String.fromCharCode($I)  String.fromCodePoint($I)  encodeURIComponent($S)  encodeURI($S)  JSON.stringify([$N, $S])  $S.match(/a(b)?/)?.[1] ?? $S
    Object.keys({ b: 1, 2: 1, [$S]: 1 }).join()  Object.entries(Object.fromEntries([[$S, $I]])).join()  Object.values(Object.assign({ a: $I }, { a: $S })).join()
    String(new RangeError($S))  Object.prototype.toString.call($V)  $S.valueOf()  $B.toString()
    $S.normalize("NFD")  decodeURIComponent($S)  decodeURI($S)  $N.toExponential($I)  new Date($I).toISOString()  String(JSON.parse($S))
    /(b)|a/.exec($S)?.[1] ?? $S  [...$S.matchAll(/a/g)].join()  /a/gi.source + /a/gi.flags + /a/.global  $S.replace(/./g, (q, i) => q + i)
    [SyntaxError($S), new ReferenceError($S), new EvalError(), new URIError($V)].join()  typeof Object.getPrototypeOf($A)  typeof Object($A).__proto__
    Reflect.ownKeys({ b: 1, [$S]: 2 }).join() + ArrayBuffer.isView($A)
    Object.getOwnPropertyNames({ b: 1, 2: 1 }).join() + Object.getOwnPropertySymbols({ a: 1 }).length
    typeof Object.setPrototypeOf(new Box(1), Box.prototype)`),
  G: lines(
    "$G + $G  $G - $G  $G * $G  $G / $G  $G % $G  $G / 3n  $G % -3n  -$G  ~$G  $G & 0xffn  $G | 5n  $G ^ -2n  $G << 3n  $G >> 2n  $G ** 2n  BigInt($N)  BigInt.asIntN(8, $G)  BigInt.asUintN(4, $G)",
  ),
  A: lines(`
    [$N, $N]  [...$A, $N]  [$N, ...$A]  $A.slice($I)  $A.slice($N, $N)  $A.concat($N, $A)  $A.map((q, i) => q + i)  $A.map((q) => $N - q)  $A.filter((q) => q > $N)
    $A.filter((q, i) => i % 2)  $A.toReversed()  $A.toSorted((p, q) => q - p)  [...$A].sort()  $A.with($I, $N)  $A.toSpliced($I, $I, $N)  [$A, $N].flat()
    $A.flatMap((q) => (q > 0 ? [q, q] : []))  Array.from({ length: $I % 4 }, (_, i) => i * $N)  new Array($I % 4).fill($N)  Array.of($N)  Array.from($A)
    [...$A.keys()]  [...$A.values()]  [...new Set($A)]  [...new Map([[$N, 1], [$N, 2]]).keys()]  Object.values(r)  $B ? $A : $A  $A.map((q) => ({ q })).map((p) => p.q)
    [...Uint8Array.from($A).slice($I)]`),
  V: lines("$N  $I  $S  $B  null  undefined  $G  o.k  $B ? $V : $V  $V ?? $V  $V && $V  $V || $V"),
};

export const SCALAR_STATEMENTS: string[] = lines(`
  $n = $N;  $n = $I;  $n += $N;  $n++;  if ($B) $_ else $_  if ($B) return [$N, $N];  $n ||= $N;
  switch ($I) { case 0: $_ case 1: $_ break; default: $_ case 2: $_ }`);

export const STATEMENTS: string[] = [
  ...SCALAR_STATEMENTS,
  ...lines(`
  $s = $S;  $s += $V;  $a = $A;  $a.push($N);  $a.unshift($N, $N);  $n = $a.pop() ?? $N;  $n = $a.shift() ?? $N;  $a.reverse();  $a.fill($N, $I);
  $a = $a.splice($I, $I, $N);  if ($a.length > 1) $a[1] = $N;  $a.length = Math.min($a.length, 1);  $a.sort((p, q) => p - q);
  o.n = $I;  p.n += $I;  p.k ??= $I;  delete o.k;  r[$S] = $I;  delete r[$S];  [$n, $n = $N] = $A;  ({ n: $n, k: $n = $N } = { ...o, ...($B ? p : {}) });
  { const { n, ...rest } = p; $n = rest.k ?? n; }  { const [, ...rest] = $A; $a = rest; }
  for (let i = 0; i < +$I % 4; i++) { $n += i; $_ }  for (const q of $A.slice()) { if (q > $N) continue; $n += q; $_ }
  for (const q of $A.slice()) { if (q < $N) break; $n = q; }  for (const c of $S) $s = c + $s;  for (const k in r) $n += r[k];
  { let i = $I % 5; while (i-- > 0) $_ }  { let i = 0; do $_ while (++i < +$I % 3); }  for (const [i, q] of $A.entries()) $n += i * q;
  { const out = []; for (let i = 0; i < xs.length; i++) if (xs[i] > $N) out.push(xs[i]); $a = out; }  for (let i = 0; i < xs.length; i++) xs[i] = $I;
  out: for (let i = 0; i < 2; i++) for (const q of $A) { if (q > $N) continue out; if ($B) break out; $n++; }
  $A.slice().forEach((q) => { $n -= q; });  for (const item of items) { item.n += $I; $n += item.n; }  $n = items.filter((item) => item !== o).length;
  { const seen = new Map(); for (const q of $A) seen.set(q, (seen.get(q) ?? 0) + 1); seen.forEach((count, q) => { $n += count * q; }); }
  { const later = []; for (let i = 0; i < 2; i++) later.push(() => i + $n); $_ $n = later[0]() + later[1](); }
  try { if ($B) throw new Error($S); $_ } catch (error) { $s = error.name; } finally $_  try { if ($B) return [$V]; $_ } finally { $n++; }
  { const box = new Box($N); box.value = $N; $n = box.plus(1); }  if ($B) throw new TypeError();`),
];

export const PRELUDE = `
class Box {
  #value;
  constructor(value) { this.#value = value; }
  get value() { return this.#value; }
  set value(next) { this.#value = next * 2; }
  plus(n) { return this.value + n; }
}
class Wide extends Box {
  size = 1;
  constructor(n) { super(n); this.size += super.plus(n); }
}
function fall(n) { return n > 0 ? n + fall(n - 1) : 0; }`;
