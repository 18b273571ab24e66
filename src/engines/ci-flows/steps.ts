// Runs the steps of a job, or of a composite action, symbolically and in order.
//
// The term `alive` says that no earlier step has certainly failed. So after a step with `if: github.actor != 'ada'` and
// `run: exit 1`, the later steps run only if the actor is `ada`. A step that has an `id` also leaves its outputs and
// its outcome in the `steps` context.
import path from "node:path";
import { and, not, or, STRING, type Term, TRUE, variable } from "../../solver/index.js";
import { runAction } from "./actions.js";
import { Unreadable, type YamlNode } from "./document.js";
import { Exports } from "./exports.js";
import { guardOf, type Scope, scalarValue } from "./expression.js";
import { enterUnknownFolder } from "./fork-files.js";
import { readScriptFile } from "./javascript/reader.js";
import { withPermissionCheck } from "./permission-checks/step.js";
import { type Runner, reach, type Step, type StepOutcome } from "./run.js";
import { runShell } from "./shell/step.js";
import { ofKind } from "./taint.js";
import { trackedAt } from "./unread-code.js";
import {
  anyBoolean,
  asString,
  choose,
  constant,
  freshName,
  memberOf,
  NULL,
  object,
  record,
  string,
  unknown,
  type Value,
} from "./value.js";
import { resolve } from "./workspace.js";

const MAX_STEPS_IN_A_JOB = 1000;
const VARIABLES_PER_STEP = 10;

export interface Defaults {
  env: ReadonlyMap<string, Value>;
  folder?: YamlNode;
  shell?: string;
}

/** The values of a mapping such as `env` or `with`, by lower-case name. */
export function bindings(
  part: YamlNode | undefined,
  scope: Scope,
  convert: (value: Value) => Value = asString,
): Map<string, Value> {
  if (part && !part.entries && part.scalar !== null) return new Map([["*", unknown(scalarValue(part, scope).marks)]]);
  return new Map(
    [...(part?.entries ?? [])].map(([name, value]) => [name.toLowerCase(), convert(scalarValue(value, scope))]),
  );
}

export function inputsOf(
  declared: YamlNode | undefined,
  given: Map<string, Value>,
  scope: Scope,
  convert: (value: Value) => Value = asString,
): Value {
  const defaults = [...(declared?.entries ?? [])].map(
    ([name, input]) => [name.toLowerCase(), convert(scalarValue(input.get("default"), scope))] as const,
  );
  return record(new Map([...defaults, ...given]));
}

export function runSteps(
  runner: Runner,
  steps: YamlNode[],
  outer: Scope,
  started: Term,
  defaults: Defaults,
): { scope: Scope; survives: Term } {
  const { trace } = runner;
  const done = new Map<string, Value>();
  const excess = steps[MAX_STEPS_IN_A_JOB];
  if (excess) throw new Unreadable(`a job has over the limit of ${MAX_STEPS_IN_A_JOB} steps`, excess.at);
  let alive = TRUE;
  const scopeWith = (env: ReadonlyMap<string, Value>): Scope => {
    const failedByChance = anyBoolean();
    // A name that no `env` sets may still be set by an action, or by a mapping that an expression gave whole.
    const contexts = {
      ...outer.contexts,
      steps: record(done),
      env: record(env, () => string(env.get("*")?.marks ?? [])),
    };
    return { contexts, success: and(alive, not(failedByChance)), failure: or(not(alive), failedByChance) };
  };
  const jobEnvironment = (): Map<string, Value> => {
    const env = new Map(defaults.env);
    for (const [name, value] of runner.exported) env.set(name, choose(anyBoolean(), value, env.get(name) ?? NULL));
    return env;
  };

  for (const part of steps) {
    trace.spend(part, 1 + (defaults.env.size + runner.exported.size) / VARIABLES_PER_STEP);
    const inherited = jobEnvironment();
    const own = bindings(part.get("env"), scopeWith(inherited));
    const env = new Map([...inherited, ...own]);
    const scope = scopeWith(env);
    const guard = guardOf(part.get("if"), scope, alive);
    const ran = trace.guarded(guard);
    const step: Step = { runner, part, scope, when: and(started, ran), env, given: record(own).marks };
    const { output, marks, survives } = withPermissionCheck(step, runStep(step, defaults));
    const tolerated = scalarValue(part.get("continue-on-error"), scope).truthy;
    // A step that fails on a check's answer lets an outsider by only if the check does.
    const skipped = trace.guarded({ holds: not(guard.holds), checks: guard.checks });
    alive = and(alive, or(skipped, survives, tolerated));

    const id = part.get("id")?.text.toLowerCase();
    if (id === undefined) continue;
    done.set(id, contextOfStep(id, ran, { output, marks, survives }, tolerated));
  }
  return { scope: scopeWith(jobEnvironment()), survives: alive };
}

/** What later steps read as `steps.ID`. With `continue-on-error`, a step's `conclusion` passes where its `outcome` fails. */
function contextOfStep(id: string, ran: Term, { output, marks, survives }: StepOutcome, tolerated: Term): Value {
  const outputNamed = (name: string): Value =>
    name === "*" ? unknown(marks) : labelled(output(name), `steps.${id}.outputs.${name}`);
  const ownOutputs = object(remembered(outputNamed), () => marks);
  const outputs = choose(ran, ownOutputs, record(new Map()));
  const outcome = statusOfStep(ran, survives);
  const conclusion = statusOfStep(ran, or(survives, tolerated));
  return record(new Map(Object.entries({ outputs, outcome, conclusion })));
}

/** A step that can pass may still fail or be cancelled, for reasons that are not modelled. */
function statusOfStep(ran: Term, canPass: Term): Value {
  const passes = and(canPass, anyBoolean());
  const success = constant("success");
  const noSuccess = choose(anyBoolean(), constant("failure"), constant("cancelled"));
  return choose(ran, choose(passes, success, noSuccess), constant("skipped"));
}

/** Names the variable of an unknown output after that output, so that a counterexample can show its value. */
function labelled(value: Value, name: string): Value {
  const free = value.type === "string" && value.text.name?.startsWith("free ");
  return free ? string(value.marks, variable(`${name} #${freshName()}`, STRING)) : value;
}

/** An output is the same each time that it is read. */
function remembered(output: (name: string) => Value): (name: string) => Value {
  const known = new Map<string, Value>();
  return (name) => {
    const value = known.get(name) ?? output(name);
    known.set(name, value);
    return value;
  };
}

function runStep(step: Step, defaults: Defaults): StepOutcome {
  const { part, scope } = step;
  const run = part.get("run");
  const uses = part.get("uses");
  if (run) {
    const folder = scalarValue(part.get("working-directory") ?? defaults.folder, scope);
    if (folder.type !== "constant") enterUnknownFolder(step, ".", run.at);
    const shell = part.get("shell")?.text ?? defaults.shell ?? "bash";
    return runShell(step, run, shell, resolve(".", folder.type === "constant" ? String(folder.constant ?? "") : ""));
  }
  if (!uses) {
    // Steps that only group or wait for others.
    const inner = part.get("parallel")?.items;
    if (!inner && !["wait", "wait-all", "cancel"].some((key) => part.get(key)))
      throw new Unreadable("a step has neither `run` nor `uses`", part.at);
    const { survives } = runSteps(step.runner, inner ?? [], scope, step.when, { ...defaults, env: step.env });
    return { output: () => NULL, marks: [], survives };
  }
  const inputs = bindings(part.get("with"), scope);
  return /^[.$]\//.test(uses.text) ? runLocalAction(step, uses, inputs) : runAction(step, uses, inputs);
}

function runLocalAction(step: Step, uses: YamlNode, given: Map<string, Value>): StepOutcome {
  const { runner, scope } = step;
  const { trace, workspace } = runner;
  const folder = resolve(".", uses.text.slice(2));
  if (uses.text.startsWith("."))
    reach(step, { kind: "code", what: `the local action \`${uses.text}\``, at: uses.at }, workspace.codeAt(folder));
  const file = trackedAt(step, `${folder}/action.yml`) ?? trackedAt(step, `${folder}/action.yaml`);
  if (file === undefined) {
    const what = `the action \`${uses.text}\`, which is not in the repository`;
    reach(step, { kind: "unread", what, at: uses.at }, ofKind(record(given).marks, "text"));
    return runAction(step, uses, given);
  }
  const action = trace.read(file);
  const steps = action.get("runs", "steps")?.items;
  const inputs = inputsOf(action.get("inputs"), given, scope);
  if (!steps) return runNodeAction(step, file, action, given) ?? runAction(step, uses, given);

  const github = trace.payload.github;
  const own = object(
    (key) => (key === "action_path" ? constant(`$GITHUB_WORKSPACE/${folder}`) : memberOf(github, key)),
    () => github.marks,
  );
  const inner = { ...runner, callers: trace.enter(runner.callers, file, uses) };
  const after = runSteps(inner, steps, { ...scope, contexts: { ...scope.contexts, inputs, github: own } }, step.when, {
    env: new Map([...step.env, ["github_action_path", constant(`$GITHUB_WORKSPACE/${folder}`)]]),
  });
  const declared = [...(action.get("outputs")?.entries ?? [])];
  const outputs = record(
    new Map(
      declared.map(([name, output]) => [name.toLowerCase(), asString(scalarValue(output.get("value"), after.scope))]),
    ),
  );
  return { output: (name) => memberOf(outputs, name), marks: outputs.marks, survives: after.survives };
}

/** Returns nothing if its code cannot be read, as a bundle cannot. */
function runNodeAction(step: Step, file: string, action: YamlNode, given: Map<string, Value>): StepOutcome | undefined {
  const { trace } = step.runner;
  const main = path.posix.join(path.posix.dirname(file), action.get("runs", "main")?.text ?? "");
  const hasOtherCode = action.get("runs", "pre") !== undefined || action.get("runs", "post") !== undefined;
  const script = !hasOtherCode && trace.snapshot.entry(main)?.kind === "file" ? trace.readScript(main) : undefined;
  if (!script) return undefined;
  const defaults = [...(action.get("inputs")?.entries ?? [])].map(
    ([name, input]) => [name.toLowerCase(), scalarValue(input.get("default"), step.scope)] as const,
  );
  const inputs = new Map([...defaults, ...given]);
  const env = new Map([...step.env, ...[...inputs].map(([name, value]) => [`input_${name}`, value] as const)]);
  const exports = new Exports(step, script);
  return readScriptFile({ ...step, env }, script, { exports, inputs }) ? exports.outcome(TRUE) : undefined;
}
