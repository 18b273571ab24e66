// Parses the command line and runs the subcommand. Only that subcommand's module is loaded.
import { Command, CommanderError } from "commander";
import { ProvisoError } from "../base/findings/finding.js";
import { version } from "../base/platform/install.js";
import { COMMANDS } from "./commands/table.js";

export async function runProgram(args: string[]): Promise<void> {
  const program = new Command("proviso")
    .description("A living spec, proved on every commit. Exit codes: 0 passes, 1 is blocked, 2 could not judge.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === wanted) (await load()).define(command);
  }
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    const message =
      error.code === "commander.help"
        ? "no command was given"
        : error.message.replace(/^error: /, "").replaceAll("\n", " ");
    const helpFor = wanted && Object.hasOwn(COMMANDS, wanted) ? `${wanted} ` : "";
    throw new ProvisoError("usage", message, `Run \`proviso ${helpFor}--help\`.`);
  }
}
