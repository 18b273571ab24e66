// Tells from the git history whether a project uses Conventional Commits.
import type { Repository } from "../../../repo/repository.js";

const COMMITS_READ = 50;
/** With fewer such commits, it may be chance. */
const MIN_COMMITS = 3;
const CONVENTIONAL = /^(feat|fix|refactor|perf|chore|docs|test|build|ci|style|revert)(\([^)]*\))?!?: /;

/** Whether most recent commits start with a type, such as `fix:`. */
export function usesConventionalCommits({ git }: Repository): boolean {
  const log = git.ask(["log", "--no-merges", "--no-show-signature", `--max-count=${COMMITS_READ}`, "--format=%s"]);
  const subjects = log?.split("\n").filter(Boolean) ?? [];
  const typed = subjects.filter((subject) => CONVENTIONAL.test(subject));
  return typed.length >= MIN_COMMITS && typed.length * 2 > subjects.length;
}
