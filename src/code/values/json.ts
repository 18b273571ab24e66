// Reads the value at a dotted path in a JSON file, and the place where it is written.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { follow } from "./path.js";
import { locate, type Reading, type Source, Unreadable } from "./reading.js";

/** Comments and trailing commas are allowed, as in a `tsconfig.json`. */
export function readJson(source: Source, path: readonly string[]): Reading {
  const errors: ParseError[] = [];
  const root = parseTree(source.text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault || !root) {
    const cause = fault ? printParseErrorCode(fault.error).replace(/\B[A-Z]/g, " $&") : "empty";
    throw new Unreadable(
      `\`${source.file}\` is not valid JSON: ${cause.toLowerCase()}`,
      locate(source, fault?.offset ?? 0),
    );
  }
  const nodes: Node[] = [root];
  for (const key of path) {
    const holder = nodes.at(-1) as Node;
    refuseRepeats(source, holder, key);
    const next = findNodeAtLocation(holder, [holder.type === "array" ? Number(key) : key]);
    if (!next) break;
    nodes.push(next);
  }
  const at = (steps: number) => locate(source, nodes[Math.min(steps, nodes.length - 1)]?.offset ?? 0);
  return { value: follow(getNodeValue(root), path, at), location: at(path.length) };
}

/** Refuses a key that appears twice, since JSON readers disagree on which one counts. */
function refuseRepeats(source: Source, holder: Node, key: string): void {
  const [, again] =
    holder.type === "object" ? (holder.children ?? []).filter((p) => p.children?.[0]?.value === key) : [];
  if (again)
    throw new Unreadable(
      `\`${source.file}\` gives \`${key}\` twice`,
      locate(source, again.offset),
      "Keep one of them.",
    );
}
