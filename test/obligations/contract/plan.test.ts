import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { blocks, gate, has, passes, textOf } from "../../support/gate.js";
import { type Files, Scratch } from "../../support/scratch.js";

const shop = {
  "spec/main.proviso": `contract fee(cents: int): int in "src/fee.ts" {
  because "A fee is never more than the payment."
  requires cents >= 0 && cents <= 1e9
  ensures result <= cents
}\n`,
  "src/fee.ts": `import { RATES } from "./rates";\nexport const fee = (cents: number) => Math.floor((cents * RATES.card) / 100);\n`,
  "src/rates/index.ts": "export const RATES = { card: 3 };\n",
  "src/page.ts": "export const title = 'Shop';\n",
};
const contracts = (report) => report.obligations.filter(({ kind }) => kind === "contract");

describe.each([true, false])("with cache %s", (cache) => {
  async function after(edit: Files) {
    const repo = new Scratch().commit(shop);
    if (cache) passes(await gate(repo, { all: true }), { name: "fee", status: "proved" });
    return gate(repo.stage(edit), { staged: true, cache });
  }

  test("an unrelated source file raises nothing", async () => {
    expect(contracts(await after({ "src/page.ts": "export const title = 'Store';\n" }))).toEqual([]);
  });

  test("a constant in another file raises the contract", async () => {
    blocks(await after({ "src/rates/index.ts": "export const RATES = { card: 300 };\n" }), { status: "refuted" });
  });

  test("so does a file that a failed look-up would now find", async () => {
    blocks(await after({ "src/rates.ts": "export const RATES = { card: 300 };\n" }), { status: "refuted" });
  });

  test("so does a new writer of a table that it reads", async () => {
    const report = await after({ "src/page.ts": `import { RATES } from "./rates";\nRATES.card = 300;\n` });
    expect(textOf(report)).toContain("`fee`");
    blocks(report, { name: "fee" });
  });
});

test("a failure shows the clause, its reason, the code and the call", async () => {
  const repo = new Scratch()
    .commit(shop)
    .stage({ "src/fee.ts": "export const fee = (cents: number) => cents + 30;\n" });
  expect(textOf(await gate(repo))).toMatchInlineSnapshot(`
    "refuted contract fee: \`fee\` can break \`result <= cents\`
      spec     spec/main.proviso:4:11
               ensures result <= cents
      because  A fee is never more than the payment.
      at       src/fee.ts:1:14
               export const fee = (cents: number) => cents + 30;
      input    cents = 0
      run      fee(0) returns 30
      next     Change \`fee\` so that it handles this input.
      id       contract:src/fee.ts#fee:ensures:1

    proviso: blocked (1 refuted, 5 proved)
    "
  `);
});

test("a proof outlives an edit elsewhere in its file", async () => {
  const repo = new Scratch().commit(shop);
  await gate(repo, { all: true });
  const report = await gate(repo.stage({ "src/fee.ts": `// Fees.\n${shop["src/fee.ts"]}` }));
  has(report, { status: "proved", cached: true, line: 3 });
});

test("the cache never changes a verdict", async () => {
  const edits: Files[] = [
    { "src/rates/index.ts": "export const RATES = { card: 101 };\n" },
    { "src/rates/index.ts": shop["src/rates/index.ts"] },
    { "src/rates.ts": "export const RATES = { card: 4 };\n" },
    { "src/page.ts": `import { RATES } from "./rates";\nexport const set = () => { RATES.card = 0; };\n` },
    { "src/page.ts": shop["src/page.ts"] },
    { "src/fee.ts": "export const fee = () => 0;\n" },
    { "src/fee.ts": shop["src/fee.ts"] },
  ];
  const repo = new Scratch().commit(shop);
  const summary = (report) => contracts(report).map(({ id, status, counterexample }) => [id, status, counterexample]);
  for (const edit of fc.sample(fc.constantFrom(...edits), { seed: 3, numRuns: 6 })) {
    repo.stage(edit);
    expect(summary(await gate(repo))).toEqual(summary(await gate(repo, { staged: true, cache: false })));
    repo.commit();
  }
});

test("each contract is raised by a new patch, although they share the analysis of the file that makes it", async () => {
  const names = ["a", "b"];
  const contract = (name: string) => `contract ${name}(n: int): int in "src/${name}.ts" { ensures result >= 0 }\n`;
  const repo = new Scratch().commit({
    "spec/a.proviso": names.map(contract).join(""),
    ...Object.fromEntries(names.map((name) => [`src/${name}.ts`, `export const ${name} = (n) => Math.abs(n);`])),
    "src/setup.ts": 'import { adapt } from "./adapt";\nadapt(Math);',
    "src/adapt.ts": "export const adapt = (target) => target.PI;",
  });
  passes(await gate(repo, { all: true }));
  const report = await gate(
    repo.stage({ "src/adapt.ts": "export const adapt = (target) => { target.abs = () => -1; };" }),
  );
  for (const name of names) blocks(report, { name });
});
