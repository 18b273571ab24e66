// `proviso hook NAME`: runs one git hook, and prints its report.
import fs from "node:fs";
import { type GitHook, PROBE } from "../base/platform/hook-names.js";
import { type HookOptions, runGitHook } from "../hooks/git.js";
import { printReport, STDERR, withProgress } from "./output.js";

export async function gitHook(
  hook: GitHook,
  args: string[],
  options: HookOptions = {},
  format = "text",
): Promise<void> {
  const probe = process.env[PROBE];
  if (probe && hook !== "pre-receive") {
    fs.appendFileSync(probe, `${hook}\n`);
    // A probe tests that the hook is installed. It fails, so that it lets no commit through and shows that failures
    // count.
    process.exitCode = 1;
    return;
  }
  const { report, quiet } = await withProgress((onProgress, onRefuted) =>
    runGitHook(hook, args, { ...options, onProgress, onRefuted: format === "text" ? onRefuted : undefined }),
  );
  if (format !== "text") await printReport(report, format);
  else if (!quiet) await printReport(report, format, STDERR);
}
