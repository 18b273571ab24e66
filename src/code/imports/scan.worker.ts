// The child process that `child-process.ts` starts. It scans standard input, and prints the result as JSON.
import { killWhenMemoryExceeds } from "../../base/platform/memory.js";
import { readInput, write } from "../../base/platform/stdio.js";
import { decodeText } from "../../base/text/decode.js";
import { MAX_PARSER_BYTES, OUT_OF_MEMORY } from "./child-process.js";
import type { Language } from "./scan.js";
import { scanText } from "./scanner.js";

killWhenMemoryExceeds(MAX_PARSER_BYTES, OUT_OF_MEMORY);
write(1, JSON.stringify(scanText(decodeText(readInput()), process.argv[2] as Language)));
