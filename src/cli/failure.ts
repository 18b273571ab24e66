// What the command prints when it could not do what it was asked.
import { failureReport } from "../base/findings/report.js";
import { FORMATS } from "../report/formats.js";
import { printDiagnostics, printReport, STDERR } from "./output.js";

/** The commands whose output ends with a verdict. */
const JUDGING = ["check", "hook", "ci", "replay"];

/** It reads the format from the arguments itself, since they may be what failed to parse. */
export async function printFailure(error: unknown, args: string[]): Promise<void> {
  process.exitCode = 2;
  const asked =
    args.findLast((arg) => arg.startsWith("--format="))?.slice("--format=".length) ??
    args[args.lastIndexOf("--format") + 1] ??
    "";
  const format = Object.hasOwn(FORMATS, asked) ? asked : "text";
  const report = failureReport(error);
  if (format === "text" && !JUDGING.includes(args[0] ?? "")) await printDiagnostics(report.diagnostics, STDERR);
  else await printReport(report, format);
}
