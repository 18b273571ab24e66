// Finds the places in the code that a spec names, for "go to definition" and "find references". A text search is enough
// here, since nothing is proved from it.
import path from "node:path";
import { type Span, topOfFile } from "../ir/span.js";
import { Git } from "../repo/git.js";
import type { Project } from "./project.js";

function spanIn(file: string, text: string, start: number, length: number): Span {
  const lines = text.slice(0, start).split(/\r\n|\n|\r/);
  return { file, line: lines.length, column: (lines.at(-1) ?? "").length + 1, start, end: start + length };
}

/** Where a function, a method of a class, a constant or a key is defined; failing that, the top of its file. */
export function definitionIn(project: Project, named: string, segments: string[]): Span | undefined {
  const file = path.posix.normalize(named);
  const text = project.reader.text(file);
  if (text === undefined) return undefined;
  let found = topOfFile(file);
  for (const [depth, segment] of segments.entries()) {
    const name = `${segment.replace(/[^\w]/g, "\\$&")}(?![\\w$])`;
    const declared = `(?<=\\b(?:function|const|let|var|class|enum|export|as)[ *]{1,3})${name}`;
    const member = `(?<=(?:^|[{,;])[ \\t]{0,80}(?:(?:public|private|protected|static|async|get|set|override) ){0,3}["']?)${name}(?=["']? ?[:(<=])`;
    const rest = text.slice(found.end);
    const index = [...(depth === 0 ? [declared] : []), member]
      .map((pattern) => rest.search(new RegExp(pattern, "m")))
      .find((at) => at >= 0);
    if (index === undefined) break;
    found = spanIn(file, text, found.end + index, segment.length);
  }
  return found;
}

/** The `[ID]` tags by which tests cover a requirement, without their brackets. */
export function tagsOf(project: Project, id: string): Span[] {
  const tag = `[${id}]`;
  const args = ["grep", "--untracked", "--no-full-name", "-lzIF", "-e", tag, "--", ".", ":!*.proviso"];
  const { stdout } = new Git(project.reader.root, process.env).attempt(args);
  project.reader.forget();
  return stdout
    .split("\0")
    .filter(Boolean)
    .flatMap((file) => {
      const text = project.reader.text(file) ?? "";
      const spans: Span[] = [];
      for (let at = text.indexOf(tag); at >= 0; at = text.indexOf(tag, at + 1))
        spans.push(spanIn(file, text, at + 1, id.length));
      return spans;
    });
}
