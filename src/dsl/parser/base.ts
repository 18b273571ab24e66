// What all parts of the grammar share: positions, faults and the nesting limit. The first error in a clause throws a
// `Fault`; the declaration parser catches it and finds the next clause.
import { EmbeddedActionsParser, EOF, type IToken, type TokenType, tokenLabel } from "chevrotain";
import type { Span } from "../../ir/span.js";
import { MAX_CHAIN, MAX_NESTING } from "../limits.js";
import { Fault, type Problem, quote } from "../problems.js";
import type { Word } from "../tree.js";
import { BLOCKS, type BlockKind, isDeclarationKind } from "../vocabulary.js";
import { stringValue } from "./literals.js";
import { Arrow, CloseParen, Dot, endOf, Minus, Name, Numeral, OpenParen, OpenText, Text, TOKENS } from "./tokens.js";

/** Where a text starts in its file. */
export type Origin = Omit<Span, "end">;

/**
 * The part that a token plays, which the formatter cannot tell from the token alone. A `glued` token has no space
 * before it.
 */
export type Role = "declaration" | "clause" | "keyword" | "body" | "glued" | "prefix" | "infix" | "angle" | "field";

const NOT_IN_SPECS: Record<string, string> = {
  "=": "a spec has no assignment; compare with `===`",
  "!": "a spec has no postfix `!`; leave it out",
  "++": "a spec has no side effects",
  "--": "a spec has no side effects",
  "/": "a regular expression is only ever an argument, as in `text.match(/a/)`",
  "&": "a spec has no intersection types; write the properties out",
  and: "write `&&`",
  or: "write `||`",
  implies: "write `==>`",
  in: "a spec has no `in`; use `Object.hasOwn` or `includes`",
  as: "a spec has no `as`; leave it out",
  instanceof: "a spec has no `instanceof`; use `typeof` or `Array.isArray`",
  where: "inside another type, put `T where …` in parentheses",
};

export function adviceOn(token: IToken): string | undefined {
  return Object.hasOwn(NOT_IN_SPECS, token.image) ? NOT_IN_SPECS[token.image] : undefined;
}

export class BaseParser extends EmbeddedActionsParser {
  protected text = "";
  protected origin: Origin = { file: "", line: 1, column: 1, start: 0 };
  /** The body that is being read. */
  protected block: BlockKind | undefined;
  protected nesting = 0;
  private roles: Map<number, Role> | undefined;

  constructor(validate: boolean) {
    const mismatch = ({ expected }: { expected: TokenType }): never => this.expected(tokenLabel(expected));
    const noAlternative = ({ customUserDescription }: { customUserDescription?: string }): never =>
      this.expected(customUserDescription ?? "something else");
    super(TOKENS, {
      maxLookahead: 1,
      skipValidations: !validate,
      errorMessageProvider: {
        buildMismatchTokenMessage: mismatch,
        buildNoViableAltMessage: noAlternative,
        buildEarlyExitMessage: noAlternative,
        buildNotAllInputParsedMessage: () => "",
      },
    });
  }

  protected open(text: string, tokens: IToken[], origin: Origin, roles?: Map<number, Role>): void {
    this.input = tokens;
    this.text = text;
    this.origin = origin;
    this.roles = roles;
    this.block = undefined;
    this.nesting = 0;
  }

  protected mark(token: IToken, role: Role): void {
    this.roles?.set(token.startOffset, role);
  }

  /** From a token to the end of another, by default the last one read. */
  protected span(first: IToken, last: IToken = this.LA(0)): Span {
    return spanAt(this.origin, first.startOffset, endOf(last), first.startLine, first.startColumn);
  }

  protected source(at: Span): string {
    return this.text.slice(at.start - this.origin.start, at.end - this.origin.start);
  }

  protected fail(message: string, at: Span, more: Partial<Problem> = {}): never {
    throw new Fault({ code: "syntax", message, at, ...more });
  }

  /**
   * Fails with "expected …". At the end of a line, the error points at the last token and not at the next line's first.
   */
  protected expected(what: string, help?: string): never {
    const last = this.LA(0);
    const next = this.LA(1);
    if (next.tokenType === OpenText) this.fail("this string is never closed", this.span(next, next));
    if (last.tokenType !== EOF && (next.tokenType === EOF || (this.startsLine() && !adviceOn(next))))
      this.fail(`expected ${what} after ${quote(last.image)}`, this.span(last), { help });
    if (next.tokenType === EOF) this.fail(`expected ${what}`, spanAt(this.origin, 0, 0));
    this.fail(`expected ${what}, but found ${quote(next.image)}`, this.span(next, next), {
      help: help ?? adviceOn(next),
    });
  }

  protected nested<T>(read: () => T): T {
    if (++this.nesting > MAX_NESTING)
      this.fail(`this is nested deeper than the limit of ${MAX_NESTING}`, this.span(this.LA(0)), { code: "limit" });
    const result = read();
    this.nesting--;
    return result;
  }

  protected limitChain(length: number): void {
    if (length > MAX_CHAIN)
      this.fail(`this chain is longer than the limit of ${MAX_CHAIN}`, this.span(this.LA(0)), { code: "limit" });
  }

  protected sees(type: TokenType, ahead = 1): boolean {
    return this.LA(ahead).tokenType === type;
  }

  protected seesWord(word: string): boolean {
    return this.LA(1).image === word;
  }

  protected accept(type: TokenType): IToken | undefined {
    return this.sees(type) ? this.take() : undefined;
  }

  protected take(): IToken {
    const token = this.LA(1);
    this.SKIP_TOKEN();
    return token;
  }

  protected startsLine(): boolean {
    return this.LA(1).startLine !== this.LA(0).startLine;
  }

  /** Whether the next token follows the last with no space between them. */
  protected touches(): boolean {
    return this.LA(1).startOffset === endOf(this.LA(0));
  }

  /** The clause of the current body whose keyword, of one word or two, stands here. */
  protected clauseAt(ahead = 1): string | undefined {
    if (!this.block) return undefined;
    const { clauses } = BLOCKS[this.block];
    const word = this.LA(ahead).image;
    if (clauses.has(word)) return word;
    const both = `${word} ${this.LA(ahead + 1).image}`;
    return clauses.has(both) ? both : undefined;
  }

  protected declarationAt(ahead = 1): boolean {
    const word = this.LA(ahead).image;
    return isDeclarationKind(word) || word === "sealed";
  }

  /**
   * Fails if a name is missing and the next clause's keyword would be taken for it, as after a trailing comma. It only
   * does so where reading on would be an error anyway, so line breaks still have no meaning.
   */
  protected refuseKeyword(what: string): void {
    const opens = (ahead: number): boolean => (this.block ? !!this.clauseAt(ahead) : this.declarationAt(ahead));
    const after = this.LA(2);
    const isOperand =
      [Name, Numeral].includes(after.tokenType) || after.image === "!" || (this.block && this.sees(Text, 2));
    if (!isOperand || !opens(1) || opens(2) || ["in", "where", "for"].includes(after.image)) return;
    const last = this.LA(0);
    const trailing = last.image === "," ? { help: "a list has no trailing comma", replacement: "" } : {};
    this.fail(`expected ${what} after ${quote(last.image)}`, this.span(last), trailing);
  }

  /** Whether the `(` here opens the parameters of an arrow. */
  protected seesParameters(): boolean {
    if (!this.sees(OpenParen)) return false;
    let depth = 1;
    for (let ahead = 2; depth <= MAX_NESTING && !this.sees(EOF, ahead) && ahead < 1000; ahead++) {
      if (this.sees(OpenParen, ahead)) depth++;
      else if (this.sees(CloseParen, ahead) && --depth === 0) return this.sees(Arrow, ahead + 1);
    }
    return false;
  }

  protected stringOf(token: IToken, closing = 1): string {
    const raw = token.image.slice(1, -closing);
    const value = /[\\\r]/.test(raw) ? stringValue(raw) : raw;
    return (
      value ??
      this.fail("this string has a malformed escape", this.span(token, token), { help: "write a backslash as `\\\\`" })
    );
  }

  protected wordOf(token: IToken): Word {
    const at = this.span(token, token);
    return token.tokenType === Text ? { text: this.stringOf(token), at, quoted: true } : { text: token.image, at };
  }

  /** A declaration's name is a run of tokens with no space between them: `FR-001`, `2fa`, `Bucket.take`. */
  protected compoundName(what: string, joiners: TokenType[] = [Minus, Dot]): Word {
    if (!this.sees(Name) && !this.sees(Numeral)) this.expected(what);
    const first = this.take();
    while (this.touches() && [Name, Numeral, ...joiners].includes(this.LA(1).tokenType))
      this.mark(this.take(), "glued");
    const at = this.span(first);
    return { text: this.source(at), at };
  }
}

export function spanAt(origin: Origin, start: number, end: number, line = 1, column = 1): Span {
  return {
    file: origin.file,
    line: origin.line + line - 1,
    column: line === 1 ? origin.column + column - 1 : column,
    start: origin.start + start,
    end: origin.start + end,
  };
}
