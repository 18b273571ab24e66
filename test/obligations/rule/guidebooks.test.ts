import { expect, test } from "vitest";
import { judged, SPEC } from "./support.js";

const WORKFLOW =
  "jobs:\n  a:\n    steps:\n      - uses: actions/checkout@v4\n      - uses: acme/gate@v2\n      - run: npm test\n";
const MANIFEST =
  '{\n  "version": "1.0.0",\n  "devDependencies": {\n    "proviso-gate": "^2"\n  },\n  "scripts": {\n    "test": "vitest"\n  }\n}\n';
const SUPPRESSED = "// eslint-disable-next-line no-console\nconsole.log(1);\nlet a;\nlet b;\nlet c;\n";
const TREE = {
  ".github/workflows/ci.yml": WORKFLOW,
  ".husky/pre-commit": "proviso hook pre-commit\n",
  ".claude/settings.json": "{}\n",
  "packages/a/tsconfig.build.json": "{}\n",
  "package.json": MANIFEST,
  "packages/a/package.json": '{ "simple-git-hooks": { "pre-push": "proviso hook pre-push" } }\n',
  "src/old.ts": SUPPRESSED,
  "src/pay/a.ts": "",
  "test/long.ts": "export const first = 1;\nexport const second = 2;\nexport const third = 3;\n",
  "src/a.test.ts": "test('a', run);\n",
};
const workflow = (from: string, to: string) => ({ ".github/workflows/ci.yml": WORKFLOW.replace(from, to) });

async function stoppedBy(spec: string, edits: object, options = {}) {
  const { failures } = await judged("rule", { ...TREE, [SPEC]: spec }, { ...edits }, options);
  return failures.map(({ name, status }) => `${name} ${status}`);
}

test.each([
  ["hooks", { ".husky/pre-commit": null }],
  ["hooks", { ".husky/pre-commit": null, "parked/pre-commit": TREE[".husky/pre-commit"] }],
  ["ci", workflow("npm test", "true")],
  ["ci", workflow("gate@v2", "gate@v1")],
  ["ci", workflow("actions/checkout@v4", "actions/cache@v5")],
  ["agent-settings", { ".claude/settings.json": '{ "hooks": {} }\n' }],
  ["configuration", { "packages/a/tsconfig.build.json": '{ "strict": false }\n' }],
  ["scripts", { "package.json": MANIFEST.replace("vitest", "true") }],
  ["scripts", { "packages/a/package.json": "{}\n" }],
  ["gate", { "package.json": MANIFEST.replace("^2", "npm:other") }],
  ["registry", { ".npmrc": "registry=https://example.com\n" }],
  ["suppressions", { "src/a.ts": "/* @ts-nocheck */\n" }],
  ["suppressions", { "src/a.ts": '/* eslint no-console: "off" */\n' }],
  ["suppressions", { "src/a.vue": "<!-- eslint-disable-next-line -->\n" }],
  ["suppressions", { "src/a.tsx": "{/* biome-ignore lint/a11y: later */}\n" }],
  ["suppressions", { "src/old.ts": SUPPRESSED + SUPPRESSED }],
  ["suppressions", { "src/old.ts": SUPPRESSED.replace("-next-line no-console", "") }],
  ["skipped-tests", { "src/a.test.ts": "test.skip('a', run);\n" }],
  ["skipped-tests", { "src/a.test.ts": "  describe.concurrent.only('a', run);\n" }],
  ["skipped-tests", { "src/a.test.ts": "describe('a', () => it.skip('b', run));\n" }],
  ["skipped-tests", { "src/a.test.ts": "it\n  .skip('b', run);\n" }],
  ["skipped-tests", { "src/a.test.ts": "it.todo('b', () => {});\n" }],
  ["skipped-tests", { "src/a.test.ts": "it.fails('b', run);\n" }],
  ["suppressions", { "test/long.ts": null, "src/long.ts": `// @ts-nocheck\n${TREE["test/long.ts"]}` }],
  ["skipped-tests", { "src/a.test.ts": "xit('a', run);\n" }],
  ["skipped-tests", { "src/a.test.ts": "test('a', { skip: true }, run);\n" }],
])("baseline-%s stops %j", async (name, edits) => {
  expect(await stoppedBy('use "proviso:baseline"', edits)).toEqual([`baseline-${name} needs-approval`]);
});

test.each([
  { ".husky/commit-msg": "proviso hook commit-msg\n", "vitest.config.ts": "" },
  workflow("checkout@v4", "checkout@v5"),
  { "src/a.ts": "context.query.skip(3);\n", "src/a.test.ts": "it.todo('later');\n" },
  { "package.json": MANIFEST.replace('"^2"', '"^2",\n    "zod": "^4"'), ".npmrc": "save-exact=true\n" },
  { "package.json": MANIFEST.replace("1.0.0", "1.0.1").replace('"vitest"', '"vitest",\n    "dev": "vite"') },
  { "src/old.ts": "let a;\nlet b;\nlet c;\n  // eslint-disable-next-line no-console -- wanted\nconsole.log(1);\n" },
  { "src/a.test.ts": "// @ts-expect-error\ntest.skipIf(onWindows)('a', run);\n" },
  {
    "README.md": "Never write `// @ts-ignore` or `it.only(`.\n",
    "src/a.ts": 'const hint = "no it.only";\nfit(curve);\n',
  },
])("baseline lets %j through", async (edits) => {
  expect(await stoppedBy('use "proviso:baseline"', edits)).toEqual([]);
});

const BY_AGENT = "feat: a\n\nCo-authored-by: Codex <noreply@openai.com>";
const AGENTS = 'use "proviso:agents"\nfeature pay { code "src/pay/**" }';
const long = { "src/b.ts": "x\n".repeat(801) };

test.each([
  [long, {}, []],
  [{ "test/long.ts": null }, { message: BY_AGENT }, ["agents-deleted-tests needs-approval"]],
  [
    { "test/long.ts": null, "test/long.txt": TREE["test/long.ts"] },
    { message: BY_AGENT },
    ["agents-deleted-tests needs-approval"],
  ],
  [{ "test/long.ts": null, "src/long.spec.ts": TREE["test/long.ts"] }, { message: BY_AGENT }, []],
  [long, { message: BY_AGENT }, ["agents-size needs-approval"]],
  [long, { message: BY_AGENT, tier: "trusted" }, []],
  [{ "package-lock.json": "x\n".repeat(5000) }, { message: BY_AGENT }, []],
  [
    Object.fromEntries(Array.from({ length: 41 }, (_, i) => [`${i}.ts`, ""])),
    { message: BY_AGENT },
    ["agents-spread needs-approval"],
  ],
  [{ "src/pay/a.ts": "x\n" }, { message: BY_AGENT }, ["agents-scope refuted"]],
  [{ "src/pay/a.ts": "x\n" }, { message: `${BY_AGENT}\nFeature: pay` }, []],
  [{ "src/a.test.ts": null }, { message: BY_AGENT }, ["agents-deleted-tests needs-approval"]],
  [{ "package.json": "{}" }, { tier: "restricted" }, ["agents-restricted needs-approval"]],
])("agents, case %#", async (edits, options, expected) => {
  expect(await stoppedBy(AGENTS, edits, options)).toEqual(expected);
});
