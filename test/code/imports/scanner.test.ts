import fc from "fast-check";
import { ts } from "ts-morph";
import { describe, expect, test } from "vitest";
import { readInBulk } from "../../../src/code/imports/bulk-parser.js";
import { languageOf } from "../../../src/code/imports/scan.js";
import { MAX_SOURCE_BYTES, scanBytes } from "../../../src/code/imports/scan-files.js";

const scan = (text: string | Buffer, file = "a.ts") => scanBytes(Buffer.from(text), languageOf(file));

/** `t:` marks types alone, `i:` inline types and `?` a computed import. */
async function found(text: string, file?: string) {
  const { imports, fault } = await scan(text, file);
  expect(fault).toBeUndefined();
  return imports.map(({ specifier, types, computed }) =>
    computed ? "?" : `${types === "always" ? "t:" : types ? "i:" : ""}${specifier}`,
  );
}

describe("import forms", () => {
  test.each([
    [`import a, { type B } from "m";`, ["m"]],
    [`import type from "m";`, ["m"]],
    [`import type from from "m";`, ["t:m"]],
    [`import type, { type A } from "m";`, ["m"]],
    [`import /* a */ type /* b */ { A } from "m";`, ["t:m"]],
    [`import type {} from "m"; import {} from "n";`, ["t:m", "n"]],
    [`import { a } from "m"; export type { a };`, ["m"]],
    [`import { type A } from "m"; export { type B } from "n";`, ["i:m", "i:n"]],
    [`export {} from "m"; export type * from "n";`, ["m", "t:n"]],
    [`import defer * as a from "m"; import j from "n" with { type: "json" };`, ["m", "n"]],
    [`import "\\u006d";`, ["m"]],
    [`\\u0072equire("m");`, ["m"]],
    [`(require as any)("m"); (0, require)("n"); require?.("o"); module["require"]("p");`, ["m", "n", "o", "p"]],
    [`import { createRequire as c } from "module"; const load = c(import.meta.url); load("m");`, ["module", "m"]],
    [`const r = require; r("m"); require(require.resolve("n")); require.resolve("o");`, ["m", "n"]],
    [`eval("require")("m"); const { require: r } = module; r("n"); globalThis.require("o");`, ["m", "n", "o"]],
    [`function require(name) { return name; } require("m");`, []],
    [`function require(name) { return module.require(name); } require("m");`, ["?"]],
    [`{ function require() {} } require("m");`, ["m"]],
    [`process.getBuiltinModule("fs");`, ["fs"]],
    [`import(a ? "m" : b ? "n" : "o");`, ["m", "n", "o"]],
    [`new Worker(new URL("w.js", import.meta.url)); new URL("./a.png", import.meta.url);`, ["./w.js"]],
    [`function define(name, uses) {} define("map", ["array"]); require("m");`, ["m"]],
    [`define(["require", "m"], () => {}); require(["n"], () => {});`, ["m", "n"]],
    [`declare module "./m" {} declare module "*.svg" {}`, ["t:./m"]],
    [
      `/// <reference path="m.d.ts" />\n/// <reference types="n" />\n/// <reference lib="dom" />`,
      ["t:./m.d.ts", "t:n"],
    ],
    [`/** @jsxImportSource preact */`, ["preact/jsx-runtime"]],
    ["import(`./${a}`); require(a); import.meta.glob('./*'); require.context('.');", ["?", "?", "?", "?"]],
    [`["m"].map(require); require.call(null, "m");`, ["?", "?"]],
    [`export const load = createRequire(import.meta.url); export const a = load("m");`, ["?", "m"]],
    [`const require = createRequire(import.meta.url); export { require };`, ["?"]],
    [`const load = require; module.exports = { load }; exports.again = require;`, ["?", "?"]],
    [`const load = new Function("name", "return import(name)");`, ["?"]],
    ["eval(`import('${a}')`); eval('1 + 1');", ["?"]],
    [`if (typeof require === "function" && require.main === module) a.require("m"); const o = { require: 1 };`, []],
    [`function f({ require }) { return g({ require }); }`, []],
    [`/** @type {import("m").A} */ const a = 'require("m")';`, []],
  ])("%s", async (text, expected) => expect(await found(text)).toEqual(expected));

  test("JavaScript: JSDoc, JSX, a top-level return and sloppy mode", async () => {
    const jsdoc = `/** @import { A } from "m"\n * @param {{ a: import("n").B }} x see import("o")\n * @example\n * { import("p") } */`;
    expect(await found(jsdoc, "a.js")).toEqual(["t:m", "t:n"]);
    expect(await found(`const a = <p>import "m"</p>; import "n";`, "a.js")).toEqual(["n"]);
    expect(await found(`with (a) { var await = require("m"); } return;`, "a.cjs")).toEqual(["m"]);
  });

  test("a declaration file's ambient modules", async () => {
    expect(await found(`declare module "x" { import a from "m"; export * from "n"; }`, "a.d.ts")).toEqual(["m", "n"]);
  });

  test("Vue", async () => {
    const text = `<!-- <script>import "old"</script> -->
<template><p title="<!--" @click="() => import('lazy')">it's {{ "<!--" }} import("prose")</p></template>
<script src="./external.ts"></script>
<script setup lang="ts" generic="T extends Map<string, 1>">
import type { A } from "m";
</script>
<script type="application/json">{ "a": 1, "b": 2 }</script>
<style>@import "style";</style>`;
    expect(await found(text, "a.vue")).toEqual(["lazy", "./external.ts", "t:m"]);
    expect((await scan(text, "a.vue")).imports[2]).toMatchObject({ line: 5, column: 24, endColumn: 27 });
  });

  test.each([
    `<docs><!-- {{ <script>import "example"</script></docs><script>import "m"</script><docs>}} --></docs>`,
    `<template><p v-pre>{{</p></template><script>import "m"; /* }} */</script>`,
    `<template><textarea><!--</textarea></template><script>import "m"</script><!-- -->`,
    `<template lang="pug">p <!--</template><script>import "m"</script>`,
    `<script setup type="application/json">import "m"</script>`,
  ])("nothing in a Vue file hides a script: %s", async (text) => expect(await found(text, "a.vue")).toEqual(["m"]));

  test("Svelte", async () => {
    const text = `<script context="module">import "m";</script>
<button on:click={() => a > 1 && import(name)}>don't</button>
{#await import("./Lazy.svelte") then x}{/await}{/it's/.test(a)}
<script lang="ts">export let a: number; import "n"; $: b = a;</script>`;
    expect(await found(text, "a.svelte")).toEqual(["m", "?", "./Lazy.svelte", "n"]);
  });
});

describe("bad input", () => {
  test("a file reads the same however it was saved", async () => {
    const text = `// é😀\nimport "m";\n\nconst é = require("n");\n`;
    const clean = await scan(text);
    expect(clean.imports).toMatchObject([
      { line: 2, column: 8 },
      { line: 4, column: 19 },
    ]);
    const saved = [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), Buffer.from(`\ufeff${text}`, "utf16le")];
    for (const variant of saved) expect(await scan(variant)).toEqual(clean);
  });

  test("a syntax error is located, and the imports after it are still seen", async () => {
    const { fault, imports } = await scan(`\nconst = ;\n// import "no"\nimport type { A } from "m";\nrequire("n");`);
    expect(fault).toMatchObject({ line: 2, column: 7, reason: expect.stringMatching(/^does not parse/) });
    expect(imports).toMatchObject([
      { specifier: "m", types: "always" },
      { specifier: "n", types: undefined },
    ]);
  });

  test("a complaint of TypeScript's that leaves the tree whole is no fault", async () => {
    expect(await found(`declare global { declare const a: import("m").A; }`)).toEqual(["t:m"]);
    expect(await found(`class A { static private a = 1 }\nimport "m";`, "a.tsx")).toEqual(["m"]);
  });

  test("limits are named", async () => {
    expect((await scan(Buffer.alloc(MAX_SOURCE_BYTES + 1, 32))).fault?.reason).toMatch(/8 MiB/);
    const deep = await scan(`import "m";${"f(()=>{".repeat(20_000)}${"})".repeat(20_000)}`);
    expect(deep).toMatchObject({ imports: [{ specifier: "m" }], fault: { reason: expect.stringMatching(/nests/) } });
  });

  test("a file that only looks deep is read", async () => {
    expect(await found(`const a = "${"(".repeat(5000)}"; import "m";`)).toEqual(["m"]);
  });

  test("noise gives a scan whose places lie in the file", async () => {
    const pieces = [
      ..."(){}[]<>'\"`/*\\\n;@é\0",
      "<script>",
      "</script>",
      "<!--",
      "import",
      "require",
      "from",
      "/**",
      "*/",
      " ",
      "@type",
      "{{",
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" }).map((parts) => parts.join(""));
    const property = fc.asyncProperty(
      texts,
      fc.constantFrom("a.js", "a.tsx", "a.vue", "a.svelte"),
      async (text, file) => {
        const { imports, fault } = await scan(text, file);
        for (const { line } of [...imports, ...(fault ? [fault] : [])])
          expect(line).toBeLessThanOrEqual(text.split("\n").length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

function byTypeScript(text: string): string[] {
  const specifiers: string[] = [];
  const add = (node: ts.Node | undefined, typeOnly = false, items: readonly { isTypeOnly: boolean }[] = []): void => {
    const inline = items.length > 0 && items.every((item) => item.isTypeOnly);
    if (node)
      specifiers.push(ts.isStringLiteralLike(node) ? `${typeOnly ? "t:" : inline ? "i:" : ""}${node.text}` : "?");
  };
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node)) {
      const { name, namedBindings: bindings, isTypeOnly } = node.importClause ?? {};
      add(node.moduleSpecifier, isTypeOnly, !name && bindings && ts.isNamedImports(bindings) ? bindings.elements : []);
    } else if (ts.isExportDeclaration(node)) {
      const clause = node.exportClause;
      add(node.moduleSpecifier, node.isTypeOnly, clause && ts.isNamedExports(clause) ? clause.elements : []);
    } else if (ts.isExternalModuleReference(node)) add(node.expression, node.parent.isTypeOnly);
    else if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) add(node.argument.literal, true);
    else if (ts.isCallExpression(node) && /^(?:import|require)$/.test(node.expression.getText()))
      add(node.arguments[0]);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile("a.tsx", text, ts.ScriptTarget.Latest, true));
  return specifiers;
}

test("generated files give the imports that TypeScript's parser sees", async () => {
  // A space is any gap, `#` a fresh number and `M` a specifier.
  const statements = [
    "import M",
    "import a# from M",
    "import * as a# from M",
    "import { a# , type B# } from M",
    "import { type B# } from M",
    "import { } from M",
    "import type { } from M",
    "import type { B# } from M",
    "import type * as B# from M",
    "import type B# from M",
    "import { a# } from M ; export { a# }",
    "import a# = require ( M )",
    "import type B# = require ( M )",
    "export import a# = require ( M )",
    "export * from M",
    "export * as a# from M",
    "export type * from M",
    "export type * as B# from M",
    "export { } from M",
    "export type { } from M",
    "export { default as a# } from M",
    "export { type B# } from M",
    "export { type B# , a# } from M",
    "export type { B# } from M",
    "import ( M )",
    "import ( name )",
    "require ( M )",
    "const a# = async ( ) => ( await import ( M ) ) . x",
    "let a# : import ( M ) . T",
    "let a# : typeof import ( M )",
    "class A# { m ( ) { require ( M ) } }",
    "const a# = `${ import ( M ) }`",
    "const a# = <p a={ import ( M ) } />",
    "const a# = <p>import(M)'</p>",
    "const a# = /import(M)'/",
    "const a# = `import(M)`",
    "x . import ( M )",
    "export const a# = import.meta.url",
  ];
  const gap = fc.constantFrom(" ", " ", " ", "\t", "\u00a0", "/**/", " /* import 'no' */ ");
  const files = fc.tuple(fc.array(fc.constantFrom(...statements), { maxLength: 4 }), fc.infiniteStream(gap));
  const property = fc.asyncProperty(files, async ([chosen, gaps]) => {
    const text = chosen
      .map((statement, n) =>
        statement
          .replaceAll("#", `${n}`)
          .replaceAll("M", `"m${n}"`)
          .replace(/ /g, () => gaps.next().value),
      )
      .join(";\n");
    expect(await found(text, "a.tsx"), text).toEqual(byTypeScript(text));
  });
  await fc.assert(property, { seed: 2, numRuns: 1200 });
});

test("the parser for many files gives the same scans as the one for a few", async () => {
  const pieces = [
    `import a, { type B } from "m";`,
    `import { type C } from "é/😀";`,
    `import type D from "\\u006d";`,
    `export * from "n"; export type { E } from "o"; export { f } from "p";`,
    `import { g } from "q"; export { g };`,
    `/* é😀 */ const h = require("r"), i = /x/g, j = 1n;\r\n`,
    "import(`./s/${a}.json`);",
    `/// <reference path="t" />\n`,
    `/** @type {import("u").T} */ let k;`,
    `export {} from "v";`,
    "return;",
    "const = ;",
    `x = ${"[".repeat(900)}require("w")${"]".repeat(900)};`,
  ];
  const files = fc.tuple(fc.shuffledSubarray(pieces, { maxLength: 4 }), fc.constantFrom("js", "ts", "tsx", "dts"));
  const property = fc.asyncProperty(files, async ([chosen, language]) => {
    const bytes = Buffer.from(chosen.join("\n"));
    expect(await scanBytes(bytes, language, true)).toEqual(await scanBytes(bytes, language, false));
  });
  await fc.assert(property, { seed: 20, numRuns: 300 });
  // It must not pass merely because the faster parser gave up.
  expect(readInBulk(pieces[0], { lang: "ts" }, false, ({ module }) => module.staticImports.length)).toBe(1);
});
