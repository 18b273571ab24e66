import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { type Diagnostic, ProvisoError, SpecError } from "../../base/findings/finding.js";
import { writeAtomically } from "../../base/platform/files.js";
import { decodeSpecText } from "../../base/text/decode.js";
import { rootAbove, specFilesIn } from "../../dsl/folder.js";
import { type Formatted, formatSpec } from "../../dsl/format.js";
import { MAX_FILE_BYTES } from "../../dsl/limits.js";
import { noSpec } from "../../gate/roots.js";
import { printLines, printText } from "../output.js";

const STDIN = "-";

export function define(command: Command): void {
  command
    .argument("[paths...]", "files or folders, or - for standard input; by default the nearest spec/")
    .option("--check", "change nothing, and exit with 1 if some file is not laid out")
    .action((paths: string[], { check }: { check?: boolean }) => {
      const diagnostics: Diagnostic[] = [];
      for (const file of paths.length > 0 ? paths.flatMap(filesAt) : ownFiles()) {
        const name = file === STDIN ? "<stdin>" : path.relative(".", file).replaceAll(path.sep, "/");
        const bytes = fs.readFileSync(file === STDIN ? 0 : file);
        const source = decodeSpecText(bytes);
        const formatted = refusal(name, bytes, source) ?? formatSpec(name, source);
        const { text } = formatted;
        diagnostics.push(...formatted.diagnostics);
        if (text !== undefined && file === STDIN && !check) printText(text);
        else if (text !== undefined && text !== source) {
          if (check) process.exitCode = 1;
          else writeAtomically(file, text);
          printLines([check ? `${name} is not laid out; run \`proviso fmt\`` : `laid out ${name}`]);
        }
      }
      if (diagnostics.length > 0) throw new SpecError(diagnostics);
    });
}

function ownFiles(): string[] {
  const root = rootAbove(path.resolve("."));
  if (root === undefined) throw noSpec();
  return specFilesIn(path.join(root, "spec"));
}

function filesAt(place: string): string[] {
  if (place === STDIN) return [place];
  const stats = fs.statSync(place, { throwIfNoEntry: false });
  const namedFile = stats?.isFile() ? [place] : [];
  const files = stats?.isDirectory() ? specFilesIn(place) : namedFile;
  if (files.length === 0) throw new ProvisoError("usage", `\`${place}\` is no spec file, and holds none`);
  return files;
}

function refusal(file: string, bytes: Buffer, source: string): Formatted | undefined {
  const refuse = (code: string, message: string, help: string): Formatted => ({
    diagnostics: [{ severity: "error", code, message, help, location: { file, line: 1, column: 1 } }],
  });
  if (bytes.length > MAX_FILE_BYTES)
    return refuse("limit", `this file is larger than the limit of ${MAX_FILE_BYTES} bytes`, "split it");
  // Writing it back would lose the characters that could not be read.
  if (source.includes("\ufffd") && !isUtf8(bytes))
    return refuse("bad-encoding", "this file is neither UTF-8 nor UTF-16", "save it as UTF-8");
  return undefined;
}
