// Reads a spec from the disk, for the formatter and the editor. The gate reads it from a git snapshot instead.
import fs from "node:fs";
import path from "node:path";
import { decodeSpecText } from "../base/text/decode.js";
import { globFolder, globMatcher } from "../base/text/glob.js";
import { entriesOf, filesBelow, foldersAbove } from "./folder.js";
import { SPEC_GLOB, type SpecReader } from "./sources.js";

/** The files below a root as they lie on disk, or as an editor has them. What it read from disk is kept until `forget`. */
export class DiskReader implements SpecReader {
  readonly root: string;
  /** The top of the repository. */
  readonly top: string;
  readonly prefix: string;
  /** The text of open documents. */
  readonly open: Map<string, string> = new Map();
  private readonly only: string | undefined;
  private readonly answers = new Map<string, unknown>();

  /** With `only`, that one file stands for the whole of `spec/`. */
  constructor(root: string, only?: string) {
    const last = foldersAbove(root).at(-1) ?? root;
    this.root = root;
    this.top = fs.existsSync(path.join(last, ".git")) ? last : root;
    this.prefix = root === this.top ? "" : `${path.relative(this.top, root).replaceAll(path.sep, "/")}/`;
    this.only = only;
  }

  get isAlone(): boolean {
    return this.only !== undefined;
  }

  forget(): void {
    this.answers.clear();
  }

  native(file: string): string {
    return path.join(this.root, file);
  }

  nameOf(native: string): string {
    return path.relative(this.root, native).replaceAll(path.sep, "/");
  }

  entry(file: string): { kind: string } | undefined {
    if (this.open.has(file)) return { kind: "file" };
    const stats = this.stats(file);
    return stats && { kind: stats.isFile() ? "file" : "other" };
  }

  size(file: string): number | undefined {
    return this.open.get(file)?.length ?? this.stats(file)?.size;
  }

  text(file: string): string | undefined {
    const read = (): string | undefined =>
      this.stats(file)?.isFile() ? decodeSpecText(fs.readFileSync(this.native(file))) : undefined;
    return this.open.get(file) ?? this.remember(`text:${file}`, read);
  }

  children(folder: string): string[] {
    return entriesOf(this.native(folder)).map(({ name }) => name);
  }

  match(globs: readonly string[]): string[] {
    if (this.only !== undefined && globs[0] === SPEC_GLOB) return [this.only];
    const matches = globMatcher(globs);
    const stored = this.remember(`match:${globs.join("\0")}`, () =>
      [...new Set(globs.filter((glob) => !glob.startsWith("!")).map(globFolder))]
        .flatMap((folder) => filesBelow(this.native(folder)))
        .map((file) => this.nameOf(file))
        .filter(matches),
    );
    return [...new Set([...(stored ?? []), ...[...this.open.keys()].filter(matches)])];
  }

  private stats(file: string): fs.Stats | undefined {
    return this.remember(`stats:${file}`, () => fs.lstatSync(this.native(file)));
  }

  /** A file that cannot be read is as good as absent. */
  private remember<T>(question: string, ask: () => T): T | undefined {
    if (!this.answers.has(question)) {
      try {
        this.answers.set(question, ask());
      } catch {
        this.answers.set(question, undefined);
      }
    }
    return this.answers.get(question) as T | undefined;
  }
}
