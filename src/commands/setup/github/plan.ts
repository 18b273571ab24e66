// `init --github`: finds out how a project installs Proviso, and generates the workflows and branch-rule advice to
// match.
import path from "node:path";
import type { Diagnostic } from "../../../base/findings/finding.js";
import { withoutCredentials } from "../../../repo/git.js";
import type { Repository } from "../../../repo/repository.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { workTreeOf } from "../../../repo/states.js";
import { withSlashes } from "../launcher.js";
import {
  declarationOf,
  foldersUpTo,
  type Manifest,
  manifestIn,
  PACKAGE,
  type PackageManager,
  packageManagerOf,
} from "../package-manager.js";
import { type Source, sourceOf } from "./source.js";
import type { Toolchain } from "./steps.js";
import { branchRule, workflowsFor } from "./workflows.js";

export interface GithubSetup {
  /** By path from the top. */
  files: Map<string, string>;
  advice: string[];
  diagnostics: Diagnostic[];
}

/** A folder at or above the project's. */
interface Level {
  prefix: string;
  manifest: Manifest;
}

const LOCKFILES: Record<PackageManager, string[]> = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  "yarn@berry": ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};
const NODE_VERSION_FILES = [".nvmrc", ".node-version", ".tool-versions"];
const VENDOR =
  "Run `npm pack` in a clone of Proviso, put the tarball in this repository, add it as a dev dependency, and commit it with the lockfile.";

/** `state` is the work tree as it could be committed, which is all that a runner will have. */
export async function githubSetup(repo: Repository, state: Snapshot, root: string): Promise<GithubSetup> {
  const top = workTreeOf(repo);
  const prefixOf = (folder: string): string => (folder === top ? "" : `${withSlashes(path.relative(top, folder))}/`);
  const levels = foldersUpTo(top, root).map((folder) => ({ prefix: prefixOf(folder), manifest: manifestIn(folder) }));
  const declared = declarationOf(top, root);
  const dependentFolder = prefixOf(declared?.folder ?? root);
  const has = (file: string): boolean => state.entry(file) !== undefined;
  let source: Source = { kind: manifestIn(root).name === PACKAGE ? "self" : "built" };
  if (declared) source = sourceOf(declared.source, dependentFolder, has);
  if (source.kind === "unreachable") {
    const named = withoutCredentials(declared?.source ?? "");
    const message = `no workflow was written, since a runner cannot install Proviso from \`${named}\`: ${source.cause}`;
    const help = `${VENDOR} Then run \`proviso init --github\` again.`;
    return {
      files: new Map(),
      advice: [],
      diagnostics: [{ severity: "warning", code: "source-unreachable", message, help }],
    };
  }

  const manager = await packageManagerOf(top, root);
  const lockfile = levels.flatMap(({ prefix }) => LOCKFILES[manager].map((name) => prefix + name)).find(has);
  const toolchain: Toolchain = {
    node: nodeInput(levels, state),
    manager,
    managerVersion: managerVersion(levels, manager, state.text(lockfile ?? "") ?? ""),
    lockFolder: lockfile?.replace(/[^/]*$/, "") ?? dependentFolder,
    dependentFolder,
    source: source.kind,
  };
  const defaultBranch = repo.git.ask(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])?.replace(/^origin\//, "");
  const setup: GithubSetup = {
    files: new Map(Object.entries(workflowsFor(toolchain))),
    advice: branchRule(defaultBranch),
    diagnostics: [],
  };
  if (!lockfile || !(declared || source.kind === "self")) {
    const lack = lockfile || !declared ? "Proviso is not among them" : "there is no lockfile to commit";
    const message = `the workflows install only the project's locked dependencies, and will fail while ${lack}`;
    setup.diagnostics.push({ severity: "warning", code: "source-missing", message, help: VENDOR });
  }
  if (toolchain.managerVersion && "fixed" in toolchain.managerVersion)
    setup.advice.unshift(
      `\`package.json\` has no \`packageManager\`, so the workflows install version ${toolchain.managerVersion.fixed} of your package manager.`,
    );
  return setup;
}

/** The project's own version of Node, from wherever `actions/setup-node` can read it; or else the one that runs now. */
function nodeInput(levels: Level[], state: Snapshot): string {
  const namesNode = (file: string): boolean =>
    state.entry(file) !== undefined &&
    (!file.endsWith(".tool-versions") || /^node(js)? /m.test(state.text(file) ?? ""));
  const files = levels.flatMap(({ prefix }) => NODE_VERSION_FILES.map((name) => prefix + name)).filter(namesNode);
  const manifests = levels
    .filter(({ manifest }) => manifest.volta?.node ?? manifest.engines?.node)
    .map(({ prefix }) => `${prefix}package.json`);
  const file = files[0] ?? manifests[0];
  return file
    ? `node-version-file: ${JSON.stringify(file)}`
    : `node-version: ${Number.parseInt(process.versions.node, 10)}`;
}

function managerVersion(levels: Level[], manager: PackageManager, lockfile: string): Toolchain["managerVersion"] {
  const name = manager.replace("@berry", "");
  const pinned = levels.find(({ manifest }) => String(manifest.packageManager).startsWith(`${name}@`));
  if (pinned) return { fieldIn: pinned.prefix };
  if (manager === "npm") return undefined;
  // A package manager names itself to the programs that it starts.
  const [, running, version] = /^(\w+)\/(\d+\.\d+\.\d+) /.exec(process.env.npm_config_user_agent ?? "") ?? [];
  if (running === name && version) return { fixed: version };
  const pnpm = /^lockfileVersion: '?6/m.test(lockfile) ? "8" : "10";
  return { fixed: { pnpm, yarn: "1", "yarn@berry": "4", bun: "1" }[manager] };
}
