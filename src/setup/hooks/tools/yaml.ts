// Reading and printing a tool's YAML so that its comments and order are kept.
import { type Document, isMap, parseDocument } from "yaml";
import { ProvisoError } from "../../../findings/finding.js";

export function read(text: string, name: string): Document {
  let cause: string | undefined = "it is not a mapping";
  try {
    const document: Document = parseDocument(text);
    const [error] = document.errors;
    if (error) throw error;
    // An alias without its anchor shows only when it is followed.
    document.toJS({ mapAsMap: true });
    if (document.contents === null || isMap(document.contents)) return document;
  } catch (error) {
    cause = (error as Error).message.split("\n")[0];
  }
  throw new ProvisoError(
    "bad-hook-config",
    `\`${name}\` cannot be read: ${cause}`,
    "Mend it, and run `proviso init` again.",
  );
}

export function printed(document: Document, original: string): string {
  return document.toString({
    lineWidth: 0,
    indent: /^ +(?=[^\s#])/m.exec(original)?.[0].length ?? 2,
    indentSeq: !/^-/m.test(original),
    flowCollectionPadding: original.includes(": [ "),
  });
}

export const isYaml = (name: string): boolean => /\.ya?ml$/.test(name);
