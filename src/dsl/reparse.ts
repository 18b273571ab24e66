// Reparses a file after an edit in the editor, by parsing only the declarations around the edit.
//
// It picks an untouched declaration on each side of the edit as an anchor, and parses from the first through the
// second. If the second comes out where it is expected, the rest of the file is kept with its positions shifted. In any
// doubt, the whole file is parsed.
import { type Span, topOfFile } from "../ir/span.js";
import { inputOf, parseInput } from "./parse.js";
import { OpenText, TemplateHead } from "./parser/tokens.js";
import type { DeclarationNode, SpecFile } from "./tree.js";

/** The declarations that it keeps are moved in place, so `old` must not be used again. */
export function reparse(old: SpecFile | undefined, path: string, text: string): SpecFile {
  if (old?.text === text) return old;
  return (old && aroundEdit(old, text)) ?? parseInput(inputOf(text, topOfFile(path)));
}

function aroundEdit(old: SpecFile, text: string): SpecFile | undefined {
  const { declarations, path } = old;
  const shift = text.length - old.text.length;
  const editStart = commonLength(old.text, text, 1);
  const editEnd = old.text.length - commonLength(old.text.slice(editStart), text.slice(editStart), -1);
  // An untouched declaration on each side shows that the edit does not reach past them.
  const isAnchor = ({ at, broken }: DeclarationNode): boolean => at.column === 1 && !broken;
  const first = declarations.findLastIndex((node) => isAnchor(node) && node.at.end < editStart);
  const found = declarations.findIndex((node) => isAnchor(node) && node.at.start > editEnd);
  const last = declarations[found + 1]?.at.column === 1 ? found : -1;
  const from = declarations[first]?.at ?? topOfFile(path);
  const anchor = declarations[last];
  const next = declarations[last + 1];
  const to = anchor && next ? next.at.start : old.text.length;
  if (
    old.problems.some(({ at }) => at.start < from.start || at.start >= (anchor?.at.start ?? Number.POSITIVE_INFINITY))
  )
    return undefined;

  const input = inputOf(text.slice(from.start, to + shift), { ...from });
  const piece = parseInput(input);
  const kept = declarations.slice(0, Math.max(first, 0));
  if (!anchor) return { path, text, declarations: [...kept, ...piece.declarations], problems: piece.problems };
  const moved = piece.declarations.at(-1);
  const mayRunPastAnchor =
    piece.problems.length > 0 &&
    input.tokens.some(
      ({ tokenType, image }) => tokenType === TemplateHead || (tokenType === OpenText && image[0] === "`"),
    );
  if (!moved || !isAnchor(moved) || moved.at.start !== anchor.at.start + shift || mayRunPastAnchor) return undefined;
  if (piece.problems.some(({ at }) => at.start >= moved.at.start)) return undefined;
  const following = declarations.slice(last + 1);
  const lines = moved.at.line - anchor.at.line;
  for (const node of following)
    for (const span of spansOf(node)) {
      span.start += shift;
      span.end += shift;
      span.line += lines;
    }
  return { path, text, declarations: [...kept, ...piece.declarations, ...following], problems: piece.problems };
}

/** How many characters two texts share at their start (1) or their end (-1). */
function commonLength(a: string, b: string, side: 1 | -1): number {
  const part = (text: string, from: number, to: number): string =>
    side > 0 ? text.slice(from, to) : text.slice(text.length - to, text.length - from);
  let low = 0;
  let high = Math.min(a.length, b.length);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (part(a, low, middle) === part(b, low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

const spans = new WeakMap<DeclarationNode, Span[]>();

function spansOf(node: DeclarationNode): Span[] {
  const known = spans.get(node);
  if (known) return known;
  const found = new Set<Span>();
  const parts: object[] = [node];
  for (const part of parts)
    for (const key in part) {
      const child: unknown = part[key as never];
      if (key === "at") found.add(child as Span);
      else if (typeof child === "object" && child !== null) parts.push(child);
    }
  spans.set(node, [...found]);
  return [...found];
}
