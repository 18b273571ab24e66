// Prints what commands have to say: reports, data, diagnostics and progress.
import fs from "node:fs";
import { type Diagnostic, ProvisoError } from "../base/findings/finding.js";
import { exitCodeOf, type Obligation, type Report } from "../base/findings/report.js";
import { write } from "../base/platform/stdio.js";
import { plainLine } from "../base/text/plain.js";
import { FORMATS, type Style } from "../report/formats.js";
import { StatusLine } from "./status-line.js";

const STDOUT = 1;
export const STDERR = 2;

function isTerminal(descriptor: number): boolean {
  // Asking the stream would load Node's terminal and socket modules, which a hook in a pipe never needs.
  return (
    fs.fstatSync(descriptor).isCharacterDevice() &&
    (descriptor === STDOUT ? process.stdout : process.stderr).isTTY === true
  );
}

export function styleOf(descriptor: number = STDOUT): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return { colour: !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : TERM !== "dumb" && isTerminal(descriptor)) };
}

export function requireFormat(format: string, known: string[] = Object.keys(FORMATS)): string {
  if (known.includes(format)) return format;
  throw new ProvisoError("usage", `\`${format}\` is not an output format`, `Choose one of ${known.join(", ")}.`);
}

/** Prints a report and sets the exit code. As text, one that could not judge goes to stderr. */
export async function printReport(
  report: Report,
  format = "text",
  descriptor: number = format === "text" && report.verdict === "error" ? STDERR : STDOUT,
): Promise<void> {
  const load = FORMATS[requireFormat(format)];
  const text = (await load?.())?.render(report, styleOf(descriptor)) ?? "";
  write(descriptor, text);
  process.exitCode = exitCodeOf(report.verdict);
}

export function dataFormat(format: string): string {
  return requireFormat(format, ["text", "json"]);
}

/** Prints text as it is. The caller must have removed control characters. */
export function printText(text: string): void {
  write(STDOUT, text);
}

export function printLines(lines: string[]): void {
  write(STDOUT, lines.map((line) => `${plainLine(line)}\n`).join(""));
}

/** Prints data as the lines that `asText` makes of it, or as a JSON object that later releases can add to. */
export function printData<T extends object>(data: T, format: string, asText: (data: T) => string[]): void {
  if (dataFormat(format) === "json") write(STDOUT, `${JSON.stringify({ format: 1, ...data }, null, 2)}\n`);
  else printLines(asText(data));
}

/** Runs work with a status line, and tells of refutations while the rest is still being decided. */
export async function withProgress<T>(
  work: (onProgress: (text: string) => void, onRefuted: (obligation: Obligation) => void) => Promise<T>,
): Promise<T> {
  const status = new StatusLine(isTerminal(STDERR));
  try {
    return await work(
      (text) => status.say(text),
      (obligation) => status.announce(obligation),
    );
  } finally {
    status.close();
  }
}

export async function printDiagnostics(diagnostics: Diagnostic[], descriptor: number = STDOUT): Promise<void> {
  const { renderDiagnostic } = await import("../report/text.js");
  const texts = diagnostics.map((diagnostic) => `${renderDiagnostic(diagnostic, styleOf(descriptor))}\n`);
  // On stdout, the command's own lines follow.
  write(descriptor, [...texts, ...(descriptor === STDOUT ? [""] : [])].join("\n"));
}
