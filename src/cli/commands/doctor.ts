import type { Command } from "commander";
import { withSession } from "../../gate/session.js";
import { diagnose } from "../../setup/doctor.js";
import { plural } from "../../text/plain.js";
import { dataFormat, printData, printDiagnostics } from "../output.js";

export function define(command: Command): void {
  command
    .option("--format <name>", "text or json", dataFormat, "text")
    .action(async ({ format }: { format: string }) => {
      const diagnostics = await withSession({}, diagnose);
      const errors = diagnostics.filter(({ severity }) => severity === "error").length;
      if (format === "text") await printDiagnostics(diagnostics);
      printData({ healthy: errors === 0, diagnostics }, format, () => [
        errors === 0
          ? "proviso: the spec is valid and the hooks are on"
          : `proviso: ${plural(errors, "problem")} to mend`,
      ]);
      process.exitCode = errors === 0 ? 0 : 1;
    });
}
