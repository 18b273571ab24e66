import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ImportChange } from "../../../src/code/imports/affected.js";
import { importsOf } from "../../../src/code/imports/graph.js";
import { memoryCache } from "../../../src/repo/cache.js";
import { linked, snapshotOf } from "../../support/memory.js";

type Files = Record<string, string | Uint8Array>;
const json = JSON.stringify;
const needs = (...names: string[]) => ({
  "package.json": json({ dependencies: Object.fromEntries(names.map((name) => [name, "*"])) }),
});
const ROWS = "src/db/rows.ts";

/** What each import of the file leads to, or why that is not known. */
async function importsIn(files: Files, file: string, source: string) {
  const [facts] = await importsOf(snapshotOf({ [ROWS]: "", ...files, [file]: source }), memoryCache(), [file]);
  expect(facts.fault).toBeUndefined();
  return facts.imports.map(({ targets, problem, doubt, computed }) =>
    computed ? "computed" : (problem ?? doubt ?? targets.map(({ name }) => name).join(" + ")),
  );
}
const leadsTo = async (files: Files, specifier: string, file = "src/ui/a.ts") =>
  (await importsIn(files, file, `import "${specifier}";`))[0];

describe("an alias is read from", () => {
  const path = `import path, { resolve } from "node:path"; import { fileURLToPath } from "node:url";\n`;
  const vite = (alias: string, before = "") => ({
    "vite.config.ts": `${path}${before}\nexport default defineConfig(({ mode }) => ({ resolve: { alias: ${alias} } }));`,
  });
  const configs: Record<string, Files> = {
    "Vite, by path.resolve": vite(`{ "@db": path.resolve(__dirname, "src/db") }`),
    "Vite, by a URL": vite(`{ "@db": fileURLToPath(new URL("./src/db", import.meta.url)) }`),
    "Vite, from the root": vite(`{ "@db/": "/src/db/" }`),
    "Vite, as a list": vite(`[{ find: /^@db\\/(.*)/, replacement: resolve("src/db/$1") }]`),
    "Vite, through a helper": vite(
      "all",
      'const at = (p: string) => resolve(process.cwd(), `src/${p}`); const all = { "@db": at("db") };',
    ),
    "Vite, from another file": {
      ...vite("{ ...shared }", `import { shared } from "./tools/aliases";`),
      "tools/aliases.ts": `${path}export const shared = { "@db": path.join(import.meta.dirname, "../src/db") };`,
    },
    webpack: {
      "config/webpack.prod.js": `const { join } = require("path"); module.exports = { resolve: { alias: { "@db": join(__dirname, "../src/db") } } };`,
    },
    "Next.js": {
      "next.config.js": `module.exports = { webpack(config) { config.resolve.alias["@db"] = __dirname + "/src/db"; return config; } };`,
    },
    "webpack-chain": {
      "vue.config.js": `module.exports = { chainWebpack: (c) => c.resolve.alias.set("a", "b").set("@db", __dirname + "/src/db") };`,
    },
    Babel: {
      "babel.config.js": `module.exports = () => ({ plugins: [["module-resolver", { alias: { "^@db/(.+)": "./src/db/\\\\1" } }]] });`,
    },
    ".babelrc": {
      ".babelrc": `// ours\n${json({ plugins: [["module-resolver", { alias: { "@db": "./src/db" } }]] })}`,
    },
    SvelteKit: { "svelte.config.js": `export default { kit: { alias: { "@db/*": "src/db/*" } } };` },
    Nuxt: { ...needs("nuxt"), "nuxt.config.ts": `export default defineNuxtConfig({ alias: { "@db": "~~/src/db" } });` },
    Parcel: { "package.json": json({ alias: { "@db": "./src/db" } }) },
    "deno.jsonc": { "deno.jsonc": `{ "imports": { "@db/": "./src/db/", }, }` },
    "an import map": {
      "deno.json": json({ importMap: "./src/map.json" }),
      "src/map.json": json({ imports: { "@db/": "./db/" } }),
    },
    "an import map's scope": {
      "deno.json": json({ imports: { "@db/": "./src/ui/" }, scopes: { "./src/ui/": { "@db/": "./src/db/" } } }),
    },
    "a Deno workspace": {
      "deno.json": json({ workspace: ["./src/db"] }),
      "src/db/deno.json": json({ name: "@db/rows", exports: "./rows.ts" }),
    },
  };

  test.each(Object.entries(configs))("%s, however the file was saved", async (_, files) => {
    expect(await leadsTo(files, "@db/rows")).toBe(ROWS);
    const saved = Object.entries(files).map(([name, text]) => [
      name,
      Buffer.from(`\ufeff${text}`.replaceAll("\n", "\r\n"), "utf16le"),
    ]);
    expect(await leadsTo(Object.fromEntries(saved), "@db/rows")).toBe(ROWS);
  });

  test("every branch of a condition, and the tsconfig beside it", async () => {
    const files = { ...vite(`{ x: mode ? "/src/db/rows" : "/src/b" }`), "src/b.ts": "", "src/c.ts": "" };
    const tsconfig = json({ compilerOptions: { paths: { x: ["./src/c"] } } });
    expect(await leadsTo({ ...files, "tsconfig.json": tsconfig }, "x")).toBe(`src/c.ts + ${ROWS} + src/b.ts`);
  });

  test("a bundler, even where it hides a declared package, but not from Vitest's settings", async () => {
    expect(await leadsTo({ ...needs("pg"), ...vite(`{ pg: "/src/db/rows" }`) }, "pg")).toBe(ROWS);
    const doubles = { "vite.config.ts": `export default { test: { alias: { pg: "/src/db/rows" } } };` };
    expect(await leadsTo({ ...needs("pg"), ...doubles }, "pg")).toBe("pg");
  });

  test("no configuration that has to be run; that is named, and a tsconfig can stand in", async () => {
    expect(await leadsTo(vite(`{ "@db": lookUp() }`), "@db/rows")).toMatch(/alias that `vite.config.ts:3` sets/);
    const computed = { ...vite("fromFolders()"), "yarn.lock": `"@db/rows@1":\n` };
    expect(await leadsTo(computed, "@db/rows")).toMatch(/may be an alias that `vite.config.ts:3` sets/);
    const tsconfig = json({ compilerOptions: { paths: { "@db/*": ["./src/db/*"] } } });
    expect(await leadsTo({ ...vite(`{ "@db": lookUp() }`), "tsconfig.json": tsconfig }, "@db/rows")).toBe(ROWS);
  });

  test("a configuration that refers to itself, without running away", async () => {
    const loop = vite(
      "{ ...a, x: b }",
      "const a = { ...a, ...a }; const b = c ? b + b : f(b); function f(y) { return f(y) }",
    );
    expect(await leadsTo(loop, "x")).toMatch(/cannot be read without running it/);
  });
});

test("a bare name is a package only if something says so", async () => {
  expect(await leadsTo(needs(), "utils/a")).toMatch(/neither a package that a package.json declares/);
  expect(await leadsTo(needs("@types/utils"), "utils/a")).toBe("utils/a");
  const lockfiles = {
    "package-lock.json": `{ "packages": {\n    "node_modules/utils": {} } }`,
    "pnpm-lock.yaml": "packages:\n\n  utils@1.0.0:\n",
    "yarn.lock": `"utils@npm:^1":\n`,
    "bun.lock": `{\n  "packages": {\n    "utils": ["utils@1"]`,
  };
  for (const [name, text] of Object.entries(lockfiles)) {
    expect(await leadsTo({ [name]: text }, "utils/a")).toBe("utils/a");
    expect(await leadsTo({ [name]: text }, "util2")).toMatch(/neither/);
  }
});

test("Deno's packages lose their versions", async () => {
  const imports = {
    "@std/path": "jsr:@std/path@^1",
    pay: "npm:stripe@12",
    "$fresh/": "https://deno.land/x/fresh@1.6/",
  };
  const source = `import "jsr:@std/fs@^1/copy"; import "@std/path/join"; import "pay"; import "$fresh/server.ts";`;
  expect(await importsIn({ "deno.json": json({ imports }) }, "a.ts", source)).toEqual([
    "jsr:@std/fs/copy",
    "jsr:@std/path/join",
    "stripe",
    "$fresh/server.ts",
  ]);
});

test("React Native loads a platform's file and a density's image", async () => {
  const files = { "a.js": "", "a.web.js": "", "logo@2x.png": "", "logo@3x.ios.png": "" };
  expect(await leadsTo({ ...files, ...needs("expo") }, "./a", "b.js")).toBe("a.js + a.web.js");
  expect(await leadsTo(files, "./a", "b.js")).toBe("a.js");
  expect(await leadsTo({ ...files, "a.ios.tsx": "" }, "./a", "b.js")).toBe("a.js + a.ios.tsx + a.web.js");
  expect(await leadsTo(files, "./logo.png", "b.js")).toBe("logo@2x.png + logo@3x.ios.png");
});

describe("an import by pattern", () => {
  const files = { "src/ui/l/en.json": "", "src/ui/l/de.ts": "", "src/ui/l/old/fr.json": "" };
  const page = { "index.html": "" };
  const alias = { "tsconfig.json": json({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }) };
  test.each([
    ["vite", "import(`./l/${a}.json`)", "src/ui/l/en.json"],
    ["vite", "import(`@/${a}/rows`)", ROWS],
    ["webpack", 'require("./l/" + a + ".json")', "src/ui/l/en.json + src/ui/l/old/fr.json"],
    ["webpack", "require.context('./l', false, /\\.ts$/)", "src/ui/l/de.ts"],
    ["vite", 'import.meta.glob(["./l/**/*.{json,ts}", "!**/en.*", "!./l/old/*"])', "src/ui/l/de.ts"],
    ["vite", 'import.meta.glob("/src/*/r[a-z]ws.ts")', ROWS],
    ["vite", "import(`vite/locale/${a}.js`)", "vite/locale"],
    ["vite", 'import.meta.glob("./l/*.md")', undefined],
    ["express", "import(`./l/${a}.json`)", "computed"],
    ["vite", "import(/* @vite-ignore */ `./l/${a}.json`)", "computed"],
    ["vite", "import(`./l/${a}/../../../db/rows.ts`)", "computed"],
    ["vite", "import(`${a}/rows.ts`)", "computed"],
    ["vite", 'import.meta.glob("./*.ts", { base: "../db" })', "computed"],
  ])("under %s: %s", async (tool, source, expected) => {
    expect((await importsIn({ ...files, ...alias, ...page, ...needs(tool) }, "src/ui/a.ts", source))[0]).toBe(expected);
  });

  const SCRIPT = "import(`./l/${a}.js`)";
  const LOADS = 'import "../lib/a.js";';
  const SHARED = { "src/x.js": 'import "./y.js";', "src/y.js": LOADS };
  const DATA = "import(`./l/${a}.json`)";
  test.each([
    ["a library that only builds with it", ["vite"], "src", SCRIPT, {}, false],
    ["a page's sources", ["vite"], "src", SCRIPT, page, true],
    ["a server beside the page", ["vite"], "server", DATA, page, false],
    ["sources that a server shares", ["vite", "express"], "src", DATA, page, false],
    ["a component there", ["vite", "express"], "src", "import(`./l/${a}.vue`)", {}, true],
    ["JSON that Node would refuse", ["vite"], "src", DATA, {}, true],
    ["JSON with attributes", ["vite"], "src", 'import(`./l/${a}.json`, { with: { type: "json" } })', {}, false],
    ["JSON that is required", ["webpack"], "src", "require(`./l/${a}.json`)", {}, false],
    ["a framework's helper", ["next"], "lib", SCRIPT, {}, true],
    ["a framework's route", ["next", "express"], "app/jobs", SCRIPT, {}, true],
    ["a script beside a framework", ["next"], "scripts", SCRIPT, {}, false],
    ["a helper that a script loads", ["next"], "lib", SCRIPT, { "scripts/x.mjs": LOADS }, false],
    ["one that a file without exports loads", ["next"], "lib", SCRIPT, { "tools/x.js": LOADS }, false],
    [
      "one that a command reaches",
      ["next"],
      "lib",
      SCRIPT,
      { ...SHARED, Dockerfile: 'CMD ["node", "src/x.js"]' },
      false,
    ],
    ["one that only the application loads", ["next"], "lib", SCRIPT, SHARED, true],
    ["one that a test loads", ["next"], "lib", SCRIPT, { "scripts/x.test.js": LOADS }, true],
    ["one whose types a script uses", ["next"], "lib", SCRIPT, { "bin/x.ts": 'import type {} from "../lib/a"' }, true],
    ["Nuxt's server", ["nuxt"], "server/api", SCRIPT, {}, false],
    ["a package below the root's bundler", ["vite"], "api/src", DATA, { "api/package.json": "{}" }, false],
  ])("a template is bounded only where a bundler loads it: %s", async (_, tools, folder, source, more, isBounded) => {
    const loaded = Object.fromEntries(["js", "json", "vue"].map((ending) => [`${folder}/l/en.${ending}`, ""]));
    const [found] = await importsIn({ ...loaded, ...more, ...needs(...tools) }, `${folder}/a.ts`, source);
    expect(found).toEqual(isBounded ? expect.stringContaining(`${folder}/l/en.`) : "computed");
  });
});

test("a pattern is followed through a link to a folder", async () => {
  const files = snapshotOf({ [ROWS]: "", "src/ui/a.ts": `import.meta.glob("./parts/*/*.ts")` });
  const state = linked(files, { "src/ui/parts/db": "../../db", "src/ui/parts/self": "." });
  const [{ imports }] = await importsOf(state, memoryCache(), ["src/ui/a.ts"]);
  expect(imports[0].targets).toEqual([{ kind: "file", name: ROWS }]);
});

test("Astro: the front matter, bundled scripts and expressions", async () => {
  const source = `---
import "./a";
const rows = await load<Row>("---");
if (!rows) return Astro.redirect("/");
---
<p>Don't import("./no") here</p>
<!-- <script>import "./no"</script> -->
{rows && <p>It's <script>import "./b"; let n: number;</script></p>}
<script is:inline>import("./no")</script>
<script src="./c"></script>
<img src={import("./d")} />`;
  const files = { "a.ts": "", "b.ts": "", "c.ts": "", "d.ts": "" };
  expect(await importsIn(files, "p.astro", source)).toEqual(Object.keys(files));
  expect(await importsIn(files, "p.astro", source.replaceAll("\n", "\r\n"))).toEqual(Object.keys(files));
});

test("MDX: blocks and expressions, but not prose or quoted code", async () => {
  const source = `---
layout: ./a.ts
---
import B from "./b"
export const meta = {

  load: () => import("./c"),
}

It is
import ant to require (some) \`{import("./no")}\`.

\`\`\`\`md
\`\`\`js
import "./no"
\`\`\`

import "./no"
\`\`\`\`
import "./d"

<img src={require("./e")} />
`;
  const files = { "a.ts": "", "b.ts": "", "c.ts": "", "d.ts": "", "e.ts": "" };
  expect(await importsIn(files, "p.mdx", source)).toEqual(Object.keys(files));
  expect(await importsIn(files, "p.mdx", source.replaceAll("\n", "\r"))).toEqual(Object.keys(files));
  expect(await importsIn(files, "p.mdx", source.replaceAll("\n", "\r\n"))).toEqual(Object.keys(files));
});

test("any text is scanned as Astro or MDX without a crash", async () => {
  const piece = fc.constantFrom(
    "---",
    "\n",
    "\n\n",
    "{",
    "}",
    "<script>",
    "</script>",
    "<script",
    "`",
    "```",
    "import ",
    "import(",
    '"a"',
    "<!--",
  );
  const scans = fc.asyncProperty(fc.array(piece), fc.constantFrom("a.astro", "a.mdx"), async (pieces, file) => {
    const text = pieces.join("");
    const [{ imports }] = await importsOf(snapshotOf({ [file]: text }), memoryCache(), [file]);
    for (const { line } of imports) expect(line).toBeLessThanOrEqual(text.split("\n").length);
  });
  await fc.assert(scans, { seed: 18, numRuns: 200 });
});

describe("Nuxt imports automatically", () => {
  const config = (settings = "") => ({ "nuxt.config.ts": `export default defineNuxtConfig({ ${settings} });` });
  const app = {
    ...needs("nuxt"),
    ...config(),
    "app/composables/rows.ts": `export const useRows = 1; export type Row = 1; export * from "../more";`,
    "app/more.ts": "export function useMore() {}",
    "app/utils/to-text.ts": "export default () => 1;",
    "app/components/base/row/RowTable.client.vue": "",
    "server/utils/db.ts": "export const db = 1;",
    "layers/shop/nuxt.config.ts": "export default {};",
    "layers/shop/composables/cart.ts": "export const useCart = 1;",
  };
  const PAGE = "app/pages/p.vue";
  test.each([
    [
      "<script setup>useRows(); useMore(); useCart(); db</script>",
      ["app/composables/rows.ts", "app/composables/rows.ts", "layers/shop/composables/cart.ts"],
    ],
    [`<script setup lang="ts">let a: Row</script>`, ["app/composables/rows.ts"]],
    [`<script setup>import { toText as t } from "#imports"</script>`, ["#imports", "app/utils/to-text.ts"]],
    ["<template><lazy-base-row-table /></template>", ["app/components/base/row/RowTable.client.vue"]],
    ['<template><p :title="`a ${toText(1)}`" /></template>', ["app/utils/to-text.ts"]],
    [
      `<script setup>const toText = 1; (useRows) => useRows</script><template>{{ toText }} useRows {{ a.useCart }}</template>`,
      [],
    ],
    [`<template><p v-for="toText in { useRows: 'useCart' }">{{ toText }}</p></template>`, []],
  ])("%s", async (source, expected) => {
    expect(await importsIn(app, PAGE, source)).toEqual(expected);
  });

  test("in any folder of the application, and however a tag is written", async () => {
    const files = { ...app, "app/components/Logo.vue": "", "app/components/Header.vue": "" };
    const templates = [
      "<template><header><logo /></header></template>",
      `<template><component :is="resolveComponent('Logo')" /></template>`,
      `<template lang="pug">\nheader\n  Logo(:a="1")\n</template>`,
    ];
    for (const source of templates)
      expect(await importsIn(files, "app/pages/scripts/p.vue", source)).toEqual(["app/components/Logo.vue"]);
  });

  test("the names that the configuration lists", async () => {
    const listed = config(`imports: { presets: [{ from: "~~/src/db/rows", imports: ["a", { name: "b", as: "c" }] }] }`);
    expect(await importsIn({ ...app, ...listed }, "app/a.ts", "a; b; c")).toEqual([ROWS, ROWS]);
  });

  test("the server's own helpers on the server", async () => {
    expect(await importsIn(app, "server/api/a.ts", "db; useRows")).toEqual(["server/utils/db.ts"]);
  });

  test("from the folders that the configuration names, or says that it cannot tell", async () => {
    const settings = `imports: { dirs: ["../src/**"] }, components: [{ path: "~/components", pathPrefix: false, prefix: "My" }]`;
    const files = { ...app, ...config(settings), [ROWS]: "export const rows = 1;" };
    expect(await importsIn(files, PAGE, "<template><MyRowTable :a='rows' /></template>")).toEqual([
      "app/components/base/row/RowTable.client.vue",
      ROWS,
    ]);
    expect((await importsIn({ ...app, ...config("imports: { dirs: find() }") }, PAGE, ""))[0]).toMatch(
      /cannot be read/,
    );
  });
});

describe("an untouched file is raised when", () => {
  const nuxt = { ...needs("nuxt"), "nuxt.config.ts": "export default {};", "utils/a.ts": "" };
  const alias = (target: string) => `export const alias = { x: "${target}" };`;
  const vite = {
    "vite.config.js": `import { alias } from "./alias.js"; export default { resolve: { alias } };`,
    "b.ts": "",
  };
  test.each<[string, string, Files, Record<string, string | null>]>([
    [
      "a helper of the configuration changes",
      `import "x"`,
      { ...vite, "alias.js": alias("/b") },
      { "alias.js": alias(`/${ROWS}`) },
    ],
    ["a configuration is added", `import "x"`, { "alias.js": alias("/b"), "b.ts": "" }, vite],
    [
      "an import map changes",
      `import "x"`,
      { "deno.json": "{}" },
      { "deno.json": json({ imports: { x: `./${ROWS}` } }) },
    ],
    ["its package is no longer declared", `import "x"`, needs("x"), needs()],
    ["its package is no longer locked", `import "x"`, { "yarn.lock": "x@1:" }, { "yarn.lock": "" }],
    ["a file comes to match its pattern", `import.meta.glob("./src/**/*.js")`, {}, { "src/db/new.js": "" }],
    ["its bundler goes", "export default import(`./src/db/${a}.ts`)", needs("next"), needs()],
    ["a server comes", "export default import(`./src/db/${a}.ts`)", needs("next"), needs("next", "express")],
    [
      "a script comes to load it",
      "export default import(`./src/db/${a}.ts`)",
      needs("next"),
      { "bin/a.js": 'import "../page"' },
    ],
    ["a platform's file is added", `import "./src/db/rows"`, {}, { "src/db/rows.ios.ts": "" }],
    ["an image's last density goes", `import "./a.png"`, { "a@2x.png": "" }, { "a@2x.png": null }],
    ["a name that it uses comes to be exported", "useRows()", nuxt, { "utils/a.ts": "export const useRows = 1;" }],
  ])("%s", async (_, source, files, edits) => {
    const base = snapshotOf({ [ROWS]: "", "page.ts": source, ...files });
    const change = new ImportChange(base, base.with(new Map(Object.entries(edits))), memoryCache());
    expect(await change.importers()).toContain("page.ts");
  });
});
