// Bundles the command, the library and the workers into dist/. `--no-types` leaves out the declarations.
//
// Each run loads only the chunks that it needs. esbuild splits only ES modules, and Node starts CommonJS in half the
// time, so the chunks are split as the one and written as the other.
import fs from "node:fs";
import path from "node:path";
import { build, transform } from "esbuild";
import { writeNotices } from "./notices.mjs";
import { packsOf } from "./packs.mjs";
import { root, sourceFiles, sourceHash } from "./sources.mjs";
import { writeTypes } from "./types.mjs";

const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const dist = path.join(root, "dist");
const hash = sourceHash();
const workers = sourceFiles().filter((file) => file.endsWith(".worker.ts"));
const programs = {
  proviso: "src/cli/main.ts",
  ...Object.fromEntries(workers.map((file) => [path.basename(file, ".ts"), file])),
};
const common = {
  absWorkingDir: root,
  bundle: true,
  write: false,
  platform: "node",
  target: "node20",
  logLevel: "warning",
};

function emit(file, text, mode = 0o644) {
  fs.mkdirSync(path.dirname(path.join(dist, file)), { recursive: true });
  fs.writeFileSync(path.join(dist, file), text, { mode });
}

const { outputFiles, metafile } = await build({
  ...common,
  entryPoints: { ...programs, index: "src/index.ts" },
  entryNames: "[name]-[hash]",
  outdir: "dist/chunks",
  splitting: true,
  format: "esm",
  metafile: true,
  mainFields: ["module", "main"],
  external: Object.keys(manifest.dependencies),
  define: { PROVISO_BUILD: JSON.stringify(hash), PROVISO_VERSION: JSON.stringify(manifest.version) },
});
const chunkOf = (source) => {
  const [file, { exports }] = Object.entries(metafile.outputs).find(
    ([, { entryPoint }]) => entryPoint === source.replaceAll(path.sep, "/"),
  );
  return { file: path.basename(file), exports };
};

fs.rmSync(dist, { recursive: true, force: true });
const chunks = new Map();
await Promise.all(
  outputFiles.map(async (output) => {
    const { code } = await transform(output.text, {
      format: "cjs",
      target: "node20",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "$moduleUrl" },
    });
    const url = code.includes("$moduleUrl")
      ? 'const $moduleUrl = require("node:url").pathToFileURL(__filename).href;'
      : "";
    chunks.set(path.basename(output.path), `"use strict";${url}\n${code}`);
  }),
);
const packs = packsOf(metafile, chunks);
for (const [file, text] of chunks) emit(`chunks/${file}`, text);
for (const { file, text } of packs) emit(`chunks/${file}`, text);
const packFor = JSON.stringify(Object.fromEntries(packs.map(({ trigger, file }) => [trigger, file])));

for (const [name, source] of Object.entries(programs)) {
  const contents = `import { boot } from "./src/boot.ts"; boot(__dirname + "/chunks", "${chunkOf(source).file}", ${packFor});`;
  const {
    outputFiles: [starter],
  } = await build({ ...common, stdin: { contents, resolveDir: root }, format: "cjs" });
  emit(`${name}.js`, `#!/usr/bin/env node\n${starter.text}`, 0o755);
}
const library = chunkOf("src/index.ts");
emit(
  "index.mjs",
  `import library from "./chunks/${library.file}";\nexport const { ${library.exports.join(", ")} } = library;\n`,
);
emit("package.json", '{ "type": "commonjs" }\n');
writeNotices(path.join(dist, "NOTICES.txt"), Object.keys(metafile.inputs));

if (!process.argv.includes("--no-types")) writeTypes(path.join(dist, "types"));
emit("build-id", hash);
