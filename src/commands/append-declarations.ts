// Appends declarations to a spec file, for the commands that propose some.
import { readText, writeAtomically } from "../base/platform/files.js";
import { withLineEndsOf } from "../base/text/decode.js";

/** `tracked` is the file's text in git, which is used if a sparse checkout has left the file off the disk. */
export function appendDeclarations(file: string, tracked: string | undefined, declarations: string[]): void {
  const earlier = readText(file) ?? tracked ?? "";
  const text = [...(earlier.trim() ? [`${earlier.trimEnd()}\n`] : []), ...declarations].join("\n");
  writeAtomically(file, withLineEndsOf(earlier, text));
}
