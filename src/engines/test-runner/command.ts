// Runs one shell command in a process group of its own, within limits on time and output.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { undoOnExit } from "./cleanup.js";
import type { Mask } from "./secrets.js";

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const TAIL_BYTES = 16_384;
const TAIL_LINES = 20;
const LINE_LENGTH = 300;
/** A daemon that left the group can hold the pipes open for ever. */
const DRAIN_MILLISECONDS = 500;
const MAX_TIMER_MS = 2 ** 31 - 1;
const WINDOWS = process.platform === "win32";

export interface Command {
  line: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds: number;
  /** A program, with its arguments, that starts the shell. */
  prefix?: string[];
  mask: Mask;
  /** Called every second with the last line of output. */
  tick(lastLine: string): void;
}

export interface Ending {
  exit: number;
  /** Why it did not end by itself, as words that follow its name. */
  stopped?: string;
  output: string[];
}

export function runCommand({ line, cwd, env, seconds, prefix = [], mask, tick }: Command): Promise<Ending> {
  const text = WINDOWS ? line.replace(/\$\{?(PROVISO_REPORT)\}?/g, "%$1%") : line;
  const [program = text, ...args] = prefix.length > 0 ? [...prefix, "/bin/sh", "-c", text] : [];
  const shell = prefix.length === 0;
  const child = spawn(program, args, { cwd, env, shell, detached: !WINDOWS, stdio: ["ignore", "pipe", "pipe"] });
  const watchdog = startWatchdog(child.pid);
  const endGroup = undoOnExit(() => {
    killGroup(child.pid);
    watchdog?.kill("SIGKILL");
  });
  let tail = Buffer.alloc(0);
  let bytes = 0;
  let stopped: string | undefined;
  // The first word of a tail may be the end of a secret, which the mask would not know.
  const printed = (): string[] => lastLines(tail.toString().replace(bytes > TAIL_BYTES ? /^\S*/ : "", ""), mask);
  const stop = (reason: string): void => {
    stopped ??= reason;
    endGroup();
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) stop(`printed more than the limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`);
    });
  }
  const ticker = setInterval(() => tick(printed().at(-1) ?? ""), 1000);
  let timer = setTimeout(() => stop(`timed out after ${seconds} s`), Math.min(seconds * 1000, MAX_TIMER_MS));

  return new Promise((resolve) => {
    const finish = (): void => {
      clearInterval(ticker);
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ exit: child.exitCode ?? -1, stopped, output: printed() });
    };
    child.on("error", (error) => {
      stop(`could not start (${error.message})`);
      finish();
    });
    child.on("exit", (_code, signal) => {
      if (signal) stopped ??= `was ended by ${signal}`;
      endGroup();
      clearTimeout(timer);
      timer = setTimeout(finish, DRAIN_MILLISECONDS);
    });
    child.on("close", finish);
  });
}

/**
 * Starts a shell that kills the command's group when its input closes. That happens even if the gate is killed outright
 * and can clean up nothing. On Windows the system ends the group itself.
 */
function startWatchdog(pid: number | undefined): ChildProcess | undefined {
  if (pid === undefined || WINDOWS) return undefined;
  const script = `read line; kill -s KILL -- -${pid}`;
  return spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] }).on(
    "error",
    () => {},
  );
}

function killGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, "SIGKILL");
  } catch {
    // No process of the group is left.
  }
}

function lastLines(output: string, mask: Mask): string[] {
  return mask(stripVTControlCharacters(output))
    .split(/\r\n|\n|\r/)
    .map((line) => line.replace(/\p{Cc}/gu, " ").trimEnd())
    .filter((line) => line !== "")
    .slice(-TAIL_LINES)
    .map((line) => (line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line));
}
