// Reads numbered requirements, such as `FR-001`, from the Markdown that spec-kit writes. They may be list items,
// headings or rows of a table. An item that is indented under another refines it.
import { type ProseLine, until, wordsOf } from "./prose.js";
import { type Found, folderOf, ID, nameOf, OTHER_SERIES, Standing, TITLED } from "./requirement-names.js";

const ITEM = new RegExp(String.raw`^(\s*)((?:[-*+]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s+)?)?(\*\*|__|\x60)?(${ID})(.*)`, "s");
const ROW = new RegExp(String.raw`^\s*\|\s*(?:\*\*|\x60)?(${ID})(?:\*\*|\x60)?\s*\|([^|]*(?:\|.*)?)`, "s");
const REFINES = new RegExp(String.raw`\brefines:? (${ID})`, "gi");
const SPEC_KIT_SERIES = /^(?:N?FR|SC|REQ)-/;

/** spec-kit: `- **FR-001**: text`, and the headings and tables that people write instead. */
export function numberedRequirements(path: string, lines: ProseLine[]): Found[] {
  const found: Found[] = [];
  const sections: { level: number; title: string }[] = [];
  let parents: { indent: number; short: string }[] = [];
  // Plans, tasks and checklists beside a `spec.md` repeat its numbers.
  const isCompanionFile =
    /(?:^|\/)(?:plan|tasks|research|quickstart|data-model|checklists\/[^/]+|contracts\/[^/]+)\.md$/.test(path);
  lines.forEach((line, index) => {
    if (line.code) return;
    if (line.heading) {
      while ((sections.at(-1)?.level ?? 0) >= line.heading.level) sections.pop();
      parents = [];
    }
    const entry = entryAt(lines, index);
    const isInRequirementsSection = sections.some(({ title }) => /requirements|success criteria/i.test(title));
    const isInSummarySection = sections.some(
      ({ level, title }) => level > 1 && /^\W*(?:clarifications|traceability)|coverage$/i.test(title),
    );
    if (line.heading) sections.push(line.heading);
    if (
      !entry ||
      OTHER_SERIES.test(entry.id) ||
      !(entry.plain || isInRequirementsSection || SPEC_KIT_SERIES.test(entry.id))
    )
      return;
    const text = wordsOf(entry.texts).replace(/^[\s:：.–—-]+/, "");
    if (text === "") return;
    const short = nameOf(entry.id);
    while ((parents.at(-1)?.indent ?? -2) >= entry.indent) parents.pop();
    const stated = [...text.matchAll(REFINES)].map((match) => nameOf(match[1] ?? ""));
    const refines = [...parents.slice(-1).map((parent) => parent.short), ...stated];
    parents.push({ indent: entry.indent, short });
    const standing =
      isCompanionFile || isInSummarySection || (entry.row && !isInRequirementsSection)
        ? Standing.Mentioned
        : Standing.Defined;
    const folder = folderOf(path).replace(/\/(?:checklists|contracts)$/, "");
    found.push({
      short,
      folder,
      named: false,
      standing,
      text,
      scenarios: [],
      outcome: short.startsWith("SC-"),
      refines,
      at: line.at,
    });
  });
  return found;
}

interface Entry {
  id: string;
  texts: string[];
  indent: number;
  /** Written as the template writes it, so it counts under any heading. */
  plain?: boolean;
  row?: boolean;
}

function entryAt(lines: ProseLine[], index: number): Entry | undefined {
  const { text = "", heading } = lines[index] ?? {};
  if (heading) {
    const [, id, title = ""] = TITLED.exec(heading.title) ?? [];
    if (id === undefined) return undefined;
    return { id, indent: -1, texts: [title, ...until(lines, index, (line) => !!line.heading || !!itemOf(line))] };
  }
  const [, rowId, cells = ""] = ROW.exec(text) ?? [];
  if (rowId !== undefined) {
    // The other columns hold a priority or a status, which change without rewording anything.
    const longest = cells.split("|").reduce((a, b) => (b.trim().length > a.trim().length ? b : a));
    return { id: rowId, indent: 0, texts: [longest], row: true };
  }
  const item = itemOf(lines[index]);
  if (!item) return undefined;
  let blank = false;
  const rest = until(lines, index, (line) => {
    const outdented = line.text !== "" && line.at.column - 1 <= item.indent;
    const startsBlock = /^\s*(?:[-*+|]|\d+[.)]\s)/.test(line.text);
    const leavesItem = outdented && (blank || startsBlock);
    const ends = !!line.heading || !!itemOf(line) || leavesItem;
    blank = line.text === "";
    return ends;
  });
  return { ...item, texts: [...item.texts, ...rest] };
}

function itemOf(line: ProseLine | undefined): Entry | undefined {
  const [, space = "", bullet, mark, id, rest = ""] = (line && !line.code && ITEM.exec(line.text)) || [];
  if (id === undefined) return undefined;
  const text = mark ? rest.replace(mark, "") : rest;
  const bold = mark === "**" || mark === "__";
  const colon = /^\s*(?:[([][^)\]]{0,80}[)\]]\s*)?[:：]/.test(text);
  // A wrapped sentence may happen to start with a number.
  const isLabel = colon && (bold || space === "");
  const isItem = bullet ? bold || colon : isLabel;
  if (!isItem) return undefined;
  return { id, indent: space.length, texts: [text], plain: bold && colon };
}
