// Scans a file in a child process, if it might crash the native parser. A crash then ends only that process.

import { workerPath } from "../../base/platform/install.js";
import { runToEnd } from "../../base/platform/spawn.js";
import type { Language, Scan } from "./scan.js";

export const MAX_PARSER_BYTES: number = 2 ** 30;
export const OUT_OF_MEMORY = "out of memory";
const WINDOWS_STACK_OVERFLOW = 0xc00000fd;

/** The scan, or the limit that the file is past, as the end of a sentence. */
export function scanInChildProcess(bytes: Uint8Array, language: Language): Scan | string {
  const { status, signal, stdout, stderr, error } = runToEnd(process.execPath, [workerPath("scan"), language], {
    input: bytes,
    maxBuffer: 2 ** 28,
  });
  if (status === 0) return JSON.parse(stdout.toString()) as Scan;
  if (`${stderr}`.includes(OUT_OF_MEMORY))
    return `needs more than the parser's limit of ${MAX_PARSER_BYTES / 2 ** 30} GiB`;
  if (
    /^SIG(?:SEGV|BUS|ILL)$/.test(signal ?? "") ||
    status === WINDOWS_STACK_OVERFLOW ||
    /call stack size/.test(`${stderr}`)
  )
    return "nests past the parser's limit of about a thousand levels";
  throw error ?? new Error(`the import scanner failed: ${signal ?? stderr}`);
}
