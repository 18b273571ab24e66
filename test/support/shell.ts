// Runs git from a small shell that this process keeps.
//
// Node forks to start a program. A worker that holds Z3 and the compiler takes several times longer to fork than
// git takes to run, which came to a quarter of the time of the tests that use a repository.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { once } from "../../src/base/once.js";
import { Git } from "../../src/repo/git.js";

interface GitCall {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

class Shell {
  readonly #folder = fs.mkdtempSync(path.join(os.tmpdir(), "proviso-shell-"));
  readonly #env = { ...process.env };
  readonly #commands: number;
  readonly #exitCodes: number;

  constructor() {
    const inFolder = { cwd: this.#folder, stdio: "ignore" } as const;
    execFileSync("mkfifo", ["commands", "exit-codes"], inFolder);
    // The shell ends when this process does, since its input then closes.
    spawn("sh", ["-c", 'sh <commands >exit-codes; rm -r "$0"', this.#folder], inFolder).unref();
    this.#commands = fs.openSync(path.join(this.#folder, "commands"), "w");
    this.#exitCodes = fs.openSync(path.join(this.#folder, "exit-codes"), "r");
  }

  git(args: readonly string[], { cwd, env = process.env, input = "" }: GitCall) {
    const inFolder = (name: string) => path.join(this.#folder, name);
    const steps = [
      `cd ${quoted(path.resolve(cwd))}`,
      ...this.#stepsTo({ ...env }),
      `exec git ${args.map(quoted).join(" ")}`,
    ];
    fs.writeFileSync(inFolder("stdin"), input);
    fs.writeFileSync(this.#commands, `(${steps.join(" && ")}) <stdin >stdout 2>stderr; echo $?\n`);
    const line = Buffer.alloc(8);
    const status = Number.parseInt(line.toString("latin1", 0, fs.readSync(this.#exitCodes, line)), 10);
    return { status, stdout: fs.readFileSync(inFolder("stdout")), stderr: fs.readFileSync(inFolder("stderr")) };
  }

  #stepsTo(env: NodeJS.ProcessEnv) {
    return Object.keys({ ...this.#env, ...env })
      .filter((name) => env[name] !== this.#env[name])
      .map((name) => (env[name] === undefined ? `unset ${name}` : `export ${name}=${quoted(env[name])}`));
  }
}

const shell = once(() => new Shell());

/** What git prints. It throws if git fails. */
export function gitOutput(args: string[], cwd: string) {
  const { status, stdout, stderr } = shell().git(args, { cwd });
  if (status !== 0) throw new Error(`git ${args.join(" ")} exited with ${status}\n${stderr}`);
  return stdout.toString();
}

/** Sends the gate's own calls of git the same way. The built command, which many tests start, makes them as it always does. */
export function runGitFromShell() {
  Git.prototype.bytes = function (this: Git, args, { input, env } = {}) {
    const { status, stdout, stderr } = shell().git(args, { cwd: this.cwd, env: { ...this.env, ...env }, input });
    return { status, stdout, stderr: stderr.toString() };
  };
}
