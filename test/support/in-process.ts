// The command, run in this process, where the compiler and Z3 are loaded already.
import fs from "node:fs";
import { vi } from "vitest";
import { printFailure } from "../../src/cli/failure.js";
import { runProgram } from "../../src/cli/program.js";

let last: Promise<unknown> = Promise.resolve();

/** A run borrows the process's folder, environment and output, so runs take turns. */
export function runInProcess(args: string[], cwd: string, env: Record<string, string>) {
  const run = () => borrowingProcess(args, cwd, env);
  const result = last.then(run, run);
  last = result;
  return result;
}

async function borrowingProcess(args: string[], cwd: string, env: Record<string, string>) {
  const own = { cwd: process.cwd(), env: { ...process.env } };
  const printed: Record<number, Buffer[]> = { 1: [], 2: [] };
  const { writeSync } = fs;
  const capture = (descriptor: number, data, ...rest) => {
    if (!printed[descriptor]) return writeSync(descriptor, data, ...rest);
    printed[descriptor].push(Buffer.from(data));
    return Buffer.byteLength(data);
  };
  const spies = [
    vi.spyOn(fs, "writeSync").mockImplementation(capture),
    vi.spyOn(process.stdout, "write").mockImplementation((text) => capture(1, text) >= 0),
    vi.spyOn(process.stderr, "write").mockImplementation((text) => capture(2, text) >= 0),
  ];
  try {
    process.chdir(cwd);
    Object.assign(process.env, env);
    await runProgram(args).catch((error) => printFailure(error, args));
    const textOf = (descriptor: number) => Buffer.concat(printed[descriptor]).toString();
    return { exit: Number(process.exitCode ?? 0), stdout: textOf(1), stderr: textOf(2) };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
    process.chdir(own.cwd);
    for (const name of Object.keys(env)) delete process.env[name];
    Object.assign(process.env, own.env);
  }
}
