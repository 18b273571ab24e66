// Models a script in a language that is not parsed, such as Python. It is taken to read every variable that it names.
import type { Location } from "../../../base/findings/finding.js";
import { mayRunFork } from "../fork-files.js";
import { reach, type Step } from "../run.js";
import { ADDRESS_OF_FILES } from "../tables/sources.js";
import { type Mark, ofKind, union } from "../taint.js";
import { reachUnreadCode, unreadOutput } from "../unread-code.js";
import { record } from "../value.js";
import type { Variables } from "./variables.js";

const STARTS_CODE = /(?<!\/\w*\.|\w\.(?=eval))\b(eval|exec|execSync|system|popen)\s*\(|shell\s*=\s*True/;
const ASKS_GITHUB = /api\.github\.com|GITHUB_API_URL|\b(Github|Octokit|GhApi)\b|["']gh["' ]/;

export interface UnparsedScript {
  /** "a `python` script", "`tools/triage.py`". */
  what: string;
  text: string;
  at: Location;
  /** What its arguments and its standard input carry. */
  given: Mark[];
}

/** Returns what it may have read. */
export function runUnparsedScript(step: Step, { what, text, at, given }: UnparsedScript, variables: Variables): Mark[] {
  const names = [...new Set(text.match(/\b[A-Za-z_]\w*/g))];
  const event = names.includes("GITHUB_EVENT_PATH") ? step.runner.trace.payload.eventAt([]).marks : [];
  const read = union(given, event, ...names.map((name) => variables.get(name)));
  if (STARTS_CODE.test(text))
    reach(step, { kind: "unread", what: `${what}, which starts other code`, at }, ofKind(read, "text"));
  reachUnreadCode(step, `${what}, whose language is not read`, at, read, record(variables.environment()).marks);
  if (ADDRESS_OF_FILES.test(text) || STARTS_CODE.test(text))
    mayRunFork(step, `${what}, whose language is not read`, at, ofKind(read, "code"));
  return union(read, fetchedByScript(step, { what, text, at }));
}

/** A script that asks GitHub may print an outsider's text that it was never given. */
export function fetchedByScript(step: Step, { what, text, at }: Omit<UnparsedScript, "given">): Mark[] {
  return ASKS_GITHUB.test(text) ? unreadOutput(step, what, at) : [];
}
