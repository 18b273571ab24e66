// Has the tests import `src/` as plain modules, which esbuild writes to `.compiled/` when vitest starts.
//
// Vitest would otherwise transform each file for each worker, and turn each use of an import into a call of a getter.
// That makes the prover and the parser about half as fast.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";

const SOURCE = fileURLToPath(new URL("../../src/", import.meta.url));
/** It lies beside `src/`, so that `install.ts` finds the package from there too. */
const COMPILED = fileURLToPath(new URL("../../.compiled/", import.meta.url));

export function compiledSource(): Plugin {
  return {
    name: "compiled-source",
    enforce: "pre",
    async config() {
      const entryPoints = [`${SOURCE}**/*.ts`];
      await build({
        entryPoints,
        outbase: SOURCE,
        outdir: COMPILED,
        format: "esm",
        target: "node20",
        sourcemap: true,
        logLevel: "error",
      });
      // A watcher would go on running the modules that were written here.
      return { test: { watch: false, server: { deps: { external: [/\/\.compiled\//] } } } };
    },
    resolveId(specifier, importer) {
      const file = importer && specifier.startsWith(".") ? path.resolve(path.dirname(importer), specifier) : "";
      return file.startsWith(SOURCE) ? COMPILED + file.slice(SOURCE.length) : undefined;
    },
  };
}
