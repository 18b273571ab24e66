// Reads requirements from the Markdown that OpenSpec writes. A change's file lists them under headings such as `##
// ADDED Requirements`, and those that it removes or renames are skipped.
import { type ProseLine, until, wordsOf } from "./prose.js";
import { type Found, folderOf, nameOf, OTHER_SERIES, Standing, slugOf, TITLED } from "./requirement-names.js";

/** OpenSpec: `### Requirement: Name`, a statement, and `#### Scenario:`s. */
export function namedRequirements(path: string, lines: ProseLine[]): Found[] {
  const folder = /^(?:.*\/)?specs\/(.+)\/[^/]+$/s.exec(path)?.[1] ?? folderOf(path);
  const found: Found[] = [];
  let delta = "";
  lines.forEach(({ heading, at }, index) => {
    if (!heading) return;
    const name = /^Requirement\s*[:：](.*)/is.exec(heading.title)?.[1]?.trim();
    if (name === undefined && heading.level <= 2)
      delta = /^(\w+) Requirements/i.exec(heading.title)?.[1]?.toUpperCase() ?? "";
    if (!name || delta === "REMOVED" || delta === "RENAMED") return;
    const parts: string[][] = [[]];
    for (const line of sectionAt(lines, index)) {
      if (line.heading) parts.push([]);
      parts.at(-1)?.push(line.heading?.title ?? line.text);
    }
    const [statement, ...scenarios] = parts.map(wordsOf);
    const number = TITLED.exec(name)?.[1];
    const own = number !== undefined && !OTHER_SERIES.test(number) ? nameOf(number) : undefined;
    let standing: Standing = Standing.Defined;
    if (delta === "ADDED") standing = Standing.Added;
    if (delta === "MODIFIED") standing = Standing.Modified;
    const short = own ?? slugOf(name);
    if (short)
      found.push({
        short,
        folder,
        named: !own,
        standing,
        text: statement || name,
        scenarios,
        outcome: false,
        refines: [],
        at,
      });
  });
  return found;
}

function sectionAt(lines: ProseLine[], index: number): ProseLine[] {
  const level = lines[index]?.heading?.level ?? 0;
  const ends = ({ heading }: ProseLine): boolean =>
    !!heading && (heading.level <= level || /^Requirement\s*[:：]/i.test(heading.title));
  return lines.slice(index + 1, index + 1 + until(lines, index, ends).length);
}
