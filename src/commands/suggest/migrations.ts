// Folders of numbered migrations. A database runs each only once, so an edit to an old one never reaches production.
import { GLOB_SPECIAL, type Habit, MIN_SUPPORT, quoted } from "./habit.js";
import { groupedBy, type Survey } from "./survey.js";

/** A numbered file, or a file in a numbered folder, as Prisma has it. The first group is the folder of them all. */
const MIGRATION = /^((?:.*\/)?(?:migrations?|drizzle)\/)\d{3,}[^/]*?(?:\/migration)?\.(sql|[cm]?[jt]s)$/;
const NOT_APPLIED = ["!**/{test,tests,__tests__,e2e,fixtures,examples,scripts,node_modules}/**"];

export function migrationHabits({ state }: Survey): Habit[] {
  const globOf = (file: string): string | [] => {
    const [, folder, ending] = MIGRATION.exec(file) ?? [];
    return folder === undefined || GLOB_SPECIAL.test(folder) ? [] : `${folder}**/*.${ending}`;
  };
  const candidates = state.match(["**/{migration,migrations,drizzle}/**", ...NOT_APPLIED]);
  const folders = groupedBy(candidates, globOf).filter(([, files]) => files.length >= MIN_SUPPORT);
  if (folders.length === 0) return [];
  const name = "migrations-are-final";
  const title = "A migration that has shipped is never edited";
  const clauses = [
    "for f in change.files",
    `when f.matches(${quoted(...folders.map(([glob]) => glob).sort())})`,
    String.raw`when f.oldPath.match(/\/\d{3}/) !== null`,
    'must f.status === "added"',
    "level review",
    'help "Add a new migration instead."',
  ];
  const source = `rule ${name} ${quoted(title)} {\n${clauses.join("\n")}\n}`;
  const places = folders.flatMap(([, files]) => files).length;
  return [{ kind: "rule", name, title, source, places, noun: "migrations", isAboutChanges: true }];
}
