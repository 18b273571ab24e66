// Runs a workflow's jobs symbolically, once for each scenario in which the workflow can start.
//
// The jobs run in the order of their `needs`, and each gets a term that says when it runs. For a job with `needs:
// check` and `if: needs.check.outputs.ok == 'yes'`, that is "`check` succeeded, and its output is `yes`". Every flow
// that the job's steps find is recorded under that condition. A job that calls a reusable workflow of the repository
// runs that workflow's jobs in the same way.
import type { Snapshot } from "../../repo/snapshot.js";
import { allOf, and, anyOf, FALSE, not, STRING, type Term, TRUE, variable } from "../../solver/index.js";
import { Unreadable, type YamlNode } from "./document.js";
import { holdingsOf, isSelfHosted, textsIn } from "./exposure.js";
import { guardOf, marksWithin, type Scope, scalarValue } from "./expression.js";
import { Payload } from "./payload.js";
import { type Runner, Trace } from "./run.js";
import { eventsOf, onOwnWork, type Scenario, scenariosOf } from "./scenario.js";
import { bindings, inputsOf, runSteps } from "./steps.js";
import { EVENTS } from "./tables/events.js";
import { mark, ofKind, union } from "./taint.js";
import { anyBoolean, asString, choose, constant, object, record, string, unknown, type Value } from "./value.js";
import { Workspace } from "./workspace.js";

const WORKFLOWS = ".github/workflows/*.{yml,yaml}";
/** What a caller's event or inputs may fill with an outsider's text. */
const CALLERS_TEXT = /\binputs\.|\bgithub\.(head_ref|event\b[\w.]*\.(title|body|ref|message|head_branch)\b)/;

interface WorkflowCall {
  /** The calling jobs: `release/`. */
  prefix: string;
  callers: string[];
  when: Term;
  inputs: Value;
  writes: boolean;
  /** What the calling jobs hold. */
  holdings: string[];
}

interface FinishedJob {
  succeeded: Term;
  /** It, or a job that it needs, may have failed. */
  failed: Term;
  /** `needs.NAME`. */
  context: Value;
}

/** Every flow from an outsider to a sink, under every event that starts the workflow. Paths are from the repository's top. */
export function traceWorkflow(snapshot: Snapshot, file: string): Trace {
  const trace = new Trace(snapshot);
  const workflow = trace.read(file);
  if (!workflow.entries && !workflow.items && workflow.scalar === null) return trace;
  checkShape(workflow, file);
  const run = (scenario: Scenario): void => {
    trace.begin(new Payload(scenario));
    runJobs(trace, workflow, {
      prefix: "",
      callers: [file],
      when: TRUE,
      inputs: trace.payload.inputs,
      writes: true,
      holdings: [],
    });
  };
  const scenarios = scenariosOf(workflow, (name) => workflowsNamed(trace, name));
  scenarios.forEach(run);
  if (trace.readsLists) onOwnWork(scenarios).forEach(run);
  const isReusable = eventsOf(workflow).some(([event]) => event === "workflow_call");
  const readsText = [workflow.get("env"), workflow.get("jobs")].some((part) =>
    textsIn(part).some((text) => CALLERS_TEXT.test(text)),
  );
  trace.hasUnknownCallers = isReusable && readsText && !isCalled(snapshot, file);
  return trace;
}

/** Throws if the workflow's events or jobs are not as GitHub demands. */
function checkShape(workflow: YamlNode, file: string): void {
  const on = workflow.get("on");
  if (!on) throw new Unreadable(`\`${file}\` has no \`on\``, workflow.at);
  for (const [event, filters] of eventsOf(workflow)) {
    if (EVENTS.has(event)) continue;
    throw new Unreadable(`\`${event}\` is not an event that starts a workflow`, (filters ?? on).at);
  }
  jobsOf(workflow);
}

function isCalled(snapshot: Snapshot, file: string): boolean {
  return snapshot.match([WORKFLOWS]).some((other) => other !== file && snapshot.text(other)?.includes(`./${file}`));
}

/** A workflow that cannot be read never runs, and has a finding of its own. */
function workflowsNamed(trace: Trace, name: string): YamlNode[] {
  return trace.snapshot.match([WORKFLOWS]).flatMap((file) => {
    try {
      const workflow = trace.read(file);
      return (workflow.get("name")?.text ?? file).toLowerCase() === name.toLowerCase() ? [workflow] : [];
    } catch (error) {
      if (error instanceof Unreadable) return [];
      throw error;
    }
  });
}

function jobsOf(workflow: YamlNode): Map<string, YamlNode> {
  const jobs = workflow.get("jobs")?.entries;
  if (!jobs) throw new Unreadable("the workflow has no mapping of `jobs`", (workflow.get("jobs") ?? workflow).at);
  for (const [name, job] of jobs) {
    if (!job.get("steps")?.items && !job.get("uses"))
      throw new Unreadable(`job \`${name}\` has neither \`steps\` nor \`uses\``, job.at);
  }
  return jobs;
}

function runJobs(trace: Trace, workflow: YamlNode, call: WorkflowCall): Map<string, FinishedJob> {
  const jobs = new Map([...jobsOf(workflow)].map(([name, job]) => [name.toLowerCase(), job]));
  const finished = new Map<string, FinishedJob>();
  const needsOf = (job: YamlNode): string[] => job.get("needs")?.list.map(({ text }) => text.toLowerCase()) ?? [];
  while (finished.size < jobs.size) {
    const waiting = [...jobs].filter(([name]) => !finished.has(name));
    const before = finished.size;
    for (const [name, job] of waiting) {
      trace.spend(job);
      if (!needsOf(job).every((need) => finished.has(need))) continue;
      const needs = new Map(needsOf(job).map((need) => [need, finished.get(need) as FinishedJob]));
      finished.set(name, runJob(trace, workflow, name, job, needs, call));
    }
    const [name, job] = waiting[0] as [string, YamlNode];
    if (finished.size === before)
      throw new Unreadable(`job \`${name}\` needs a job that is missing, or itself`, job.at);
  }
  return finished;
}

function baseScope(trace: Trace, inputs: Value): Scope {
  const secret = (name: string): Value =>
    string([mark("secret", name === "github_token" ? "github.token" : `secrets.${name.toUpperCase()}`)]);
  const contexts = {
    github: trace.payload.github,
    inputs,
    secrets: object(secret, () => secret("*").marks),
    vars: object(
      (name) => string([], variable(`vars.${name}`, STRING)),
      () => [],
    ),
    job: unknown([]),
    runner: object(
      (name) => (name === "temp" ? constant("$RUNNER_TEMP") : unknown([])),
      () => [],
    ),
    strategy: unknown([]),
  };
  return { contexts, success: TRUE, failure: FALSE };
}

function contextOf(jobs: Map<string, FinishedJob>): Value {
  return record(new Map([...jobs].map(([name, { context }]) => [name, context])));
}

function runJob(
  trace: Trace,
  workflow: YamlNode,
  name: string,
  job: YamlNode,
  needs: Map<string, FinishedJob>,
  call: WorkflowCall,
): FinishedJob {
  const scope = baseScope(trace, call.inputs);
  const workflowEnv = bindings(workflow.get("env"), scope);
  scope.success = allOf([...needs.values()].map(({ succeeded }) => succeeded));
  scope.failure = anyOf([...needs.values()].map(({ failed }) => failed));
  Object.assign(scope.contexts, { needs: contextOf(needs), env: record(workflowEnv) });
  scope.contexts.matrix = matrixOf(job.get("strategy"), scope);

  const runner: Runner = {
    trace,
    job: call.prefix + name,
    holdings: [...call.holdings, ...holdingsOf(workflow, job)],
    workspace: new Workspace(trace.payload.privileged),
    exported: new Map(),
    writes: call.writes && tokenMayWrite(job.get("permissions") ?? workflow.get("permissions")),
    callers: call.callers,
  };
  const passesIf = trace.guarded(guardOf(job.get("if"), scope, scope.success));
  const ran = and(call.when, passesIf, environmentAdmits(trace, job, scope));
  const uses = job.get("uses");
  const { outputs, survives } = uses
    ? callWorkflow(runner, job, uses, scope, ran)
    : runOwnSteps(runner, workflow, job, scope, ran, workflowEnv);

  const tolerated = job.get("continue-on-error") !== undefined;
  const succeeded = and(ran, tolerated ? TRUE : survives, anyBoolean());
  const otherwise = choose(anyBoolean(), constant("failure"), constant("cancelled"));
  const result = choose(ran, choose(succeeded, constant("success"), otherwise), constant("skipped"));
  const context = record(new Map(Object.entries({ result, outputs: choose(ran, outputs, record(new Map())) })));
  return { succeeded, failed: anyOf([scope.failure, and(ran, not(succeeded))]), context };
}

/** With no `permissions`, the repository's settings may let the token write. */
function tokenMayWrite(permissions: YamlNode | undefined): boolean {
  if (!permissions) return true;
  const settings = [permissions, ...(permissions.entries?.values() ?? [])];
  return settings.some(({ text }) => text.includes("write"));
}

/**
 * The condition that the job's environment lets it start. A required reviewer is set outside the repository, so it is a
 * doubt.
 */
function environmentAdmits(trace: Trace, job: YamlNode, scope: Scope): Term {
  const environment = job.get("environment", "name") ?? job.get("environment");
  if (!environment || trace.payload.scenario.actor === "member") return TRUE;
  const reason = `the environment \`${environment.text}\` may wait for a reviewer, which the repository does not show`;
  return anyOf([not(scalarValue(environment, scope).truthy), trace.doubt(reason)]);
}

/** The `matrix` context. `matrix.os` carries the marks of every value that is written for `os`. */
function matrixOf(strategy: YamlNode | undefined, scope: Scope): Value {
  const matrix = strategy?.get("matrix");
  if (!matrix?.entries) return unknown(marksWithin(strategy, scope));
  const include = matrix.get("include");
  // A part that is no mapping is an expression, such as `${{ fromJSON(…) }}`, which may give any key.
  const valuesIn = (part: YamlNode, key: string): YamlNode[] => {
    if (!part.entries) return [part];
    return [...part.entries].filter(([name]) => name.toLowerCase() === key).map(([, value]) => value);
  };
  const computedInclude = include && !include.items ? [include] : [];
  const written = (key: string): YamlNode[] =>
    [matrix, ...(include?.items ?? [])].flatMap((part) => valuesIn(part, key));
  const member = (key: string): Value => {
    const parts = key === "*" ? [matrix] : [...written(key), ...computedInclude];
    return unknown(union(...parts.map((part) => marksWithin(part, scope))));
  };
  return object(member, () => marksWithin(matrix, scope));
}

interface Results {
  outputs: Value;
  /** The condition that nothing in the job is known to make it fail. */
  survives: Term;
}

function runOwnSteps(
  runner: Runner,
  workflow: YamlNode,
  job: YamlNode,
  scope: Scope,
  when: Term,
  workflowEnv: Map<string, Value>,
): Results {
  const env = new Map([...workflowEnv, ...bindings(job.get("env"), scope)]);
  const folder =
    job.get("defaults", "run", "working-directory") ?? workflow.get("defaults", "run", "working-directory");
  const chosen = job.get("defaults", "run", "shell") ?? workflow.get("defaults", "run", "shell");
  const shell = chosen?.text ?? (/^windows/i.test(job.get("runs-on")?.text ?? "") ? "pwsh" : undefined);
  reachSelfHostedRunner(runner, job, when);
  reachContainers(runner, job, scope, when);
  const after = runSteps(runner, job.get("steps")?.items ?? [], scope, when, { env, folder, shell });
  return { outputs: record(bindings(job.get("outputs"), after.scope)), survives: after.survives };
}

/** Where GitHub takes the workflow from the fork, the fork can run anything on the runner. */
function reachSelfHostedRunner(runner: Runner, job: YamlNode, when: Term): void {
  const { scenario, foreignThread } = runner.trace.payload;
  if (!scenario.trigger.confinesForks || !isSelfHosted(job)) return;
  const what = "a self-hosted runner, whose isolation the repository does not show";
  const forksCode = mark("code", "a fork", { when: foreignThread });
  runner.trace.reach(runner, when, { kind: "opaque", what, at: job.at }, [forksCode]);
}

/** The image and the options of the job's container, and of each service, go onto Docker's command line. */
function reachContainers(runner: Runner, job: YamlNode, scope: Scope, when: Term): void {
  const services = job.get("services")?.entries?.values() ?? [];
  for (const container of [job.get("container"), ...services]) {
    const options = container?.get("options");
    const parts = container?.entries ? [container.get("image"), options] : [container];
    for (const part of parts) {
      if (!part) continue;
      const { marks } = scalarValue(part, scope);
      const sink = { what: "`docker create`", at: part.at };
      runner.trace.reach(runner, when, { ...sink, kind: "eval" }, ofKind(marks, "text"));
      // An image that is named after a fork or its commit was made from it.
      if (part !== options) runner.trace.reach(runner, when, { ...sink, kind: "code" }, ofKind(marks, "code"));
    }
  }
}

function callWorkflow(runner: Runner, job: YamlNode, uses: YamlNode, scope: Scope, when: Term): Results {
  const { trace } = runner;
  const given = bindings(job.get("with"), scope, (value) => value);
  const file = uses.text.slice(2);
  const isInThisRepository = /^[.$]\//.test(uses.text);
  if (!isInThisRepository) {
    const marks = ofKind(record(given).marks, "text", "code");
    const what = `the workflow \`${uses.text}\` of another repository`;
    trace.reach(runner, when, { kind: "unread", what, at: uses.at }, marks);
    return { outputs: unknown(marks), survives: TRUE };
  }
  if (!trace.snapshot.entry(file)) throw new Unreadable(`the workflow \`${uses.text}\` does not exist`, uses.at);
  const callee = trace.read(file);
  const inputs = inputsOf(callee.get("on", "workflow_call", "inputs"), given, scope, (value) => value);
  const callers = trace.enter(runner.callers, file, uses);
  const jobs = runJobs(trace, callee, {
    prefix: `${runner.job}/`,
    callers,
    when,
    inputs,
    writes: runner.writes,
    holdings: runner.holdings,
  });
  const after = baseScope(trace, inputs);
  after.contexts.jobs = contextOf(jobs);
  const declared = [...(callee.get("on", "workflow_call", "outputs")?.entries ?? [])];
  const outputs = declared.map(
    ([name, output]) => [name.toLowerCase(), asString(scalarValue(output.get("value"), after))] as const,
  );
  return { outputs: record(new Map(outputs)), survives: not(anyOf([...jobs.values()].map(({ failed }) => failed))) };
}
