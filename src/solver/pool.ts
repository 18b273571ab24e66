// The pool of Z3 worker threads. A worker starts when needed, never keeps the process alive while idle, and ends after
// a while without work.
import os from "node:os";
import { Worker } from "node:worker_threads";
import { workerPath } from "../base/platform/install.js";
import { compiledWasm } from "../base/platform/wasm.js";

export interface Request {
  script: string;
  /** Commands to run next if the answer is `sat`. */
  ifSat?: string;
  rlimit: number;
}

export interface Reply {
  output: string;
  model: string;
  /** How much of `rlimit` it used. */
  used?: number;
  /** The worker has used much memory, and should be replaced. */
  retire?: boolean;
  /** Why there is no output: the watchdog, or a crash. */
  failure?: string;
  /** It was the watchdog. */
  isLate?: boolean;
}

interface Job {
  request: Request;
  seconds: number;
  owner: object;
  settle(reply: Reply): void;
}

interface PoolWorker {
  worker: Worker;
  ready: boolean;
  job?: Job;
  timer?: NodeJS.Timeout;
}

const MAX_WORKERS = 8;
/** Starting a worker takes about this long, so another is only started once queries have waited as long. */
const GROW_AFTER_MS = 300;
/** A long-lived process, such as an editor's server, finds its workers warm if it returns this soon. */
const IDLE_MS = 15_000;
/** Less than the 20 MB that Z3 keeps in its own memory, so that deep recursion ends in an error and not in an overflow there. */
const STACK_MB = 16;

const workers = new Set<PoolWorker>();
let queue: Job[] = [];
let growth: NodeJS.Timeout | undefined;

function stopWorker(poolWorker: PoolWorker, failure: string, isLate = false): void {
  if (!workers.delete(poolWorker)) return;
  clearTimeout(poolWorker.timer);
  void poolWorker.worker.terminate();
  poolWorker.job?.settle({ output: "", model: "", failure, isLate });
}

function start(): void {
  const workerData = compiledWasm("z3-solver/build/z3-built.wasm");
  const worker = new Worker(workerPath("z3"), { workerData, execArgv: [], resourceLimits: { stackSizeMb: STACK_MB } });
  const poolWorker: PoolWorker = { worker, ready: false };
  workers.add(poolWorker);
  const fail = (cause: string): void => {
    // If Z3 cannot load at all, each attempt fails one query, so that the queue ends.
    if (!poolWorker.ready && workers.has(poolWorker)) poolWorker.job = queue.shift();
    stopWorker(poolWorker, `the solver stopped: ${cause.split("\n")[0]}`);
    dispatch();
  };
  worker.on("error", (error) => fail(error instanceof Error ? error.message : String(error)));
  worker.on("exit", () => fail("it exited"));
  worker.on("message", (reply: Reply | "ready") => {
    const { job } = poolWorker;
    clearTimeout(poolWorker.timer);
    poolWorker.ready = true;
    poolWorker.job = undefined;
    poolWorker.timer = setTimeout(() => stopWorker(poolWorker, "idle"), IDLE_MS).unref();
    if (reply !== "ready") {
      job?.settle(reply);
      if (reply.retire) stopWorker(poolWorker, "retired");
    }
    dispatch();
  });
}

function assign(poolWorker: PoolWorker, job: Job): void {
  clearTimeout(poolWorker.timer);
  poolWorker.job = job;
  poolWorker.timer = setTimeout(() => {
    stopWorker(poolWorker, `the solver gave no answer in ${job.seconds} s`, true);
    dispatch();
  }, job.seconds * 1000);
  poolWorker.worker.postMessage(job.request);
}

function dispatch(): void {
  if (workers.size === 0 && queue.length > 0) start();
  for (const poolWorker of workers) {
    const job = poolWorker.ready && !poolWorker.job ? queue.shift() : undefined;
    if (job) assign(poolWorker, job);
    if (poolWorker.job || queue.length > 0) poolWorker.worker.ref();
    else poolWorker.worker.unref();
  }
  const room = workers.size < Math.min(os.availableParallelism(), MAX_WORKERS);
  if (queue.length === 0 || !room || [...workers].some((poolWorker) => !poolWorker.ready)) {
    clearTimeout(growth);
    growth = undefined;
  } else {
    growth ??= setTimeout(() => {
      start();
      dispatch();
    }, GROW_AFTER_MS);
  }
}

export function warm(): void {
  if (workers.size === 0) start();
  dispatch();
}

export function submit(owner: object, request: Request, seconds: number): Promise<Reply> {
  return new Promise((settle) => {
    queue.push({ request, seconds, owner, settle });
    dispatch();
  });
}

/** Abandons an owner's queries, ending the workers that are running them. */
export function cancel(owner: object): void {
  const failure = "the solver was closed";
  for (const job of queue) if (job.owner === owner) job.settle({ output: "", model: "", failure });
  queue = queue.filter((job) => job.owner !== owner);
  for (const poolWorker of workers) if (poolWorker.job?.owner === owner) stopWorker(poolWorker, failure);
  dispatch();
}
