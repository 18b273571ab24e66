// The grammar of a spec's expressions, which are a subset of JavaScript's with `==>` added. It builds the IR directly.
//
// chevrotain first runs each rule once with dummy tokens, to learn the grammar. So whatever needs a real token is
// wrapped in `ACTION`, which is skipped on that run. The numbers in `CONSUME2` and the like only tell two uses in one
// rule apart.
import type { IOrAlt, IToken, ParserMethod } from "chevrotain";
import type { Argument, Expr, ObjectMember, Pattern, UnaryOperator } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { quote } from "../problems.js";
import { BaseParser } from "./base.js";
import { numberValue } from "./literals.js";
import { group, type Operand, PRECEDENCE } from "./precedence.js";
import * as t from "./tokens.js";

export type Rule<T> = ParserMethod<[], T>;

const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export class ExpressionParser extends BaseParser {
  protected readonly clause: Rule<Clause> = this.RULE("clause", (): Clause => {
    const first = this.ACTION(() => this.LA(1));
    const expr = this.SUBRULE(this.expression);
    return this.ACTION(() => {
      const at = this.span(first);
      return { expr, text: this.source(at).replace(/\r\n?/g, "\n"), at };
    });
  });

  private readonly expressionForms: IOrAlt<Expr>[] = [
    {
      GATE: () => (this.sees(t.Arrow, 2) && this.sees(t.Name)) || this.seesParameters(),
      ALT: () => this.SUBRULE(this.arrow),
      IGNORE_AMBIGUITIES: true,
    },
    { ALT: () => this.SUBRULE(this.conditional) },
  ];

  protected readonly expression: Rule<Expr> = this.RULE(
    "expression",
    (): Expr => this.nested(() => this.OR({ DEF: this.expressionForms, ERR_MSG: "an expression" })),
  );

  private readonly arrow: Rule<Expr> = this.RULE("arrow", (): Expr => {
    const first = this.ACTION(() => this.LA(1));
    const params: Pattern[] = [];
    this.OR([
      { ALT: () => params.push(this.target(this.CONSUME(t.Name))) },
      {
        ALT: () => {
          this.CONSUME(t.OpenParen);
          this.MANY_SEP({ SEP: t.Comma, DEF: () => params.push(this.SUBRULE(this.pattern)) });
          this.ACTION(
            () => this.sees(t.Colon) && this.expected("`)`", "an arrow's parameters need no types; leave them out"),
          );
          this.CONSUME(t.CloseParen);
        },
      },
    ]);
    this.CONSUME(t.Arrow);
    this.ACTION(
      () =>
        this.sees(t.OpenBrace) &&
        this.expected("an expression", "an arrow's body is one expression; put an object in parentheses"),
    );
    const value = this.SUBRULE(this.expression);
    return this.ACTION(() => {
      const at = this.span(first);
      return { kind: "function", fn: { params, body: [{ kind: "return", value, at: value.at }], arrow: true, at }, at };
    });
  });

  private readonly pattern: Rule<Pattern> = this.RULE("pattern", (): Pattern => {
    const items: Pattern[] = [];
    const properties: { key: Expr; pattern: Pattern }[] = [];
    const property = (): void => {
      const name = this.CONSUME2(t.Name);
      const inner = this.OPTION(() => this.CONSUME(t.Colon) && this.SUBRULE2(this.pattern));
      this.ACTION(() => properties.push({ key: this.keyOf(name), pattern: inner ?? this.target(name) }));
    };
    const forms: IOrAlt<Pattern>[] = [
      { ALT: () => this.target(this.CONSUME(t.Name)) },
      {
        ALT: () => {
          this.CONSUME(t.OpenBracket);
          this.MANY_SEP({ SEP: t.Comma, DEF: () => items.push(this.SUBRULE(this.pattern)) });
          return this.CONSUME(t.CloseBracket) && { kind: "array", items };
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.OpenBrace);
          this.MANY_SEP2({ SEP: t.Comma, DEF: property });
          return this.CONSUME(t.CloseBrace) && { kind: "object", properties };
        },
      },
    ];
    return this.nested(() => this.OR({ DEF: forms, ERR_MSG: "a parameter" }));
  });

  private readonly conditional: Rule<Expr> = this.RULE("conditional", (): Expr => {
    const first = this.ACTION(() => this.LA(1));
    const test = this.SUBRULE(this.operations);
    const whole = this.OPTION((): Expr => {
      this.mark(this.CONSUME(t.Question), "infix");
      const consequent = this.SUBRULE(this.expression);
      this.mark(this.CONSUME(t.Colon), "infix");
      const alternate = this.SUBRULE2(this.expression);
      return this.ACTION(() => ({ kind: "conditional", test, consequent, alternate, at: this.span(first) }));
    });
    return whole ?? test;
  });

  private readonly operations: Rule<Expr> = this.RULE("operations", (): Expr => {
    const operands: Operand[] = [];
    const operators: string[] = [];
    const operand = (index: number): void => {
      const first = this.ACTION(() => this.LA(1));
      const expr = this.subrule(index, this.unary);
      this.ACTION(() => operands.push({ expr, outer: this.span(first) }));
    };
    operand(0);
    this.MANY(() => {
      const token = this.CONSUME(t.Infix);
      this.ACTION(() => this.limitChain(operators.push(this.operatorFrom(token))));
      operand(1);
    });
    return this.ACTION(() => group(operands, operators));
  });

  private readonly unaryForms: IOrAlt<Expr>[] = [
    { ALT: () => this.prefixed(this.CONSUME(t.Prefix), 0) },
    {
      GATE: () => this.seesWord("typeof"),
      ALT: () => this.prefixed(this.CONSUME(t.Name), 1),
      IGNORE_AMBIGUITIES: true,
    },
    { ALT: () => this.SUBRULE(this.postfix) },
  ];

  private readonly unary: Rule<Expr> = this.RULE(
    "unary",
    (): Expr => this.OR({ DEF: this.unaryForms, ERR_MSG: "an expression" }),
  );

  private readonly postfix: Rule<Expr> = this.RULE("postfix", (): Expr => {
    const first = this.ACTION(() => this.LA(1));
    let expr = this.SUBRULE(this.primary);
    let steps = 0;
    let chained = false;
    const member = (key: Expr, optional?: boolean): Expr =>
      this.ACTION(() => ({ kind: "member", object: expr, key, ...(optional && { optional }), at: this.span(first) }));
    const call = (args: Argument[], optional?: boolean): Expr =>
      this.ACTION(() => ({ kind: "call", callee: expr, args, ...(optional && { optional }), at: this.span(first) }));
    this.MANY(() => {
      expr = this.OR([
        { ALT: () => this.CONSUME(t.Dot) && member(this.SUBRULE(this.property)) },
        { ALT: () => member(this.SUBRULE(this.index)) },
        { ALT: () => call(this.SUBRULE(this.callArguments)) },
        {
          ALT: () => {
            this.CONSUME(t.QuestionDot);
            chained = true;
            const DEF = [
              { ALT: () => member(this.SUBRULE2(this.property), true) },
              { ALT: () => member(this.SUBRULE2(this.index), true) },
              { ALT: () => call(this.SUBRULE2(this.callArguments), true) },
            ];
            return this.OR2({ DEF, ERR_MSG: "a name" });
          },
        },
      ]);
      this.limitChain(++steps);
    });
    return chained ? { kind: "chain", expr, at: expr.at } : expr;
  });

  private readonly property: Rule<Expr> = this.RULE("property", (): Expr => {
    this.ACTION(() => this.refuseKeyword("a name"));
    const name = this.CONSUME(t.Name);
    return this.ACTION(() => this.keyOf(name));
  });

  private readonly index: Rule<Expr> = this.RULE("index", (): Expr => {
    this.mark(this.CONSUME(t.OpenBracket), "glued");
    const key = this.SUBRULE(this.expression);
    return this.CONSUME(t.CloseBracket) && key;
  });

  private readonly callArguments: Rule<Argument[]> = this.RULE("callArguments", (): Argument[] => {
    this.mark(this.CONSUME(t.OpenParen), "glued");
    const args = this.separated(() => this.SUBRULE(this.argument));
    return this.CONSUME(t.CloseParen) && args;
  });

  private readonly argument: Rule<Argument> = this.RULE("argument", (): Argument => {
    const dots = this.OPTION(() => this.CONSUME(t.Ellipsis));
    const operand = this.SUBRULE(this.expression);
    return this.ACTION(() => (dots ? { kind: "spread", operand, at: this.span(dots) } : operand));
  });

  /** `called("pattern" in "module")`. Without a module it is read as a call, since a spec may define that name. */
  private readonly calledIn: Rule<Expr> = this.RULE("calledIn", (): Expr => {
    const first = this.CONSUME(t.Name);
    this.mark(this.CONSUME(t.OpenParen), "glued");
    const text = this.CONSUME(t.Text);
    this.mark(this.CONSUME2(t.Name), "keyword");
    const module = this.CONSUME2(t.Text);
    this.CONSUME(t.CloseParen);
    return this.ACTION(() => {
      const pattern = { text: this.stringOf(text), module: this.stringOf(module), at: this.span(text, text) };
      return { kind: "called", pattern, at: this.span(first) };
    });
  });

  private readonly primaryForms: IOrAlt<Expr>[] = [
    {
      GATE: () =>
        this.seesWord("called") && this.sees(t.OpenParen, 2) && this.sees(t.Text, 3) && this.LA(4).image === "in",
      ALT: () => this.SUBRULE(this.calledIn),
      IGNORE_AMBIGUITIES: true,
    },
    {
      ALT: () => {
        this.ACTION(() => this.refuseKeyword("an expression"));
        return this.leaf(this.CONSUME(t.Name));
      },
    },
    { ALT: () => this.leaf(this.CONSUME(t.Numeral)) },
    { ALT: () => this.leaf(this.CONSUME(t.Text)) },
    { ALT: () => this.leaf(this.CONSUME(t.Template)) },
    { ALT: () => this.leaf(this.CONSUME(t.Regex)) },
    { ALT: () => this.SUBRULE(this.template) },
    { ALT: () => this.SUBRULE(this.object) },
    {
      ALT: () => {
        const first = this.CONSUME(t.OpenBracket);
        const items = this.separated(() => this.SUBRULE(this.argument));
        this.CONSUME(t.CloseBracket);
        return this.ACTION(() => ({ kind: "array", items, at: this.span(first) }));
      },
    },
    {
      ALT: () => {
        this.CONSUME(t.OpenParen);
        const inner = this.SUBRULE(this.expression);
        return this.CONSUME(t.CloseParen) && inner;
      },
    },
  ];

  private readonly primary: Rule<Expr> = this.RULE(
    "primary",
    (): Expr => this.OR({ DEF: this.primaryForms, ERR_MSG: "an expression" }),
  );

  private readonly template: Rule<Expr> = this.RULE("template", (): Expr => {
    const head = this.CONSUME(t.TemplateHead);
    const pieces = [head];
    const parts = [this.SUBRULE(this.expression)];
    this.MANY(() => {
      pieces.push(this.CONSUME(t.TemplateMiddle));
      parts.push(this.SUBRULE2(this.expression));
    });
    const tail = this.CONSUME(t.TemplateTail);
    return this.ACTION(() => {
      const texts = [...pieces.map((piece) => this.stringOf(piece, 2)), this.stringOf(tail)];
      return { kind: "template", texts, parts, at: this.span(head) };
    });
  });

  private readonly object: Rule<Expr> = this.RULE("object", (): Expr => {
    const first = this.CONSUME(t.OpenBrace);
    const members = this.separated(() => this.SUBRULE(this.objectMember));
    this.CONSUME(t.CloseBrace);
    return this.ACTION(() => ({ kind: "object", members, at: this.span(first) }));
  });

  private readonly objectMember: Rule<ObjectMember> = this.RULE("objectMember", (): ObjectMember => {
    const property = (key: Expr, index: number): ObjectMember => {
      this.consume(index, t.Colon);
      return { kind: "property", key, value: this.subrule(index, this.expression) };
    };
    const DEF: IOrAlt<ObjectMember>[] = [
      { ALT: () => this.CONSUME(t.Ellipsis) && { kind: "spread", operand: this.SUBRULE(this.expression) } },
      { ALT: () => property(this.leaf(this.CONSUME(t.Text)), 1) },
      { ALT: () => property(this.leaf(this.CONSUME(t.Numeral)), 2) },
      {
        ALT: () => {
          this.CONSUME(t.OpenBracket);
          const key = this.SUBRULE3(this.expression);
          return this.CONSUME(t.CloseBracket) && property(key, 4);
        },
      },
      {
        ALT: () => {
          const name = this.CONSUME(t.Name);
          const key = this.ACTION(() => this.keyOf(name));
          return this.OPTION(() => property(key, 5)) ?? { kind: "property", key, value: this.leaf(name) };
        },
      },
    ];
    return this.OR({ DEF, ERR_MSG: "a property" });
  });

  /** The items between two brackets; the last may be followed by a comma. */
  protected separated<T>(item: () => T): T[] {
    const items: T[] = [];
    let more = true;
    this.MANY9({
      GATE: () => more,
      DEF: () => {
        items.push(item());
        more = this.OPTION9(() => this.CONSUME9(t.Comma)) !== undefined;
      },
    });
    return items;
  }

  private prefixed(token: IToken, index: number): Expr {
    if (token.tokenType !== t.Name) this.mark(token, "prefix");
    const operand = this.nested(() => this.subrule(index, this.unary));
    return this.ACTION(() => ({
      kind: "unary",
      operator: token.image as UnaryOperator,
      operand,
      at: this.span(token),
    }));
  }

  /** Joins `>` with what touches it into `>=`, `>>` or `>>>`. */
  private operatorFrom(token: IToken): string {
    let operator = token.image;
    this.mark(token, "infix");
    while (token.tokenType === t.Greater && this.touches() && PRECEDENCE.has(operator + this.LA(1).image)) {
      operator += this.LA(1).image;
      this.mark(this.take(), "glued");
    }
    return operator;
  }

  private keyOf(name: IToken): Expr {
    return { kind: "literal", value: name.image, at: this.span(name, name) };
  }

  private target(name: IToken): Pattern {
    return this.ACTION(() => ({
      kind: "target",
      target: { kind: "local", name: name.image, at: this.span(name, name) },
    }));
  }

  private leaf(token: IToken): Expr {
    if (this.RECORDING_PHASE) return undefined as never;
    const { image, tokenType } = token;
    const at = this.span(token, token);
    if (tokenType === t.Name) {
      if (image === "new" && this.sees(t.Name) && !this.clauseAt()) this.fail("a spec has no `new`", at);
      const value = CONSTANTS.get(image);
      return value === undefined ? { kind: "local", name: image, at } : { kind: "literal", value, at };
    }
    if (tokenType === t.Regex) {
      const slash = image.lastIndexOf("/");
      return { kind: "regex", pattern: image.slice(1, slash), flags: image.slice(slash + 1), at };
    }
    if (tokenType !== t.Numeral) return { kind: "literal", value: this.stringOf(token), at };
    const value = this.numberOf(token);
    if (typeof value === "bigint") return { kind: "bigint", digits: String(value), at };
    return Number.isFinite(value) ? { kind: "literal", value, at } : { kind: "global", name: "Infinity", at };
  }

  protected numberOf(token: IToken): number | bigint {
    return numberValue(token.image) ?? this.fail(`${quote(token.image)} is not a number`, this.span(token, token));
  }
}
