// What a long check shows on standard error while it works. A quick one shows nothing.
import type { Obligation } from "../base/findings/report.js";
import { plainLine } from "../base/text/plain.js";

const QUIET_SECONDS = 2;
/** A log gets a line now and then, so that a long test run does not look like a hang. */
const LOG_SECONDS = 15;
const MAX_ANNOUNCED = 5;
const ERASE_LINE = "\r\u001b[K";

export class StatusLine {
  readonly #isTerminal: boolean;
  readonly #start = process.uptime();
  readonly #timer = setInterval(() => this.#draw(), 500).unref();
  readonly #announced = new Set<string>();
  #unwritten: { line: string; due: number }[] = [];
  #latest = "working";
  #shownAt = 0;

  constructor(isTerminal: boolean) {
    this.#isTerminal = isTerminal;
  }

  say(text: string): void {
    this.#latest = text;
    this.#draw();
  }

  /** Shows a refutation early. It waits a moment first, since the report may be about to print it anyway. */
  announce({ id, kind, name, message, location, counterexample }: Obligation): void {
    if (this.#announced.has(id) || this.#announced.size >= MAX_ANNOUNCED) return;
    this.#announced.add(id);
    const call = counterexample?.call ? `, for \`${counterexample.call}\`` : "";
    const place = location ? `  ${location.file}:${location.line}` : "";
    const line = plainLine(`proviso: refuted ${kind} ${name}: ${message}${call}${place}`);
    this.#unwritten.push({ line, due: process.uptime() + QUIET_SECONDS });
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#shownAt > 0 && this.#isTerminal) process.stderr.write(ERASE_LINE);
  }

  #draw(): void {
    const now = process.uptime();
    for (const { line } of this.#unwritten.filter(({ due }) => due <= now))
      process.stderr.write(`${this.#isTerminal ? ERASE_LINE : ""}${line}\n`);
    this.#unwritten = this.#unwritten.filter(({ due }) => due > now);

    const elapsed = now - this.#start;
    const first = this.#isTerminal ? QUIET_SECONDS : LOG_SECONDS;
    const pause = this.#isTerminal ? 0.1 : LOG_SECONDS;
    if (elapsed < first || elapsed - this.#shownAt < pause) return;
    this.#shownAt = elapsed;
    const line = plainLine(`proviso: ${this.#latest} (${Math.floor(elapsed)} s)`);
    process.stderr.write(
      this.#isTerminal ? ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1) : `${line}\n`,
    );
  }
}
