// What the before-tool hook reads and writes in the git directory: claims, the ledger, and the commit at which a turn
// started.
import fs from "node:fs";
import path from "node:path";
import { readText, writeAtomically } from "../../base/platform/files.js";
import { hashOf } from "../../base/text/hash.js";
import { claimOnPath, recordRefusal } from "../../gate/stages/author.js";
import { withRepository } from "../../repo/fetch.js";
import type { Repository, StoredCommit } from "../../repo/repository.js";
import type { AgentEvent } from "./event.js";

/** Each folder costs a call of git, and the hook after the tool judges all the files anyway. */
const MAX_FILES = 50;

/** Outside a repository, or where the git directory is read-only, there is nothing to record and nothing to refuse. */
function ifPossible<T>(cwd: string | undefined, work: (repo: Repository) => T): T | undefined {
  try {
    return withRepository(cwd, work);
  } catch {
    return undefined;
  }
}

export function recordSkip({ cwd }: AgentEvent, skip: string): void {
  ifPossible(cwd, (repo) => recordRefusal(repo, skip));
}

/** A file is judged in the worktree that holds it, as its commit will be. */
export function claimOn({ cwd = "." }: AgentEvent, files: string[]): string | undefined {
  for (const given of [...new Set(files)].slice(0, MAX_FILES)) {
    const file = path.resolve(cwd, given);
    let folder = path.dirname(file);
    while (!fs.existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
    const rest = path.relative(folder, file).replaceAll(path.sep, "/");
    const claim = ifPossible(folder, (repo) => repo.workTree && claimOnPath(repo, repo.prefix + rest));
    if (claim) return claim;
  }
  return undefined;
}

function turnFile(repo: Repository, { session }: AgentEvent): string {
  return path.join(repo.gitDir, "proviso", "turns", hashOf(session).slice(0, 16));
}

/** No agent says where its turn started, so HEAD is noted before the turn's first commit. */
export function noteCommit(event: AgentEvent): void {
  ifPossible(event.cwd, (repo) => {
    const file = turnFile(repo, event);
    if (!fs.existsSync(file)) writeAtomically(file, repo.findCommit("HEAD")?.id ?? "", { fsync: false });
  });
}

/** HEAD, unless the agent has made commits on top of another since its last turn ended. */
export function startOfTurn(repo: Repository, event: AgentEvent): StoredCommit | undefined {
  const noted = repo.findCommit(readText(turnFile(repo, event)) ?? "");
  return noted && repo.isAncestor(noted.id, "HEAD") ? noted : repo.findCommit("HEAD");
}

export function endTurn(repo: Repository, event: AgentEvent): void {
  fs.rmSync(turnFile(repo, event), { force: true });
}
