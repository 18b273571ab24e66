import path from "node:path";
import fc from "fast-check";
import { ts } from "ts-morph";
import { describe, expect, test } from "vitest";
import { Resolver, resolverFor } from "../../../src/code/resolve/resolver.js";
import { pnpmPackages } from "../../../src/code/resolve/workspaces.js";
import { memoryCache } from "../../../src/repo/cache.js";
import { linked, snapshotOf } from "../../support/memory.js";

const json = JSON.stringify;
const options = (compilerOptions: object, rest = {}) => json({ compilerOptions, ...rest });

function leadsTo(files: Record<string, string | Buffer>, specifier: string, importer = "src/a.ts", links = {}) {
  const { targets, problem } = resolverFor(linked(snapshotOf(files), links)).resolve(importer, specifier);
  return problem ?? targets.map(({ kind, name }) => (kind === "file" ? name : `${kind} ${name}`)).join(" + ");
}

describe("beyond what tsc reads", () => {
  test("the script beside a declaration is what runs", () => {
    expect(leadsTo({ "src/b.d.ts": "", "src/b.js": "" }, "./b")).toBe("declaration src/b.d.ts + src/b.js");
  });

  test.each(["./b.css?inline", "style!./b.css", "./%62.css"])("%s", (specifier) => {
    expect(leadsTo({ "src/b.css": "" }, specifier)).toBe("src/b.css");
  });

  test("built-ins have one spelling, and a path into node_modules is a package", () => {
    expect(leadsTo({}, "fs/promises")).toBe("package node:fs/promises");
    expect(leadsTo({}, "../node_modules/stripe/esm/a.js")).toBe("package stripe/esm/a.js");
    expect(leadsTo({}, "react/../stripe")).toMatch(/climbs out/);
  });

  test("what git ignores is untracked, and what is merely missing leads nowhere", () => {
    expect(leadsTo({ "src/.gitignore": "*.gen.ts\n" }, "./b.gen.js")).toBe("untracked src/b.gen.ts");
    expect(leadsTo({ "src/.gitignore": "*.gen.ts\n" }, "./b.js")).toBe("leads to no tracked file");
  });

  test("the aliases that Nuxt and SvelteKit generate", () => {
    const nuxt = {
      "tsconfig.json": json({ references: [{ path: "./.nuxt/tsconfig.app.json" }] }),
      "app/b.vue": "",
      "shared/c.ts": "",
    };
    expect(["~/b.vue", "#shared/c", "#app"].map((name) => leadsTo(nuxt, name))).toEqual([
      "app/b.vue",
      "shared/c.ts",
      "package #app",
    ]);
    const kit = {
      "tsconfig.json": json({ extends: "./.svelte-kit/tsconfig.json" }),
      ".gitignore": ".svelte-kit",
      "src/lib/b.ts": "",
    };
    expect(["$lib/b", "./$types", "~icons/a/b"].map((name) => leadsTo(kit, name))).toEqual([
      "src/lib/b.ts",
      "untracked .svelte-kit/types/$types",
      "package ~icons/a/b",
    ]);
  });

  test("links are followed, and a loop of them ends", () => {
    expect(leadsTo({ "db/b.ts": "" }, "./data/b", "src/a.ts", { "src/data": "../db" })).toBe("db/b.ts");
    expect(leadsTo({}, "./x/b", "src/a.ts", { "src/x": "y", "src/y": "x" })).toBe(
      "passes more than the limit of 40 links",
    );
  });

  test("every condition that some build takes is a target", () => {
    const imports = { "#b": { browser: "./web.ts", require: "./no.ts", default: "./node.ts" } };
    const files = { "package.json": json({ imports }), "web.ts": "", "node.ts": "", "no.ts": "" };
    expect(leadsTo(files, "#b")).toBe("web.ts + node.ts");
  });
});

describe("workspaces", () => {
  const store = (manifest: object, more = {}) => ({
    "package.json": json({ workspaces: ["packages/*"] }),
    "packages/store/package.json": json({ name: "@shop/store", ...manifest }),
    "packages/store/src/index.ts": "",
    "packages/store/src/rows.ts": "",
    ...more,
  });

  test("build output is mapped back by tsconfig, or by convention", () => {
    const built = { "packages/store/tsconfig.json": options({ rootDir: "src", outDir: "emitted" }) };
    expect(leadsTo(store({}, built), "@shop/store/emitted/rows")).toBe("packages/store/src/rows.ts");
    expect(leadsTo(store({ main: "dist/esm/index.mjs" }), "@shop/store")).toBe("packages/store/src/index.ts");
    expect(leadsTo(store({ exports: { "./*": "./dist/*.js" } }), "@shop/store/rows")).toBe(
      "packages/store/src/rows.ts",
    );
    expect(leadsTo(store({}), "@shop/store/nothing")).toBe("leads to no tracked file");
  });

  test("remembered names follow a package that is renamed, even through a link", () => {
    const members = [...Array(10).keys()].flatMap((n) => [
      [`p${n}/package.json`, json({ name: `n${n}` })],
      [`p${n}/index.ts`, ""],
    ]);
    const files = { "package.json": json({ workspaces: ["*"] }), "real.json": json({ name: "old" }), "q/index.ts": "" };
    const before = linked(snapshotOf({ ...files, ...Object.fromEntries(members) }), {
      "q/package.json": "../real.json",
    });
    const after = before.with(
      new Map([
        ["p1/package.json", json({ name: "m1" })],
        ["real.json", json({ name: "new" })],
      ]),
    );
    const cache = memoryCache();
    const known = [before, after].map((state) => {
      const resolver = new Resolver(state, cache);
      return ["n0", "n1", "m1", "old", "new"].filter((name) => resolver.resolve("a.ts", name).workspace);
    });
    expect(known).toEqual([
      ["n0", "n1", "old"],
      ["n0", "m1", "new"],
    ]);
  });

  test("a tsconfig may extend one in a workspace package", () => {
    const more = {
      "packages/store/base.json": options({ paths: { "~/*": ["${configDir}/src/*"] } }),
      "tsconfig.json": json({ extends: "@shop/store/base.json" }),
      "src/b.ts": "",
    };
    expect(leadsTo(store({}, more), "~/b")).toBe("src/b.ts");
  });

  test.each([
    `packages:\n  - 'a/*' # apps\n  - "!a/x"\ncatalog:\n  - no`,
    `other: 1\r\npackages: [a/*, '!a/x']\r\n`,
    `packages:\n- a/*\n\n- "!a/x"`,
  ])("pnpm's list: %j", (text) => expect(pnpmPackages(text)).toEqual(["a/*", "!a/x"]));
});

describe("settings", () => {
  const aliased = `// aliases\n{ "compilerOptions": { "paths": { "@b": ["./src/b.ts"], }, }, }`;

  test("read the same however they were saved", () => {
    for (const saved of [aliased, `\ufeff${aliased.replace("\n", "\r\n")}`, Buffer.from(`\ufeff${aliased}`, "utf16le")])
      expect(leadsTo({ "tsconfig.json": saved, "src/b.ts": "" }, "@b")).toBe("src/b.ts");
  });

  test("that cannot be read are named, and a circle of `extends` ends", () => {
    expect(leadsTo({ "tsconfig.json": "{ oops" }, "react")).toBe("depends on `tsconfig.json`, which is not valid JSON");
    expect(leadsTo({ "tsconfig.json": json({ extends: "./tsconfig.json" }) }, "react")).toBe("package react");
  });

  test("that multiply names are refused at a limit", () => {
    const imports = { "#a": Array(50).fill("#a") };
    expect(leadsTo({ "package.json": json({ imports }) }, "#a")).toMatch(/more than 1000 steps/);
    const circular = { name: "a", exports: "./node_modules/a" };
    expect(leadsTo({ "package.json": json(circular) }, "a")).toMatch(/circle/);
  });

  test("of any shape never crash the resolver", () => {
    const keys = [
      "compilerOptions",
      "paths",
      "extends",
      "exports",
      "imports",
      "workspaces",
      "references",
      "path",
      "include",
      "name",
      "main",
      "rootDirs",
      "outDir",
      "dependencies",
      "*",
      "#a",
      ".",
      "a",
    ];
    const leaves = fc.constantFrom(null, 1, true, "", "*", "**", "a", "./a", "..", "/", "#a", "{", "!", "[", "file:.");
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaves,
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom(...keys), tie("value")),
      ),
    }));
    const settings = fc.dictionary(fc.constantFrom(...keys), value).map((object) => json(object));
    const property = fc.property(
      settings,
      settings,
      fc.constantFrom("a", "#a", "./a", "..", "a/b", ""),
      (project, manifest, specifier) => {
        expect(
          leadsTo({ "tsconfig.json": project, "package.json": manifest, "a/package.json": manifest }, specifier),
        ).not.toBe("");
      },
    );
    fc.assert(property, { seed: 3, numRuns: 600 });
  });
});

test("on generated projects, an import leads first to the file that TypeScript resolves it to", () => {
  const stems = [
    "src/a",
    "src/a/index",
    "src/b",
    "src/sub/a",
    "lib/a",
    "lib/b/index",
    "gen/b",
    "pkg/main",
    "pkg/index",
  ];
  const sources = stems.flatMap((stem) => [".ts", ".tsx", ".d.ts", ".js", ".mts"].map((end) => stem + end));
  const names = [
    "./a",
    "./a/",
    "./b",
    "./sub/a",
    "../lib/a",
    "../lib/b",
    "../pkg",
    "@/a",
    "@/b",
    "@/sub/a",
    "exact",
    "src/a",
    "lib/b",
    "#a",
    "#x/a",
    "#x/b",
    "self",
    "self/a",
  ];
  const compiler = fc.record(
    {
      baseUrl: fc.constantFrom(".", "src"),
      rootDirs: fc.constant(["src", "gen"]),
      paths: fc.constantFrom(
        { "@/*": ["./src/*"] },
        { "@/*": ["./lib/*", "./src/*"], "@/sub/*": ["./lib/*"] },
        { exact: ["./lib/a"], "*": ["./*"] },
      ),
    },
    { requiredKeys: [] },
  );
  const manifest = json({
    name: "self",
    imports: { "#a": { require: "./lib/a.js", import: "./src/a.js" }, "#x/*": "./src/*.js" },
    exports: { ".": "./src/b.js", "./*": { default: "./lib/*.js" } },
  });
  let resolved = 0;
  const property = fc.property(fc.subarray(sources), compiler, fc.boolean(), (chosen, settings, inherits) => {
    const own = options({ ...settings, module: "esnext", moduleResolution: "bundler", allowJs: true, jsx: "preserve" });
    const files: Record<string, string> = {
      ...Object.fromEntries(chosen.map((file) => [file, ""])),
      "src/main.ts": "",
      "package.json": manifest,
      "pkg/package.json": json({ main: "main.js" }),
      "base.json": own,
      "tsconfig.json": inherits ? json({ extends: "./base" }) : own,
    };
    const host = {
      useCaseSensitiveFileNames: true,
      readDirectory: () => [],
      fileExists: (file: string) => path.posix.relative("/r", file) in files,
      readFile: (file: string) => files[path.posix.relative("/r", file)],
    };
    const parsed = ts.parseJsonConfigFileContent(
      JSON.parse(files["tsconfig.json"]),
      host,
      "/r",
      {},
      "/r/tsconfig.json",
    );
    const resolver = resolverFor(snapshotOf(files));
    for (const specifier of names.flatMap((name) => [name, `${name}.js`, `${name}.mjs`])) {
      const expected = ts.resolveModuleName(specifier, "/r/src/main.ts", parsed.options, host).resolvedModule
        ?.resolvedFileName;
      if (expected === undefined) continue;
      resolved++;
      const { targets } = resolver.resolve("src/main.ts", specifier);
      expect(`/r/${targets[0]?.name}`, specifier).toBe(expected);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
  expect(resolved).toBeGreaterThan(2000);
});
