import { describe, expect, test } from "vitest";
import { blocks, gate, passes } from "../../support/gate.js";
import { Scratch } from "../../support/scratch.js";
import { judged, SPEC } from "../rule/support.js";

const SHARED =
  'requirement R-1 "One"\nrequirement R-2 "Two"\ncomponent core { files "core/**" }\ncomponent db { files "db/**" }\n';

/** `[[old>>new]]` in a spec marks an edit. */
async function ratchet(marked: string, before = {}, edits = {}) {
  const side = (which: string) => SHARED + marked.replace(/\[\[(.*?)>>(?!>)(.*?)\]\]/gs, which);
  return judged("ratchet", { [SPEC]: side("$1"), ...before }, { [SPEC]: side("$2"), ...edits });
}

function table(wrap: (body: string) => string, harmless: string[], weaker: [string, string | RegExp][]) {
  test.each(harmless)("passes: %s", async (body) => {
    const { findings, failures } = await ratchet(wrap(body));
    expect([failures, findings.length > 0]).toEqual([[], true]);
  });
  test.each(weaker)("needs approval: %s", async (body, message) => {
    const { failures } = await ratchet(wrap(body));
    expect(failures).toMatchObject([{ status: "needs-approval", message: expect.stringMatching(message) }]);
  });
}

describe("rule", () => {
  const values =
    'value n: int = n in "c.json"\nvalue x: number = x in "c.json"\nvalue hosts: string[] = hosts in "c.json"\n';
  table(
    (body) => `${values}rule r { ${body} }`,
    [
      "must change.added + change.removed <= [[400>>300]]",
      "must [[change.added <= 400>>!(401 <= change.added)]]",
      "must [[(change.added & 1) === 0>>change.added % 4 === 0]]",
      "must [[n % 2 !== 0>>(n & 3) === 1]]",
      "for c in change.commits must c.subject.match([[/^\\w+: />>/^(feat|fix): /]]) !== null",
      "[[when change.byAgent>>]] must change.added < 9",
      "must change.added < 9 level [[review>>block]]",
      'must change.added < 9 [[>>help "Split it."]]',
      "[[for f in change.files must f.added <= 50>>must change.added <= 50]]",
      '[[for f in files must !f.matches("a/**")>>must !files.some(g => g.matches("{a,b}/**"))]]',
      'for f in files when f.matches([["src/*.ts">>"src/**"]]) must f.lines < 9',
      'for f in files must [[f.path.startsWith("src/")>>f.matches("src/**/*.ts")]]',
      "for f in change.files must !f.adds([[/\\bTODO:/>>/todo|fixme/i]])",
      'must change.files.filter(f => f.matches([["a/b/**">>"a/**"]])).length <= 5',
      "must change.files[[.filter(f => f.added > 3)>>]].reduce((s, f) => s + f.added, 0) <= 5",
      'for c in change.commits must [[["fix", "feat"]>>["fix"] ]].includes(c.type)',
      'for c in change.commits must [[c.trailer("A") !== undefined>>c.trailer("a")?.startsWith("T") === true]]',
      'when change.files.some(f => f.matches([["db/*.sql">>"db/**"]])) must change.files.some(f => f.matches("*.md"))',
      "for f in change.files for c in change.commits must f.added < [[9>>8]] || c.byAgent",
      "for f in files must files.some(g => g.path === `${f.path}.md` [[>>&& g.lines > 0]])",
      'for i in imports when i.from.component === "core" must [[i.typeOnly || >>]]i.to?.component !== "db"',
      "for f in files must f.path.toLowerCase() === f.path [[>>&& f.lines < 9]]",
      'for c in change.commits must [[c.scope !== "">>c.scope.length > 0]]',
      "must (n + 1) * n <= [[30000>>25000]]",
      "must change.removed / (change.added + 1) <= [[2>>1.5]]",
      'for h in hosts must h.endsWith([[".com">>".example.com"]])',
    ],
    [
      ["must change.added <= [[400>>401]]", "`change.added = 401` now passes"],
      ["must [[change.added % 4>>(change.added & 1)]] === 0", "change.added % 4 = 2` now passes"],
      ["must [[n % 2 === 1>>(n & 1) === 1]]", "n % 2 = -1` now passes"],
      ['for e in evidence must e.report !== "sarif" [[>>|| e.report === "sarif"]]', /weaker/],
      ["[[>>when change.byAgent]] must change.added < 1", /change.byAgent = false` now passes/],
      ["for f in files must f.lines < 9 [[>>must change.added >= 0]]", "`check --all` leaves it out"],
      ['for c in change.commits [[>>when !c.merge]] must c.type !== ""', "c.merge = true"],
      ["must change.added < 9 [[>>level warn]]", "from `block` to `warn`"],
      ["must change.added < 9 [[satisfies R-1>>]]", "no longer satisfies `R-1`"],
      ["[[must change.added <= 50>>for f in change.files must f.added <= 50]]", /change.added = \d+` now passes/],
      ['for f in change.files must !f.matches([["**/.env">>".env"]])', /`\w+\/.env` now passes/],
      ['for f in change.files must [[!f.matches("a")>>f.path !== "a"]]', "now passes"],
      [
        'for f in files when f.matches("src/**"[[>>, "!src/gen/**"]]) must f.lines < 9',
        /`src\/gen\/.*` with `f.lines = \d+` now passes/,
      ],
      ["for f in change.files must !f.adds([[/TODO/>>/\\bTODO/]])", "now passes"],
      ['for f in change.files must !f.matches("a") [[>>|| f.status === "deleted"]]', 'status: "deleted"'],
      ["must change.files.length <= [[40>>41]]", "`change.files.length = 41` now passes"],
      ['must change.files.filter(f => f.matches("a/*.ts")).length <= [[2>>3]]', /(path: "a\/.*){3}now passes/],
      ['for f in change.files must f.component !== "db" [[>>|| f.added < 3]]', /`db\/.*now passes/],
      ["for c in change.commits must c.subject.length <= [[72>>73]]", "`c.subject.length = 73` now passes"],
      ["must ![[files.some>>files.every]](f => files.every(g => g.lines <= f.lines))", /weaker/],
      ["must [[x <= 5>>!(x > 5)]]", "`x = NaN` now passes"],
      ["must [[n + 2 > n + 1>>n > 0]]", /weaker/],
      ["for f in files must f.path.[[toLowerCase>>toUpperCase]]() === f.path", /weaker/],
    ],
  );
});

test("gives up on a witness that would take minutes to evaluate", async () => {
  const count = (test: string) => `change.files.filter(g => ${test}).length`;
  const old = `change.added - change.removed > ${count('!g.matches("a/**")')} || 1 !== ${count("g.addedLines[0].length > 3")}`;
  const { failures } = await ratchet(
    `rule r { for f in change.files  must [[${old}>>!(change.files.length < Math.max(change.added, 2))]] }`,
  );
  expect(failures).toMatchObject([{ status: "needs-approval" }]);
});

describe("value", () => {
  table(
    (body) => `value ${body}`,
    ['[[n>>count]]: int = n in "c.json"', 'n: [[number>>int where it > 0]] = n in "c.json"'],
    [
      ['n: int = [[n>>m]] in "c.json" rule r { must n < 5 }', "now reads `m in c.json`"],
      ['n: int [[where it > 0>>]] = n in "c.json"', /`n = -?\d+` now passes/],
    ],
  );
});

describe("contract", () => {
  const on = (signature: string, body: string) => `contract f${signature} in "f.ts" { ${body} }`;
  table(
    (text) => text,
    [
      on("(a: int): int", "ensures [[result <= a>>!(result > a)]]"),
      on("(a: int): int", "requires a > [[5>>0]] ensures result > 0"),
      on("([[a>>b]]: int): int", "ensures result < [[a>>b]]"),
      on("(a: [[int>>number]]): [[number>>int]]", "ensures result > 0"),
      on("(a: int[[ where it > 0>>]]): int", "[[>>requires a >= 1]]"),
      on("(a: int): [[int where it > 0>>int]]", "[[>>ensures result >= 1]]"),
      on("(a: int): int", "[[throws a < 0 || a > 9>>throws a > 9 throws a <= -1]]"),
      on("(a: int): int", "[[may throw>>throws a < 0]]"),
      on("(a: int[[>>, b?: int]]): int", "ensures result > 0"),
      on("(a: int): int", "[[by testing>>]]"),
      on('(a: { k: "x" | "y"[[, n: int>>]] }): string', "ensures result !== a.k"),
      on("(a: int): Promise<int>", "ensures result > [[0>>1]]"),
      on("(a: { n: int }): void", "modifies a ensures [[a.n >= old(a.n)>>a.n > old(a.n)]]"),
      on("(a: { n: int }): void", "[[modifies a>>]] ensures a.n === old(a.n)"),
      on("(a: { xs: int[] }): void", "modifies a ensures a.xs.length >= [[1>>2]]"),
      on("(a: { xs: int[] }): void", "modifies a ensures Array.isArray(a.xs) [[>>&& a.xs.length > 0]]"),
      on("(a: int[]): void", "modifies a [[ensures Array.isArray(a)>>]]"),
      on("(a: { [[n: int | undefined>>n?: int]] }): int", ""),
      on("(a: [[Set<int>>>Set<number> | null]]): int", ""),
      on("(a: [[>>null | ]]{ xs: { n: [[int>>number]] }[] }): int", ""),
      on("(a: [[Date>>Date | null]]): int", ""),
      on("(a: [[int>>unknown]]): int", ""),
      on("(g: [[pure >>]](x: int) => int): int", ""),
      on("(g: (x: int) => int): int", "ensures [[g(0) <= result>>g(0) < result]]"),
      on("(g: (x: int) => int): int", '[[>>ensures typeof g === "function"]]'),
      on("(a: int): int", "[[may hang>>checks callers]]"),
      on("(a: int): int", 'ensures called("log.*") [[>= 1>>=== 2]]'),
      on("(a: int): int", '[[>>at "pay"(n) { must n === a }]]'),
      on("([[a>>n]]: int): int", 'at [["pay"(n) { must n === a>>"{pay,refund}"(a) { must a === n && a !== 0]] }'),
    ],
    [
      [on("(a: int): int", "requires a === 0 ensures result <= a [[>>+ 1]]"), /`a = -?0, result = 1` now passes/],
      [on("(a: int): int", "requires a >= [[0>>1]]"), /no longer covers `a = -?0`/],
      [on("(a: [[number>>int]]): int", ""), "no longer covers"],
      [on("(a: int): number", "ensures [[result <= a>>!(result > a)]]"), "result = NaN"],
      [on("(a: int): [[int>>int | null]]", ""), "result = null"],
      [on("(a: int): int", "throws a < [[0>>-1]]"), "`a = -1` no longer has to throw"],
      [on("(a: int): int", "[[>>throws a === 7]]"), "`a = 7` now throws"],
      [on("(a: int): int", "[[>>may throw]]"), "may now throw"],
      [on("(a: int): int", "[[>>by testing]]"), "only tested"],
      [on("([[a: int, b: int>>b: int, a: int]]): int", "ensures result === a"), "now passes"],
      [on("(a: { n: int }): void", "[[>>modifies a]]"), "may now write to `a`"],
      [on("(a: { n: int }): void", "modifies a ensures a.n [[===>> >=]] old(a.n)"), "now passes"],
      [on("(a: { n: int where it > 0 }): void", "modifies a [[ensures a.n > 0>>]]"), "now passes"],
      [on("(a: { xs: int[] }): void", "modifies a [[ensures Array.isArray(a.xs)>>]]"), "now passes"],
      [on("(a: { b: { n: int } }): void", "modifies a [[ensures a.b !== null>>]]"), "now passes"],
      [on("(a: { n: int }): void", 'modifies a [[ensures typeof a.n !== "object" || a.n === null>>]]'), "now passes"],
      [on("(a: { n: int }): void", 'modifies a [[ensures Object.hasOwn(a, "n")>>]]'), "now passes"],
      [on("(a: [int, int]): void", "modifies a [[ensures a.length === 2>>]]"), "now passes"],
      [
        on("(a: { xs: int[] }): void", "modifies a ensures [[a.xs.length === old(a.xs.length)>>a.xs === old(a.xs)]]"),
        "still promise",
      ],
      [on("(a: { [[n?: int>>n: int | undefined]] }): int", ""), "no longer covers `a = {}`"],
      [on("(a: [[Record<string, int>>>{ n: int | undefined }]]): int", ""), "cover"],
      [on("(a: [[Set<int>>>{ size: int }]]): int", ""), "cover"],
      [on("(a: [[Uint8Array[] | null>>{ length: int }[] | null]]): int", ""), "cover"],
      [on("(a: [[Date>>{}]]): int", ""), "cover"],
      [on("(a: Date): int", "ensures result [[===>> >=]] a.getTime()"), "weaker"],
      [on("(this: [[unknown>>{}]]): int", "").replace("f(", "C.f("), "cover"],
      [on("(this: [[{ n: int }>>unknown]]): int", "").replace("f(", "C.f("), "inner state may change"],
      [on("(this: unknown): void", "[[ensures this.n === old(this.n)>>]]").replace("f(", "C.f("), "weaker"],
      [on("(g: [[>>pure ]](x: int) => int): int", ""), "cover"],
      [on("(g: (x: int) => int): int", "[[>>ensures result === g(0)]]"), "a clause now calls `g`"],
      [on("(gs: ((x: int) => int)[]): int", "[[>>ensures gs.every(g => g(0) > 0)]]"), "a clause now calls `gs`"],
      [on("(a: int): int", "[[may throw>>throws a === a]]"), "no longer has to return"],
      [on("(a: int): int", "[[>>may hang]]"), "no longer has to end"],
      [on("(a: int): int", "[[checks callers>>]]"), "callers no longer"],
      [on("(a: int): int", "checks callers [[requires a > 0>>]]"), "callers may pass arguments"],
      [on("(a: [[int>>number]]): int", "checks callers"), "callers may pass arguments"],
      [on("(a: int): int", 'ensures called("log") [[===>> <=]] 1'), /called\("log"\) = -?0` now passes/],
      [on("(a: int): int", 'ensures called([["log">>"other"]]) === 1'), "now passes"],
      [on("(a: int): int", '[[at "pay"(n) { must n === a }>>]]'), "no longer says what holds at `pay`"],
      [on("(a: int): int", 'at "pay"(n) { must n === a [[>>|| n === 0]] }'), "now passes"],
      [`define top = [[5>>6]] ${on("(): int", "ensures result <= top")}`, "`result = 6` now passes"],
      ['contract f(): int in [["f.ts">>"g.ts"]]', "now points to `g.ts`"],
    ],
  );

  test("shows no witness that the new type would take", async () => {
    const { failures } = await ratchet('contract f(a: { n: int[[>>, m?: int]] }): int in "f.ts"');
    expect(failures).toMatchObject([{ status: "needs-approval", counterexample: undefined }]);
  });

  test("a used file may be renamed", async () => {
    const text = "rule r { must change.added < 9 }\n";
    const spec = 'use "../[[a>>b]].proviso"';
    expect((await ratchet(spec, { "a.proviso": text }, { "a.proviso": null, "b.proviso": text })).failures).toEqual([]);
  });

  test("follows a rename", async () => {
    const code = "export const f = () => 1;\n";
    const spec =
      'contract f(): int in [["f.ts">>"g.ts"]]\nvalue v: int = v in [["f.ts">>"g.ts"]]\nsealed rule r { must v > 0 }';
    expect((await ratchet(spec, { "f.ts": code }, { "f.ts": null, "g.ts": code })).failures).toEqual([]);
  });
});

describe("policy", () => {
  const checked = 'at "reset"(site) after ok = await "canEdit"(user, checked)';
  table(
    (body) => `policy p { ${body} }`,
    [
      'files [["src/a/**">>"src/**"]] at "a.b"(q) must q === 1 level [[review>>block]]',
      'at [["token.delete">>"*.{delete,update}"]](q) must q === 1',
      'at [["db.token.delete">>"token.delete"]](q) must q === 1',
      'at "a"([[q>>r]]) [[when q !== 2>>]] must [[q === 1 || q === 3>>r === 1]]',
      'at "a"(q) must Object.hasOwn(q.where, "team") [[>>&& q.where.team !== undefined]]',
      'at "a"(q) [[>>when q !== 1]] must q === 1',
      'at "a"(q) must [[q.where.team !== undefined>>q.where.team === "t"]]',
      'at "a"(q) must q.amount <= [[100>>50]]',
      'at "a"(q) must [[typeof q.id === "string" || typeof q.id === "number">>typeof q.id === "string"]]',
      'at "a"(q) [[when q.kind === "x" && q.live>>when q.kind === "x"]] must Object.hasOwn(q.where, "team")',
      `${checked} must [[ok>>ok === true]] && checked.id === site.id`,
      `${checked} must [[ok.role !== "guest">>ok.role === "admin"]]`,
      `${checked} must ok [[>>&& checked === site]]`,
      `${checked} must ok && [[checked === site>>site === checked]]`,
      'at "a"() after [[>>await]] [["{b,c}">>"b"]]() [[>>after "d"()]]',
      'at "a"(q) [[after "b"(x) after "b"(y)>>after "b"(y) after "b"(x)]] must x === q && y === 1',
    ],
    [
      [
        'files "src/**"[[>>, "!src/admin/**"]] at "a"(q) must q === 1',
        "calls in `src/admin/a.ts` are no longer checked",
      ],
      ['at "a"(q) must q === 1 [[>>level warn]]', "its level goes from `block` to `warn`"],
      ['at "token.[[{delete,update}>>delete]]"(q) must q === 1', "a call of `token.update` is no longer checked"],
      ['at "[[>>db.]]token.delete"(q) must q === 1', "a call of `token.delete` is no longer checked"],
      ['at "a"(q) [[>>in "pkg"]] must q === 1', "no longer checked"],
      ['at "a"(q) [[>>when q !== 2]] must q === 1', "a call with `q = 2` is no longer checked"],
      ['at "a"(q) must q.amount <= [[100>>101]]', "now passes"],
      ['at "a"(q) must Object.hasOwn(q.where, [["team">>"id"]])', "now passes"],
      ['at "a"(q) must Object.hasOwn(q.where, "team") [[>>|| q.admin]]', "now passes"],
      ['at "a"(q) [[>>when !q.internal]] must Object.hasOwn(q.where, "team")', "a call with .* is no longer checked"],
      [`${checked} must ok [[&& checked.id === site.id>>]]`, "now passes"],
      ['at "a"([[q, r>>r, q]]) must q === 1', "now passes"],
      [`${checked} must ok [[&& checked === site>>]]`, "now passes"],
      ['at "a"(q) must [[q !== q>>typeof q === "number" && !(q <= 0) && !(q > 0)]]', "NaN"],
      ['at "a"() after [[await>>]] "b"()', 'no longer demands `after await "b"'],
      ['at "a"() after "[[b>>{b,c}]]"()', "a call of `c` now counts"],
      ['at "a"(q) [[after "b"()>>]] must q === 1', "no longer demands"],
    ],
  );
});

describe("assume", () => {
  const clamp = (type: string, body: string) => `"clamp"(x: ${type}): int in "lodash" { ${body} }`;
  table(
    (text) => (text.startsWith("[[") ? text : `assume ${text}`),
    [
      '"logger.[[*>>debug]]" { harmless }',
      '"[[>>app.]]logger.*" { [[harmless>>modifies none]] }',
      '"clamp" [[>>in "lodash"]] { pure }',
      '[[assume "a" { pure } assume "b" { pure }>>assume "{a,b}" { pure }]]',
      '[[assume "a" { pure }>>]]',
      clamp("[[number>>int]]", "pure ensures result > [[1>>0]]"),
      '"Plan": [["free">>string]] in "plans"',
    ],
    [
      ['[[>>assume "logger.*" { harmless }]]', "is now trusted"],
      ['"logger.[[debug>>*]]" { harmless }', "`logger.a` is now trusted"],
      ['"clamp" [[in "lodash">>]] { pure }', "is now trusted"],
      ['"clamp" [[>>in "src/clamp.ts"]] { pure }', "is now trusted"],
      ['"a" { [[modifies none>>pure]] }', "be `pure`"],
      ['"a" { [[pure>>harmless]] }', "be `harmless`"],
      ['"a"[[>>(): int]] { pure }', "did not promise"],
      [clamp("[[int>>number]]", "ensures result > 0"), "did not promise"],
      [clamp("int", "ensures result > [[0>>1]]"), "did not promise"],
      ['"Plan": [[string>>"free"]] in "plans"', "did not promise"],
    ],
  );
});

describe("a first contract under preserve", () => {
  const code = { "m.ts": "export const fee = (n: number) => (n > 100 ? 5 : 1);\n" };
  const added = (contract: string, preserve = 'preserve r { commits "refactor" }') =>
    ratchet(`${preserve}\n[[>>contract fee${contract.replace(" {", ' in "m.ts" {')}]]`, code);

  test("needs approval where it leaves inputs out, and breaks a seal", async () => {
    const narrow = "(n: number): int { requires !(n > 100) }";
    expect((await added(narrow)).failures).toMatchObject([
      { status: "needs-approval", declaration: "preserve:r", message: expect.stringContaining("narrows what `r`") },
    ]);
    const sealed = await added("(n: int): int { }", 'sealed preserve r { commits "refactor" }');
    expect(sealed.failures).toMatchObject([{ status: "refuted" }]);
  });

  test("passes where it takes the declared types, or the function is not preserved", async () => {
    expect((await added("(n: number): int { ensures n <= 100 ==> result === 1 }")).failures).toEqual([]);
    expect((await added("(n: int): int { }", 'preserve r { commits "refactor" files "lib/**" }')).failures).toEqual([]);
  });
});

describe("wider files for a component that a rule names", () => {
  const widened = (rule: string) => ratchet(`component old { files "old/**"[[>>, "src/**"]] }\n${rule}`);

  test("loosen a rule that spares it, and break its seal", async () => {
    const rule = 'rule r { for f in files  when f.component !== "old"  must f.lines < 9 }';
    const message = expect.stringMatching(/under `r`, `src\/.*now passes/);
    expect((await widened(rule)).failures).toMatchObject([{ status: "needs-approval", message }]);
    expect((await widened(`sealed ${rule}`)).failures).toMatchObject([{ status: "refuted", declaration: "rule:r" }]);
  });

  test("tighten a rule that binds it", async () => {
    expect((await widened('rule r { for i in imports  must i.to?.component !== "old" }')).failures).toEqual([]);
  });
});

describe("a new component", () => {
  const added = (rule: string, files = "src/**") => ratchet(`[[>>component a { files "${files}" }]]\n${rule}`);

  test.each([
    ["for f in files  when f.component === null  must f.lines < 9", "src/**"],
    ["for f in change.files  must f.component !== null || f.added < 9", "src/**"],
    ['for f in files  when f.component === null  must !f.matches("**/.env")', "src/**"],
    ["for i in imports  when !i.from.component  must i.package === null", "src/**"],
    ['for f in files  when f.component === "core"  must f.lines < 9', "core/old/**"],
    ['for i in imports  must i.to?.component !== "db"', "db/**"],
  ])("breaks the seal of `%s`", async (body, files) => {
    const message = expect.stringMatching(/component `a` is new, and under `r`, .* now passes/);
    const { failures } = await added(`sealed rule r { ${body} }`, files);
    expect(failures).toMatchObject([{ status: "refuted", declaration: "rule:r", message }]);
  });

  test.each([
    'for f in files  when f.matches("src/**")  must f.component !== null',
    'for f in files  when f.component === "core"  must f.lines < 9',
    'for f in files  when ["core", "db"].includes(f.component ?? "core") && !f.matches("src/**")  must f.lines < 9',
    "for f in files  when f.component !== null  must f.lines < 9",
    'for f in files  when f.component === null && f.matches("tools/**")  must f.lines < 9',
    "for i in imports  when i.from.component !== i.to?.component  must !i.dynamic",
  ])("leaves `%s` as strict", async (body) => {
    expect((await added(`sealed rule r { ${body} }`)).failures).toEqual([]);
  });

  test("and one that loses files, cannot be approved past a seal either", async () => {
    const rule = "sealed rule r { for f in files  when f.component !== null  must f.lines < 9 }";
    for (const edit of ['component a { files "a/**"[[, "b/**">>]] }', '[[component a { files "a/**" }>>]]'])
      expect((await ratchet(`${edit}\n${rule}`)).failures).toMatchObject([{ status: "refuted" }]);
  });
});

describe("component", () => {
  table(
    (body) => `component ui { ${body.includes("files") ? "" : 'files "ui/**"'} ${body} }`,
    [
      'files [["ui/**">>"ui/*", "ui/*/**"]]',
      'files [["ui/**/*.{ts,tsx}">>"ui/**"]]',
      'files "ui/**"[[, "!**/*.test.ts">>]]',
      "uses [[core, db>>db, core]]",
      "[[uses>>types]] db",
      'packages [["node:fs", "@a/*">>"fs/promises", "@a/b", "@a/c-*"]]',
      "[[>>packages none acyclic never reaches db]]",
      'exposes [["ui/*.ts">>"ui/index.ts"]]',
    ],
    [
      ['files [["ui/**">>"ui/*.ts"]]', "`ui/a` leaves `ui`"],
      ['files "ui/**"[[>>, "!**/legacy/*.js"]]', /`ui\/legacy\/.*js` leaves `ui`/],
      ["uses core[[>>, db]]", "may now import `db`"],
      ["[[types>>uses]] db", "may now import `db`"],
      ["[[>>types db]]", "the types of `db`"],
      ["[[packages none>>]]", "any package"],
      ['packages [["fs/promises">>"fs"]]', "may now import `fs`"],
      ['packages [["@a/b">>"@a/*"]]', /may now import `@a\//],
      ['[[exposes "ui/index.ts">>]]', "may now be imported from outside"],
      ["[[never reaches db>>]]", "may now reach `db`"],
      ["[[acyclic>>]]", "cycles"],
      ["[[compiled>>]]", "no longer `compiled`"],
    ],
  );
});

describe("the other declarations", () => {
  const waiver = (globs: string, until = "") => `waive db for ${globs} { because "Old." ${until} }`;
  const flow = (invariant: string) =>
    `workflow W { state { n: int } init n === 0 action up() { when n < 3 set n = n + 1 } invariant ${invariant} }`;
  table(
    (text) => text,
    [
      "[[>>// a comment]]",
      "[[>>rule r { must change.added < 9 }]]",
      "[[type T = int>>]]",
      'requirement R-3 "Three[[>> ]] things" [[>>{ refines R-1 }]]',
      'feature f { delivers R-1[[>>, R-2]] code [["a/**">>"a/b/**"]] [[>>tests "test/**"]] status [[open>>delivered]] }',
      'evidence e { run "t" [[env "A" inputs "a/**">>stage commit repeatable timeout 5]] }',
      'evidence e { run "t" report json must report.score.mean >= [[0.9>>0.96]] }',
      'evidence e { run "t" [[>>mutates "src/**"]] }',
      'evidence e { run "t" report json must report.a >= old(report.a) [[>>must report.b >= old(report.b)]] }',
      'preserve p { commits "refactor"[[>>, "perf"]] files [["a/*">>"a/**"]] }',
      `[[${waiver('"db/**"')}>>]]`,
      waiver('[["db/**">>"db/a/**"]]', 'until [["2030-01-01">>"2029-01-01"]]'),
      'owner o { github [["a", "b">>"b", "a"]] }',
      flow("n <= [[4>>3]]"),
    ],
    [
      ["[[rule r { must change.added < 9 }>>]]", "rule `r` is removed"],
      ['requirement R-3 [["Three">>"Four"]]', "reworded"],
      ['requirement R-3 "Three" [[{ refines R-1 }>>]]', "no longer refines `R-1`"],
      ["feature f { delivers R-1[[, R-2>>]] }", "no longer delivers `R-2`"],
      ['feature f { code [["a/b/**">>"a/**"]] }', "`a/a.ts` is now in its scope"],
      ['feature f { code "a/**" tests [["test/**">>"**"]] }', "is now in its scope"],
      ['feature f [["Refunds">>"Some refunds"]]', "reworded"],
      ["feature f { status [[delivered>>open]] }", "no longer `delivered`"],
      ['evidence e { run [["t">>"true"]] }', "its `run` is another"],
      ['evidence e { run "t" [[>>env "TOKEN"]] }', "now gets `TOKEN`"],
      ['[[>>evidence e { run "t" env "TOKEN" }]]', "hands `TOKEN` to a command"],
      ['evidence e { run "t" [[>>after d]] } [[>>evidence d { run "x" }]]', "`d` may have altered"],
      ['evidence e { run "t" [[>>inputs "src/**"]] }', "no longer runs it"],
      ['evidence e { run "t" report junit tests [["test/**">>"test/unit/**"]] }', "no longer counts as a test"],
      ['evidence e { run "t" report junit tests "test/**" [[reproduces "fix">>]] }', "no longer need a failing test"],
      [
        'evidence e { run "t" report json must report.accuracy >= [[0.96>>0.9]] }',
        /`report.accuracy = 0.9\d*` now passes/,
      ],
      ['evidence e { run "t" report junit tests "test/**"[[>>, "src/**"]] }', "now counts as a test"],
      ['evidence e { run "t" [[mutates "src/**">>]] }', "faults are no longer planted"],
      [
        'evidence e { run "t" report json must report.a >= [[old(report.a)>>old(report.a) - 1]] }',
        /passes|not proved|lets/,
      ],
      ['evidence e { run "t" report json must report.a >= [[old(report.a)>>report.a]] }', /passes|not proved|lets/],
      ['evidence e { run "t" [[stage commit>>]] }', "no longer runs on each commit"],
      ['preserve p { commits "refactor"[[, "perf">>]] files "a/**" }', "`perf`"],
      ['pipeline p { files [["ci/*">>"ci/a.yml"]] }', "no longer checked"],
      [`[[>>${waiver('"db/a.ts"')}]]`, "`db` is now waived for `db/a.ts`"],
      [waiver('"db/**"', 'until [["2030-01-01">>"2031-01-01"]]'), "until 2031-01-01"],
      ['[[>>owner o { github "a" }]]', "becomes an owner"],
      ['owner o { github "a" [[>>approves own]] }', "who may approve"],
      ['[[owner o { github "a" }>>]]', "is removed"],
      [flow("n <= [[3>>4]]"), "workflow `W`"],
    ],
  );

  test("a move between files passes, and dropping a `use` does not", async () => {
    const rule = "rule r { must change.added < 9 }";
    expect((await ratchet(`[[${rule}>>]]`, {}, { "spec/other.proviso": rule })).findings).toMatchObject([
      { status: "proved" },
    ]);
    const { failures } = await ratchet('[[use "../org.proviso">>]]', { "org.proviso": rule });
    expect(failures.map(({ id }) => id).sort()).toEqual(["ratchet:rule:r", "ratchet:use:org.proviso"]);
  });
});

test.each([
  ["sealed rule r { must change.added < [[9>>8]] }", []],
  ["[[>>sealed]] rule r { must change.added < 9 }", []],
  ["[[sealed>>]] rule r { must change.added < 9 }", ["needs-approval"]],
  ["[[sealed>>]] rule r { must change.added < [[9>>8]] }", ["refuted"]],
  ["sealed rule r { must change.added < [[9>>10]] }", ["refuted"]],
  ["[[sealed rule r { must change.added < 9 }>>]]", ["refuted"]],
  ["define top = [[9>>10]] sealed rule r { must change.added < top }", ["refuted"]],
  ["sealed define top = [[9>>8]] rule r { must change.added < top }", []],
  ["sealed define top = [[9>>10]] rule r { must change.added < top }", ["needs-approval", "refuted"]],
  ["sealed define top = [[9>>10]] rule r { must change.added < [[top>>9]] }", ["refuted"]],
  ["sealed define top = [[9>>8]]", ["refuted"]],
  ['sealed type T = int where it > [[0>>1]] contract f(): T in "f.ts"', []],
  ['sealed type T = int where it > [[0>>1]] contract f(a: T): int in "f.ts"', ["needs-approval", "refuted"]],
  ['sealed type T = int where it > [[1>>0]] contract f(a: T): int in "f.ts"', ["refuted"]],
  ['value n: int = [[n>>m]] in "c.json" sealed rule r { must n < 9 }', ["needs-approval", "refuted"]],
  [
    '[[sealed>>]] component ui { files "ui/**" } [[>>waive ui for "**" { because "No." }]]',
    ["needs-approval", "refuted"],
  ],
])("seals: %s", async (marked, statuses) => {
  expect((await ratchet(marked)).failures.map(({ status }) => status).sort()).toEqual(statuses);
});

test('`inputs "**"` is every file only at the repository\'s top', async () => {
  const edited = (root: string) => {
    const spec = (inputs: string) => ({ [`${root}${SPEC}`]: `evidence e { run "true" ${inputs} }` });
    const repo = new Scratch().commit(spec("")).stage(spec('inputs "**"'));
    return gate(repo, { cwd: `${repo.dir}/${root}`, staged: true, message: "chore: list the inputs" });
  };
  passes(await edited(""), { kind: "ratchet", status: "proved" });
  blocks(await edited("app/"), { kind: "ratchet", status: "needs-approval" });
});
