// What the benchmarks share. Every figure is a ratio to something measured in the same run.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Report } from "../src/base/findings/report.js";

export type Bench = (options: { repo?: string }) => void | Promise<void>;

export const PROJECT: string = fileURLToPath(new URL("..", import.meta.url));
export const BIN: string = path.join(PROJECT, "dist/proviso.js");

// Extra certificates triple Node's own start-up, which would flatter every ratio to `node -e 0`.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.GIT_CONFIG_GLOBAL = os.devNull;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Runs Node, and fails on an exit code that is not expected, so that a crash never counts as speed. */
export function node(
  args: string[],
  cwd: string = PROJECT,
  exits: number[] = [0],
  input = "",
): { stdout: string; stderr: string } {
  const result = spawnSync(process.execPath, args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 30 });
  if (!exits.includes(result.status ?? -1))
    throw new Error(`node ${args.join(" ")} exited with ${result.status}\n${result.stdout}${result.stderr}`);
  return result;
}

/** Median wall milliseconds of each job. The jobs take turns, so that a busy moment falls on all alike. */
export async function race<Name extends string>(
  rounds: number,
  jobs: Record<Name, (round: number) => unknown>,
  prepare?: (name: Name, round: number) => void,
): Promise<Record<Name, number>> {
  const names = Object.keys(jobs) as Name[];
  const times = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const name of names) {
      prepare?.(name, round);
      const start = performance.now();
      await jobs[name](round);
      times.get(name)?.push(performance.now() - start);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times.get(name) ?? [])])) as Record<Name, number>;
}

export interface Usage {
  /** CPU time of the process, its threads and its children. It says more than the clock does on a machine that is shared. */
  seconds: number;
  /** Peak resident memory. */
  megabytes: number;
  stdout: string;
}

/** Like `node`, and says what the run used. */
export function usageOf(args: string[], cwd: string, exits: number[] = [0]): Usage {
  const command = [process.execPath, "--require", path.join(PROJECT, "bench/probe.cjs"), ...args];
  const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const script = '"$@"; status=$?; times >&2; exit $status';
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, "-", ...command], options);
  if (!exits.includes(status ?? -1))
    throw new Error(`node ${args.join(" ")} exited with ${status}\n${stdout}${stderr}`);
  const [, peak, unwaited] = [...stderr.matchAll(/peak:(\d+) unwaited:([\d.]+)/g)].at(-1) ?? [];
  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  const waited = times.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
  return { seconds: waited + Number(unwaited), megabytes: Number(peak) / 1024, stdout };
}

export function peakMemory(args: string[], cwd: string, exits: number[] = [0]): number {
  return usageOf(args, cwd, exits).megabytes;
}

export function show(
  label: string,
  figure: number,
  target: { atMost: number } | { atLeast: number },
  detail = "",
): void {
  const [sign, limit, met] =
    "atMost" in target
      ? ["<=", target.atMost, figure <= target.atMost]
      : [">=", target.atLeast, figure >= target.atLeast];
  console.log(
    `  ${met ? "met   " : "MISSED"} ${label}: ${figure.toFixed(2)} (target ${sign} ${limit})${detail && `  ${detail}`}`,
  );
}

/** A repository that is removed when the process ends. */
export class Workbench {
  readonly dir: string = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "proviso-bench-")));

  constructor() {
    process.setMaxListeners(0).on("exit", () => fs.rmSync(this.dir, { recursive: true, force: true }));
    this.git("init", "-q", "-b", "main");
    this.git("config", "user.name", "Dev");
    this.git("config", "user.email", "dev@example.com");
    this.git("config", "gc.auto", "0");
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.dir, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
  }

  write(files: Record<string, string>): this {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.dir, name)), { recursive: true });
      fs.writeFileSync(path.join(this.dir, name), content);
    }
    return this;
  }

  stage(files: Record<string, string> = {}): this {
    this.write(files).git("add", "-A");
    return this;
  }

  commit(files: Record<string, string> = {}, message = "chore: arrange"): this {
    this.stage(files).git("commit", "-q", "--allow-empty", "-m", message);
    return this;
  }

  proviso(args: string[], exits: number[] = [0]): string {
    return node([BIN, ...args], this.dir, exits).stdout;
  }
}

/** The example shop, committed. */
export function shopBench(): Workbench {
  const repo = new Workbench();
  fs.cpSync(path.join(PROJECT, "examples/shop"), repo.dir, { recursive: true });
  return repo.commit();
}

export interface Cost extends Usage {
  report: Report;
}

/** Runs the built command for a JSON report. */
export function costOf(args: string[], cwd: string): Cost {
  const usage = usageOf([BIN, ...args, "--format", "json"], cwd, [0, 1]);
  return { ...usage, report: JSON.parse(usage.stdout) };
}

/** The unit of the budgets: `check --all --no-cache` on one trivial contract. Each call measures it once, in CPU seconds. */
export function coldContract(): () => number {
  const repo = new Workbench().commit({
    "spec/main.proviso":
      'contract next(x: int): int in "src/a.ts" { requires x >= 0 && x < 100  ensures result > x }\n',
    "src/a.ts": "export const next = (x: number) => x + 1;\n",
  });
  return () => {
    const { seconds, report } = costOf(["check", "--all", "--no-cache"], repo.dir);
    if (report.verdict !== "pass") throw new Error("the trivial contract was not proved");
    return seconds;
  };
}
