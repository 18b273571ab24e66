import fs from "node:fs";
import path from "node:path";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import { type Files, Scratch, temporaryFolder } from "../../support/scratch.js";
import { StandIn, TEAMS_TOKEN, TOKEN } from "./stand-in.js";

export const SPEC = "spec/project.proviso";
export const COMPONENTS = 'component core { files "src/core/**" }\ncomponent web { files "src/web/**"  uses core }\n';
export const OWNER = 'owner ada { github "ada" }\n';
export const BASE = {
  [SPEC]: OWNER + COMPONENTS,
  "src/core/a.ts": "export const a = 1;\n",
  "src/web/b.ts": "export const b = 1;\n",
};

export const HARMLESS = { "src/web/b.ts": 'export { a } from "../core/a.js";\n' };
export const FORBIDDEN = { "src/core/a.ts": 'export { b } from "../web/b.js";\n' };
/** Lets `core` use any package, which takes an owner's approval and no solver. */
export const loosening = (owners = OWNER): [Files, Files] => [
  { [SPEC]: owners + COMPONENTS.replace('core/**"', 'core/**"  packages none') },
  { [SPEC]: owners + COMPONENTS },
];

// Octokit pauses for a second between writes, for GitHub's sake. A run in this process spares the stand-in that.
Octokit.plugins.push((_, { throttle }) => {
  throttle.write = { key: () => ({ schedule: async () => {} }) };
});

const NOON = "2026-01-01T12:00:00Z";

/** A pull request by `agent`, with the base checked out. */
export async function pullRequest(change: Files, base: Files = {}) {
  const repo = new Scratch()
    .commit({ ...BASE, ...base })
    .branch("topic")
    .commit(change, "feat: change");
  repo.git("checkout", "-q", "main");
  const [head, baseId] = [repo.git("rev-parse", "topic"), repo.git("rev-parse", "main")];
  const github = await new StandIn().listen();
  onTestFinished(() => github.close());
  github.pull = {
    number: 7,
    state: "open",
    title: "feat: change",
    body: null,
    user: { login: "agent" },
    head: { sha: head, label: "agent:topic" },
    base: { sha: baseId, ref: "main" },
  };
  const folder = temporaryFolder();
  const summaryFile = path.join(folder, "summary.md");

  function environment(event: string, payload: object = { pull_request: github.pull }) {
    const file = path.join(folder, "event.json");
    fs.writeFileSync(file, JSON.stringify({ repository: { default_branch: "main" }, ...payload }));
    return {
      GITHUB_ACTIONS: "true",
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: file,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_SERVER_URL: github.url,
      GITHUB_API_URL: `${github.url}/api/v3`,
      GITHUB_RUN_ID: "99",
      GITHUB_STEP_SUMMARY: summaryFile,
      GITHUB_TOKEN: TOKEN,
    };
  }

  /** Runs the command, and checks what must hold of every run. With `built`, it is a process of its own. */
  async function ci({
    event = "pull_request_target",
    payload = undefined,
    args = ["--no-evidence"],
    env = {},
    cwd = ".",
    built = false,
  } = {}) {
    fs.rmSync(summaryFile, { force: true });
    const options = { cwd, env: { ...environment(event, payload), ...env } };
    const result = await (built ? repo.proviso(["ci", ...args], options) : repo.inProcess(["ci", ...args], options));
    const summary = fs.readFileSync(summaryFile, "utf8");
    expect(github.invalid).toEqual([]);
    expect(JSON.stringify([result, summary, github.checks, github.statuses])).not.toMatch(
      new RegExp(`${TOKEN}|${TEAMS_TOKEN}`),
    );
    return { ...result, summary, check: github.checks.at(-1) };
  }

  const review = (login: string | null, state = "APPROVED", more = {}) =>
    github.reviews.push({ user: login && { login }, state, commit_id: head, submitted_at: NOON, ...more });
  const comment = (login: string | null, body: string, more = {}) =>
    github.comments.push({ user: login && { login }, body, created_at: NOON, updated_at: NOON, ...more });
  return { repo, github, head, base: baseId, environment, ci, review, comment };
}

export const digestIn = (summary: string) => /\/proviso \w+ ([0-9a-f]{32})/.exec(summary)?.[1];
