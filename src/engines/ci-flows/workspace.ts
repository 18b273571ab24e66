// The files on a job's runner: which folders hold a fork's code or an artifact, and what steps have written to files.
import path from "node:path";
import { and, not, type Term } from "../../solver/index.js";
import { codeBehind, type Mark, onlyIf, union } from "./taint.js";

export const FORK_FILE = "a fork's file";
export const FILE_NAMES = "the name of a fork's file";

/** A path from the workspace's top. One that starts with `/` or a variable lies elsewhere. */
export function resolve(folder: string, written: string): string {
  const local = written.replace(/^\$\{?GITHUB_WORKSPACE\}?(\/|$)/, "");
  const from = local !== written || /^([/$~]|__pasted)/.test(local) ? "." : folder;
  return path.posix.join(from, local).replace(/(?<=.)\/$/, "");
}

function contains(folder: string, file: string): boolean {
  return folder === "." ? !/^([/$~]|__pasted|\.\.)/.test(file) : `${file}/`.startsWith(`${folder}/`);
}

function innermostOf(folders: string[]): string | undefined {
  const depth = (folder: string): number => (folder === "." ? 0 : folder.length);
  return folders.toSorted((a, b) => depth(b) - depth(a))[0];
}

export class Workspace {
  /** Each folder that was checked out, with the marks that make it a fork's. */
  readonly checkouts: Map<string, Mark[]> = new Map();
  /** What `git fetch` has brought in, and the branches and remotes under which. */
  fetched: Mark[] = [];
  readonly fetchedNames: string[] = [];
  /** The folders into which another repository was checked out. */
  readonly otherRepositories: Set<string> = new Set();
  /** By folder: the names that an outsider chose for the branches and tags of the clone there. */
  private readonly refNames = new Map<string, Mark[]>();
  private readonly written = new Map<string, Mark[]>();
  private readonly unpacked = new Map<string, Mark[]>();

  /** Where the run is not `privileged`, a fork runs what it likes anyway, so its files gain it nothing. */
  constructor(private readonly privileged: Term) {}

  checkOut(folder: string, code: Mark[], when: Term): void {
    this.checkouts.set(folder, union(onlyIf(and(when, this.privileged), code), onlyIf(not(when), this.codeAt(folder))));
  }

  /** The marks that make a file a fork's code. Where checkouts are nested, the innermost decides. */
  codeAt(file: string): Mark[] {
    const around = [...this.checkouts.keys()].filter((folder) => contains(folder, file));
    const innermost = innermostOf(around);
    return innermost === undefined ? [] : (this.checkouts.get(innermost) ?? []);
  }

  write(file: string, marks: Mark[]): void {
    if (file === "/dev/null") return;
    this.written.set(file, union(this.written.get(file) ?? [], marks));
    const code = codeBehind(marks);
    if (code.length > 0) this.checkouts.set(file, union(this.codeAt(file), code));
  }

  nameRefs(folder: string, marks: Mark[]): void {
    this.refNames.set(folder, union(this.refNames.get(folder) ?? [], marks));
  }

  refNamesAt(file: string): Mark[] {
    const around = [...this.checkouts.keys(), ...this.refNames.keys()].filter((folder) => contains(folder, file));
    return this.refNames.get(innermostOf(around) ?? "") ?? [];
  }

  unpack(folder: string, marks: Mark[]): void {
    this.unpacked.set(folder, union(this.unpacked.get(folder) ?? [], marks));
  }

  isOfAnotherRepository(file: string): boolean {
    const around = [...this.checkouts.keys()].filter((folder) => contains(folder, file));
    return this.otherRepositories.has(around.sort((a, b) => b.length - a.length)[0] ?? "");
  }

  allWritten(): Mark[] {
    return union(...this.written.values());
  }

  /** What listing this folder, and those below it, gives. A fork's author chose the names of its files. */
  namesIn(folder: string): Mark[] {
    const below = [...this.checkouts, ...this.unpacked].flatMap(([inner, marks]) =>
      contains(folder, inner) ? marks : [],
    );
    const all = [...this.codeAt(folder), ...this.unpackedAt(folder), ...below];
    return union(all.map((each): Mark => ({ ...each, kind: "text", source: FILE_NAMES, multiline: true })));
  }

  /** What steps have written to this file. */
  writtenTo(file: string): Mark[] {
    return this.written.get(file) ?? [];
  }

  /** The files that steps wrote at or below these paths, by their own names. A pattern stands for its folder. */
  writtenWithin(paths: string[]): [name: string, marks: Mark[]][] {
    const folders = paths.map((each) => resolve(".", each.replace(/[^/]*\*.*/, "")));
    return [...this.written]
      .filter(([file]) => folders.some((folder) => contains(folder, file)))
      .map(([file, marks]) => [path.posix.basename(file), marks]);
  }

  /** What an artifact has put at this path. */
  unpackedAt(file: string): Mark[] {
    return union(...[...this.unpacked].map(([folder, marks]) => (contains(folder, file) ? marks : [])));
  }

  /** What reading this file gives. A fork's files are its author's text. */
  contentOf(file: string): Mark[] {
    const ofFork = this.codeAt(file).map((code): Mark => ({ ...code, kind: "text", source: FORK_FILE }));
    const branch = /(^|\/)\.git\//.test(file) ? this.refNamesAt(file) : [];
    return union(this.writtenTo(file), this.unpackedAt(file), ofFork, branch);
  }

  /** The files that steps wrote and that a prompt names. */
  mentionedIn(prompt: string): Mark[] {
    return union(
      ...[...this.written].map(([file, marks]) => (prompt.includes(path.posix.basename(file)) ? marks : [])),
    );
  }
}
