// Finds the files of a spec: those under `spec/`, all that they `use`, and the Markdown that requirements come from.
import fs from "node:fs";
import path from "node:path";
import type { Diagnostic } from "../base/findings/finding.js";
import { packagePath } from "../base/platform/install.js";
import { decodeSpecText, decodeText } from "../base/text/decode.js";
import { type Span, topOfFile } from "../ir/span.js";
import type { Snapshot } from "../repo/snapshot.js";
import { cyclesOf, cycleText } from "./check/cycles.js";
import { flawOfGlob, plainGlob, stepsOfGlob } from "./check/globs.js";
import { MAX_CHECK_STEPS, MAX_FILE_BYTES, MAX_SPEC_BYTES, MAX_SPEC_FILES } from "./limits.js";
import type { MarkdownRequirement } from "./markdown/requirement-names.js";
import { requirementsFrom } from "./markdown/requirements.js";
import { misspelt, type Problem, quote } from "./problems.js";
import type { DeclarationNode, SpecFile } from "./tree.js";

export const SPEC_GLOB = "spec/**/*.proviso";
export const BUILT_IN = "proviso:";

/** The part of a snapshot that a spec is read through; an editor supplies its own. */
export type SpecReader = Pick<Snapshot, "prefix" | "match" | "size" | "text" | "children"> & {
  entry(path: string): { kind: string } | undefined;
  /** Absent if `text` has already taken care of the encoding. */
  bytes?: Snapshot["bytes"];
};

export interface Sources {
  /** Guidebooks first, so that a redefinition is reported where the project wrote it. */
  files: SpecFile[];
  /** What each `use` leads to. */
  used: Map<DeclarationNode, string>;
  markdown: Map<string, string>;
  requirements: MarkdownRequirement[];
  problems: Problem[];
  diagnostics: Diagnostic[];
}

export function gatherSources(
  reader: SpecReader,
  parse: (path: string, text: string) => SpecFile,
  readMarkdown: typeof requirementsFrom = requirementsFrom,
): Sources {
  const problems: Problem[] = [];
  const used = new Map<DeclarationNode, string>();
  const files = new Map<string, SpecFile | undefined>();
  let bytes = 0;
  const read = (file: string, at: Span): string | undefined => {
    const refuse = (code: string, message: string, help?: string): undefined =>
      void problems.push({ code, message, help, at });
    if (bytes > MAX_SPEC_BYTES) return undefined;
    if (reader.entry(file)?.kind !== "file")
      return refuse("not-a-file", `${quote(file)} is not an ordinary file`, "a spec does not follow links");
    const size = reader.size(file) ?? 0;
    if (size > MAX_FILE_BYTES)
      return refuse("limit", `${quote(file)} is larger than the limit of ${MAX_FILE_BYTES} bytes`, "split it");
    bytes += size;
    if (bytes > MAX_SPEC_BYTES) return refuse("limit", `the spec is larger than the limit of ${MAX_SPEC_BYTES} bytes`);
    const text = reader.text(file);
    const stored = text?.includes("\0") ? reader.bytes?.(file) : undefined;
    return stored ? decodeSpecText(stored) : text;
  };

  const own = reader.match([SPEC_GLOB]).sort();
  const pending = own.map((file) => ({ file, at: topOfFile(file) }));
  const edges = new Map<string, string[]>();
  for (const { file, at } of pending) {
    if (files.has(file)) continue;
    if (files.size === MAX_SPEC_FILES) {
      problems.push({ code: "limit", message: `the spec has more than the limit of ${MAX_SPEC_FILES} files`, at });
      break;
    }
    const text = file.startsWith(BUILT_IN) ? decodeText(fs.readFileSync(guidebookPath(file))) : read(file, at);
    const parsed = text === undefined ? undefined : parse(file, text);
    const leadsTo: string[] = [];
    files.set(file, parsed);
    edges.set(file, leadsTo);
    for (const node of parsed?.declarations ?? []) {
      if (node.kind !== "use") continue;
      const target = resolveUse(reader, file, node);
      if (typeof target !== "string") problems.push(target);
      else {
        used.set(node, target);
        leadsTo.push(target);
        pending.push({ file: target, at: node.name.at });
      }
    }
  }
  problems.push(...circularUses(edges, used));

  const parsedFiles = [...files.values()].filter((file) => file !== undefined);
  const ordered = guidebooksFirst(parsedFiles, new Set(used.values()));
  const markdown = new Map<string, string>();
  const imports = markdownImports(reader, ordered);
  const problemsBefore = problems.length;
  for (const { name, matched } of imports)
    for (const file of matched) if (!markdown.has(file)) markdown.set(file, read(file, name.at) ?? "");
  const { stating, ...found } = readMarkdown([...markdown].map(([path, text]) => ({ path, text })));
  // A file that could not be read has its own error.
  const areAllRead = problems.length === problemsBefore;
  const empty = imports.filter(({ matched }) => !matched.some((file) => stating.has(file)));
  if (areAllRead) for (const each of empty) problems.push(noRequirements(each));
  return { files: ordered, used, markdown, problems, ...found };
}

/** Each cycle is reported at the `use` that starts it. */
function circularUses(edges: Map<string, string[]>, used: Sources["used"]): Problem[] {
  const problems: Problem[] = [];
  for (const cycle of cyclesOf(edges)) {
    const message = `\`use\` goes round in a circle: ${cycleText(cycle)}`;
    for (const [{ name }, target] of used)
      if (name.at.file === cycle[0] && target === cycle[1]) problems.push({ code: "circular", message, at: name.at });
  }
  return problems;
}

/** The built-in guidebooks, then the files that a `use` leads to, and then the rest. */
function guidebooksFirst(files: SpecFile[], usedFiles: Set<string>): SpecFile[] {
  const rank = ({ path }: SpecFile): number => {
    if (path.startsWith(BUILT_IN)) return 0;
    return usedFiles.has(path) ? 1 : 2;
  };
  return files.toSorted((a, b) => rank(a) - rank(b));
}

interface MarkdownImport {
  name: DeclarationNode["name"];
  matched: string[];
}

/** Globs that the checker is going to refuse are not tried. */
function markdownImports(reader: SpecReader, files: SpecFile[]): MarkdownImport[] {
  let steps = 0;
  const isRefused = (glob: string): boolean => {
    steps += stepsOfGlob(glob);
    return steps > MAX_CHECK_STEPS || flawOfGlob(glob) !== undefined;
  };
  return files
    .flatMap(({ declarations }) => declarations)
    .flatMap(({ kind, words = [], name }) => {
      const globs = kind === "requirements" ? words.map(({ text }) => plainGlob(text)) : [];
      if (globs.length === 0 || steps > MAX_CHECK_STEPS || globs.some(isRefused)) return [];
      return { name, matched: reader.match(globs).sort() };
    });
}

function noRequirements({ name, matched: [first] }: MarkdownImport): Problem {
  const common = { code: "no-requirements", at: name.at };
  if (first === undefined)
    return {
      ...common,
      message: `${quote(name.text)} matches no file`,
      help: "globs start at the folder that holds `spec/`",
    };
  const help = "write one as `- **FR-001**: text`, `### Requirement 1` or `### Requirement: Name`";
  return {
    ...common,
    message: `no requirement was found in ${quote(first)}, or in any other file that this matches`,
    help,
  };
}

export function guidebookPath(source: string): string {
  return packagePath(`guidebooks/${source.slice(BUILT_IN.length)}.proviso`);
}

let guidebooks: string[] | undefined;

function builtInGuidebooks(): string[] {
  const folder = packagePath("guidebooks");
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(".proviso")).map((name) => BUILT_IN + path.basename(name, ".proviso"));
}

function resolveUse(reader: SpecReader, from: string, { name: { text, at } }: DeclarationNode): string | Problem {
  const problem = (message: string, help?: string): Problem => ({ code: "bad-use", message, help, at });
  if (text.startsWith(BUILT_IN)) {
    guidebooks ??= builtInGuidebooks();
    const names = guidebooks;
    if (names.includes(text)) return text;
    const bare = (name: string): string => name.slice(BUILT_IN.length);
    return misspelt(
      problem(`there is no guidebook ${quote(text)}`),
      bare(text),
      names.map(bare),
      (name) => `"${BUILT_IN}${name}"`,
    );
  }
  if (/^(?:[/\\]|\w[\w+.-]*:)|\\/.test(text))
    return problem(
      `${quote(text)} is not a path relative to this file`,
      "copy a guidebook from elsewhere with `proviso vendor`",
    );
  const fromTop = path.posix.join(reader.prefix, path.posix.dirname(from), text);
  if (fromTop === ".." || fromTop.startsWith("../"))
    return problem(`${quote(text)} lies outside the repository`, "copy it in with `proviso vendor`");
  const file = path.posix.relative(`/${reader.prefix}`, `/${fromTop}`);
  if (file !== "" && !file.startsWith(BUILT_IN) && reader.entry(file)) return file;
  const siblings = reader
    .children(path.posix.dirname(file).replace(/^\.$/, ""))
    .filter((name) => name.endsWith(".proviso"));
  const folder = text.slice(0, text.lastIndexOf("/") + 1);
  const missing = problem(
    `there is no tracked file ${quote(file)}`,
    "the path is relative to the file that holds the `use`",
  );
  const name = text.slice(folder.length);
  return misspelt(missing, siblings.includes(`${name}.proviso`) ? `${name}.proviso` : name, siblings, (name) =>
    JSON.stringify(folder + name),
  );
}
