// Finds a pull request's authors, who may not approve it. Whoever asked a bot to open it counts as an author, as in
// GitHub's own rule for Copilot.
import { withRepository } from "../../repo/fetch.js";
import { addressOf } from "../../repo/message.js";
import { type Client, unlessRefused } from "./client.js";
import type { WorkflowRun } from "./run.js";
import type { Pull } from "./subject.js";

/** These open pull requests by themselves, and assign them to those who should review them. */
const UNASKED_BOT = /^(dependabot|renovate|github-actions|release-please|pre-commit-ci|snyk-bot)\b/i;
/** The address that GitHub gives an account in commits. */
const ACCOUNT_ADDRESS = /^(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com$/i;

/** Logins in lower case. `commits` are the change's ends, and `cwd` is the clone that has them. */
export async function authorsOf(
  client: Client,
  run: WorkflowRun,
  pull: Pull,
  commits: { base: string; head: string; cwd?: string },
): Promise<string[]> {
  const logins = [pull.author];
  if (pull.byBot && !UNASKED_BOT.test(pull.author ?? "")) {
    const page = { ...run.repository, issue_number: pull.number, per_page: 100 };
    const events = (await unlessRefused(client.paginate(client.rest.issues.listEvents, page))) ?? [];
    const askers = events.filter(({ event }) => event === "copilot_work_started").map(({ actor }) => actor?.login);
    const made = withRepository(commits.cwd, (repo) => repo.commitsOf(commits.head, [commits.base]));
    const credited = made.flatMap(({ author, trailers }) => [author, ...(trailers["co-authored-by"] ?? [])]);
    logins.push(...pull.assignees, ...askers, ...credited.map((name) => ACCOUNT_ADDRESS.exec(addressOf(name))?.[1]));
  }
  return logins.flatMap((login) => login?.toLowerCase() ?? []);
}
