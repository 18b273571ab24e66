// Reads the environment and the event that GitHub Actions gives a job.
import fs from "node:fs";
import { ProvisoError } from "../../base/findings/finding.js";
import { decodeText } from "../../base/text/decode.js";

/** Twice the most that GitHub delivers. */
const MAX_EVENT_BYTES = 50 << 20;
const TOKENS = ["GITHUB_TOKEN", "GH_TOKEN", "PROVISO_TEAMS_TOKEN"];

export const SET_TOKEN: string = "Set `GITHUB_TOKEN: ${{ github.token }}` in the step's `env`.";

/** The parts of an event's payload that are read. None is certain to be there. */
export interface EventPayload {
  action?: string;
  sender?: { login?: string };
  repository?: { default_branch?: string };
  pull_request?: unknown;
  issue?: { number?: number; pull_request?: unknown };
  merge_group?: { base_sha?: string; head_sha?: string; base_ref?: string; head_ref?: string };
  workflow_run?: {
    /** The event that started that run. */
    event?: string;
    head_sha?: string;
    head_branch?: string;
    head_repository?: { owner?: { login?: string } };
    actor?: { login?: string };
  };
}

export interface WorkflowRun {
  event: string;
  payload: EventPayload;
  repository: { owner: string; repo: string };
  apiUrl: string;
  serverUrl: string;
  /** This run's page. */
  url: string | undefined;
  token: string | undefined;
  /** For reading the teams of an organisation, which a job's own token cannot. */
  teamsToken: string | undefined;
  /** For each request. */
  timeoutSeconds: number;
  /** The job has the base's secrets whoever opened the pull request, so none of its code may run. */
  privileged: boolean;
}

/** Takes the tokens out of the environment, so that nothing that the gate starts inherits them. */
export function readRun(env: NodeJS.ProcessEnv): WorkflowRun {
  const required = (name: string): string => {
    const value = env[name];
    if (value) return value;
    throw new ProvisoError("no-ci", `\`${name}\` is not set`, "Run `proviso ci` as a step of a GitHub Actions job.");
  };
  const event = required("GITHUB_EVENT_NAME");
  const [owner = "", repo = ""] = required("GITHUB_REPOSITORY").split("/");
  const serverUrl = env.GITHUB_SERVER_URL || "https://github.com";
  const timeoutSeconds = Number(env.PROVISO_GITHUB_TIMEOUT || 30);
  if (!(timeoutSeconds > 0 && timeoutSeconds <= 3600)) {
    throw new ProvisoError("usage", "`PROVISO_GITHUB_TIMEOUT` is not a number of seconds from above 0 to 3600");
  }
  const run = {
    event,
    payload: readPayload(required("GITHUB_EVENT_PATH")),
    repository: { owner, repo },
    apiUrl: env.GITHUB_API_URL || "https://api.github.com",
    serverUrl,
    url: env.GITHUB_RUN_ID ? `${serverUrl}/${owner}/${repo}/actions/runs/${env.GITHUB_RUN_ID}` : undefined,
    token: env.GITHUB_TOKEN || env.GH_TOKEN || undefined,
    teamsToken: env.PROVISO_TEAMS_TOKEN || undefined,
    timeoutSeconds,
    privileged: /^(pull_request_target|issue_comment|workflow_run)$/.test(event),
  };
  for (const name of TOKENS) delete env[name];
  return run;
}

function readPayload(file: string): EventPayload {
  try {
    if (fs.statSync(file).size > MAX_EVENT_BYTES) throw new Error("it is over the limit of 50 MiB");
    const payload: unknown = JSON.parse(decodeText(fs.readFileSync(file)));
    if (typeof payload === "object" && payload !== null) return payload;
    throw new Error("it holds no object");
  } catch (error) {
    throw new ProvisoError("bad-event", `the event in \`${file}\` cannot be read: ${(error as Error).message}`);
  }
}

export function basicCredential(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString("base64");
}

/** The same data with no token in any of its strings, in case a server or git repeated one. */
export function redacted<T>(data: T, { token, teamsToken }: WorkflowRun): T {
  const secrets = [token, teamsToken].flatMap((each) => (each ? [basicCredential(each), each] : []));
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  const structural = /^(verdict|kind|status|engine|severity|code|digest)$/;
  return JSON.parse(
    JSON.stringify(data, (key, value) => (typeof value === "string" && !structural.test(key) ? hide(value) : value)),
  );
}
