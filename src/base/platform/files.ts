// Reads and writes files on disk, for settings and for Proviso's own stores. The code under judgement is read from git.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ProvisoError } from "../findings/finding.js";
import { decodeText, isFullOfNuls } from "../text/decode.js";

/** For what Proviso stores of its own, which may quote a user's files. */
export const OWNER_ONLY = 0o600;

/**
 * Writes through a rename, so that a reader, a crash or a full disk never leaves half a file. A file that is there
 * keeps its mode and owner, and a symbolic link stays one.
 */
export function writeAtomically(
  file: string,
  content: string | Uint8Array,
  options: Pick<writeFileAtomic.Options, "mode" | "fsync"> = {},
): void {
  // Node ignores the signal for a file past its size limit. The library would turn it back on, and so end the process.
  if (process.listenerCount("SIGXFSZ") === 0) process.on("SIGXFSZ", () => {});
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // The library writes once and takes a short write for a whole one, so its temporary file is filled here.
    writeFileAtomic.sync(file, "", { ...options, tmpfileCreated: (temporary) => fs.writeFileSync(temporary, content) });
  } catch (error) {
    const cause = (error as Error).message.replace(/, \w+( '.*)?$/s, "");
    const help = "The file is as it was. Check the path, its permissions and the free disk space.";
    throw new ProvisoError("system-error", `\`${file}\` could not be written: ${cause}`, help);
  }
}

export function readIfPresent(file: string): Buffer | undefined {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : undefined;
}

/** Decoded, whatever it was saved as. */
export function readText(file: string): string | undefined {
  const bytes = readIfPresent(file);
  return bytes && decodeText(bytes);
}

/** For a file that is about to be edited. Writing it back would lose the characters that could not be read. */
export function requireEditable(file: string): void {
  const bytes = readIfPresent(file) ?? Buffer.alloc(0);
  const text = decodeText(bytes);
  if ((text.includes("\ufffd") && !isUtf8(bytes)) || isFullOfNuls(text))
    throw new ProvisoError("bad-encoding", `\`${file}\` was not edited, since it is not UTF-8`, "Save it as UTF-8.");
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
