// A hook's budget: what does not fit is deferred by name, is never stored as a verdict, and is decided further on.
import { expect, test } from "vitest";
import type { Report } from "../../src/base/findings/report.js";
import { BUDGETS } from "../../src/gate/stages/budget.js";
import { blocks, gate, has, passes, textOf } from "../support/gate.js";
import { Scratch } from "../support/scratch.js";

/** Enough for one small proof, and too little for four. */
const ROOM_FOR_SOME = 150_000;
const within = (work: number) => ({ staged: true, budget: { ...BUDGETS.commit, work } });
const statusesOf = ({ obligations }: Report) => [
  ...new Set(obligations.map(({ name, status }) => `${name} ${status}`)),
];
const deferredIn = ({ obligations }: Report) => obligations.filter((item) => item.overBudget).map(({ name }) => name);

/** It is wrong at one input, which only the solver finds. */
const SUBTLY_WRONG = "n * 7 + 3 === 864_195 ? -1 : n";
const NAMES = ["a", "b", "c", "d"];
const SPEC = NAMES.map(
  (name) => `contract ${name}(n: int): int in "src/f.ts" { requires n >= 0 && n <= 1e6  ensures result >= 0 }`,
).join("\n");
const functions = (bodies: Record<string, string> = {}) => ({
  "src/f.ts": NAMES.map(
    (name, index) => `export const ${name} = (n: number) => ${bodies[name] ?? `n + ${index}`};\n`,
  ).join(""),
});
const project = (bodies: Record<string, string>) =>
  new Scratch().commit({ "spec/a.proviso": SPEC, ...functions() }).stage(functions(bodies));

test("the edited function comes first, and the rest is deferred by name", async () => {
  const report = await gate(project({ d: "n - 1" }), within(ROOM_FOR_SOME));
  blocks(report, { name: "d", status: "refuted" });
  expect(deferredIn(report)).toEqual(expect.arrayContaining(["a", "b", "c"]));
  expect(textOf(report)).toContain(
    "deferred contract a: `a` does not fit this hook's budget, and is decided before a push",
  );
});

test("wherever a budget cuts a proof short, nothing false is said or stored", async () => {
  const repo = project({ c: SUBTLY_WRONG });
  const whole = statusesOf(await gate(repo, { staged: true, cache: false }));
  expect(whole).toContain("c refuted");
  const counts: number[] = [];
  for (let work = 1000; counts.at(-1) !== 0; work *= 2) {
    const report = await gate(repo, within(work));
    expect(whole).toEqual(expect.arrayContaining(statusesOf(report).filter((each) => !each.endsWith("deferred"))));
    counts.push(deferredIn(report).length);
  }
  expect(new Set(counts).size).toBeGreaterThan(2);
  expect(statusesOf(await gate(repo))).toEqual(whole);
});

test("a later hook does not try again what an earlier one put off, but gives what has been decided since", async () => {
  const repo = project({ c: "n + 9" });
  const first = deferredIn(await gate(repo, within(ROOM_FOR_SOME)));
  expect(first.length).toBeGreaterThan(0);
  expect(first).not.toContain("c");
  expect(deferredIn(await gate(repo, within(ROOM_FOR_SOME)))).toEqual(first);
  passes(await gate(repo));
  expect(deferredIn(await gate(repo, within(ROOM_FOR_SOME)))).toEqual([]);
});

test("a proof that did not fit is not started again while its code and its budget stay the same", async () => {
  const spec = 'policy tenant { at "token.delete"(query)  must query.teamId > 0 }';
  const repo = new Scratch().commit({ "spec/a.proviso": spec }).stage({
    "src/a.ts": 'import { db } from "orm";\nexport const POST = (n) => n > 1 && db.token.delete({ teamId: n });\n',
  });
  const attempt = async (work: number, notes: string) => {
    const report = await gate(repo.stage({ "notes.md": notes }), { ...within(work), timings: true });
    return [deferredIn(report), report.timings?.lower !== undefined];
  };
  expect(await attempt(100, "one")).toEqual([["tenant"], true]);
  expect(await attempt(100, "two")).toEqual([["tenant"], false]);
  expect(await attempt(1e9, "three")).toEqual([[], true]);
});

test("nor is a contract's, after an edit to something that linking reads and the function does not use", async () => {
  const repo = project({ c: SUBTLY_WRONG });
  const attempt = async (comment: string) => {
    const edited = { "src/f.ts": `${functions({ c: SUBTLY_WRONG })["src/f.ts"]}// ${comment}\n` };
    const report = await gate(repo.stage(edited), { ...within(30_000), timings: true });
    return [deferredIn(report).includes("c"), report.timings?.replay !== undefined];
  };
  repo.commit({ "spec/a.proviso": SPEC.split("\n")[2], ...functions() });
  expect(await attempt("one")).toEqual([true, true]);
  expect(await attempt("two")).toEqual([true, false]);
});

test("a hook defers the search for far calls by name, and a check without a budget finds them", async () => {
  const users = Array.from({ length: 30 }, (_, n) => [
    `src/u${n}.ts`,
    `import { may } from "./may";\nexport const u${n} = () => may; // A token may be deleted.`,
  ]);
  const repo = new Scratch()
    .commit({
      "spec/a.proviso": 'policy tenant { at "token.delete"(query)  must query.isOwn }',
      "src/may.ts": "export const may = true;",
      ...Object.fromEntries(users),
      "src/z.ts":
        'import { db } from "orm"; import { u0 } from "./u0";\nexport const POST = () => db.token.delete({ isOwn: u0() });',
    })
    .stage({ "src/may.ts": "export const may = false;" });
  passes(await gate(repo, within(ROOM_FOR_SOME)), { id: "policy:tenant:further", status: "deferred" });
  blocks(await gate(repo), { kind: "policy", file: "src/z.ts" });
});

test("a change too large to search from still has the calls in its own files judged", async () => {
  const filler = Array.from({ length: 8 }, (_, n) => [
    `src/a${n}.ts`,
    `// ${"words ".repeat(9).concat("\n// ").repeat(1000)}`,
  ]);
  const repo = new Scratch()
    .commit({ "spec/a.proviso": 'policy tenant { at "token.delete"(query)  must query.isOwn }' })
    .stage({
      ...Object.fromEntries(filler),
      "src/z.ts": 'import { db } from "orm";\nexport const POST = () => db.token.delete({ isOwn: false });',
    });
  const report = await gate(repo, within(500_000));
  blocks(report, { kind: "policy", file: "src/z.ts" });
  has(report, { id: "policy:tenant:further", status: "deferred" });
  expect(deferredIn(await gate(repo, within(1e9)))).toEqual([]);
});

test("finding out whether a change reaches a contract counts towards the budget, and is done once", async () => {
  const repo = new Scratch()
    .commit({
      "spec/a.proviso": 'contract f(n: int): int in "src/f.ts" { requires n >= 0 && n < 9  ensures result >= 0 }',
      "src/f.ts": 'import { g } from "./g";\nexport const f = (n: number) => g(n); // It is linked only here.',
      "src/g.ts": "export const g = (n: number) => n; // It is linked only here.",
    })
    .stage({ "src/other.ts": "export const other = 1;" });
  expect(deferredIn(await gate(repo, within(1)))).toEqual(["f"]);
  expect(statusesOf(await gate(repo, within(ROOM_FOR_SOME)))).toEqual([]);
  expect(statusesOf(await gate(repo.stage({ "src/other.ts": "" }), within(1)))).toEqual([]);
  repo.stage({ "src/g.ts": "export const g = (n: number) => n - 1;" });
  blocks(await gate(repo, { ...within(1e9), cache: false }), { name: "f", status: "refuted" });
});

test("an authority defers nothing", async () => {
  const report = await gate(project({ c: SUBTLY_WRONG }), { ...within(1), authority: true });
  blocks(report, { name: "c", status: "refuted" });
  expect(deferredIn(report)).toEqual([]);
});

test("a failure does not block while the budget leaves open whether it is old debt", async () => {
  const spec = 'policy tenant { at "token.delete"(query)  must Object.hasOwn(query.where, "teamId") }';
  const route = (id: number, first = "") => ({
    "src/a.ts": `import { db } from "orm";\nexport const POST = () => { ${first} db.token.delete({ where: { id: ${id} } }); };\n`,
  });
  const repo = new Scratch().commit({ "spec/a.proviso": spec, ...route(1, "for (let i = 0; i < 20; i++) db.log(i);") });
  const messages = new Set<string>();
  for (let work = 100; work < 1e6; work *= 2) {
    const report = await gate(repo.stage(route(work)), { ...within(work), cache: false });
    const { status, message } = passes(report, { kind: "policy" });
    messages.add(status === "inherited" ? status : /old debt/.test(message) ? "base deferred" : "head deferred");
  }
  expect([...messages]).toEqual(["head deferred", "base deferred", "inherited"]);
});

test("a refactored helper is compared before its callers", async () => {
  const callers = Array.from(
    { length: 4 },
    (_, index) => `export const f${index} = (n: number) => twice(n) + ${index};`,
  );
  const repo = new Scratch()
    .commit({
      "spec/a.proviso": 'preserve refactors { files "src/**"  commits "refactor" }',
      "src/a.ts": `import { twice } from "./b";\n${callers.join("\n")}`,
      "src/b.ts": "export const twice = (n: number) => n * 2;",
    })
    .stage({ "src/b.ts": "export const twice = (n: number) => n * 3;" });
  const message = "refactor: tidy";
  const hurried = await gate(repo, { ...within(ROOM_FOR_SOME), message });
  blocks(hurried, { name: "twice", status: "refuted" });
  has(hurried, { name: "f3", status: "deferred" });
});

test("a refutation is told as soon as it is found", async () => {
  const repo = project({ d: "n - 1" });
  const heard: string[] = [];
  const listen = {
    onProgress: (text: string) => heard.push(text),
    onRefuted: ({ name }) => heard.push(`refuted ${name}`),
  };
  await gate(repo, { ...within(1e9), ...listen });
  expect(heard.slice(0, 3)).toEqual(["contract d: 0 of 4 done", "refuted d", "contract a: 1 of 4 done"]);
});
