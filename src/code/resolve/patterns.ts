// Matches imports by pattern, such as `import.meta.glob("./pages/*.vue")`, against the tracked files.
import { globMatcher, spellingsOf } from "../../base/text/glob.js";
import type { Files } from "./files.js";
import type { Target } from "./lookup.js";
import { below, child, isDeclarationFile } from "./paths.js";

/** Stands for a variable in the pattern of a template. No specifier holds this character. */
export const VARIABLE = "\0";
/** Stands for the files in a pattern's folder, so that the folder can be resolved as any specifier is. */
export const PLACEHOLDER = "_";

/** The stem of every resolution that listed the files below a folder. */
export function folderStem(folder: string): string {
  return `${folder}/`;
}

/** The globs for a template. It may leave out the extension, as any specifier may. */
export function globsOfTemplate(template: string, reach: "one folder" | "subfolders"): string[] {
  const escaped = template.replace(/[*?{},\\]/g, "\\$&");
  const shallow = escaped.replace(/\0+/g, "*");
  const deep = escaped.replace(/\0+/g, "{*,*/**/*}");
  const glob = reach === "subfolders" ? deep : shallow;
  return [glob, `${glob}.*`, `${glob}/index.*`];
}

/** Vite's globs have character classes and groups, which ours lack. A segment with one is widened to match any name. */
export function widenedGlob(glob: string): string {
  const segments = glob.split("/").map((segment) => (/(?<!\\)[[(]/.test(segment) ? "*" : segment));
  return segments.join("/").replace(/\\([[\]()])/g, "$1");
}

/** Each way to read a glob, as the folder that it starts in and the rest. A glob that starts with `**` has no folder. */
export function splitGlob(glob: string): { folder: string; rest: string }[] {
  return spellingsOf(glob).map((spelling) => {
    const fixed = spelling.slice(0, spelling.search(/[*?\\]|$/));
    const cut = fixed.lastIndexOf("/") + 1;
    return { folder: spelling.slice(0, cut), rest: spelling.slice(cut) };
  });
}

/** The tracked files below a folder that match, with links followed. */
export function filesMatching(files: Files, written: string, glob: string, stems: Set<string>): Target[] {
  const matches = globMatcher([glob]);
  const found: Target[] = [];
  // Each folder to list, with the path by which the glob sees it. A link to a folder adds one.
  const folders = new Map([[files.place(written).path, ""]]);
  for (const [folder, seenAs] of folders) {
    stems.add(folderStem(folder));
    for (const file of files.whole.paths(folder)) {
      const name = child(seenAs, below(folder, file) ?? "");
      const { kind, path } = files.place(file);
      if (kind === "directory" && !folders.has(path)) folders.set(path, name);
      if (kind === "file" && matches(name))
        found.push({ kind: isDeclarationFile(path) ? "declaration" : "file", name: path });
    }
  }
  return found;
}
