// The entry point of the `proviso` command. It imports only what the chosen subcommand needs. Any unexpected failure
// exits with 2, never with 0 (passes) or 1 (blocked).
import { isAgentName, isGitHook } from "../base/platform/hook-names.js";

const args = process.argv.slice(2);

async function fail(error: unknown): Promise<void> {
  process.exitCode = 2;
  await (await import("./failure.js")).printFailure(error, args);
}

async function main(): Promise<void> {
  const [command, name, ...rest] = args;
  // Hooks run at every commit and every tool call, so they skip loading the option parser.
  if (command === "hook" && !rest.some((arg) => arg.startsWith("-"))) {
    if (isGitHook(name)) return (await import("./git-hook.js")).gitHook(name, rest);
    if (isAgentName(name)) return (await import("./agent-hook.js")).agentHook(name, rest[0]);
  }
  await (await import("./program.js")).runProgram(args);
}

let finished = false;
process.on("uncaughtException", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early; the verdict stands.
  if (error.code === "EPIPE") process.exit(process.exitCode ?? 2);
  void fail(error).finally(() => process.exit(2));
});
// Work that stalls empties the event loop, which would otherwise look like success.
process.once("beforeExit", () => {
  if (!finished) void fail(new Error("it stopped before it had an answer"));
});
void main()
  .catch(fail)
  .finally(() => {
    finished = true;
  });
