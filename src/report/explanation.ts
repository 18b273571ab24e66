// Renders the result of `proviso explain` as text.

import { plainLine } from "../base/text/plain.js";
import type { DeclarationAccount, Explanation } from "../commands/context/explain.js";
import type { Style } from "./formats.js";
import { painter } from "./paint.js";
import { field, renderObligation } from "./text.js";

const MAX_FINDINGS = 5;
const MAX_FILES = 12;

function plainText(text: string): string {
  return text.split("\n").map(plainLine).join("\n");
}

function renderDeclaration(item: DeclarationAccount, style: Style): string {
  const paint = painter(style);
  const further = item.reads.length - MAX_FILES;
  const standing = Object.entries(item.standing).map(([status, count]) => `${count} ${status}`);
  return [
    paint("dim", plainLine(`// ${item.file}:${item.line}`)),
    ...[item, ...item.refersTo].map(({ text }) => plainText(text)),
    "",
    ...field("demands", [item.demands || undefined], paint),
    ...field("because", [item.because], paint),
    ...field("reads", [...item.reads.slice(0, MAX_FILES), further > 0 ? `and ${further} more` : undefined], paint),
    ...field("assumes", item.assumptions, paint),
    ...field("now", [standing.join(", ") || undefined], paint),
    ...field("satisfy", [item.toSatisfy], paint),
  ].join("\n");
}

export function renderExplanation(explanation: Explanation, style: Style): string {
  if (explanation.about === "code") return `${explanation.code}: ${explanation.meaning}\n${explanation.remedy}\n`;
  const { obligations } = explanation;
  const findings = obligations.slice(0, MAX_FINDINGS).map((item) => renderObligation(item, style));
  if (obligations.length > MAX_FINDINGS) findings.push(`… and ${obligations.length - MAX_FINDINGS} more findings`);
  const declarations =
    explanation.about === "file"
      ? [plainText(explanation.context.text.trimEnd())]
      : explanation.declarations.map((item) => renderDeclaration(item, style));
  const blocks = explanation.about === "obligation" ? [...findings, ...declarations] : [...declarations, ...findings];
  return `${blocks.join("\n\n")}\n`;
}
