// The lexer of the spec language, built with Chevrotain.
//
// Keywords depend on context, so every word is a `Name`. `>` is always a token of its own, since `>>` may close
// `Set<Set<int>>`.
import { createToken, type IToken, Lexer, type TokenType } from "chevrotain";

const category = (name: string, label: string): TokenType => createToken({ name, label, pattern: Lexer.NA });
export const Infix: TokenType = category("Infix", "an operator");
export const Prefix: TokenType = category("Prefix", "an operator");
export const Separator: TokenType = category("Separator", "`,`");

const symbols: TokenType[] = [];

function symbol(text: string, ...categories: TokenType[]): TokenType {
  const type = createToken({ name: `'${text}'`, label: `\`${text}\``, pattern: text, categories });
  symbols.push(type);
  return type;
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

type Matcher = (text: string, offset: number, tokens: IToken[]) => [string] | RegExpExecArray | null;

function custom(name: string, label: string, first: string[] | undefined, exec: Matcher, lines = false): TokenType {
  return createToken({ name, label, pattern: { exec }, start_chars_hint: first, line_breaks: lines });
}

/** For each open brace, whether it is a template's `${`. */
let braces: boolean[] = [];
/** The offset up to which a search for a template or a regex has failed. Not repeating it keeps lexing linear. */
let searched = { template: 0, regex: 0 };

/** Scans by hand: a pattern that repeats a group overflows the engine's stack on a long text. */
function textEnd(text: string, from: number, stops: (index: number) => boolean): number {
  let index = from;
  while (index < text.length && !stops(index)) {
    const escapeLength = text.startsWith("\r\n", index + 1) ? 3 : 2;
    index += text[index] === "\\" ? escapeLength : 1;
  }
  return index;
}

function templatePart(name: string, opening: "`" | "}", closing: "`" | "${"): TokenType {
  const match: Matcher = (text, offset) => {
    if (text[offset] !== opening || offset < searched.template || (opening === "}" && !braces.at(-1))) return null;
    const end = textEnd(text, offset + 1, (index) => text[index] === "`" || text.startsWith("${", index));
    if (end >= text.length) searched.template = end;
    if (!text.startsWith(closing, end)) return null;
    if (opening === "}") braces.pop();
    if (closing === "${") braces.push(true);
    return [text.slice(offset, end + closing.length)];
  };
  return custom(name, opening === "}" ? "`}`" : "a template", [opening], match, true);
}

function quoted(closed: boolean): Matcher {
  return (text, offset) => {
    const mark = text[offset] ?? "";
    if (!"\"'`".includes(mark) || (closed && mark === "`")) return null;
    const end = textEnd(
      text,
      offset + 1,
      (index) => text[index] === mark || text[index] === "\n" || text[index] === "\r",
    );
    if (!closed) return [text.slice(offset, end)];
    return text[end] === mark ? [text.slice(offset, end + 1)] : null;
  };
}

const Space = createToken({
  name: "Space",
  pattern: /[ \t\r\n\f\v\u00a0\ufeff]+/,
  group: Lexer.SKIPPED,
  line_breaks: true,
});
const LineComment = createToken({
  name: "LineComment",
  pattern: /\/\/[^\r\n]*/,
  group: "comments",
  line_breaks: false,
});
const BlockComment = createToken({
  name: "BlockComment",
  pattern: /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/,
  group: "comments",
  line_breaks: true,
});

const REGEX = /\/(?:\\.|\[(?:\\.|[^\]\\\r\n]){0,2000}\]|[^/\\[\r\n]){1,2000}\/[a-z]*/y;
export const Regex: TokenType = custom("Regex", "a regular expression", ["/"], (text, offset, tokens) => {
  const previous = tokens.at(-1)?.image;
  if ((previous !== "(" && previous !== ",") || offset < searched.regex) return null;
  const match = matchAt(REGEX, text, offset);
  if (!match) searched.regex = offset + (matchAt(/.*/y, text, offset)?.[0].length ?? 0);
  return match;
});

export const Name: TokenType = createToken({
  name: "Name",
  label: "a name",
  pattern: /[A-Za-z_$\u00c0-\u1fff\u3040-\ud7ff][\w$\u00c0-\u1fff\u3040-\ud7ff]*/,
  line_breaks: false,
});
export const Numeral: TokenType = createToken({
  name: "Numeral",
  label: "a number",
  pattern: /0[xXoObB][\da-fA-F_]+n?|\d[\d_]*n|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d[\d_]*)?/,
  line_breaks: false,
});
export const Text: TokenType = custom("Text", "a string", ['"', "'"], quoted(true), true);
export const OpenText: TokenType = custom("OpenText", "a string", ['"', "'", "`"], quoted(false), true);
export const Template: TokenType = templatePart("Template", "`", "`");
export const TemplateHead: TokenType = templatePart("TemplateHead", "`", "${");
export const TemplateMiddle: TokenType = templatePart("TemplateMiddle", "}", "${");
export const TemplateTail: TokenType = templatePart("TemplateTail", "}", "`");

function brace(name: string, mark: string, track: () => void): TokenType {
  return custom(name, `\`${mark}\``, [mark], (text, offset) => {
    if (text[offset] !== mark) return null;
    track();
    return [mark];
  });
}
export const OpenBrace: TokenType = brace("OpenBrace", "{", () => braces.push(false));
export const CloseBrace: TokenType = brace("CloseBrace", "}", () => braces.pop());

export const QuestionDot: TokenType = createToken({ name: "QuestionDot", label: "`?.`", pattern: /\?\.(?!\d)/ });
for (const text of ["==>", "===", "!==", "==", "!=", "<=", "<<", "&&", "||", "??", "**"]) symbol(text, Infix);
/** JavaScript reads `a--b` as a decrement, so it is not a double minus here. */
export const Step: TokenType = createToken({ name: "Step", pattern: /\+\+|--/ });
export const Arrow: TokenType = symbol("=>");
export const Ellipsis: TokenType = symbol("...");
for (const text of ["*", "/", "%", "&", "^"]) symbol(text, Infix);
for (const text of ["!", "~"]) symbol(text, Prefix);
symbol("+", Infix, Prefix);
export const Minus: TokenType = symbol("-", Infix, Prefix);
export const Bar: TokenType = symbol("|", Infix);
export const Less: TokenType = symbol("<", Infix);
export const Greater: TokenType = symbol(">", Infix);
export const Equals: TokenType = symbol("=");
export const Question: TokenType = symbol("?");
export const Colon: TokenType = symbol(":");
export const Dot: TokenType = symbol(".");
export const Comma: TokenType = symbol(",", Separator);
export const Semicolon: TokenType = symbol(";", Separator);
export const OpenParen: TokenType = symbol("(");
export const CloseParen: TokenType = symbol(")");
export const OpenBracket: TokenType = symbol("[");
export const CloseBracket: TokenType = symbol("]");

export const TOKENS: TokenType[] = [
  ...[
    Space,
    LineComment,
    BlockComment,
    Regex,
    Name,
    Numeral,
    Text,
    Template,
    TemplateHead,
    TemplateMiddle,
    TemplateTail,
  ],
  ...[OpenText, OpenBrace, CloseBrace, QuestionDot, Step, ...symbols, Infix, Prefix, Separator],
];

const lexer = new Lexer(TOKENS, { positionTracking: "onlyStart", skipValidations: true });

export interface Lexed {
  tokens: IToken[];
  comments: IToken[];
  /** Runs of characters that start no token. */
  strays: { offset: number; length: number; line?: number; column?: number }[];
}

export function tokenize(text: string): Lexed {
  braces = [];
  searched = { template: 0, regex: 0 };
  const { tokens, groups, errors } = lexer.tokenize(text);
  return { tokens, comments: groups.comments ?? [], strays: errors };
}

export function endOf(token: IToken): number {
  return token.startOffset + token.image.length;
}
