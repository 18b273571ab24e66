// Parses `--shard I/N`.
import { ProvisoError } from "../base/findings/finding.js";

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new ProvisoError("usage", `\`${text}\` is not a shard`, "Write `--shard I/N`, with I from 1 to N.");
}
