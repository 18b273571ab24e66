// Detects what manages a checkout's git hooks: husky, lefthook, pre-commit, simple-git-hooks, or plain git.

import fs from "node:fs";
import path from "node:path";
import type { Diagnostic } from "../../../base/findings/finding.js";
import { readText } from "../../../base/platform/files.js";
import type { Repository } from "../../../repo/repository.js";
import { workTreeOf } from "../../../repo/states.js";
import { manifestIn } from "../package-manager.js";
import type { ToolName } from "./tools/tool.js";

/** Scripts in a folder: husky's, or git's own. Husky 4 keeps its scripts in git's folder, and its commands elsewhere. */
export type ScriptManager = { kind: "husky" | "husky 4" | "git"; folder: string };
export type ToolManager = { kind: ToolName; config: string };
export type Manager = ScriptManager | ToolManager;

const HUSKY_4 = /^(\.huskyrc(\.\w+)?|husky\.config\.c?js)$/;

const LEFTHOOK = ["lefthook", ".lefthook", ".config/lefthook"].flatMap((name) =>
  ["yml", "yaml", "toml", "json", "jsonc"].map((ending) => `${name}.${ending}`),
);

const SIMPLE = [".cjs", ".js", ".mjs", ".json"].flatMap((ending) => [
  `.simple-git-hooks${ending}`,
  `simple-git-hooks${ending}`,
]);

/** Where git looks for hooks now. */
export function activeFolder(repo: Repository): string {
  return path.resolve(workTreeOf(repo), repo.git.run(["rev-parse", "--git-path", "hooks"]).replace(/\n$/, ""));
}

export function dispatcherFolder(repo: Repository): string {
  return path.join(repo.commonDir, "proviso", "hooks");
}

/** Where git would look for hooks without Proviso's dispatcher. */
export function teamFolder(repo: Repository): string {
  const active = activeFolder(repo);
  if (active !== dispatcherFolder(repo)) return active;
  const setting = repo.git.ask(["config", "--local", "--type=path", "core.hooksPath"]);
  return setting === undefined ? path.join(repo.commonDir, "hooks") : path.resolve(workTreeOf(repo), setting);
}

export function hooksIn(folder: string): string[] {
  const names = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
  return names.filter((name) => !name.endsWith(".sample"));
}

/** `root` is the project's folder. With no set-up at all, the answer is a new husky folder. */
export function managerOf(repo: Repository, root: string): Manager {
  const top = workTreeOf(repo);
  const active = teamFolder(repo);
  if (path.basename(active) === "_") return { kind: "husky", folder: path.dirname(active) };
  const lefthook = LEFTHOOK.map((name) => path.join(top, name)).find(fs.existsSync);
  if (lefthook) return { kind: "lefthook", config: lefthook };
  const preCommit = path.join(top, ".pre-commit-config.yaml");
  if (fs.existsSync(preCommit)) return { kind: "pre-commit", config: preCommit };

  const simple = simpleConfigIn(root) ?? simpleConfigIn(top);
  if (simple) return { kind: "simple-git-hooks", config: simple };
  // Husky redirects git to its own folder, which would silence the hooks that run today.
  const redirected =
    active !== path.join(repo.commonDir, "hooks") && fs.statSync(active, { throwIfNoEntry: false })?.isDirectory();
  if (redirected) return { kind: "git", folder: active };
  const husky = [root, top].map((folder) => path.join(folder, ".husky")).find(fs.existsSync);
  if (!husky && (fs.existsSync(path.join(active, "husky.sh")) || [root, top].some(configuresHusky4)))
    return { kind: "husky 4", folder: active };
  if (!husky && hooksIn(active).length > 0) return { kind: "git", folder: active };
  return { kind: "husky", folder: husky ?? path.join(top, ".husky") };
}

function configuresHusky4(folder: string): boolean {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return typeof manifestIn(folder).husky === "object" || names.some((name) => HUSKY_4.test(name));
}

function simpleConfigIn(folder: string): string | undefined {
  const manifest = path.join(folder, "package.json");
  const own = SIMPLE.map((name) => path.join(folder, name)).find(fs.existsSync);
  // As a dependency or a script, the name is followed by a string.
  return own ?? (/"simple-git-hooks"\s*:\s*\{/.test(readText(manifest) ?? "") ? manifest : undefined);
}

/** Hooks that a sparse checkout leaves out would look missing, and new ones would replace them. */
export function sparseHooks(repo: Repository, root: string): Diagnostic | undefined {
  const folders = [root, workTreeOf(repo)].map((folder) => path.join(folder, ".husky"));
  const hidden = repo.git
    .run(["ls-files", "-t", "-z", "--", ...folders])
    .split("\0")
    .flatMap((row) => (row.startsWith("S ") ? row.slice(2) : []))
    .find((file) => !fs.existsSync(path.join(workTreeOf(repo), file)));
  if (hidden === undefined) return undefined;
  const folder = hidden.replace(/(?<=\.husky)\/.*/s, "");
  return {
    severity: "error",
    code: "hooks-off",
    message: `the hooks are off: this sparse checkout leaves out \`${folder}\``,
    help: `At the repository's top, run \`git sparse-checkout add ${folder}\` and \`proviso hook install\`.`,
  };
}
