// Models a step that uses an action from another repository, whose code is not read.
//
// The tables say which of its inputs are scripts or prompts, and which of its outputs come from an outsider. Beyond
// that, any output may carry whatever went into any input.

import { and, type Term, TRUE } from "../../solver/index.js";
import { powersOf, runAgent } from "./agents.js";
import type { YamlNode } from "./document.js";
import { mayRunFork } from "./fork-files.js";
import { pasteInto } from "./interpolation.js";
import { runGithubScript } from "./javascript/github-script.js";
import { reach, type Step, type StepOutcome } from "./run.js";
import { runPasted } from "./shell/step.js";
import { AGENT_ACTIONS, PROMPT_INPUT } from "./tables/agents.js";
import {
  BUILDING_ACTIONS,
  CODE_INPUT,
  CONTEXT_INPUT,
  DATA_ACTIONS,
  FETCHING_ACTION,
  INSTALLING_INPUTS,
  SCRIPT_INPUTS,
  SHELL_INPUT,
} from "./tables/sinks.js";
import {
  ADDRESS_OF_FILES,
  ARTIFACT_ACTIONS,
  BRANCH_SOURCE,
  CODE_OUTPUT,
  PLAIN_OUTPUT,
  SOURCE_ACTIONS,
  TEXT_OUTPUT,
} from "./tables/sources.js";
import { type Mark, mark, ofKind, onlyIf, textAsCode, union, withHop, withoutText } from "./taint.js";
import { reachUnreadCode, unreadOutput } from "./unread-code.js";
import { record, string, type Value } from "./value.js";
import { resolve } from "./workspace.js";

/** A step's `with`. */
export interface Inputs {
  values: Map<string, Value>;
  parts: Map<string, YamlNode>;
}

export function runAction(step: Step, uses: YamlNode, values: Map<string, Value>): StepOutcome {
  const name = (uses.text.split("@")[0] ?? "").toLowerCase();
  const parts = new Map([...(step.part.get("with")?.entries ?? [])].map(([key, part]) => [key.toLowerCase(), part]));
  const inputs = { values, parts };
  const { workspace, trace } = step.runner;

  const agent = AGENT_ACTIONS.find((entry) => entry.uses.test(name));
  const isData = DATA_ACTIONS.some((action) => action.test(name));
  for (const [input, part] of parts) {
    if (!scriptInputsOf(name).includes(input) && (isData || !CODE_INPUT.test(input))) continue;
    const script = pasteInto(step, part, "script", `the \`${input}\` of \`${name}\``);
    if (name === "actions/github-script") return runGithubScript(step, part, script, values);
    if (SHELL_INPUT.test(input) && !agent) runPasted(step, part, script, "bash", ".");
  }
  if (agent) return runAgent(step, name, agent, inputs);
  if (!isData) reachUnreadCode(step, `the action \`${name}\`, whose code is not read`, uses.at, record(values).marks);
  for (const [input, { at }] of parts) {
    if (!PROMPT_INPUT.test(input) || powersOf(step, false, record(values).marks).length === 0) continue;
    const what = `the \`${input}\` of \`${name}\`, which may be an agent`;
    reach(step, { kind: "unread", what, at }, ofKind(values.get(input)?.marks ?? [], "text"));
  }
  if (name === "actions/checkout") checkOut(step, uses, inputs);
  passArtifacts(step, name, uses, values);
  if (buildsWorkspace(name, uses, values)) {
    const folder = folderIn(values, "context", "working-directory", "workingdirectory", "directory");
    const named = codeNamedIn(inputs, (input, text) => CONTEXT_INPUT.test(input) && !text.startsWith("."));
    reach(step, { kind: "code", what: `the action \`${name}\``, at: uses.at }, union(workspace.codeAt(folder), named));
  } else if (!isData) {
    const named = codeNamedIn(inputs, (_, text) => FETCHING_ACTION.test(name) || ADDRESS_OF_FILES.test(text));
    const places = [".", ...[...values.values()].map(({ constant }) => String(constant ?? "."))];
    const inReach = union(named, ...places.map((place) => workspace.codeAt(resolve(".", place))));
    mayRunFork(step, `the action \`${name}\`, whose code is not read`, uses.at, inReach);
  }
  const { foreignThread, followsFork } = trace.payload;
  const downloads = ARTIFACT_ACTIONS.some(
    ([action, input]) => action.test(name) && [...values.keys()].some((key) => input.test(key)),
  );
  if (downloads && followsFork) {
    workspace.unpack(folderIn(values, "path"), [
      fetchedMark("text", "an artifact of a fork's run", step, uses, foreignThread),
    ]);
  }

  const given = ofKind(union(record(values).marks, step.given), "text", "code", "number");
  const fromAnyInput = withHop({ what: `an output of \`${name}\``, at: uses.at }, given);
  const sources = SOURCE_ACTIONS.find((entry) => entry.uses.test(name))?.outputs ?? [];
  const marksOf = (output: string): Mark[] => {
    const fromInputs = PLAIN_OUTPUT.test(output) ? withoutText(fromAnyInput) : fromAnyInput;
    const fromGithub = sources
      .filter(([pattern]) => output === "*" || pattern.test(output))
      .map(([, carries]) => fetchedMark(carries, `the output of \`${name}\``, step, uses, foreignThread));
    if (sources.length > 0 || isData) return union(fromInputs, fromGithub);
    return union(
      fromInputs,
      TEXT_OUTPUT.test(output) ? [guessedMark(output, name, step, uses)] : [],
      CODE_OUTPUT.test(output) ? textAsCode([guessedMark(output, name, step, uses)]) : [],
      PLAIN_OUTPUT.test(output) ? [] : unreadOutput(step, `\`${name}\``, uses.at),
    );
  };
  return { output: (output) => string(marksOf(output)), marks: marksOf("*"), survives: TRUE };
}

/** An artifact carries what one job wrote to the later jobs of its run. */
function passArtifacts({ runner, when }: Step, name: string, uses: YamlNode, values: Map<string, Value>): void {
  const { workspace, trace } = runner;
  if (name === "actions/upload-artifact") {
    const paths = String(values.get("path")?.constant ?? ".")
      .trim()
      .split(/\s*\n\s*/);
    for (const [file, marks] of workspace.writtenWithin(paths)) {
      const passed = withHop({ what: "an artifact", at: uses.at }, onlyIf(when, marks));
      trace.uploaded.set(file, union(trace.uploaded.get(file) ?? [], passed));
    }
  } else if (name === "actions/download-artifact") {
    for (const [file, marks] of trace.uploaded) workspace.write(resolve(folderIn(values, "path"), file), marks);
  }
}

/** The mark of something that an action fetches from GitHub. `foreign` is the condition that an outsider wrote it. */
function fetchedMark(
  carries: "line" | "text" | "code",
  source: string,
  step: Step,
  uses: YamlNode,
  foreign: Term,
): Mark {
  const more = {
    when: and(step.when, foreign),
    multiline: carries === "text",
    trail: [{ what: uses.text, at: uses.at }],
  };
  return mark(carries === "code" ? "code" : "text", source, more);
}

/** Any action can read the event, so an output that is named for an outsider's text may well hold it. */
function guessedMark(output: string, name: string, step: Step, uses: YamlNode): Mark {
  const { trace } = step.runner;
  const doubt = trace.doubt(
    `\`${name}\` is not read, and only the name of its output \`${output}\` says what that holds`,
  );
  return fetchedMark("line", `the output of \`${name}\``, step, uses, and(trace.payload.foreignThread, doubt));
}

function scriptInputsOf(name: string): string[] {
  if (name.startsWith("docker://")) return ["args", "entrypoint"];
  return SCRIPT_INPUTS.find(([action]) => action.test(name))?.[1] ?? [];
}

function isOn(value: Value | undefined): boolean {
  return value !== undefined && value.constant !== "false" && value.constant !== "";
}

function buildsWorkspace(name: string, uses: YamlNode, values: Map<string, Value>): boolean {
  // Version 5 caches for whichever package manager the checkout's `package.json` names, unless it is told not to.
  const cachesUnasked =
    name === "actions/setup-node" &&
    /@v5\b/.test(uses.text) &&
    !isOn(values.get("cache")) &&
    values.get("package-manager-cache")?.constant !== "false";
  const installs = INSTALLING_INPUTS.some(([action, input, wanted]) => {
    const value = values.get(input);
    const mayFit = value?.type !== "constant" || (wanted?.test(String(value.constant)) ?? true);
    return action.test(name) && isOn(value) && mayFit;
  });
  return cachesUnasked || installs || BUILDING_ACTIONS.some((action) => action.test(name));
}

function codeNamedIn({ values, parts }: Inputs, counts: (input: string, text: string) => boolean): Mark[] {
  const chosen = [...parts].filter(([input, { text }]) => counts(input, text));
  return ofKind(union(...chosen.map(([input]) => values.get(input)?.marks ?? [])), "code");
}

/** The folder that the first of these inputs names. If it is no constant, the whole workspace is assumed. */
function folderIn(values: Map<string, Value>, ...inputs: string[]): string {
  const value = inputs.map((input) => values.get(input)).find(Boolean);
  return resolve(".", String(value?.constant ?? ""));
}

function checkOut(step: Step, uses: YamlNode, { values }: Inputs): void {
  const ref = values.get("ref");
  const repository = values.get("repository");
  // A branch's name alone is looked up in the repository itself, so it leads to no fork.
  const named = union(ref?.marks ?? [], repository?.marks ?? []);
  // Free text, though, can spell `refs/pull/N/head`.
  const code = union(ofKind(named, "code"), textAsCode(named.filter(({ source }) => !BRANCH_SOURCE.test(source))));
  // From version 7 the action refuses a fork's code on these two events, unless it is told otherwise.
  const { event } = step.runner.trace.payload.scenario;
  const refuses =
    Number(/@v(\d+)/.exec(uses.text)?.[1]) >= 7 &&
    /^(pull_request_target|workflow_run)$/.test(event) &&
    !isOn(values.get("allow-unsafe-pr-checkout"));
  const marks = withHop({ what: "`actions/checkout`", at: uses.at }, refuses ? [] : code);
  const { workspace } = step.runner;
  const folder = folderIn(values, "path");
  workspace.checkOut(folder, marks, step.when);
  // In the repository itself, a branch of that name is one that a member made.
  if (ofKind(repository?.marks ?? [], "code").length > 0 && !refuses) {
    const branch = withHop({ what: "`actions/checkout`", at: uses.at }, ofKind(ref?.marks ?? [], "text"));
    workspace.nameRefs(folder, onlyIf(step.when, branch));
  }
  if (values.get("persist-credentials")?.constant !== "false") step.runner.holdings.push("a token on the disk");
  if (repository?.constant) workspace.otherRepositories.add(folder);
  else workspace.otherRepositories.delete(folder);
}
