// Why tests that pass in the work tree may fail in the scratch copy.
import fs from "node:fs";
import path from "node:path";
import { decodeText } from "../../base/text/decode.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { installedFolders, packageFolders } from "./dependencies.js";
import { environmentFor } from "./environment.js";
import type { Run } from "./result.js";

const MAX_CAUSES_OF_A_KIND = 3;
const MAX_WORDS = 2000;
const MAX_FILES_READ = 2000;
const NO_SERVICE = /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|[Cc]onnection refused|fetch failed)\b.{0,40}/;
const VARIABLE_READ = /\benv(?:iron)?(?:\.get\(["']|\.|\[["'])([A-Z][A-Z0-9_]+)/g;
/** Tools set these for themselves. */
const AMBIENT = /^(?:NODE_|npm_|VITEST|JEST|PROVISO_|PWD$|SHELL$|TERM|DEBUG$|FORCE_COLOR$|GIT)/;

/** The likely causes of a failed run, as full sentences, with the likeliest first. */
export function likelyCauses(run: Run, evidence: Evidence, state: Snapshot, workTree: string | undefined): string[] {
  const output = [...(run.tests ?? []).map(({ message }) => message ?? ""), ...run.output].join("\n");
  const files = workTree === undefined ? [] : untrackedFiles(output, state, path.join(workTree, state.prefix));
  const service = NO_SERVICE.exec(output)?.[0];
  const isUninstalled =
    workTree !== undefined &&
    /Cannot find (?:module|package)/.test(output) &&
    installedFolders(workTree, packageFolders(state)).length === 0;
  return [
    ...files.map(
      (file) => `\`${file}\` is ignored or untracked, so the copy lacks it. Commit it, or make it with \`after\`.`,
    ),
    ...unnamedVariables(output, evidence, state).map(
      (name) => `The code reads \`${name}\`, which \`env\` does not name. Add \`env "${name}"\` and set it.`,
    ),
    ...(service ? [`A service does not answer (${service}). Start it first.`] : []),
    ...(isUninstalled && !evidence.setup ? ["No packages are installed. Install them, or add a `setup`."] : []),
  ];
}

/** The files that the failures mention, and the usual files of settings, which only the work tree has. */
function untrackedFiles(output: string, state: Snapshot, root: string): string[] {
  const words = [...new Set(output.match(/[\w@.-]*[./][\w@./-]*\w/g))].slice(0, MAX_WORDS);
  const candidates = [...words, ".env", ".env.local", ".env.test"].map((word) => path.posix.normalize(word));
  return [...new Set(candidates)]
    .filter((file) => !/^\/|^\.\.|^\.git\b|node_modules/.test(file) && !state.entry(file))
    .filter((file) => fs.existsSync(path.join(root, file)))
    .slice(0, MAX_CAUSES_OF_A_KIND);
}

/** The variables that the sources read and the command does not get, if they are set here or a failure names them. */
function unnamedVariables(output: string, evidence: Evidence, state: Snapshot): string[] {
  const given = environmentFor(evidence.env, [], "");
  const sources = state.match(["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,py}"]).slice(0, MAX_FILES_READ);
  const text = state.readMany(sources).map((bytes) => (bytes ? decodeText(bytes) : ""));
  const names = new Set(text.flatMap((each) => [...each.matchAll(VARIABLE_READ)].map(([, name = ""]) => name)));
  return [...names]
    .filter((name) => !(name in given) && !evidence.env.includes(name) && !AMBIENT.test(name))
    .filter((name) => name in process.env || output.includes(name))
    .sort((a, b) => Number(output.includes(b)) - Number(output.includes(a)))
    .slice(0, MAX_CAUSES_OF_A_KIND);
}
