// Turns bytes into text. Every file that Proviso reads is decoded here.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Text as people save it: UTF-8, or whichever encoding its byte-order mark names. Line ends are kept. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** A spec starts with plain letters, so its first two show UTF-16 even where the byte-order mark is missing. */
export function decodeSpecText(bytes: Uint8Array): string {
  const zeros = Array.from(bytes.subarray(0, 4), (byte) => (byte === 0 ? "0" : "x")).join("");
  if (zeros === "x0x0") return legacyHookDecode(bytes, "utf-16le");
  return zeros === "0x0x" ? legacyHookDecode(bytes, "utf-16be") : decodeText(bytes);
}

/** Why a text that `isFullOfNuls` is refused, as the end of a sentence. */
export const FULL_OF_NULS = "is full of NUL characters, as UTF-16 without a byte-order mark is";

/** No pattern would match such a text, and no parser would read it. A stray NUL does not count. */
export function isFullOfNuls(text: string): boolean {
  return text.includes("\0") && /(?:[^\0]\0{1,3}){8}|\0{16}/.test(text);
}

/** The lines of a text, without their ends. A final line end opens no further line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n|\n|\r/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Text that is written back keeps the line ends that its file had. */
export function withLineEndsOf(original: string, text: string): string {
  return original.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
}
