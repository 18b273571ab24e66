// Runs a hook manager's own program.
import { spawnSync } from "node:child_process";
import path from "node:path";

/** Runs a program that may be installed in one of the `projects`. One that cannot start fails as in a shell. */
export function runTool(
  [program = "", ...args]: string[],
  cwd: string,
  projects: string[],
  env: NodeJS.ProcessEnv = {},
): { status: number | null; output: string } {
  const PATH = [...projects.map((folder) => path.join(folder, "node_modules", ".bin")), process.env.PATH ?? []]
    .flat()
    .join(path.delimiter);
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, PATH, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    windowsHide: true,
  });
  return error ? { status: 127, output: `\`${program}\` could not be started` } : { status, output: stdout + stderr };
}
