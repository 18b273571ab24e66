// The process's Z3 workers. They start when needed, never keep the process alive while idle, and end when unused.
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

interface Member {
  worker: Worker;
  ready: boolean;
  job?: Job;
  timer?: NodeJS.Timeout;
}

const MAX_WORKERS = 8;
/** Starting a worker costs about this long, so a queue must last as long to earn another. */
const GROW_AFTER_MS = 300;
/** A long-lived process, such as an editor's server, finds its workers warm if it returns this soon. */
const IDLE_MS = 15_000;
/** Less than the 20 MB that Z3 keeps in its own memory, so that deep recursion ends in an error and not in an overflow there. */
const STACK_MB = 16;

const members = new Set<Member>();
let queue: Job[] = [];
let growth: NodeJS.Timeout | undefined;

function dismiss(member: Member, failure: string, isLate = false): void {
  if (!members.delete(member)) return;
  clearTimeout(member.timer);
  void member.worker.terminate();
  member.job?.settle({ output: "", model: "", failure, isLate });
}

function start(): void {
  const workerData = compiledWasm("z3-solver/build/z3-built.wasm");
  const worker = new Worker(workerPath("z3"), { workerData, execArgv: [], resourceLimits: { stackSizeMb: STACK_MB } });
  const member: Member = { worker, ready: false };
  members.add(member);
  const fail = (cause: string): void => {
    // If Z3 cannot load at all, each attempt fails one query, so that the queue ends.
    if (!member.ready && members.has(member)) member.job = queue.shift();
    dismiss(member, `the solver stopped: ${cause.split("\n")[0]}`);
    dispatch();
  };
  worker.on("error", (error) => fail(error instanceof Error ? error.message : String(error)));
  worker.on("exit", () => fail("it exited"));
  worker.on("message", (reply: Reply | "ready") => {
    const { job } = member;
    clearTimeout(member.timer);
    member.ready = true;
    member.job = undefined;
    member.timer = setTimeout(() => dismiss(member, "idle"), IDLE_MS).unref();
    if (reply !== "ready") {
      job?.settle(reply);
      if (reply.retire) dismiss(member, "retired");
    }
    dispatch();
  });
}

function assign(member: Member, job: Job): void {
  clearTimeout(member.timer);
  member.job = job;
  member.timer = setTimeout(() => {
    dismiss(member, `the solver gave no answer in ${job.seconds} s`, true);
    dispatch();
  }, job.seconds * 1000);
  member.worker.postMessage(job.request);
}

function dispatch(): void {
  if (members.size === 0 && queue.length > 0) start();
  for (const member of members) {
    const job = member.ready && !member.job ? queue.shift() : undefined;
    if (job) assign(member, job);
    if (member.job || queue.length > 0) member.worker.ref();
    else member.worker.unref();
  }
  const room = members.size < Math.min(os.availableParallelism(), MAX_WORKERS);
  if (queue.length === 0 || !room || [...members].some((member) => !member.ready)) {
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
  if (members.size === 0) start();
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
  for (const member of members) if (member.job?.owner === owner) dismiss(member, failure);
  dispatch();
}
