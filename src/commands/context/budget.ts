// Prints the declarations that bind some files, within a budget of characters. Those that do not fit are listed by
// name.
import type { Quote } from "./quote.js";

export interface AgentContext {
  declarations: (Quote & { why: string })[];
  omitted: { kind: string; name: string }[];
  /** The names of guidebooks' rules that no edit to these files can break. */
  inapplicable: string[];
  /** All of it as a spec file would have it. */
  text: string;
}

const LEFT_OUT = "// Also binding, but over the budget (`proviso explain NAME` prints one): ";
const INAPPLICABLE = "// Guidebook rules that cannot apply to these files: ";
const NOTHING = "// No declaration binds these files.\n";

/**
 * Each group is a declaration with all that it refers to, and is taken whole or not at all. Earlier groups come first.
 */
export function fitted(
  groups: AgentContext["declarations"][],
  totalBudget: number,
  inapplicable: string[],
): AgentContext {
  const lastLine = inapplicable.length > 0 ? `${INAPPLICABLE}${inapplicable.join(", ")}\n` : "";
  const budget = totalBudget - lastLine.length;
  type Item = AgentContext["declarations"][number];
  const keyOf = ({ file, line, kind, name }: Item): string => `${file}:${line}:${kind} ${name}`;
  const printed = ({ file, line, why, text }: Item): string => `// ${file}:${line} ${why}\n${text}\n\n`;
  const label = ({ kind, name }: Item): string => `${kind} ${name}`;
  const remaining = new Map(groups.flat().map((item) => [keyOf(item), item]));
  const cost = (items: Item[], of: (item: Item) => string): number =>
    items.reduce((sum, item) => sum + of(item).length, 0);
  const nameInList = (item: Item): string => `${label(item)}, `;
  const allFits = cost([...remaining.values()], printed) <= budget;
  let used = LEFT_OUT.length + cost([...remaining.values()], nameInList);
  const declarations: Item[] = [];
  for (const group of groups) {
    const notYetPrinted = group.filter((item) => remaining.has(keyOf(item)));
    const usedWithGroup = used + cost(notYetPrinted, printed) - cost(notYetPrinted, nameInList);
    if (usedWithGroup > budget && !allFits) continue;
    used = usedWithGroup;
    for (const item of notYetPrinted) remaining.delete(keyOf(item));
    declarations.push(...notYetPrinted);
  }
  const omitted = [...remaining.values()];
  const text =
    declarations.map(printed).join("") + (omitted.length > 0 ? `${LEFT_OUT}${omitted.map(label).join(", ")}\n` : "");
  return {
    declarations,
    omitted: omitted.map(({ kind, name }) => ({ kind, name })),
    inapplicable,
    text: (text.replace(/\n\n$/, "\n") || NOTHING) + lastLine,
  };
}
