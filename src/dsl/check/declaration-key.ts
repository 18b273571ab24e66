// The key that identifies a declaration across versions of a spec, such as `rule:short-files`.

import path from "node:path";
import type { DeclarationNode } from "../tree.js";

export function keyOf({ kind, name, file, words, clauses }: DeclarationNode): string {
  if (kind === "contract") return `contract:${path.posix.normalize(file?.text ?? "")}#${name.text}`;
  if (kind === "assume") return `assume:${file ? `${path.posix.normalize(file.text)}#` : ""}${name.text}`;
  const globs = [...(words ?? []), ...clauses.flatMap((clause) => (clause.keyword.text === "for" ? clause.words : []))];
  if (kind === "waive") return `waive:${name.text}:${globs.map(({ text }) => text).join(",")}`;
  return kind === "requirements" ? `requirements:${globs.map(({ text }) => text).join(",")}` : `${kind}:${name.text}`;
}
