// The fact `imports`: one entry for each import and what it leads to.
import type { FileImports, ImportEdge } from "../../../code/imports/graph.js";
import type { Job } from "../../plan.js";
import { componentsMoved, fileEntry, readsContent } from "./files.js";
import { described, type FactSource, unknowable } from "./item.js";

function entryOf(
  job: Job,
  { from, to, package: name, specifier, typeOnly, dynamic, line, column }: ImportEdge,
): object {
  return described(
    { from: fileEntry(job, from), to: to === null ? null : fileEntry(job, to), package: name, typeOnly, dynamic },
    () => ({
      name: to === null ? (name ?? specifier) : "",
      files: to === null ? [from] : [from, to],
      words: `the import of \`${to ?? specifier}\` in \`${from}\``,
      location: { file: from, line, column },
      isLoaded: !typeOnly,
    }),
  );
}

/** A placeholder for the imports of a file that does not parse. Reading any field but `from` makes the rule unknown. */
function hiddenIn(job: Job, { file, fault }: FileImports): object {
  const reason = `\`${file}\` does not parse, so its imports are not known`;
  const entry = unknowable({ from: fileEntry(job, file) }, ["to", "package", "typeOnly", "dynamic"], reason);
  const location = { file, line: fault?.line ?? 1, column: fault?.column ?? 1 };
  return described(entry, () => ({
    name: "unparsed",
    files: [file],
    words: `\`${file}\``,
    location,
  }));
}

async function importsIn(job: Job, files?: readonly string[]): Promise<object[]> {
  const { head, services } = job;
  const { edgesOf, importsOf, sourceFilesOf } = await import("../../../code/imports/graph.js");
  const sources = files?.filter((file) => !/(?:^|\/)node_modules\/|^\.\.\//.test(file)) ?? sourceFilesOf(head);
  return (await importsOf(head, services.cache, sources)).flatMap((file) => [
    ...edgesOf(file).map((edge) => entryOf(job, edge)),
    ...(file.fault ? [hiddenIn(job, file)] : []),
  ]);
}

export const IMPORTS: FactSource = {
  load: (job) => importsIn(job),
  differs: ({ diff }) => diff.change.touched.size > 0,
  within: importsIn,
  async affected(job, fields) {
    const { diff, head, services } = job;
    // These can change in the imported file, which the importer knows nothing of.
    if (readsContent(fields) || (fields.has("component") && componentsMoved(job))) return undefined;
    const { ImportChange } = await import("../../../code/imports/affected.js");
    return new ImportChange(diff.base, head, services.cache).importers();
  },
};
