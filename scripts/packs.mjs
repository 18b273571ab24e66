// Every commit loads some sixty chunks, and each costs two reads and a checksum. So the chunks that always load together
// are also written as one file, a pack, which `src/boot.ts` reads in their place.
import { createHash } from "node:crypto";
import path from "node:path";

const CHECK = ["src/cli/commands/check.ts", "src/report/text.ts"];
const HOOK = ["src/cli/git-hook.ts", "src/report/text.ts"];

/** A pack is read when the first of its `modules` is. It leaves out what every commit has loaded `after` these. */
const PACKS = [
  { modules: CHECK, after: [["src/cli/program.ts"]] },
  { modules: HOOK, after: [["src/cli/main.ts"]] },
  { modules: ["src/obligations/import/plan.ts", "src/code/imports/scanner.ts"], after: [CHECK, HOOK] },
  { modules: ["src/obligations/rule/plan.ts"], after: [CHECK, HOOK] },
];

/** `chunks` maps each chunk's file name to its CommonJS text. */
export function packsOf({ outputs }, chunks) {
  const outputOf = (module) => {
    const output = Object.keys(outputs).find((file) => outputs[file].entryPoint === module);
    if (!output) throw new Error(`${module} is listed in a pack, but nothing loads it with \`import()\``);
    return output;
  };
  const needs = (modules) => {
    const found = new Set(modules.map(outputOf));
    for (const file of found)
      for (const { path: next, kind, external } of outputs[file].imports)
        if (kind === "import-statement" && !external) found.add(next);
    return [...found].map((file) => path.basename(file));
  };
  return PACKS.map(({ modules, after }) => {
    const loaded = after.map(needs);
    const members = needs(modules).filter((name) => !loaded.every((names) => names.includes(name)));
    const wrapped = (name) =>
      `"${name}": (function (exports, require, module, __filename, __dirname) {${chunks.get(name)}\n}),`;
    const text = `module.exports = {\n${members.map(wrapped).join("\n")}\n};\n`;
    const file = `pack-${createHash("sha256").update(text).digest("hex").slice(0, 10)}.js`;
    return { trigger: path.basename(outputOf(modules[0])), file, text };
  });
}
