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

const json = (data: object) => JSON.stringify(data, null, 2);
const manifest = (data: object) => ({ "package.json": json(data) });
const scripts = (table: object) => manifest({ scripts: table });
const jest = (coverageThreshold: object) => manifest({ jest: { coverageThreshold } });
const vite = (lines: number, port = 80) => ({
  "vite.config.ts": `const bar = { lines: ${lines} };\nexport default defineConfig(() => ({ server: { port: ${port} }, test: { coverage: { thresholds: bar } } }));`,
});
const codecov = (settings: string) => ({
  ".github/codecov.yml": `coverage: { status: { project: { default: { ${settings} } } } }`,
});
const suppressed = (file: string, count: number) => ({
  "eslint-suppressions.json": json({ [file]: { "no-undef": { count } } }),
});
const CODE = { "src/a.js": "export const first = 1;\n" };
const WORKSPACE = { ...scripts({ test: "pnpm -r unit" }), "p/package.json": json({ scripts: { unit: "vitest" } }) };

test.each([
  ["embedded-settings", jest({ global: { lines: 80 } }), jest({ global: { lines: 5 } })],
  ["embedded-settings", jest({ global: { lines: 80 } }), manifest({})],
  ["embedded-settings", jest({ global: { lines: 80 } }), jest({ global: { lines: 80 }, "./src/": { lines: 1 } })],
  ["embedded-settings", manifest({ c8: { lines: 80 } }), manifest({ c8: { lines: 80, exclude: ["src"] } })],
  [
    "embedded-settings",
    manifest({ "lint-staged": { "*.js": "eslint" } }),
    manifest({ "lint-staged": { "*.js": "true" } }),
  ],
  ["embedded-settings", vite(80), vite(5)],
  ["embedded-settings", codecov("target: 80%"), codecov("target: 5%")],
  ["embedded-settings", codecov("target: 80%"), codecov("target: 80%, informational: true")],
  ["embedded-settings", codecov("threshold: 1%"), codecov("threshold: 50%")],
  [
    "bun-coverage",
    { "bunfig.toml": "[test]\ncoverageThreshold = 0.9\n" },
    { "bunfig.toml": "[test]\ncoverageThreshold = 0.1\n" },
  ],
  ["bulk-suppressions", suppressed("a.js", 1), suppressed("a.js", 2)],
  ["bulk-suppressions", suppressed("a.js", 1), suppressed("b.js", 1)],
  ["called-scripts", scripts({ test: "run-s test:*", "test:a": "vitest" }), scripts({ test: "run-s test:*" })],
  [
    "called-scripts",
    scripts({ lint: "yarn a", a: "npm run b", b: "eslint" }),
    scripts({ lint: "yarn a", a: "npm run b", b: "true" }),
  ],
  ["called-scripts", scripts({ test: "vitest", pretest: "tsc" }), scripts({ test: "vitest", pretest: "true" })],
  ["called-scripts", { ...scripts({ test: "./ci/test.sh" }), "ci/test.sh": "vitest\n" }, { "ci/test.sh": "true\n" }],
  [
    "called-scripts",
    { ...scripts({ lint: "sh a.sh" }), "a.sh": "node --x b.mjs\n", "b.mjs": "run();" },
    { "b.mjs": "" },
  ],
  ["called-scripts", scripts({ test: "vitest" }), scripts({ test: "vitest", pretest: "rm -r test" })],
  [
    "called-scripts",
    scripts({ test: "a", x: "b" }),
    { "package.json": scripts({ test: "a", x: "b" })["package.json"].replace('"x"', '"test"') },
  ],
  ["called-scripts", WORKSPACE, { "p/package.json": json({ scripts: { unit: "true" } }) }],
  ["overrides", { ...CODE, ".eslintrc.json": "{}" }, { "src/.eslintrc.json": "{}" }],
  [
    "overrides",
    { ...CODE, "biome.json": "{}" },
    { "src/a.js": null, "new/a.js": CODE["src/a.js"], "new/biome.json": "[]" },
  ],
  ["overrides", vite(80), { "vitest.config.ts": "" }],
  ["overrides", manifest({ c8: { lines: 80 } }), { ".c8rc.json": "{}" }],
  ["overrides", { CODEOWNERS: "* @ada" }, { ".github/CODEOWNERS": "" }],
  ["overrides", { ".claude/settings.json": "{}" }, { ".claude/settings.local.json": "[]" }],
  ["skipped-tests", {}, { "a.spec.ts": 'test.skip(true, "later");\n' }],
  ["skipped-tests", {}, { "a.spec.ts": "test.skip();\n" }],
  ["skipped-tests", {}, { "a.spec.ts": "test.skip(title, async () => {\n});\n" }],
  ["skipped-tests", {}, { "a.spec.ts": 'test.skip(isMobile, "no keys");\ntest.skip("a", run);\n' }],
  [
    undefined,
    {},
    { "a.spec.ts": 'test.skip(browserName === "webkit", "no clipboard");\ntest.fixme(!!process.env.CI);\n' },
  ],
  [undefined, {}, { "a.spec.ts": "test.skip(\n  ({ isMobile }) => isMobile,\n  'no keys',\n);\n" }],
  [undefined, jest({ global: { lines: 80 } }), jest({ global: { lines: 90, branches: 50 } })],
  [undefined, manifest({}), jest({ global: { lines: 80 } })],
  [undefined, vite(80), vite(90, 8080)],
  [undefined, codecov("target: 80%"), codecov("target: 90%")],
  [undefined, suppressed("a.js", 2), suppressed("a.js", 1)],
  [
    undefined,
    { ...CODE, ...suppressed("src/a.js", 2) },
    { "src/a.js": null, "b.js": CODE["src/a.js"], ...suppressed("b.js", 2) },
  ],
  [
    undefined,
    scripts({ test: "npm run build", build: "a", dev: "a" }),
    scripts({ test: "npm run build", build: "b", dev: "b" }),
  ],
  [
    undefined,
    { ...scripts({ test: "node test/all.js", lint: "eslint src/a.js" }), ...CODE, "test/all.js": "" },
    { "test/all.js": "1", "src/a.js": "" },
  ],
  [undefined, { ...CODE, "vitest.config.ts": "" }, { "src/vitest.config.ts": "1", "src/a.test.ts": "2" }],
  ["overrides", { "src/a.test.ts": "2", "vitest.config.ts": "" }, { "src/vitest.config.ts": "1" }],
  [undefined, { "tsconfig.json": "{}" }, { "new/tsconfig.json": "[]", "new/a.ts": "" }],
])("baseline-%s judges %j against %j", async (name, before, edits) => {
  const { failures } = await judged("rule", { [SPEC]: 'use "proviso:baseline"', ...before }, { ...edits });
  expect(failures.map(({ name, status }) => `${name} ${status}`)).toEqual(
    name ? [`baseline-${name} needs-approval`] : [],
  );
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

test.each(["/* node:coverage ignore next */", "// @vue-ignore"])(
  "baseline takes %s for a suppression",
  async (line) => {
    expect(await stoppedBy('use "proviso:baseline"', { "src/new.ts": `${line}\n` })).toEqual([
      "baseline-suppressions needs-approval",
    ]);
  },
);
