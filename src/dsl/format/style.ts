// The formatter's style: turns the tree of pieces into a `Doc` for `layout.ts`. The result depends only on the tokens,
// the comments and the blank lines, so formatting twice changes nothing.
import { BLANK_LINE, type Doc, group, HARD_LINE, indent, soft } from "./layout.js";
import type { Comment, Piece } from "./pieces.js";

/** These put each clause on a line of its own as soon as they have two. */
const MULTI_LINE_KINDS = new Set(["contract", "policy", "rule", "feature", "evidence", "workflow"]);
/** A line that is too long breaks after the loosest of these that it has. */
const OPERATORS = [["==>"], ["||", "??"], ["&&"], ["|"], ["===", "!==", "==", "!=", "<=", "<"], ["+", "-"]];

type Run = [Piece, ...Piece[]];

export function layOut({ contents = [], closer }: Piece): Doc {
  const declarations = split(contents, ({ role }) => role === "declaration");
  return [
    declarations.map((pieces) => [spacingBefore(pieces[0], HARD_LINE, true), statement(pieces)]),
    spacingBefore(closer as Piece, HARD_LINE, true),
  ];
}

/** Splits pieces into runs, starting a new run wherever the test says so. */
function split(pieces: Piece[], startsRun: (piece: Piece, previous: Piece) => boolean): Run[] {
  const runs: Run[] = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (!last || startsRun(piece, last.at(-1) as Piece)) runs.push([piece]);
    else last.push(piece);
  }
  return runs;
}

/** What stands before a piece: the comments on the line before, the separator, then comments on their own lines. */
function spacingBefore(piece: Piece, separator: Doc, keepsBlanks = false): Doc {
  const { comments } = piece;
  const lineBefore = ({ before }: Comment): Doc => {
    if (before === "none") return " ";
    return before === "blank" && keepsBlanks ? BLANK_LINE : HARD_LINE;
  };
  const blank = keepsBlanks && piece.before === "blank" ? BLANK_LINE : "";
  if (comments.length === 0) return blank || separator;
  const ownLine = comments.findIndex(({ before }) => before !== "none");
  const docs = comments.map(({ text, before }, index): Doc => {
    const isAside = text.startsWith("//");
    return [
      ownLine < 0 || index < ownLine ? " " : lineBefore({ text, before }),
      isAside ? [{ kind: "aside", text }, HARD_LINE] : text,
    ];
  });
  return [docs, ownLine < 0 ? blank || separator || " " : lineBefore(piece)];
}

/** A declaration or a clause, with its body if it has one. */
function statement(pieces: Run): Doc {
  const last = pieces.at(-1) as Piece;
  if (last.role !== "body") return list(pieces);
  const clauses = split(last.contents ?? [], ({ role }) => role === "clause");
  const kind = pieces.find(({ text }) => text !== "sealed")?.text ?? "";
  const closer = last.closer as Piece;
  const edge = clauses.length > 0 ? soft(" ") : "";
  const lines = clauses.map((clause, index) => [
    spacingBefore(index > 0 ? clause[0] : withoutBlankBefore(clause[0]), index > 0 ? soft("  ") : edge, true),
    statement(clause),
  ]);
  const end = spacingBefore({ ...closer, before: "line" }, edge, true);
  const body = group(["{", indent(lines, end), "}"], MULTI_LINE_KINDS.has(kind) && clauses.length > 1);
  return [list(pieces.slice(0, -1) as Run), spacingBefore(last, " "), body];
}

/** No blank line follows an opening brace. */
function withoutBlankBefore(piece: Piece): Piece {
  const closed = <T extends Comment>(item: T): T => (item.before === "blank" ? { ...item, before: "line" } : item);
  const [first, ...others] = piece.comments;
  return first ? { ...piece, comments: [closed(first), ...others] } : closed(piece);
}

/** The items of a clause fill their lines. */
function list(pieces: Run): Doc {
  const [first, ...others] = split(pieces, ({ afterComma }) => afterComma) as [Run, ...Run[]];
  return [expression(first), indent(others.map((item) => [",", nextItem(item)]))];
}

function nextItem(item: Run): Doc {
  return item[0].comments.length > 0
    ? [spacingBefore(item[0], " "), expression(item)]
    : group([soft(" "), expression(item)]);
}

/** `hanging` indents the lines after the first. */
function expression(pieces: Run, hanging = true): Doc {
  const joined = ([first, ...others]: Run[], hangs: boolean, inner: boolean): Doc => {
    const rest = others.map((run) => [spacingBefore(run[0], soft(" ")), expression(run, inner)]);
    return group([expression(first as Run), hangs ? indent(rest) : rest]);
  };
  const isInfix = ({ role, text }: Piece, texts: string[]): boolean => role === "infix" && texts.includes(text);
  const arrow = pieces.findIndex(({ text, role }) => text === "=>" || (text === "=" && role !== "glued"));
  const body = pieces.slice(arrow + 1) as Run;
  if (arrow >= 0 && body[0].contents && body.length === 1)
    return [run(pieces.slice(0, arrow + 1) as Run), spacingBefore(body[0], " "), atom(body[0])];
  if (arrow >= 0)
    return [
      run(pieces.slice(0, arrow + 1) as Run),
      group(indent(spacingBefore(body[0], soft(" ")), expression(body, false))),
    ];
  const branches = split(pieces, (piece) => isInfix(piece, ["?", ":"]));
  if (branches.length > 1 && !isInfix(pieces[0], ["?", ":"])) return joined(branches, true, true);
  for (const operators of OPERATORS) {
    const operands = split(pieces, (_, previous) => isInfix(previous, operators));
    if (operands.length > 1) return joined(operands, hanging, true);
  }
  const steps = methodCalls(pieces);
  if (steps.length <= 2) return run(pieces);
  return group([
    run(steps[0] as Run),
    indent(steps.slice(1).map((step) => [spacingBefore(step[0], soft("")), run(step)])),
  ]);
}

/** Splits before each `.method(` that is given an arrow function. */
function methodCalls(pieces: Run): Run[] {
  const takesArrow = (piece?: Piece): boolean =>
    piece?.text === "(" && !!piece.contents?.some(({ text }) => text === "=>");
  const starts = new Set(
    pieces.filter(({ text }, index) => (text === "." || text === "?.") && takesArrow(pieces[index + 2])),
  );
  return split(pieces, (piece, previous) => starts.has(piece) && space(previous, piece) === "");
}

/** Pieces on one line, with the usual spaces between them. */
function run([first, ...others]: Run): Doc {
  return [
    atom(first),
    others.map((piece, index) => [indent(spacingBefore(piece, space(others[index - 1] ?? first, piece))), atom(piece)]),
  ];
}

function space(previous: Piece, next: Piece): string {
  const before = previous.closer?.text ?? previous.text;
  const { text, role } = next;
  if (role === "glued" || role === "angle") return "";
  if (previous.role === "prefix") return /[+-]/.test(before) && text === before ? " " : "";
  if (text === "." && /^\.?\d/.test(before)) return " ";
  const isJoined = role !== "infix" && [".", "?.", "?", ":"].includes(text);
  const inTemplate = before.endsWith("${") || text.startsWith("}");
  return isJoined || inTemplate || [".", "?.", "..."].includes(before) ? "" : " ";
}

/** A single token, or a pair of brackets with its contents. */
function atom({ text, role, contents, closer }: Piece): Doc {
  if (!contents || !closer) return text;
  const items = split(contents, ({ afterComma }) => afterComma);
  const neverBreaks = items.length === 0 || role === "angle" || text.startsWith("`");
  const edge = neverBreaks ? "" : soft(text === "{" ? " " : "");
  const isPlain = items.length > 1 && items.every((item) => item.length === 1 && !item[0].contents);
  const lines = items.map((item, index) => {
    if (index === 0) return [spacingBefore(item[0], edge), expression(item, items.length > 1)];
    return [
      ",",
      isPlain && !neverBreaks
        ? nextItem(item)
        : [spacingBefore(item[0], neverBreaks ? " " : soft(" ")), expression(item)],
    ];
  });
  return group([text, indent(lines, spacingBefore(closer, edge)), closer.text]);
}
