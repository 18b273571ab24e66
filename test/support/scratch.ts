// A real git repository in a temporary folder, removed when the test ends.
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { gitOutput, runGitFromShell } from "./shell.js";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = path.join(PROJECT, "dist/proviso.js");

const OUTSIDE =
  /^(GIT_|GITHUB_|GITLAB_|CI(_|$)|HUSKY|CLAUDE|AI_AGENT|CODEX|CURSOR|GEMINI|COPILOT|PROVISO_|NODE_EXTRA_CA_CERTS|FORCE_COLOR)/;
for (const name of Object.keys(process.env)) if (OUTSIDE.test(name)) delete process.env[name];
Object.assign(process.env, { GIT_CONFIG_GLOBAL: os.devNull, GIT_CONFIG_NOSYSTEM: "1", NO_COLOR: "1" });
runGitFromShell();

const SETTINGS = "[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n";

/** Content by path: `null` deletes the file and `{ link }` makes a symbolic link. */
export type Files = Record<string, string | Uint8Array | null | { link: string }>;

export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "proviso-test-")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export class Scratch {
  readonly dir = temporaryFolder();

  constructor(...initFlags: string[]) {
    this.git("init", "-q", "-b", "main", "--template=", ...initFlags);
    const gitDir = path.join(this.dir, initFlags.includes("--bare") ? "" : ".git");
    // These are the template's folders, without the dozen samples that it would copy.
    for (const folder of ["hooks", "info"]) fs.mkdirSync(path.join(gitDir, folder));
    fs.appendFileSync(path.join(gitDir, "config"), SETTINGS);
  }

  git(...args: string[]) {
    return gitOutput(args, this.dir).trim();
  }

  read(file: string) {
    return fs.readFileSync(path.join(this.dir, file), "utf8");
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.dir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) fs.rmSync(file, { force: true });
      else if (typeof content === "object" && "link" in content) fs.symlinkSync(content.link, file);
      else fs.writeFileSync(file, content);
    }
    return this;
  }

  stage(files: Files = {}) {
    this.write(files).git("add", "-A");
    return this;
  }

  /** Commits without the hooks, to arrange history. */
  commit(files: Files = {}, message = "chore: arrange") {
    this.stage(files).git("commit", "-q", "--no-verify", "--allow-empty", "-m", message);
    return this;
  }

  branch(name: string, from = "HEAD") {
    this.git("checkout", "-q", "-b", name, from);
    return this;
  }

  /** Points git's own hooks at the built command. */
  hooks(...names: string[]) {
    const folder = path.resolve(this.dir, this.git("rev-parse", "--git-path", "hooks"));
    fs.mkdirSync(folder, { recursive: true });
    for (const name of names) {
      fs.writeFileSync(path.join(folder, name), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" hook ${name} "$@"\n`, {
        mode: 0o755,
      });
    }
    return this;
  }

  run(program: string, args: string[], { cwd = ".", input = "", env = {} } = {}) {
    return new Promise<{ exit: number | null; stdout: string; stderr: string }>((resolve, reject) => {
      const child = spawn(program, args, { cwd: path.resolve(this.dir, cwd), env: { ...process.env, ...env } });
      const output = { stdout: "", stderr: "" };
      for (const stream of ["stdout", "stderr"] as const) {
        child[stream].setEncoding("utf8").on("data", (text) => {
          output[stream] += text;
        });
      }
      child.on("error", reject).on("close", (exit) => resolve({ ...output, exit }));
      child.stdin.on("error", () => {}).end(input);
    });
  }

  /** Runs the built command. */
  proviso(args: string[], options = {}) {
    return this.run(process.execPath, [BIN, ...args], options);
  }

  /** Runs the command from its source in this process, which spares a proof the loading of the compiler and Z3. */
  async inProcess(args: string[], { cwd = ".", env = {} } = {}) {
    const { runInProcess } = await import("./in-process.js");
    return runInProcess(args, path.resolve(this.dir, cwd), env);
  }
}
