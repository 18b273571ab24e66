// A session: an open repository, with the cache, solver and timers that its checks share.
import path from "node:path";
import type { Report } from "../base/findings/report.js";
import { buildId } from "../base/platform/install.js";
import { isWorkStopped } from "../base/platform/work.js";
import { OVER_BUDGET, type Services } from "../obligations/plan.js";
import { type Cache, memoryCache } from "../repo/cache.js";
import { Repository } from "../repo/repository.js";
import { createSolver } from "../solver/runner.js";
import { DiskCache } from "./disk-cache.js";
import type { GateOptions } from "./options.js";

export type SessionOptions = Pick<
  GateOptions,
  "cwd" | "cache" | "authority" | "results" | "emitSmt" | "timings" | "onProgress"
>;

const MAX_SLOWEST = 10;

/** A cache that stores nothing once the budget has stopped the work, since those results are incomplete. */
function withoutIncompleteResults(cache: Cache): Cache {
  return {
    get: (space, key) => cache.get(space, key),
    set(space, key, value) {
      if (!isWorkStopped() || space === OVER_BUDGET) cache.set(space, key, value);
    },
  };
}

/** An open repository with its cache and solver. It holds only what is keyed by content, so it can serve many checks. */
export class Session {
  readonly repo: Repository;
  readonly services: Services;
  /** Milliseconds by stage. A stage may lie inside another, as `prove` does in `contract`. */
  readonly #timings: Record<string, number> = {};
  readonly #running = new Map<string, { count: number; since: number }>();
  readonly #byDeclaration = new Map<string, number>();
  readonly #opened = process.uptime();
  readonly #disk: DiskCache | undefined;

  constructor(options: SessionOptions = {}) {
    const repo = new Repository(options.cwd);
    const storage = path.join(repo.commonDir, "proviso");
    // A cached result would emit no script.
    const stored = options.cache !== false && !options.authority && options.emitSmt === undefined;
    this.repo = repo;
    this.#disk = stored ? new DiskCache(path.join(storage, "cache"), buildId) : undefined;
    const trusted = options.results === undefined ? undefined : new DiskCache(options.results, buildId);
    this.services = {
      cache: withoutIncompleteResults(this.#disk ?? trusted ?? memoryCache()),
      solver: createSolver({ emitSmt: options.emitSmt && path.resolve(options.cwd ?? ".", options.emitSmt) }),
      progress: options.onProgress ?? (() => {}),
      timed: (stage, work) => this.timed(stage, work),
      measuring: options.timings,
      account: (name, time) => void this.#byDeclaration.set(name, (this.#byDeclaration.get(name) ?? 0) + time),
      workTree: repo.workTree,
      storage: stored && !repo.scratchObjects ? storage : undefined,
      isAncestor: (earlier, commit) => repo.isAncestor(earlier, commit),
      snapshotOf(revision, prefix) {
        const commit = repo.findCommit(revision);
        return commit && repo.snapshot(commit.tree).at(prefix);
      },
    };
  }

  /** Adds the work's time to a stage. Overlapping work of one stage is counted once. */
  async timed<T>(stage: string, work: () => T | Promise<T>): Promise<T> {
    const running = this.#running.get(stage) ?? { count: 0, since: 0 };
    this.#running.set(stage, running);
    this.#timings[stage] ??= 0;
    if (running.count++ === 0) running.since = process.uptime();
    try {
      return await work();
    } finally {
      if (--running.count === 0) this.#timings[stage] += (process.uptime() - running.since) * 1000;
    }
  }

  get timings(): Record<string, number> {
    return { ...this.#timings, total: (process.uptime() - this.#opened) * 1000 };
  }

  get slowest(): NonNullable<Report["slowest"]> {
    const sorted = [...this.#byDeclaration].sort(([, a], [, b]) => b - a);
    return sorted.slice(0, MAX_SLOWEST).map(([name, time]) => ({ name, milliseconds: Math.round(time) }));
  }

  save(): void {
    this.#disk?.save();
  }

  async close(): Promise<void> {
    this.save();
    this.repo.close();
    await this.services.solver.close();
  }
}

export async function withSession<T>(options: SessionOptions, work: (session: Session) => T | Promise<T>): Promise<T> {
  const session = new Session(options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
