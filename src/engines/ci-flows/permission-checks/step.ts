// Handles a step that asks GitHub for the actor's permission. It may keep outsiders out, by failing or through its
// outputs.

import path from "node:path";
import { and, FALSE } from "../../../solver/index.js";
import type { YamlNode } from "../document.js";
import { holeValue } from "../expression.js";
import { parseJavaScript } from "../javascript/parse.js";
import type { Step, StepOutcome } from "../run.js";
import { PERMISSION_CHECK } from "../tables/sinks.js";
import { mark, union } from "../taint.js";
import { templateOf } from "../template.js";
import { anyBoolean, choose, constant, type Value } from "../value.js";
import { ACTOR, NotFollowed, PASTED, type Path } from "./path.js";
import { scriptPaths } from "./script.js";
import { shellPaths } from "./shell.js";

/**
 * Refines a step's outcome. If its script can be run for an outsider, that decides. Otherwise the check becomes a
 * doubt.
 */
export function withPermissionCheck(step: Step, outcome: StepOutcome): StepOutcome {
  const { runner, part } = step;
  const uses = part.get("uses")?.text.split("@")[0] ?? "";
  const script = part.get("run") ?? (uses === "actions/github-script" ? part.get("with", "script") : undefined);
  if (!PERMISSION_CHECK.test(script?.text ?? uses)) return outcome;
  const { file, line } = part.at;
  const reason = `the step at line ${line} of \`${path.posix.basename(file)}\` may check who the actor is, in a way that is not followed`;
  const check = [mark("check", reason)];
  const paths = script && pathsOf(step, script);
  const mayFail = !script || /\bexit [1-9]|setFailed|\bthrow\b|process\.exit/.test(script.text);
  let { survives } = outcome;
  if (paths?.every(({ failed }) => failed)) survives = FALSE;
  else if (mayFail) survives = and(survives, runner.trace.doubt(reason));
  return {
    output: (name) => {
      const value = (paths && outputOn(paths, name)) ?? outcome.output(name);
      return { ...value, marks: union(value.marks, check) };
    },
    marks: union(outcome.marks, check),
    survives,
  };
}

/** The script may stop before it sets an output, which is then empty. */
function outputOn(paths: Path<unknown>[], name: string): Value | undefined {
  const values = new Set(paths.map(({ outputs }) => (outputs.has(name) ? outputs.get(name) : "")));
  if (values.has(undefined)) return undefined;
  return [...values].reduce((rest: Value, value) => choose(anyBoolean(), constant(value ?? ""), rest), constant(""));
}

function isActor({ choice, isOutsidersName, text, constant: fixed }: Value, orBot = false): boolean {
  if (choice) return isActor(choice.yes, true) && isActor(choice.no);
  return (isOutsidersName === true && text.name === "github.actor") || (orBot && fixed === "dependabot[bot]");
}

/** The text to paste in for a value, if it is a constant or the actor's login. */
function textFor(value: Value): string | undefined {
  if (isActor(value)) return ACTOR;
  return value.type === "constant" ? String(value.constant ?? "") : undefined;
}

function pathsOf(step: Step, script: YamlNode): Path<unknown>[] | undefined {
  const { payload } = step.runner.trace;
  const text = templateOf(script)
    .map((piece) => (typeof piece === "string" ? piece : (textFor(holeValue(piece, script, step.scope)) ?? PASTED)))
    .join("");
  const env = new Map([["GITHUB_ACTOR", ACTOR]]);
  for (const name of new Set(text.match(/\b[A-Z_][A-Z\d_]*\b/g))) {
    const value = step.runner.exported.has(name.toLowerCase()) ? undefined : step.env.get(name.toLowerCase());
    const written = value && textFor(value);
    if (written !== undefined) env.set(name, written);
  }
  if (payload.scenario.actor !== "outsider" || !/^(bash|sh)\b/.test(step.part.get("shell")?.text ?? "bash"))
    return undefined;
  try {
    if (step.part.get("run")) return shellPaths(text, env);
    const program = parseJavaScript(text, script);
    return program && scriptPaths(program, text, env, (keys) => isActor(payload.eventAt(keys)));
  } catch (error) {
    if (error instanceof NotFollowed) return undefined;
    throw error;
  }
}
