import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ProvisoError } from "../base/findings/finding.js";
import { CatFile } from "./cat-file.js";
import type { Commit } from "./change.js";
import { Git, gitFailure } from "./git.js";
import { addressOf, describeCommit } from "./message.js";
import { ObjectStore } from "./objects.js";
import type { Snapshot } from "./snapshot.js";
import { TreeSnapshot } from "./tree.js";
import { Trees } from "./trees.js";

export interface StoredCommit extends Commit {
  id: string;
  tree: string;
  /** When it was committed, in epoch seconds. */
  time: number;
}

export const DEEPEN: string = "Run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`.";

/** A git repository, read through plumbing. It never touches the index or the work tree. */
export class Repository {
  readonly git: Git;
  /** Absent in a bare repository. */
  readonly workTree: string | undefined;
  readonly gitDir: string;
  /** Shared by linked worktrees. */
  readonly commonDir: string;
  /** The folder that it was opened from, seen from the top: `""` or `"src/ui/"`. */
  readonly prefix: string;
  readonly shallow: boolean;
  readonly trees: Trees;
  /** Where git writes new objects, such as those of a trial merge, if the git directory is read-only, as in Codex's sandbox. */
  readonly scratchObjects: string | undefined;
  readonly #contents: CatFile;
  readonly #sizes: CatFile;
  readonly #commits = new Map<string, StoredCommit>();
  #author: string | undefined;

  constructor(cwd: string = process.cwd(), env: NodeJS.ProcessEnv = process.env) {
    const place = locate(path.resolve(cwd), env);
    ({
      git: this.git,
      workTree: this.workTree,
      gitDir: this.gitDir,
      commonDir: this.commonDir,
      prefix: this.prefix,
      shallow: this.shallow,
    } = place);
    const objects = env.GIT_OBJECT_DIRECTORY ? undefined : path.join(this.commonDir, "objects");
    this.scratchObjects = objects && scratchInPlaceOf(objects);
    if (this.scratchObjects) this.git.env.GIT_OBJECT_DIRECTORY = this.scratchObjects;
    this.#contents = new CatFile(this.git, "--batch");
    this.#sizes = new CatFile(this.git, "--batch-check");
    const source = {
      read: (ids: readonly string[], next: readonly string[]) => this.#contents.ask(ids, next),
      size: (id: string) => this.#sizes.ask([id])[0]?.size,
    };
    this.trees = new Trees(new ObjectStore(source, place.algorithm));
  }

  /** The state of a tree; of nothing at all, before the first commit. */
  snapshot(tree: string = this.trees.empty): Snapshot {
    return new TreeSnapshot(this.trees, tree);
  }

  findCommit(revision: string): StoredCommit | undefined {
    if (/\p{Cc}/u.test(revision) || revision === "" || revision.length > 1000) return undefined;
    const known = this.#commits.get(revision);
    if (known) return known;
    const [answer] = this.#contents.ask([`${revision}^{commit}`]);
    if (!answer) return undefined;
    const commit = parseCommit(answer.id, answer.content.toString());
    this.#commits.set(commit.id, commit);
    return commit;
  }

  commit(revision: string): StoredCommit {
    const commit = this.findCommit(revision);
    if (commit) return commit;
    const help = this.shallow
      ? `This clone is shallow. ${DEEPEN}`
      : "Check the spelling with `git branch -a`, or run `git fetch` if it is on a remote.";
    throw new ProvisoError("unknown-ref", `\`${revision}\` is not a commit in this repository`, help);
  }

  /** The commits that `tip` reaches and no excluded revision does, oldest first. */
  commitsOf(tip: string, excluded: string[]): StoredCommit[] {
    return this.git
      .lines(["rev-list", "--reverse", "--topo-order", tip, "--not", ...excluded, "--"])
      .map((id) => this.commit(id));
  }

  isAncestor(earlier: string, commit: string): boolean {
    return this.git.ask(["merge-base", "--is-ancestor", earlier, commit]) !== undefined;
  }

  /** Writes a commit of the gate's own, which no ref names yet. */
  storeCommit(tree: string, parents: string[], message: string): string {
    const identity = `proviso <> ${Math.floor(Date.now() / 1000)} +0000`;
    const headers = [
      `tree ${tree}`,
      ...parents.map((id) => `parent ${id}`),
      `author ${identity}`,
      `committer ${identity}`,
    ];
    const input = `${headers.join("\n")}\n\n${message}\n`;
    return this.git.run(["hash-object", "-w", "-t", "commit", "--stdin"], { input }).trim();
  }

  /** `Name <address>` of whoever would commit now. */
  authorIdentity(): string {
    this.#author ??= this.git.ask(["var", "GIT_AUTHOR_IDENT"]) ?? "";
    return this.#author;
  }

  /** Who is at work, for claims and the ledger. Agents share an author, so each linked worktree is an actor of its own. */
  actor(): string {
    const named = this.git.env.PROVISO_ACTOR?.trim();
    if (named) return named;
    const author = addressOf(this.authorIdentity()) || "unknown";
    return this.gitDir === this.commonDir ? author : `${author} (worktree ${path.basename(this.gitDir)})`;
  }

  close(): void {
    this.#contents.close();
    this.#sizes.close();
    if (this.scratchObjects) fs.rmSync(this.scratchObjects, { recursive: true, force: true });
  }
}

/** A temporary object store that reads from the real one, or nothing if the real one can be written. */
function scratchInPlaceOf(objects: string): string | undefined {
  if (isWritable(objects) || !isWritable(os.tmpdir())) return undefined;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "proviso-objects-"));
  fs.mkdirSync(path.join(scratch, "info"));
  fs.writeFileSync(path.join(scratch, "info", "alternates"), `${objects}\n`);
  return scratch;
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function parseCommit(id: string, text: string): StoredCommit {
  const split = text.includes("\n\n") ? text.indexOf("\n\n") : text.length;
  const headers = text.slice(0, split).split("\n");
  const all = (name: string): string[] =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const time = Number(/> (-?\d+) /.exec(all("committer")[0] ?? "")?.[1] ?? 0);
  return {
    ...describeCommit(text.slice(split + 2), all("author")[0] ?? "", all("parent")),
    id,
    tree: all("tree")[0] ?? "",
    time,
  };
}

type RepositoryLayout = Pick<Repository, "git" | "workTree" | "gitDir" | "commonDir" | "prefix" | "shallow"> & {
  algorithm: "sha1" | "sha256";
};

function locate(cwd: string, env: NodeJS.ProcessEnv): RepositoryLayout {
  if (!fs.existsSync(cwd)) throw new ProvisoError("no-repository", `the folder \`${cwd}\` does not exist`);
  // In a linked worktree a hook gets GIT_DIR alone, which makes git take any folder that the hook moved to for the top.
  if (env.GIT_DIR && !env.GIT_WORK_TREE && path.isAbsolute(env.GIT_DIR)) {
    const found = inspect(cwd, { ...env, GIT_DIR: undefined });
    if (!(found instanceof Error) && fs.existsSync(env.GIT_DIR) && found.gitDir === fs.realpathSync(env.GIT_DIR))
      return found;
  }
  const found = inspect(cwd, env);
  if (found instanceof Error) throw found;
  return found;
}

function inspect(cwd: string, env: NodeJS.ProcessEnv): RepositoryLayout | ProvisoError {
  const questions = [
    "--is-inside-work-tree",
    "--is-shallow-repository",
    "--show-object-format",
    "--absolute-git-dir",
    "--git-common-dir",
    "--show-cdup",
    "--show-prefix",
  ];
  const { status, stdout, stderr } = new Git(cwd, env).attempt(["rev-parse", "--path-format=absolute", ...questions]);
  if (/not a git repository/.test(stderr)) {
    return new ProvisoError(
      "no-repository",
      `\`${cwd}\` is not in a git repository`,
      "Move to your project's folder, or run `git init` and then `proviso init`.",
    );
  }
  if (status !== 0) return gitFailure(["rev-parse"], stderr);
  const [inside, shallow, algorithm, gitDir = "", commonDir = "", up = "", ...prefix] = stdout.slice(0, -1).split("\n");
  const workTree = inside === "true" ? path.resolve(fs.realpathSync(cwd), up) : undefined;
  const pinned = env.GIT_DIR ? { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: workTree } : env;
  return {
    git: new Git(workTree ?? cwd, pinned),
    workTree,
    gitDir: path.resolve(gitDir),
    commonDir: path.resolve(commonDir),
    prefix: workTree ? prefix.join("\n") : "",
    shallow: shallow === "true",
    algorithm: algorithm === "sha256" ? "sha256" : "sha1",
  };
}
