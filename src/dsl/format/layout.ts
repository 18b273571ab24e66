// A small pretty-printer after Wadler's "A prettier printer": a group stays on one line if it fits, and otherwise
// breaks at each of its own soft lines.

export type Doc =
  | string
  | Doc[]
  /** `flat` is what it prints when its group is not broken. */
  | { kind: "soft"; flat: string }
  /** A line break that is always taken. Several in a row count as one. `blank` also leaves an empty line. */
  | { kind: "fresh"; blank: boolean }
  /** Text that does not count towards a line's width, such as a trailing comment. */
  | { kind: "aside"; text: string }
  | { kind: "indent"; content: Doc }
  | { kind: "group"; content: Doc; forced: boolean };

const WIDTH = 100;
export const HARD_LINE: Doc = { kind: "fresh", blank: false };
export const BLANK_LINE: Doc = { kind: "fresh", blank: true };
export const soft = (flat: string): Doc => ({ kind: "soft", flat });
export const indent = (...content: Doc[]): Doc => ({ kind: "indent", content });
export const group = (content: Doc, forced = false): Doc => ({
  kind: "group",
  content,
  forced: forced || breaks(content),
});

function breaks(doc: Doc): boolean {
  if (typeof doc === "string") return false;
  if (Array.isArray(doc)) return doc.some(breaks);
  return doc.kind === "fresh" || (doc.kind === "group" ? doc.forced : doc.kind === "indent" && breaks(doc.content));
}

type Step = [doc: Doc, depth: number, flat: boolean];

/** Whether `first`, and what follows it up to the next place where the line can end, take no more than `room`. */
function fits(first: Step, rest: Step[], room: number): boolean {
  const pending = [first];
  let left = room;
  let next = rest.length;
  while (left >= 0) {
    const step = pending.pop() ?? rest[--next];
    if (!step) return true;
    const [doc, , flat] = step;
    if (typeof doc === "string") left -= doc.length;
    else if (Array.isArray(doc)) for (let i = doc.length; i-- > 0; ) pending.push([doc[i] as Doc, 0, flat]);
    else if (doc.kind === "fresh" || (doc.kind === "soft" && !flat)) return true;
    else if (doc.kind === "soft") left -= doc.flat.length;
    else if (doc.kind !== "aside") pending.push([doc.content, 0, flat]);
  }
  return false;
}

export function print(root: Doc): string {
  const lines: string[] = [];
  let line = "";
  const write = (text: string, depth: number): void => {
    if (line !== "") line += text;
    else if (text.trim() !== "") line = "  ".repeat(depth) + text.trimStart();
  };
  const endLine = (): void => {
    if (line !== "") lines.push(line.trimEnd());
    line = "";
  };
  const pending: Step[] = [[root, 0, false]];
  for (let step = pending.pop(); step; step = pending.pop()) {
    const [doc, depth, flat] = step;
    if (typeof doc === "string") write(doc, depth);
    else if (Array.isArray(doc)) for (let i = doc.length; i-- > 0; ) pending.push([doc[i] as Doc, depth, flat]);
    else if (doc.kind === "aside") write(doc.text, depth);
    else if (doc.kind === "indent") pending.push([doc.content, depth + 1, flat]);
    else if (doc.kind === "group") {
      const room = WIDTH - (line.length || depth * 2);
      pending.push([doc.content, depth, flat || (!doc.forced && fits([doc.content, depth, true], pending, room))]);
    } else if (doc.kind === "soft" && flat) write(doc.flat, depth);
    else {
      endLine();
      if (doc.kind === "fresh" && doc.blank && lines.at(-1)) lines.push("");
    }
  }
  endLine();
  return lines.map((text) => `${text}\n`).join("");
}
