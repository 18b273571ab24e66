// The commit hooks on a generated history, under `preserve`, contracts and a policy. `hooks-study.ts` takes a real one.
import path from "node:path";
import { HARD_CODE, HARD_SPEC } from "./hard-contracts.js";
import { History } from "./history.js";
import { type Bench, show, Workbench } from "./measure.js";

const HANDLERS = 100;
const SPEC = `preserve refactors { files "src/**"  commits "refactor" }
policy tenant { at "token.delete"(query)  must Object.hasOwn(query.where, "teamId") }
contract fee(cents: int): int in "src/fee.ts" { requires cents >= 0 && cents <= 1e9  ensures result <= cents }
${HARD_SPEC}`;

const fee = (body: string): Record<string, string> => ({
  "src/fee.ts": `export const fee = (cents: number) => ${body};\n`,
});
const handler = (n: number, where = "id, teamId"): Record<string, string> => ({
  [`src/route${n}.ts`]: `import { db } from "orm";\nexport const POST = (id, teamId) => db.token.delete({ where: { ${where} } });\n`,
});

/** The hard contracts are true, so a hook may call them unknown or defer them. Their commit has no one right verdict. */
const COMMITS: [subject: string, files: Record<string, string>, verdict?: "pass" | "blocked"][] = [
  ["feat: raise the fee", fee("Math.floor(cents / 20)"), "pass"],
  ["docs: add a page", { "README.md": "A shop.\n" }, "pass"],
  ["fix: reorder a filter", handler(1, "teamId, id"), "pass"],
  ["fix: drop a filter", handler(2, "id"), "blocked"],
  ["refactor: name the share", fee("{ const share = cents / 20; return Math.floor(share); }"), "pass"],
  ["refactor: round the fee", fee("Math.round(cents / 20)"), "blocked"],
  ["feat: add a minimum", fee("Math.max(30, Math.round(cents / 20))"), "blocked"],
  ["fix: drop the minimum", fee("Math.floor(cents / 25)"), "pass"],
  ["chore: release", { "package.json": '{ "version": "2.0.0" }\n' }],
  ["chore: explain the hard functions", { "src/m.ts": `// Money.\n${HARD_CODE}` }],
  ["feat: add a route", handler(HANDLERS), "pass"],
];

const bench: Bench = () => {
  const handlers = Array.from({ length: HANDLERS }, (_, n) => handler(n));
  const source = new Workbench().commit(Object.assign({ "src/m.ts": HARD_CODE }, fee("0"), ...handlers));
  for (const [subject, files] of COMMITS) source.commit(files, subject);
  const spec = new Workbench().write({ "spec/main.proviso": SPEC });
  const history = new History(source.dir, path.join(spec.dir, "spec"));
  const measured = history.commits(COMMITS.length).map((commit, position) => history.measure(commit, position));
  history.summarise(measured);
  const wrong = measured.filter(({ verdict }, position) => verdict !== (COMMITS[position]?.[2] ?? verdict));
  show("wrong verdicts", wrong.length, { atMost: 0 });
};

export default bench;
