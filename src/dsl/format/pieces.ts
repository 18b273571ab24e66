// A parsed text as a tree of tokens, nested by brackets. Separators are taken out, since the layout puts its own in,
// and each comment belongs to the token after it.
import type { Role } from "../parser/base.js";
import * as t from "../parser/tokens.js";

/** What lies between the token or comment before and this one. */
export type Spacing = "none" | "line" | "blank";

export interface Comment {
  text: string;
  before: Spacing;
}

export interface Piece extends Comment {
  role?: Role;
  comments: Comment[];
  /** It starts an item of a list, and not the first. */
  afterComma: boolean;
  /** Of an opening bracket. A template's middle parts are among its contents. */
  contents?: Piece[];
  closer?: Piece;
}

const OPENERS = [t.OpenParen, t.OpenBracket, t.OpenBrace, t.TemplateHead];
const CLOSERS = [t.CloseParen, t.CloseBracket, t.CloseBrace, t.TemplateTail];

/** The whole text, as the contents of a bracket with no text. Line ends are `\n`. */
export function piecesOf(text: string, roles: ReadonlyMap<number, Role>): Piece {
  const lexed = t.tokenize(text);
  const comments = new Set(lexed.comments);
  const root: Piece = { text: "", before: "none", comments: [], afterComma: false, contents: [] };
  const open = [root];
  let waiting = [] as Comment[];
  let afterComma = false;
  let end = -1;
  for (const token of [...lexed.tokens, ...comments].sort((a, b) => a.startOffset - b.startOffset)) {
    const { tokenType, image, startOffset } = token;
    const role = roles.get(startOffset);
    afterComma ||= tokenType === t.Comma;
    if (tokenType === t.Comma || tokenType === t.Semicolon || (tokenType === t.Bar && !role)) continue;
    const gap = end < 0 ? "\n" : text.slice(end, startOffset);
    let before: Spacing = "none";
    if (/\n[^\S\n]*\n/.test(gap)) before = "blank";
    else if (gap.includes("\n")) before = "line";
    end = t.endOf(token);
    if (comments.has(token)) {
      waiting.push({ text: image.trimEnd(), before });
      continue;
    }
    const parent = open.at(-1) as Piece;
    afterComma ||= role === "field" && parent.contents?.length !== 0;
    const quoted = tokenType === t.Text && /^'[^"\\]*'$/.test(image) ? `"${image.slice(1, -1)}"` : image;
    const piece: Piece = { text: quoted, role, before, comments: waiting, afterComma };
    waiting = [];
    afterComma = false;
    if (CLOSERS.includes(tokenType) || (role === "angle" && image === ">")) {
      parent.closer = piece;
      open.pop();
    } else parent.contents?.push(piece);
    if (OPENERS.includes(tokenType) || (role === "angle" && image === "<"))
      open.push(Object.assign(piece, { contents: [] }));
  }
  root.closer = { text: "", before: "line", comments: waiting, afterComma: false };
  return root;
}
