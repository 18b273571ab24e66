// Turns the flows that `engines/ci-flows` finds in one workflow into findings.
import path from "node:path";
import type { Exposure, Finding, Location } from "../../base/findings/finding.js";
import {
  type Decision,
  decide,
  exposureOf,
  type Flow,
  isInjection,
  type Trace,
  traceWorkflow,
  Unreadable,
} from "../../engines/ci-flows/index.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Solver } from "../../solver/runner.js";
import { attackOf, counterexampleOf, helpFor, pathOf } from "./wording.js";

/** A finding without its declaration. Its `id` is only unique within the workflow. */
export type Result = Omit<Finding, "kind" | "name">;

function traced(snapshot: Snapshot, file: string): Trace | Unreadable {
  try {
    return traceWorkflow(snapshot.at(""), path.posix.join(snapshot.prefix, file));
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** Reads all that the verdict on a workflow depends on, without deciding anything. */
export function readWorkflow(snapshot: Snapshot, file: string): void {
  traced(snapshot, file);
}

export async function proveWorkflow(snapshot: Snapshot, file: string, solver: Solver, z3: boolean): Promise<Result[]> {
  const shown = (at: Location): Location => ({
    ...at,
    file: path.posix.relative(`/${snapshot.prefix}`, `/${at.file}`),
  });
  const trace = traced(snapshot, file);
  if (trace instanceof Unreadable) {
    const help = "Mend the file: until it can be read, nothing is known of what it runs.";
    const location = shown(trace.at);
    // Any edit to a file that cannot be read could hide a flaw, so only the very same content is old debt.
    const subject = `unreadable ${snapshot.entry(file)?.id} ${snapshot.entry(location.file)?.id}`;
    const message = `the workflow cannot be analysed: ${trace.message}`;
    return [{ id: "", status: "unknown", engine: "fold", message, help, location, debt: { subject, files: [file] } }];
  }

  const results: Result[] = [];
  const counts = new Map<string, number>();
  const decisions = new Map<Flow, Promise<Decision>>();
  const ask = (flow: Flow): Promise<Decision> => {
    const decision = decisions.get(flow) ?? decide(flow, trace.doubts, solver, `pipeline:${file}:${flow.job}`, z3);
    decisions.set(flow, decision);
    return decision;
  };
  let solved = false;
  for (const flows of bySink(trace.flows)) {
    const found = await worstFlow(flows, ask);
    solved ||= found.decision.solved;
    const { flow, decision } = found;
    if (decision.status === "closed") continue;
    const { sink, mark, job } = flow;
    const name = `${job}:${sink.kind}:${mark.kind === "code" ? "fork" : mark.source}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const exposures: Exposure[] = [];
    for (const each of flows) if ((await ask(each)).status !== "closed") exposures.push(exposureOf(each));
    const verdict = verdictOn(flow, decision, shown);
    const subject = `${name}:${count} ${verdict.status === "refuted"}`;
    const files = [...new Set([file, shown(sink.at).file])];
    results.push({ id: `:${name}:${count}`, ...verdict, debt: { subject, files, exposures } });
  }
  if (results.some(({ warning }) => !warning)) return results;
  const location = { file, line: 1, column: 1 };
  const gaps = await unreadUses(trace, ask, shown);
  if (trace.hasUnknownCallers) {
    const message = "no workflow of this repository calls it, so what its event and its inputs hold is not known";
    gaps.push({ id: ":callers", status: "skipped", engine: "fold", message, location });
  }
  if (gaps.length > 0) return [...gaps, ...results];
  const message = "the workflow hands no outsider's text or code to a shell, a script or an agent's prompt";
  return [{ id: "", status: "proved", engine: solved ? "z3" : "fold", message, location }, ...results];
}

/** What to say of a flow that the workflow's guards do not close. */
function verdictOn(flow: Flow, decision: Decision, shown: (at: Location) => Location): Omit<Result, "id"> {
  const { sink, mark, payload } = flow;
  const { forced } = payload.scenario;
  const warning = isWarning(flow) || undefined;
  const isCertain = decision.status === "open" && sink.kind !== "unread" && !warning;
  const doubt = decision.status === "doubtful" ? decision : undefined;
  const condition = forced
    ? "their pull request makes the first workflow run on `pull_request`"
    : warning && mark.provided;
  const attack = `an outsider ${isCertain ? "can" : "may be able to"} ${attackOf(flow)}`;
  return {
    status: isCertain ? "refuted" : "unknown",
    engine: decision.solved ? "z3" : "fold",
    message: condition ? `${attack}, if ${condition}` : attack,
    help: forced ? "Test `github.event.workflow_run.event` in the job's `if:`." : helpFor(flow),
    location: shown(sink.at),
    counterexample: isCertain ? counterexampleOf(flow, decision.event) : undefined,
    details: [...pathOf(flow, shown), ...(doubt ? [`in doubt: ${doubt.reason}`] : [])],
    warning,
    transient: doubt?.transient,
  };
}

/** For each job, the first place at which an outsider's work reaches code that cannot be read. */
async function unreadUses(
  trace: Trace,
  ask: (flow: Flow) => Promise<Decision>,
  shown: (at: Location) => Location,
): Promise<Result[]> {
  const byJob = new Map<string, Result>();
  for (const flow of trace.opaqueFlows.values()) {
    const decision = byJob.has(flow.job) ? undefined : await ask(flow);
    if (!decision || decision.status === "closed") continue;
    byJob.set(flow.job, {
      id: `:${flow.job}:unread`,
      status: "skipped",
      engine: decision.solved ? "z3" : "fold",
      message: `no flaw was found, but an outsider can ${attackOf(flow)}`,
      help: helpFor(flow),
      location: shown(flow.sink.at),
      details: pathOf(flow, shown),
      transient: decision.status === "doubtful" ? decision.transient : undefined,
    });
  }
  return [...byJob.values()];
}

/**
 * Whether the attack needs one more step: the agent's own look-up, an edited trigger, or getting past a list's filter.
 */
function isWarning({ sink, mark, payload }: Flow): boolean {
  return (
    sink.kind === "lookup" || payload.scenario.forced === true || (mark.provided !== undefined && !isInjection(sink))
  );
}

/**
 * Groups the flows that make one finding: those from the same source to the same place, or all that run one checkout.
 */
function bySink(flows: Flow[]): Flow[][] {
  const groups = new Map<string, Flow[]>();
  for (const flow of flows) {
    const { sink, mark, job } = flow;
    const { file, line, column } = sink.at;
    const key = JSON.stringify(
      mark.kind === "code"
        ? [job, "code"]
        : [job, sink.kind, file, line, column, sink.kind === "lookup" ? "" : mark.source],
    );
    groups.set(key, groups.get(key) ?? []);
    groups.get(key)?.push(flow);
  }
  return [...groups.values()];
}

/** The first flow that certainly gets through, or else the first that may. */
async function worstFlow(
  flows: Flow[],
  ask: (flow: Flow) => Promise<Decision>,
): Promise<{ flow: Flow; decision: Decision }> {
  const rank = (flow: Flow): number => (isWarning(flow) ? 2 : 0) + Number(flow.sink.kind === "unread");
  let worst: { flow: Flow; decision: Decision } | undefined;
  for (const flow of flows.toSorted((a, b) => rank(a) - rank(b))) {
    // A warning must not take the place of a doubt that blocks.
    if (isWarning(flow) && worst?.decision.status === "doubtful" && !isWarning(worst.flow)) break;
    const decision = await ask(flow);
    if (decision.status === "open") return { flow, decision };
    if (worst?.decision.status !== "doubtful") worst = { flow, decision };
  }
  return worst as { flow: Flow; decision: Decision };
}
