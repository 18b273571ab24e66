// The hooks step of `init`. Either the hooks work at the end, or everything is restored as it was.

import path from "node:path";
import { type Diagnostic, ProvisoError } from "../../../base/findings/finding.js";
import { isInside } from "../../../base/platform/files.js";
import type { Repository } from "../../../repo/repository.js";
import { workTreeOf } from "../../../repo/states.js";
import { withSlashes } from "../launcher.js";
import { foldersUpTo } from "../package-manager.js";
import { addInstallScript } from "../prepare.js";
import { backUp } from "./backup.js";
import { installHooks, switchHooksOn } from "./install.js";
import { hooksIn, managerOf, teamFolder } from "./manager.js";
import { hookProblems } from "./probe.js";

export interface HookSetup {
  on: boolean;
  /** From the repository's top. */
  written: string[];
  advice: string[];
  diagnostics: Diagnostic[];
}

const IN_GIT_FOLDER = ["config", "hooks", "proviso/hooks", "proviso/hooks.gitconfig"];
const UNDONE = "The git hooks are as they were. Mend the error, and run `proviso init` again.";

export async function setUpHooks(repo: Repository, root: string): Promise<HookSetup> {
  const undo = backUp(placesThatMayChange(repo, root));
  let setup: HookSetup | undefined;
  try {
    setup = await attempt(repo, root);
    return setup.on ? setup : { ...setup, written: [], advice: [UNDONE] };
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;
    return { on: false, written: [], advice: [UNDONE], diagnostics: [error.diagnostic] };
  } finally {
    if (!setup?.on) undo();
  }
}

function placesThatMayChange(repo: Repository, root: string): string[] {
  const top = workTreeOf(repo);
  const manager = managerOf(repo, root);
  const places = [
    ...IN_GIT_FOLDER.map((name) => path.join(repo.commonDir, name)),
    ...foldersUpTo(top, root).map((folder) => path.join(folder, "package.json")),
    "config" in manager ? manager.config : manager.folder,
    teamFolder(repo),
  ];
  // `core.hooksPath` may name a folder of other repositories, which is never written to, or the whole work tree.
  return places.filter((place) => place !== top && (isInside(top, place) || isInside(repo.commonDir, place)));
}

async function attempt(repo: Repository, root: string): Promise<HookSetup> {
  const top = workTreeOf(repo);
  const fromTop = (file: string): string => withSlashes(path.relative(top, file));
  const before = teamFolder(repo);
  const written = await installHooks(repo, root);
  await switchHooksOn(repo, root);
  const script = await addInstallScript(top, root);
  const diagnostics = await hookProblems(repo, root);

  const advice = script.advice ? [script.advice] : [];
  const silenced = teamFolder(repo) === before ? [] : hooksIn(before);
  if (silenced.length > 0)
    advice.push(
      `The project's husky folder is now in use, so git no longer runs ${silenced.join(", ")} in \`${fromTop(before)}\`. Call them from there to keep them.`,
    );
  return {
    on: diagnostics.every(({ severity }) => severity !== "error"),
    written: [...new Set([...written, script.edited ?? []].flat())].map(fromTop),
    advice,
    diagnostics,
  };
}
