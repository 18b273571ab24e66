// Declarations and clauses are read from the vocabulary's table. After a fault, reading goes on at the next clause or
// declaration, and what was read so far is kept, so that one slip gives one error.
import { EOF, type IToken } from "chevrotain";
import type { Clause } from "../../ir/type.js";
import { MAX_ERRORS_PER_FILE } from "../limits.js";
import { Fault, misspelt, type Problem, quote } from "../problems.js";
import type { BlockNode, CallNode, ClauseNode, DeclarationNode, Word } from "../tree.js";
import {
  BLOCKS,
  type BlockKind,
  DECLARATION_KINDS,
  type DeclarationKind,
  isDeclarationKind,
  type Shape,
} from "../vocabulary.js";
import { adviceOn, type Origin, type Role } from "./base.js";
import * as t from "./tokens.js";
import { TypeParser } from "./types.js";

export interface Input {
  text: string;
  tokens: IToken[];
  origin: Origin;
  /** Filled in. */
  problems: Problem[];
  roles?: Map<number, Role>;
}

export class SpecParser extends TypeParser {
  private problems: Problem[] = [];
  /** chevrotain expects its entry rule to reach the end of the input, so each task runs inside this one. */
  private readonly entry = this.RULE("entry", (task: () => void) => this.ACTION(task));

  constructor(validate = false) {
    super(validate);
    this.performSelfAnalysis();
  }

  readFile(input: Input): DeclarationNode[] {
    const nodes: DeclarationNode[] = [];
    this.run(input, () => {
      while (this.hasMoreToRead()) {
        const first = this.LA(1);
        if (this.attempt(() => this.declaration(nodes))) continue;
        this.skip(
          first,
          (depth) => this.declarationAt() && this.startsLine() && (depth <= 0 || this.LA(1).startColumn === 1),
        );
      }
    });
    return nodes;
  }

  readExpression(input: Input): Clause | undefined {
    let clause: Clause | undefined;
    this.run(input, () =>
      this.attempt(() => {
        const read = this.SUBRULE(this.clause);
        this.accept(t.Semicolon);
        if (!this.sees(EOF)) this.expected("the end of the expression");
        clause = read;
      }),
    );
    return clause;
  }

  private run(input: Input, task: () => void): void {
    this.open(input.text, input.tokens, input.origin, input.roles);
    this.problems = input.problems;
    this.entry(task);
  }

  private hasMoreToRead(): boolean {
    return !this.sees(EOF) && this.problems.length <= MAX_ERRORS_PER_FILE;
  }

  private attempt(read: () => void): boolean {
    const { block } = this;
    try {
      read();
      return true;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.problems.push(error.problem);
      this.nesting = 0;
      this.block = block;
      return false;
    }
  }

  /** Skips the rest of what began at `first`. `stops` is told how many of its braces are open. */
  private skip(first: IToken, stops: (depth: number) => boolean): void {
    const step = (token: IToken): number =>
      Number(token.tokenType === t.OpenBrace) - Number(token.tokenType === t.CloseBrace);
    if (this.LA(1) === first) this.take();
    let depth = 0;
    for (let back = 0; this.LA(back).startOffset >= first.startOffset; back--) depth += step(this.LA(back));
    while (!this.sees(EOF) && !stops(depth)) depth += step(this.take());
  }

  private declaration(nodes: DeclarationNode[]): void {
    const first = this.LA(1);
    this.mark(first, "declaration");
    const sealed = this.seesWord("sealed") && !!this.take();
    const kind = this.LA(1).image;
    if (!isDeclarationKind(kind))
      this.unknownKeyword("a declaration", sealed ? DECLARATION_KINDS : [...DECLARATION_KINDS, "sealed"]);
    const keyword = this.wordOf(this.take());
    if (kind === "requirements") this.keyword("from");
    const name = this.declaredName(kind);
    const node: DeclarationNode = { kind, keyword, sealed, name, clauses: [], at: this.span(first) };
    nodes.push(node);
    try {
      this.header(node);
      node.whole = true;
      if (this.sees(t.Text)) node.title = this.string();
      this.body(kind, node);
      this.accept(t.Semicolon);
    } catch (error) {
      node.broken = true;
      throw error;
    } finally {
      node.at = this.span(first);
    }
  }

  private declaredName(kind: DeclarationKind): Word {
    if (kind === "assume") return this.callPattern();
    return kind === "use" || kind === "requirements" ? this.string() : this.name(`a name for the ${kind}`);
  }

  private header(node: DeclarationNode): void {
    const { kind } = node;
    if (kind === "assume") this.assumedSignature(node);
    if (kind === "requirements")
      node.words = [node.name, ...(this.accept(t.Comma) ? this.list(() => this.string()) : [])];
    if (kind === "component" && this.seesWord("for"))
      node.words = this.keyword("for") && this.keyword("each") && this.list(() => this.string());
    if (kind === "waive" || kind === "owner") {
      if (this.seesWord("for")) node.words = this.keyword("for") && this.list(() => this.string());
    }
    if (kind !== "type" && kind !== "define" && kind !== "contract" && kind !== "value") return;
    if (kind !== "value" && this.sees(t.Less)) node.typeParameters = this.SUBRULE(this.typeParameters);
    if (kind === "contract" || (kind === "define" && this.sees(t.OpenParen))) node.params = this.ownParameters();
    if (kind === "contract" && !this.sees(t.Colon))
      this.expected("`:` and the result's type", "write `: void` if it returns nothing");
    if (kind === "contract" || kind === "value" || (kind === "define" && this.sees(t.Colon)))
      node.type = this.CONSUME(t.Colon) && this.SUBRULE(this.type);
    if (kind !== "contract") this.CONSUME(t.Equals);
    if (kind === "type") node.type = this.SUBRULE(this.type);
    else if (kind === "define") node.body = this.SUBRULE(this.expression);
    else {
      if (kind === "value") node.words = this.path();
      node.file = this.keyword("in") && this.string();
    }
  }

  /** What follows the pattern of an `assume`: perhaps a signature or a constant's type, and perhaps a module. */
  private assumedSignature(node: DeclarationNode): void {
    if (this.sees(t.Less)) node.typeParameters = this.SUBRULE(this.typeParameters);
    if (node.typeParameters || this.sees(t.OpenParen)) node.params = this.ownParameters();
    if (node.params && !this.sees(t.Colon))
      this.expected("`:` and the result's type", "write `: unknown` if it may return anything");
    if (this.accept(t.Colon)) node.type = this.SUBRULE(this.type);
    node.file = this.module();
  }

  private callPattern(): Word {
    if (!this.sees(t.Text)) this.expected("a pattern", 'a pattern is a string, such as `"token.delete"`');
    return this.string();
  }

  private module(): Word | undefined {
    return this.seesWord("in") ? this.keyword("in") && this.string() : undefined;
  }

  /** `"pattern"(names) in "module"`. An earlier call may start with `NAME =` and `await`. */
  private call(isEarlier: boolean): CallNode {
    const first = this.LA(1);
    const isBound = isEarlier && this.sees(t.Name) && this.sees(t.Equals, 2);
    const result = isBound ? this.wordOf(this.take()) : undefined;
    if (isBound) this.take();
    const awaited = isEarlier && this.seesWord("await") && !!this.keyword("await");
    const pattern = this.callPattern();
    const params = this.argumentNames();
    const module = this.module();
    const at = this.span(first);
    return { pattern, params, module, result, awaited, text: this.source(at), at };
  }

  private argumentNames(): Word[] {
    if (!this.sees(t.OpenParen)) return [];
    this.mark(this.take(), "glued");
    const names: Word[] = [];
    while (!this.sees(t.CloseParen)) {
      names.push(this.wordOf(this.CONSUME(t.Name)));
      if (this.sees(t.Colon)) this.expected("`)`", "these names take no types, since the code may pass anything");
      if (!this.accept(t.Comma)) break;
    }
    this.CONSUME(t.CloseParen);
    return names;
  }

  private ownParameters(): BlockNode["params"] {
    this.mark(this.LA(1), "glued");
    return this.SUBRULE(this.parameters);
  }

  /** `a.b-c[0]["d.e"]`; a first segment that is no name may be a string. */
  private path(): Word[] {
    const segments = (): Word[] => {
      if (this.sees(t.Text)) return [this.string()];
      const { text, at } = this.compoundName("a constant's name or a dotted path");
      return text
        .replace(/\.$/, "")
        .split(".")
        .map((part) => ({ text: part, at }));
    };
    const path = segments();
    for (;;) {
      if (this.sees(t.OpenBracket)) {
        this.mark(this.take(), "glued");
        path.push(this.sees(t.Numeral) ? this.wordOf(this.take()) : this.string());
        this.CONSUME(t.CloseBracket);
      } else if (this.LA(0).image.endsWith(".") || this.accept(t.Dot)) path.push(...segments());
      else return path;
      this.limitChain(path.length);
    }
  }

  private body(kind: BlockKind, node: BlockNode): void {
    const open = this.accept(t.OpenBrace);
    if (!open) return;
    this.mark(open, "body");
    const outer = this.block;
    this.block = kind;
    const seesOuterKeyword = (): boolean =>
      !this.clauseAt() &&
      this.startsLine() &&
      (outer ? BLOCKS[outer].clauses.has(this.LA(1).image) : this.declarationAt() && this.LA(1).startColumn === 1);
    // A clause that failed may have swallowed the closing brace.
    let lastClauseParsed = true;
    while (this.hasMoreToRead() && !this.sees(t.CloseBrace) && !seesOuterKeyword()) {
      const first = this.LA(1);
      lastClauseParsed = this.attempt(() => node.clauses.push(this.clauseNode(kind)));
      if (lastClauseParsed) continue;
      node.broken = true;
      this.skip(
        first,
        (depth) => seesOuterKeyword() || (depth <= 0 && (this.sees(t.CloseBrace) || this.seesClauseAfter(first))),
      );
    }
    this.block = outer;
    const close = this.accept(t.CloseBrace);
    if (close) this.mark(close, "body");
    else if (lastClauseParsed)
      this.problems.push({ code: "syntax", message: "this `{` is never closed", at: this.span(open, open) });
    node.broken ||= !close;
  }

  /** A keyword may also be a variable, so layout decides where reading goes on after a fault. */
  private seesClauseAfter(first: IToken): boolean {
    const last = this.LA(0);
    const next = this.LA(1);
    if (this.startsLine() && this.sees(t.Name) && next.startColumn === first.startColumn) return true;
    return !!this.clauseAt() && (this.startsLine() || last.image === ";" || next.startOffset > t.endOf(last) + 1);
  }

  private clauseNode(kind: BlockKind): ClauseNode {
    const first = this.LA(1);
    const { clauses } = BLOCKS[kind];
    const text = this.clauseAt() ?? this.unknownKeyword(`a clause of ${quote(kind)}`, [...clauses.keys()]);
    this.mark(this.take(), "clause");
    if (text.includes(" ")) this.take();
    const keyword = { text, at: this.span(first) };
    const node: ClauseNode = { keyword, words: [], at: keyword.at };
    this.arguments(clauses.get(text)?.shape ?? "flag", node, first);
    // What is left of `ensures a = b` would only add a second error.
    if (adviceOn(this.LA(1))) this.unknownKeyword("a clause", []);
    node.at = this.span(first);
    this.accept(t.Semicolon);
    return node;
  }

  private arguments(shape: Shape, node: ClauseNode, first: IToken): void {
    if ((shape === "strings" || shape === "names") && this.seesWord("none")) this.take();
    else if (shape === "strings") node.words = this.list(() => this.string());
    else if (shape === "names") node.words = this.list(() => this.reference());
    else if (shape === "string") node.words = [this.string()];
    else if (shape === "name") node.words = [this.reference()];
    else if (shape === "number") node.words = [this.wordOf(this.CONSUME(t.Numeral))];
    else if (shape === "expression") node.value = this.SUBRULE(this.clause);
    else if (shape === "fields") node.fields = this.SUBRULE(this.fields);
    else if (shape === "function") node.words = [this.name("a function's name"), this.keyword("in") && this.string()];
    else if (shape === "subject") {
      node.words = [this.wordOf(this.CONSUME(t.Name))];
      node.value = this.keyword("in") && this.SUBRULE(this.clause);
    } else if (shape === "assignments") {
      node.assignments = this.list(() => {
        this.refuseKeyword("a field");
        const field = this.wordOf(this.CONSUME(t.Name));
        return { field, value: this.CONSUME(t.Equals) && this.SUBRULE(this.clause) };
      });
    } else if (shape === "call" || shape === "earlier call") node.call = this.call(shape === "earlier call");
    else if (shape === "call rule") {
      node.call = this.call(false);
      node.rule = { name: node.call.pattern, clauses: [], at: node.call.at };
      this.body("at", node.rule);
      node.rule.at = this.span(first);
    } else if (shape === "action") {
      const name = this.name("a name for the action");
      node.action = { name, params: this.sees(t.OpenParen) ? this.ownParameters() : [], clauses: [], at: name.at };
      this.accept(t.Text);
      this.body("action", node.action);
      node.action.at = this.span(first);
    }
  }

  private unknownKeyword(what: string, keywords: string[]): never {
    const token = this.LA(1);
    const help = adviceOn(token);
    if (token.tokenType === EOF || token.tokenType === t.OpenText) this.expected(what);
    const at = this.span(token, token);
    if (token.tokenType !== t.Name || help)
      this.fail(`unexpected ${quote(token.image)}`, at, { help, replacement: token.image === "=" ? "===" : undefined });
    const problem = { code: "unknown-keyword", message: `${quote(token.image)} is not ${what}`, at };
    const pair = keywords.find((keyword) => keyword.startsWith(`${token.image} `));
    throw new Fault(pair ? { ...problem, help: `write ${quote(pair)}` } : misspelt(problem, token.image, keywords));
  }

  private keyword(word: string): IToken {
    if (!this.seesWord(word)) this.expected(quote(word));
    this.mark(this.LA(1), "keyword");
    return this.take();
  }

  private string(): Word {
    if (!this.sees(t.Text))
      this.expected("a string", this.LA(0).image === "," ? "a list has no trailing comma" : undefined);
    return this.wordOf(this.take());
  }

  private name(what: string): Word {
    const name = this.compoundName(what);
    if (name.text === "none") this.fail("`none` is reserved", name.at, { help: "it stands alone, for an empty list" });
    return name;
  }

  private reference(): Word {
    this.refuseKeyword("a name");
    return this.sees(t.Text) ? this.string() : this.name("a name");
  }

  private list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(t.Comma)) items.push(item());
    return items;
  }
}
