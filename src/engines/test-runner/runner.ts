// Runs evidence on states of a repository. Commands run one at a time, and states with the same inputs share one run.
//
// A request is answered from this process's earlier runs, then from the cache, and only then by running the command in
// a scratch copy. Evidence that runs `after` other evidence uses the same copy, so that a test finds what a build made.
import path from "node:path";
import { hashOf } from "../../base/text/hash.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Scratch, scratchFolder } from "./copy.js";
import { contentKey } from "./crossing.js";
import { installedState, packageFolders } from "./dependencies.js";
import { namedVariables } from "./environment.js";
import { setupKey } from "./inputs.js";
import { locateTests, testsDeclaredIn } from "./locate.js";
import { Mirror } from "./mirror.js";
import { withSecondRun } from "./repeat.js";
import { isFailure, isPass, type Run } from "./result.js";
import { maskFor } from "./secrets.js";
import { type Progress, Workspace } from "./workspace.js";

export interface Host {
  cache: Cache;
  progress: Progress;
  workTree: string | undefined;
  storage: string | undefined;
}

export interface Request {
  evidence: Evidence;
  /** All the evidence that the spec declares, in which `after` is looked up. */
  among: readonly Evidence[];
  state: Snapshot;
  /** What the progress line calls the state. */
  label: string;
  /** Seconds for the evidence's own command, in place of its `timeout`. */
  timeout?: number;
}

/** Keeps every finished run of one long task, failures too, so that the task can go on after an interruption. */
export interface Journal {
  get(key: string): Run | undefined;
  add(key: string, run: Run): void;
}

const open = new WeakMap<Host, { runner: Runner; users: number }>();

/** Work that overlaps shares one runner, and so its runs. The last to leave removes the scratch copies. */
export async function withRunner<T>(host: Host, work: (runner: Runner) => Promise<T>): Promise<T> {
  const shared = open.get(host) ?? { runner: new Runner(host), users: 0 };
  open.set(host, shared);
  shared.users++;
  try {
    return await work(shared.runner);
  } finally {
    if (--shared.users === 0) {
      open.delete(host);
      await shared.runner.close();
    }
  }
}

export class Runner {
  journal: Journal | undefined;
  readonly #host: Host;
  readonly #runs = new Map<string, Promise<Run>>();
  /** Test suites take ports and cores, so they never overlap. */
  #queue: Promise<unknown> = Promise.resolve();
  /** The last copy used, kept in case the next evidence runs `after` what ran there. */
  #lastWorkspace: Workspace | undefined;
  #installs: Scratch | undefined;
  #mirror: Mirror | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  run(request: Request): Promise<Run> {
    return this.#runOrReuse(request, 1);
  }

  /** Two runs in separate copies, with what differed between them. */
  async runTwice(request: Request): Promise<Run> {
    const first = await this.#runOrReuse(request, 1);
    return first.broken ? first : withSecondRun(first, await this.#runOrReuse(request, 2));
  }

  /** How many seconds a fresh run takes. */
  async time(request: Request): Promise<number | undefined> {
    return (await this.#enqueue(request, 2)).seconds;
  }

  /** Drops a cached run that the caller does not accept, since the machine may have been at fault. */
  forget(request: Request): void {
    for (const attempt of [1, 2]) this.#host.cache.set("evidence", hashOf(this.#keyOf(request), attempt), null);
  }

  async close(): Promise<void> {
    await this.#queue;
    this.#lastWorkspace?.remove();
    this.#installs?.remove();
    this.#mirror?.release();
  }

  #runOrReuse(request: Request, attempt: number): Promise<Run> {
    const { cache } = this.#host;
    const key = hashOf(this.#keyOf(request), attempt);
    // A run that was given less time is no answer to a request that gives it more.
    const slot = `${key} ${request.timeout}`;
    const known = this.#runs.get(slot);
    if (known) return known;
    const stored = cache.get<Run>("evidence", key) ?? this.journal?.get(key);
    if (stored) return Promise.resolve({ ...stored, cached: true });
    const running = this.#enqueue(request, attempt).then((run) => {
      // `must` needs a report as it was written, so one that holds a secret is not stored at all.
      const report = JSON.stringify(run.report) ?? "";
      if (run.broken || maskFor(request.among)(report) !== report) return run;
      if (isClean(run)) cache.set("evidence", key, run);
      this.journal?.add(key, run);
      return run;
    });
    this.#runs.set(slot, running);
    return running;
  }

  async #enqueue(request: Request, attempt: number): Promise<Run> {
    // Asking for the earlier steps first lets their own obligations and this run share one execution.
    for (const step of stepsOf(request.evidence, request.among).slice(0, -1)) {
      const run = await this.#runOrReuse({ ...request, evidence: step, timeout: undefined }, 1);
      if (stopsLaterSteps(run)) return stoppedBy(step, run);
    }
    const label = attempt > 1 ? `${request.label}, again` : request.label;
    const running = this.#queue.then(() => this.#execute(request, label));
    this.#queue = running.catch(() => {});
    return running;
  }

  #keyOf({ evidence, among, state }: Request): unknown {
    const { workTree } = this.#host;
    const steps = stepsOf(evidence, among);
    const linked = workTree && !steps.some(({ setup }) => setup);
    return [
      [process.version, process.platform, process.arch, state.prefix],
      linked && installedState(workTree, packageFolders(state)),
      steps.map((step) => [step.run, step.setup, step.report, step.tests, namedVariables(step.env)]),
      steps.map((step) => contentKey(step, state)),
    ];
  }

  async #execute({ evidence, among, state, timeout }: Request, label: string): Promise<Run> {
    const steps = stepsOf(evidence, among);
    const progressOf =
      ({ name }: Evidence): Progress =>
      (text) =>
        this.#host.progress(`${name} on ${label}: ${text}`);
    const installer = steps.findLast(({ setup }) => setup !== undefined);
    const reused = this.#reuse(state, steps, installer);
    const mask = maskFor(among);
    const mirror = (): Mirror => (this.#mirror ??= new Mirror(this.#host.storage));
    const workspace = reused ?? new Workspace(state, mask, mirror);
    this.#lastWorkspace = workspace;
    if (!reused) {
      progressOf(evidence)("copying");
      workspace.write();
      const failure = await this.#providePackages(workspace, installer, progressOf(evidence));
      if (failure) return failure;
    }
    for (const step of steps.slice(workspace.history.length)) {
      progressOf(step)("running");
      // The tests' sources are read while they run.
      const [run, declared] = await Promise.all([
        workspace.run(step === evidence && timeout ? { ...step, timeout } : step, progressOf(step)),
        step === evidence && step.report === "junit" ? testsDeclaredIn(state, step) : [],
      ]);
      if (stopsLaterSteps(run)) workspace.history.length = 0;
      if (step === evidence) return run.tests ? { ...run, ...locateTests(run.tests, declared, state, mask) } : run;
      if (stopsLaterSteps(run)) return stoppedBy(step, run);
    }
    throw new Error("evidence is the last of its own steps");
  }

  /** The last copy, if exactly the first few of these steps have run in it. Otherwise that copy is removed. */
  #reuse(state: Snapshot, steps: Evidence[], installer: Evidence | undefined): Workspace | undefined {
    const lastWorkspace = this.#lastWorkspace;
    const done = lastWorkspace?.history ?? [];
    const continues =
      lastWorkspace?.state.id === state.id &&
      lastWorkspace.state.prefix === state.prefix &&
      done.length > 0 &&
      done.length < steps.length &&
      done.every((name, index) => steps[index]?.name === name) &&
      steps.slice(0, done.length).findLast(({ setup }) => setup !== undefined)?.setup === installer?.setup;
    if (continues) return lastWorkspace;
    lastWorkspace?.remove();
    return undefined;
  }

  /** Gives the copy its packages, by linking or by running `setup`. Returns the failed run if that fails. */
  async #providePackages(
    workspace: Workspace,
    installer: Evidence | undefined,
    progress: Progress,
  ): Promise<Run | undefined> {
    const { storage, workTree } = this.#host;
    if (installer?.setup === undefined) return void workspace.link(workTree);
    if (storage === undefined) this.#installs ??= scratchFolder();
    const store = path.join(storage ?? this.#installs?.folder ?? "", "installs");
    const machine = [process.version, process.platform, process.arch, namedVariables(installer.env)];
    const key = hashOf(setupKey(installer.setup, workspace.state), machine).slice(0, 32);
    return workspace.install(installer, store, key, progress);
  }
}

/** Only a run without failures is cached, because a failure may be the machine's fault. */
function isClean({ exit, tests }: Run): boolean {
  return exit === 0 && (!tests || (tests.some(isPass) && !tests.some(isFailure)));
}

/** Failing tests and a tool's findings do not stop later steps, since the base may have them too. */
function stopsLaterSteps({ broken, exit, tests, results }: Run): boolean {
  return broken !== undefined || (exit !== 0 && !tests && !results);
}

function stoppedBy({ name }: Evidence, { exit, output }: Run): Run {
  return { exit, output, broken: `could not run, since \`${name}\` failed before it` };
}

/** The evidence, preceded by all that it runs `after`. They share a copy, so a test finds what a build made. */
export function stepsOf(evidence: Evidence, among: readonly Evidence[]): Evidence[] {
  const seen = new Set<Evidence>();
  const visit = (step: Evidence): Evidence[] => {
    if (seen.has(step)) return [];
    seen.add(step);
    return [...among.filter(({ name }) => step.after.includes(name)).flatMap(visit), step];
  };
  return visit(evidence);
}
