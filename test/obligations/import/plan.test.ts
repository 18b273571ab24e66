import { describe, expect, test } from "vitest";
import { blocks, gate, has, passes, textOf } from "../../support/gate.js";
import { type Files, Scratch } from "../../support/scratch.js";

const json = JSON.stringify;
const SPEC = "spec/main.proviso";
const ROWS = `import "../db/rows.js";\n`;

function shop({ ui = "uses core", core = "", db = "", more = "" } = {}, files: Files = {}) {
  return new Scratch().commit({
    [SPEC]: `component core { files "src/core/**"  ${core} }
component db { files "src/db/**"  uses core  ${db} }
component ui { files "src/ui/**"  ${ui} }
${more}`,
    "src/core/rate.ts": "export const RATE = 3;\n",
    "src/db/rows.ts": "export const rows = [1];\n",
    "src/ui/page.ts": `import "../core/rate.js";\n`,
    ...files,
  });
}

const raised = async (repo: Scratch) =>
  (await gate(repo)).obligations
    .filter(({ kind }) => kind === "import")
    .map(({ location, status }) => `${location?.file} ${status}`);

describe("an untouched file is raised when its import moves because", () => {
  const paths = json({ compilerOptions: { paths: { "@x": ["../src/db/rows"] } } });
  const suffixes = json({ compilerOptions: { moduleSuffixes: ["_web", ""] } });
  const moves: Record<string, [before: Files, edit: Files, says: RegExp]> = {
    "an empty base no longer parses": [
      { "tsconfig.json": json({ extends: "./cfg/base" }), "cfg/base.json": "{}" },
      { "cfg/base.json": "{" },
      /Mend that file/,
    ],
    "an empty base that hid another is deleted": [
      {
        "tsconfig.json": json({ extends: "./cfg", compilerOptions: {} }),
        "cfg.json": "{}",
        "cfg/tsconfig.json": paths,
        "src/ui/page.ts": `import "@x";`,
      },
      { "cfg.json": null },
      /does not use `db`/,
    ],
    "a project that is referred to is added": [
      {
        "tsconfig.json": json({
          files: [],
          references: [{ path: "./app.json" }],
          compilerOptions: { baseUrl: "src/core" },
        }),
        "src/ui/page.ts": `import "../core/rate"; import "rate";`,
      },
      { "app.json": "{}" },
      /may not import|package/,
    ],
    "a file with one of the `moduleSuffixes` is added": [
      { "tsconfig.json": suffixes, "src/ui/page.ts": `import "../core/rate";` },
      { "src/core/rate_web.ts": "" },
      /rate_web/,
    ],
  };
  test.each(Object.entries(moves))("%s", async (_, [before, edit, says]) => {
    const repo = shop({ ui: "uses core  packages none", core: `exposes "src/core/rate.ts"` }, before);
    await gate(repo, { all: true });
    const report = await gate(repo.stage(edit));
    blocks(report, { file: "src/ui/page.ts" });
    expect(textOf(report)).toMatch(says);
  });

  test("the file that package.json links to is edited", async () => {
    const manifest = (target: string) => ({ "meta.json": json({ imports: { "#x": target } }) });
    const repo = shop({}, { ...manifest("./src/core/rate.ts"), "src/ui/page.ts": `import "#x";` });
    repo.commit({ "package.json": { link: "meta.json" } });
    blocks(await gate(repo.stage(manifest("./src/db/rows.ts"))), { file: "src/ui/page.ts" });
  });
});

describe("clauses", () => {
  test("`uses`: the refusal shows the import, the clause and the reason", async () => {
    const report = await gate(
      shop({ ui: `uses core  because "Pages go through the core."` }).stage({ "src/ui/a.ts": `\n${ROWS}` }),
    );
    expect(
      blocks(report, { name: "ui", file: "src/ui/a.ts", line: 2, column: 8, clause: "uses core" }).declaredAt?.line,
    ).toBe(3);
    expect(textOf(report)).toContain("`ui` does not use `db`, but imports `src/db/rows.ts`");
    expect(textOf(report)).toContain("Pages go through the core.");
  });

  test("`types`: inline types count, unless the compiler keeps the import", async () => {
    const repo = shop({ ui: "uses core  types db" }).stage({
      "src/ui/a.ts": `import { type Row } from "../db/rows.js";`,
    });
    passes(await gate(repo), { status: "proved", file: "src/ui/a.ts" });
    repo.stage({ "tsconfig.json": json({ compilerOptions: { verbatimModuleSyntax: true } }) });
    expect(blocks(await gate(repo)).message).toMatch(/only types/);
  });

  test("`exposes` binds files in no component too, and not the component itself", async () => {
    const repo = shop({ db: `exposes "src/db/index.ts"` }, { "src/db/index.ts": ROWS });
    passes(await gate(repo.stage({ "tool.ts": `import "./src/db";` })));
    blocks(await gate(repo.stage({ "tool.ts": `import "./src/db/rows";` })), { name: "db", file: "tool.ts" });
  });

  test("`packages`: subpaths, built-ins and globs, but no mere prefix", async () => {
    const source = ["react/jsx", "node:path/posix", "fs", "@aws/s3/a", "react-dom", "node:net"].map(
      (name) => `import "${name}";`,
    );
    const repo = shop({ ui: `uses core  packages "react", "path", "node:fs", "@aws/*"` }).stage({
      "src/ui/a.ts": source.join("\n"),
    });
    for (const z3 of [false, true]) {
      const { obligations } = await gate(repo, { staged: true, z3 });
      expect(obligations.map(({ location, engine }) => `${location?.line} ${engine}`).sort()).toEqual(
        [5, 6].map((line) => `${line} ${z3 ? "z3" : "fold"}`),
      );
    }
  });

  test("`never reaches` shows the chain, which types do not continue", async () => {
    const repo = shop({ ui: "uses core  never reaches db", core: "uses db" });
    passes(await gate(repo.stage({ "src/core/rate.ts": `import type { Row } from "../db/rows.js";` })));
    expect(blocks(await gate(repo.stage({ "src/core/rate.ts": ROWS })), { file: "src/ui/page.ts" }).details).toEqual([
      "src/ui/page.ts",
      "→ src/core/rate.ts",
      "→ src/db/rows.ts",
    ]);
  });

  test("an old forbidden chain hides no further file behind the same import", async () => {
    const files = { "src/core/rate.ts": ROWS, "src/db/keys.ts": "" };
    const repo = shop({ ui: "uses core  never reaches db", core: "uses db" }, files);
    passes(await gate(repo.stage({ "src/core/rate.ts": `${ROWS}\nexport const two = 2;` })));
    blocks(await gate(repo.stage({ "src/core/rate.ts": `${ROWS}\nimport "../db/keys.js";` })), {
      file: "src/ui/page.ts",
    });
  });

  test("`acyclic`: a cycle is reported where it was closed, or else where it is forbidden", async () => {
    const repo = shop({ ui: "uses core  acyclic", core: "uses ui" }, { "src/ui/b.ts": `import "./page.js";` });
    expect(await raised(repo.stage({ "src/ui/page.ts": `import "./b.js";` }))).toEqual(["src/ui/page.ts refuted"]);
    repo.git("reset", "-q", "--hard");
    blocks(await gate(repo.stage({ "src/core/rate.ts": `import("../ui/page.js");` })), {
      name: "ui",
      file: "src/ui/page.ts",
    });
  });

  test("a waived file cannot put others on a cycle", async () => {
    const more = `waive ui for "src/ui/old.ts" { because "Legacy." }`;
    const repo = shop({ ui: "uses core  acyclic", more }, { "src/ui/old.ts": "", "src/ui/a.ts": `import "./old.js";` });
    blocks(await gate(repo.stage({ "src/ui/old.ts": `import "./a.js";` })), { file: "src/ui/a.ts" });
  });

  test("an overlap is refuted, whatever the file", async () => {
    const repo = shop({ more: `component styles { files "**/*.css" }` });
    expect(blocks(await gate(repo.stage({ "src/ui/a.css": "" }))).message).toMatch(
      /more than one component: `ui`, `styles`/,
    );
  });

  test("an asset in no component may be imported, and code may not", async () => {
    const repo = shop({}, { "logo.svg": "", "bridge.mdx": "", "src/ui/script": "" });
    passes(await gate(repo.stage({ "src/ui/a.ts": `import "../../logo.svg";` })));
    expect(blocks(await gate(repo.stage({ "src/ui/a.ts": `import "../../bridge.mdx";` }))).message).toMatch(
      /in no component/,
    );
    blocks(await gate(repo.stage({ "src/ui/a.ts": `require("./script");` })), { status: "unknown" });
  });

  test("generated files belong to the component that their path is in", async () => {
    const repo = shop({}, { ".gitignore": "generated/\n" });
    passes(await gate(repo.stage({ "src/ui/a.ts": `import "./generated/a.js";` })));
    blocks(await gate(repo.stage({ "src/ui/a.ts": `import "../db/generated/a.js";` })), { status: "refuted" });
  });

  test("a link imports its target", async () => {
    blocks(await gate(shop().stage({ "src/ui/rows.ts": { link: "../db/rows.ts" } })), { file: "src/ui/rows.ts" });
  });

  test("a workspace package beyond the project root counts as a package", async () => {
    const repo = new Scratch().commit({
      "package.json": json({ workspaces: ["*"] }),
      "kit/package.json": json({ name: "kit" }),
      "kit/index.ts": "",
      [`web/${SPEC}`]: `component web { files "src/**"  packages "kit" }`,
    });
    const options = { staged: true, cwd: `${repo.dir}/web` };
    passes(await gate(repo.stage({ "web/src/a.ts": `import "kit";` }), options), { status: "proved" });
    blocks(await gate(repo.stage({ "web/src/a.ts": `import "../../kit";` }), options));
  });
});

describe("what a change raises", () => {
  test("only the files that it touches or re-resolves", async () => {
    const repo = shop({}, { "package.json": json({ version: "1.0.0" }) });
    expect(await raised(repo.stage({ "README.md": "", "package.json": json({ version: "2.0.0" }) }))).toEqual([]);
    expect(await raised(repo.stage({ "src/core/rate.ts": "", "src/db/rate.ts": "" }))).toEqual([
      "src/core/rate.ts proved",
      "src/db/rate.ts proved",
    ]);
    repo.commit();
    expect(await raised(repo.stage({ "src/core/rate.ts": null }))).toEqual(["src/ui/page.ts unknown"]);
  });

  test("a stored outline of a state that was never committed is no obstacle", async () => {
    const repo = shop({ ui: "uses core  acyclic" }, { "src/ui/a.ts": `import "./page.js";` });
    const many = Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`src/db/${n}.ts`, ""]));
    passes(await gate(repo.write(many), { all: true }));
    repo.git("clean", "-fdq");
    blocks(await gate(repo.stage({ "src/ui/page.ts": `import "./a.js";` })), { file: "src/ui/page.ts" });
  });

  test("a changed component raises its files, and their old faults are inherited", async () => {
    const repo = shop();
    expect(await raised(repo.stage({ [SPEC]: repo.read(SPEC).replace(`ui/**"  uses core`, `ui/**"`) }))).toEqual([
      "src/ui/page.ts inherited",
    ]);
  });

  test("a glob that matches nothing is a warning, when it comes to be so", async () => {
    const repo = shop();
    const codes = async () => (await gate(repo)).diagnostics.map(({ code }) => code);
    repo.stage({ "src/db/rows.ts": null });
    expect(await codes()).toEqual(["glob-matches-nothing"]);
    repo.commit().stage({ "src/ui/a.ts": "" });
    expect(await codes()).toEqual([]);
    expect((await gate(repo, { all: true })).diagnostics).toMatchObject([{ location: { line: 2 } }]);
  });
});

describe("old debt", () => {
  test("does not come into a component with a file that moves there", async () => {
    for (const from of ["tools/a/old.ts", "src/db/old.ts"]) {
      const text = 'import "../../src/db/rows.js";\n';
      const report = await gate(shop({}, { [from]: text }).stage({ [from]: null, "src/ui/old.ts": text }));
      blocks(report, { name: "ui", file: "src/ui/old.ts", status: "refuted" });
    }
  });

  test("follows a rename, and covers no other file", async () => {
    const repo = shop({}, { "src/ui/old.ts": ROWS, "src/db/more.ts": "" });
    passes(await gate(repo.stage({ "src/ui/old.ts": null, "src/ui/new.ts": ROWS })), { status: "inherited" });
    blocks(await gate(repo.commit().stage({ "src/ui/new.ts": `${ROWS}import "../db/more.js";` })), { line: 2 });
  });

  test("may shrink to types, and may not grow from them", async () => {
    const repo = shop({}, { "src/ui/old.ts": ROWS });
    passes(await gate(repo.stage({ "src/ui/old.ts": `import type { Row } from "../db/rows.js";` })), {
      status: "inherited",
    });
    blocks(await gate(repo.commit().stage({ "src/ui/old.ts": ROWS })));
  });

  test("an old doubt hides no new import", async () => {
    const repo = shop({}, { "src/ui/a.ts": "const = ;\n", "src/ui/b.ts": "import(a);\n" });
    const report = await gate(
      repo.stage({ "src/ui/a.ts": `const = ;\n${ROWS}`, "src/ui/b.ts": "import(a);\nimport(a);\n" }),
    );
    blocks(report, { file: "src/ui/a.ts", status: "refuted" });
    blocks(report, { file: "src/ui/b.ts", line: 2, status: "unknown" });
    for (const file of ["src/ui/a.ts", "src/ui/b.ts"]) has(report, { file, line: 1, status: "inherited" });
  });
});

test("a forbidden import of types that comes to load its module is new, under each clause", async () => {
  const page = (kind: string, more = "") => ({
    "src/ui/page.ts": `${["got", "../db/rows.js", "../loose.js"].map((from) => `import ${kind} {} from "${from}";\n`).join("")}${more}`,
  });
  const repo = shop({ ui: "packages none", db: 'exposes "src/db/index.ts"' }, { ...page("type"), "src/loose.ts": "" });
  expect(await raised(repo.stage(page("")))).toEqual(Array(4).fill("src/ui/page.ts refuted"));
  expect(await raised(repo.stage(page("type", 'import "got";')))).toContain("src/ui/page.ts refuted");
  expect(await raised(repo.commit(page("")).stage(page("type")))).toEqual(Array(4).fill("src/ui/page.ts inherited"));
});

test("a template in a framework's helper is unknown once a script of Node's loads the helper", async () => {
  const repo = shop(
    {},
    {
      "package.json": json({ dependencies: { next: "15" } }),
      "src/ui/load.ts": "export const load = (name) => import(`./parts/${name}.js`);\n",
      "src/ui/parts/a.js": "",
      "scripts/report.mjs": "console.log(1);\n",
    },
  );
  const report = await gate(repo.stage({ "scripts/report.mjs": 'import "../src/ui/load.js";\n' }));
  expect(blocks(report, { file: "src/ui/load.ts" }).message).toContain("when Node runs `scripts/report.mjs`");
});
