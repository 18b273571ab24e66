// Adds Proviso to whatever runs a checkout's hooks, and switches that on.

import fs from "node:fs";
import path from "node:path";
import { type Diagnostic, ProvisoError } from "../../../base/findings/finding.js";
import { isInside, readText, requireEditable, writeAtomically } from "../../../base/platform/files.js";
import { LOCAL_HOOKS, type LocalHook } from "../../../base/platform/hook-names.js";
import { dependencyPath } from "../../../base/platform/install.js";
import { allRoots, noSpec } from "../../../gate/roots.js";
import { withSession } from "../../../gate/session.js";
import type { Repository } from "../../../repo/repository.js";
import { workTreeOf, workTreeState } from "../../../repo/states.js";
import { launchWord, SCRIPTS, withSlashes, writeLauncher, writeScript } from "../launcher.js";
import { installedIn } from "../package-manager.js";
import { setupRoot } from "../root.js";
import { installDispatcher, removeDispatcher } from "./dispatcher.js";
import { hooksIn, managerOf, type ScriptManager, sparseHooks, type ToolManager, teamFolder } from "./manager.js";
import { hookProblems } from "./probe.js";
import { runTool } from "./run.js";
import { callsProviso, isShellScript, quoted, withLauncher, withProviso } from "./script.js";
import { toolNamed } from "./tools/table.js";

/** Edits the team's hook scripts, or the settings of its tool. Returns the files that it wrote. */
export async function installHooks(repo: Repository, root: string): Promise<string[]> {
  const top = workTreeOf(repo);
  const manager = managerOf(repo, root);
  const command = launchWord(repo, root);
  if ("config" in manager) {
    const tool = await toolNamed(manager.kind);
    // The YAML library takes a lone CR for no line end, and would drop the lines after a comment.
    const text = readText(manager.config)?.replace(/\r(?!\n)/g, "\n") ?? "";
    if (tool.lacking(text).length === 0) return [];
    const name = withSlashes(path.relative(top, manager.config));
    const edited = tool.withEntries(text, name, command);
    if (edited === undefined) throw byHand(`\`${name}\` is not in a form that Proviso edits`, command);
    requireEditable(manager.config);
    writeAtomically(manager.config, edited);
    return [manager.config];
  }
  const sparse = sparseHooks(repo, root);
  if (sparse) throw new ProvisoError(sparse.code, sparse.message, sparse.help);
  if (isShared(repo, manager))
    throw byHand(`\`core.hooksPath\` names \`${manager.folder}\`, which other repositories may use too`, command);
  // Husky 4 rewrites its scripts at every install, so the dispatcher alone runs Proviso there.
  return manager.kind === "husky 4" ? [] : LOCAL_HOOKS.flatMap((hook) => addToScript(manager, hook, command));
}

function isShared(repo: Repository, { folder }: ScriptManager): boolean {
  return !isInside(workTreeOf(repo), folder) && !isInside(repo.commonDir, folder);
}

function byHand(cause: string, command: string): ProvisoError {
  return new ProvisoError(
    "hooks-by-hand",
    cause,
    `Have each of ${LOCAL_HOOKS.join(", ")} run \`${command} hook NAME "$@"\`.`,
  );
}

function addToScript({ kind, folder }: ScriptManager, hook: LocalHook, command: string): string[] {
  const file = path.join(folder, hook);
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  let script = readText(file) ?? (kind === "git" ? "#!/bin/sh" : "");
  if (callsProviso(script, hook)) {
    const updated = withLauncher(script, command);
    if (updated === script) return [];
    requireEditable(file);
    writeAtomically(file, updated);
    return [file];
  }
  const isGitHook = kind === "git";
  const isNotExecutable = stats?.isFile() && process.platform !== "win32" && !(stats.mode & 0o100);
  const switchedOff = isGitHook && isNotExecutable;
  const isInOtherLanguage = isGitHook && !isShellScript(script);
  // Such a hook cannot take another line, so it is moved aside. The new one calls it, unless it was switched off.
  if (stats && (stats.isSymbolicLink() || switchedOff || isInOtherLanguage)) {
    const kept = `${hook}.before-proviso`;
    fs.renameSync(file, path.join(folder, kept));
    script = switchedOff
      ? "#!/bin/sh"
      : `#!/bin/sh\n${kind === "husky" ? "sh -e" : "exec"} "$(dirname "$0")/${kept}" "$@"\n`;
  }
  requireEditable(file);
  writeAtomically(file, withProviso(script, command, hook), fs.existsSync(file) ? {} : { mode: 0o755 });
  return [file];
}

/** Does the per-clone part of the set-up. It changes no tracked file. `hookProblems` tells whether it worked. */
export async function switchHooksOn(repo: Repository, root: string): Promise<void> {
  const top = workTreeOf(repo);
  const manager = managerOf(repo, root);
  await writeLauncher(repo, root);
  if ("config" in manager) return switchToolOn(repo, root, manager);
  if (isShared(repo, manager)) return;
  if (manager.kind === "git" && manager.folder === path.join(repo.commonDir, "hooks")) {
    // Git's own folder is shared by the worktrees already.
    for (const hook of LOCAL_HOOKS) addToScript(manager, hook, launchWord(repo, root));
    return;
  }
  if (manager.kind === "husky" && fs.existsSync(manager.folder)) {
    const husky = path.join(path.dirname(dependencyPath("husky")), "bin.js");
    runTool([process.execPath, husky, withSlashes(path.relative(top, manager.folder))], top, []);
  }
  installDispatcher(repo);
}

/** Has the hook tool write its hooks. Each then gets a stand-by line, which runs Proviso only if the tool would not. */
async function switchToolOn(repo: Repository, root: string, { kind, config }: ToolManager): Promise<void> {
  const top = workTreeOf(repo);
  const tool = await toolNamed(kind);
  removeDispatcher(repo);
  // Lefthook's settings may lie in `.config/`, and it runs at the top all the same.
  runTool(tool.install, kind === "simple-git-hooks" ? path.dirname(config) : top, [root, top]);
  const folder = teamFolder(repo);
  if (!isInside(repo.commonDir, folder)) return;
  for (const file of hooksIn(folder).map((name) => path.join(folder, name))) {
    const script = readText(file) ?? "";
    const pinned = tool.pinned?.(script, (command) => runTool(command, top, [root, top]).output) ?? script;
    if (pinned !== script) writeAtomically(file, pinned);
  }
  const packages = quoted(withSlashes(path.join(installedIn(top, root) ?? root, "node_modules")));
  // Lefthook's own hook passes in silence when lefthook is gone, as it is after `git clean`.
  const canStart = kind === "lefthook" ? `{ command -v lefthook >/dev/null 2>&1 || [ -d ${packages} ]; }` : "true";
  writeScript(
    repo,
    "standby",
    `grep -qsiE ${quoted(tool.stubMark.source)} "$(git rev-parse --git-path hooks)/$2" &&
  grep -qsE "^[^#]*proviso.*(hook |-)$2" ${quoted(withSlashes(path.relative(top, config)))} &&
  ${canStart} &&
  exit 0
exec "\${0%/*}/run" "$@"
`,
  );
  for (const hook of LOCAL_HOOKS) addToScript({ kind: "git", folder }, hook, `"${SCRIPTS}/standby"`);
}

/** For the project at the current folder. Returns what is still wrong. */
export function activateHooks(): Promise<Diagnostic[]> {
  return withSession({}, async ({ repo, services }) => {
    const state = workTreeState(repo);
    // An install script also runs when Proviso is built as a dependency, perhaps inside an unrelated repository.
    if (allRoots(services.cache, state, state).length === 0) return [noSpec().diagnostic];
    const { folder } = setupRoot(repo, state);
    await switchHooksOn(repo, folder);
    return hookProblems(repo, folder);
  });
}
