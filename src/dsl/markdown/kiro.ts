// Reads requirements from the Markdown that Kiro writes.
import { type ProseLine, until, wordsOf } from "./prose.js";
import { type Found, folderOf, nameOf, Standing } from "./requirement-names.js";

const HEADING = /^(?:\*\*)?Requirement\s+(\d{1,4}(?:\.\d{1,4})?[a-z]?)(?![\w.]*\w)[\s*:：.–—-]*(.*)/is;
const CRITERION = /^ {0,2}(?:[-*+] +)?(?:\*\*)?(?:\d{1,4}\.)?(\d{1,4})(?:[.)]|(?<=\.\d+))(?:\*\*)?\s+(.*)/s;
const CRITERIA = /^\W*acceptance criteria\W*$/i;

/** Kiro: `### Requirement 1`, a user story, and numbered acceptance criteria, each of which refines it. */
export function kiroRequirements(path: string, lines: ProseLine[]): Found[] {
  const folder = folderOf(path).split("/").at(-1) ?? "";
  // The design and the tasks beside a `requirements.md` repeat its headings.
  const standing = /(?:^|\/)(?:design|tasks)\.md$/.test(path) ? Standing.Mentioned : Standing.Defined;
  const common = { folder, named: true, standing, scenarios: [], outcome: false };
  return lines.flatMap(({ heading, at }, index): Found[] => {
    const [, number, title = ""] = HEADING.exec(heading?.title ?? "") ?? [];
    if (!heading || number === undefined) return [];
    const ends = (line: ProseLine): boolean =>
      !!line.heading &&
      (line.heading.level <= heading.level || HEADING.test(line.heading.title)) &&
      !CRITERIA.test(line.heading.title);
    const section = lines.slice(index + 1, index + 1 + until(lines, index, ends).length);
    const short = nameOf(`REQ-${number}`);
    const story = [title];
    const criteria: { texts: string[]; at: ProseLine["at"]; number: number }[] = [];
    for (const line of section) {
      const [, own, text = ""] = (!line.code && CRITERION.exec(line.text)) || [];
      // Markdown lets every item of a list be written as `1.`.
      const next = Math.max(Number(own), (criteria.at(-1)?.number ?? 0) + 1);
      if (own !== undefined) criteria.push({ texts: [text], at: line.at, number: next });
      else if (!CRITERIA.test(line.heading?.title ?? line.text))
        (criteria.at(-1)?.texts ?? story).push(line.heading?.title ?? line.text);
    }
    return [
      { ...common, short, text: wordsOf(story) || heading.title, refines: [], at },
      ...criteria.map((each) => ({
        ...common,
        short: `${short}-${each.number}`,
        text: wordsOf(each.texts),
        refines: [short],
        at: each.at,
      })),
    ];
  });
}
