// Runs git's hooks. It turns what git passes to each hook into the comparisons that the gate judges.

import fs from "node:fs";
import path from "node:path";
import { ProvisoError } from "../base/findings/finding.js";
import { type Report, withDiagnostics } from "../base/findings/report.js";
import type { GitHook } from "../base/platform/hook-names.js";
import { decodeText } from "../base/text/decode.js";
import { type Comparison, comparisonsFor, parentOf } from "../gate/comparison.js";
import type { GateOptions } from "../gate/options.js";
import { judgeAndRecord } from "../gate/record.js";
import { withSession } from "../gate/session.js";
import { BUDGETS } from "../gate/stages/budget.js";
import { isAmending } from "../repo/amend.js";
import { withoutComments } from "../repo/message.js";
import type { Repository } from "../repo/repository.js";
import { isQuiet, notesOn } from "./notes.js";

export type HookOptions = Pick<
  GateOptions,
  "cwd" | "evidence" | "cache" | "z3" | "timings" | "onProgress" | "onRefuted"
>;

/** The commit that is being made. With `--amend`, it is compared with the parents of the commit that it replaces. */
function commitComparisons(repo: Repository, message?: string): Comparison[] {
  const staged = comparisonsFor(repo, { staged: true, message });
  const replaced = isAmending(repo) ? repo.findCommit("HEAD") : undefined;
  const commits = replaced?.parents.map((id) => repo.findCommit(id));
  // A shallow clone may lack those parents, and then only what the amendment adds can be judged.
  if (!replaced || !commits || commits.includes(undefined)) return staged;
  const parents = (commits.length > 0 ? commits : [undefined]).map((commit) => parentOf(repo, commit));
  return staged.map((comparison) => ({
    ...comparison,
    parents,
    commits: comparison.commits?.map((commit) => ({ ...commit, parents: replaced.parents })),
  }));
}

function preCommitComparisons(repo: Repository): Comparison[] {
  return commitComparisons(repo).map((comparison) => ({ ...comparison, approvals: "defer" }));
}

/** The pre-commit framework drops the file's name when it does not match the configuration's `files`. */
function messageFile(repo: Repository, given: string | undefined): string {
  const usual = repo.git.env.PRE_COMMIT ? ["COMMIT_EDITMSG", "MERGE_MSG"] : [];
  const candidates = given === undefined ? usual.map((name) => path.join(repo.gitDir, name)) : [given];
  const [newest] = candidates.filter(fs.existsSync).sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  if (newest !== undefined) return newest;
  throw new ProvisoError(
    "usage",
    "`commit-msg` needs the file that holds the message",
    'In the hook, write `proviso hook commit-msg "$1"`.',
  );
}

/** Git sets `GIT_EDITOR=:` when it opened no editor, and then keeps a line such as `#12 fix`. */
function messageIn({ git }: Repository, file: string): string {
  const text = decodeText(fs.readFileSync(file));
  if (git.env.GIT_EDITOR === ":") return text.trim();
  const marker = git.ask(["config", "--get-regexp", "^core\\.comment(char|string)$"])?.split(" ").at(-1);
  return withoutComments(text, marker === "auto" ? undefined : marker);
}

const COMPARISONS: Record<GitHook, (repo: Repository, args: string[]) => Comparison[] | Promise<Comparison[]>> = {
  "pre-commit": preCommitComparisons,
  "pre-merge-commit": preCommitComparisons,
  "commit-msg": (repo, [file]) => commitComparisons(repo, messageIn(repo, messageFile(repo, file))),
  "pre-push": async (repo, args) => (await import("./pushes.js")).prePushComparisons(repo, args[0]),
  "pre-receive": async (repo) => (await import("./pushes.js")).preReceiveComparisons(repo),
};

/** `quiet`: there is nothing to tell whoever commits. */
export function runGitHook(
  hook: GitHook,
  args: string[],
  given: HookOptions,
): Promise<{ report: Report; quiet: boolean }> {
  const budget = hook === "pre-push" ? BUDGETS.push : BUDGETS.commit;
  const options: GateOptions = { ...given, everyRoot: true, authority: hook === "pre-receive", budget };
  return withSession(options, async (session) => {
    const comparisons = await session.timed("git", () => COMPARISONS[hook](session.repo, args));
    const { evidence } = options;
    const staged = comparisons.map(
      (comparison): Comparison =>
        evidence === undefined ? comparison : { ...comparison, evidence: evidence ? "all" : "none" },
    );
    const recorded = await judgeAndRecord(session, hook, options, staged);
    const notes = notesOn(recorded.report, comparisons);
    return { report: withDiagnostics(recorded.report, notes), quiet: isQuiet(hook, recorded) };
  });
}
