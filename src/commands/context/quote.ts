// Quotes a declaration's own text, with its place in the spec.
import type { Declared, Requirement, Spec } from "../../dsl/spec.js";

/** A declaration, word for word. */
export interface Quote {
  kind: string;
  name: string;
  /** From the repository's top, or a guidebook's name. */
  file: string;
  line: number;
  text: string;
}

export function quoteOf({ sources }: Spec, prefix: string, declaration: Declared): Quote {
  const { key, name, at } = declaration;
  const text = sources[at.file]?.slice(at.start, at.end) ?? `${name}: ${(declaration as Requirement).text}`;
  const file = at.file.startsWith("proviso:") ? at.file : prefix + at.file;
  return { kind: key.slice(0, key.indexOf(":")), name, file, line: at.line, text: text.replaceAll("\r\n", "\n") };
}
