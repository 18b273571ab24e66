// The grammar of types. It extends the grammar of expressions, since a `where` condition is an expression.
import type { IOrAlt, IToken } from "chevrotain";
import type { FieldNode, TypeNode, TypeParameterNode } from "../tree.js";
import { ExpressionParser, type Rule } from "./expressions.js";
import * as t from "./tokens.js";

export class TypeParser extends ExpressionParser {
  protected readonly type: Rule<TypeNode> = this.RULE("type", (): TypeNode => {
    const first = this.ACTION(() => this.LA(1));
    let type = this.SUBRULE(this.plainType);
    let conditions = 0;
    this.MANY({
      GATE: () => this.seesWord("where") && !this.sees(t.Colon, 2) && !this.sees(t.Question, 2),
      DEF: () => {
        this.mark(this.CONSUME(t.Name), "keyword");
        const condition = this.SUBRULE(this.clause);
        type = this.ACTION(() => ({ kind: "where", base: type, condition, at: this.span(first) }));
        this.limitChain(++conditions);
      },
    });
    return type;
  });

  /** A type with no `where` at its top. */
  private readonly plainType: Rule<TypeNode> = this.RULE("plainType", (): TypeNode => {
    const DEF: IOrAlt<TypeNode>[] = [
      { GATE: () => this.seesParameters(), ALT: () => this.SUBRULE(this.functionType), IGNORE_AMBIGUITIES: true },
      { GATE: () => this.seesPure(), ALT: () => this.SUBRULE(this.pureType), IGNORE_AMBIGUITIES: true },
      { ALT: () => this.SUBRULE(this.unionType) },
    ];
    return this.nested(() => this.OR({ DEF, ERR_MSG: "a type" }));
  });

  private readonly functionType: Rule<TypeNode> = this.RULE("functionType", (): TypeNode => {
    const first = this.ACTION(() => this.LA(1));
    const params = this.SUBRULE(this.parameters);
    this.CONSUME(t.Arrow);
    const result = this.SUBRULE(this.plainType);
    return this.ACTION(() => ({ kind: "function", params, result, at: this.span(first) }));
  });

  private readonly pureType: Rule<TypeNode> = this.RULE("pureType", (): TypeNode => {
    const first = this.CONSUME(t.Name);
    this.mark(first, "keyword");
    const type = this.SUBRULE(this.functionType);
    return this.ACTION(() => ({ ...type, pure: true, at: this.span(first) }));
  });

  private readonly unionType: Rule<TypeNode> = this.RULE("unionType", (): TypeNode => {
    const first = this.ACTION(() => this.LA(1));
    this.OPTION(() => this.CONSUME(t.Bar));
    const members = [this.SUBRULE(this.arrayType)];
    this.MANY(() => {
      this.mark(this.CONSUME2(t.Bar), "infix");
      members.push(this.SUBRULE2(this.arrayType));
    });
    return this.ACTION(() =>
      members.length > 1 ? { kind: "union", members, at: this.span(first) } : (members[0] as TypeNode),
    );
  });

  private readonly arrayType: Rule<TypeNode> = this.RULE("arrayType", (): TypeNode => {
    const first = this.ACTION(() => this.LA(1));
    this.OPTION({ GATE: () => this.seesWord("readonly"), DEF: () => this.CONSUME(t.Name) });
    let type = this.OR({ DEF: this.typeForms, ERR_MSG: "a type" });
    let levels = 0;
    this.MANY(() => {
      this.mark(this.CONSUME(t.OpenBracket), "glued");
      this.CONSUME(t.CloseBracket);
      type = this.ACTION(() => ({ kind: "array", element: type, at: this.span(first) }));
      this.limitChain(++levels);
    });
    return type;
  });

  private readonly typeForms: IOrAlt<TypeNode>[] = [
    { ALT: () => this.SUBRULE(this.namedType) },
    { ALT: () => this.SUBRULE(this.tupleType) },
    { ALT: () => this.literalType(this.CONSUME(t.Text)) },
    {
      ALT: () => {
        const minus = this.OPTION2(() => this.CONSUME(t.Minus));
        return this.literalType(this.CONSUME(t.Numeral), minus);
      },
    },
    {
      ALT: () => {
        const first = this.ACTION(() => this.LA(1));
        const fields = this.SUBRULE(this.fields);
        return this.ACTION(() => ({ kind: "object", fields, at: this.span(first) }));
      },
    },
    {
      ALT: () => {
        this.CONSUME(t.OpenParen);
        const inner = this.SUBRULE(this.type);
        return this.CONSUME(t.CloseParen) && inner;
      },
    },
  ];

  private readonly namedType: Rule<TypeNode> = this.RULE("namedType", (): TypeNode => {
    this.ACTION(() => this.refuseKeyword("a type"));
    const name = this.CONSUME(t.Name);
    const args = this.OPTION(() => this.angled(() => this.SUBRULE(this.plainType)));
    return this.ACTION(() => ({ kind: "name", name: this.wordOf(name), args: args ?? [], at: this.span(name) }));
  });

  private readonly tupleType: Rule<TypeNode> = this.RULE("tupleType", (): TypeNode => {
    const first = this.CONSUME(t.OpenBracket);
    const elements = this.separated(() => this.SUBRULE(this.type));
    this.CONSUME(t.CloseBracket);
    return this.ACTION(() => ({ kind: "tuple", elements, at: this.span(first) }));
  });

  protected readonly typeParameters: Rule<TypeParameterNode[]> = this.RULE("typeParameters", (): TypeParameterNode[] =>
    this.angled(() => {
      const name = this.CONSUME(t.Name);
      const bound = this.OPTION({
        GATE: () => this.seesWord("extends"),
        DEF: () => this.CONSUME2(t.Name) && this.SUBRULE(this.plainType),
      });
      return this.ACTION(() => ({ name: this.wordOf(name), bound }));
    }),
  );

  protected readonly fields: Rule<FieldNode[]> = this.RULE("fields", (): FieldNode[] => {
    const fields: FieldNode[] = [];
    this.CONSUME(t.OpenBrace);
    this.MANY(() => {
      this.ACTION(() => this.mark(this.LA(1), "field"));
      this.OPTION({ GATE: () => this.seesWord("readonly") && this.sees(t.Name, 2), DEF: () => this.CONSUME(t.Name) });
      fields.push(this.typed(this.OR([{ ALT: () => this.CONSUME2(t.Name) }, { ALT: () => this.CONSUME(t.Text) }])));
      this.OPTION2(() => this.CONSUME(t.Separator));
    });
    return this.CONSUME(t.CloseBrace) && fields;
  });

  protected readonly parameters: Rule<FieldNode[]> = this.RULE("parameters", (): FieldNode[] => {
    this.CONSUME(t.OpenParen);
    const params = this.separated(() => {
      const rest = this.OPTION(() => this.CONSUME(t.Ellipsis)) !== undefined;
      return { ...this.typed(this.CONSUME(t.Name)), rest };
    });
    return this.CONSUME(t.CloseParen) && params;
  });

  /** `pure` is also a name that a spec may give to a type. */
  private seesPure(): boolean {
    return this.seesWord("pure") && this.sees(t.OpenParen, 2);
  }

  private typed(name: IToken): FieldNode {
    const optional = this.OPTION3(() => this.CONSUME(t.Question)) !== undefined;
    this.ACTION(() => this.sees(t.Colon) || this.expected("`:` and a type"));
    this.CONSUME(t.Colon);
    const type = this.SUBRULE(this.type);
    return this.ACTION(() => ({ name: this.wordOf(name), type, optional }));
  }

  private angled<T>(item: () => T): T[] {
    this.mark(this.CONSUME(t.Less), "angle");
    const items = this.separated(item);
    this.mark(this.CONSUME(t.Greater), "angle");
    return items;
  }

  private literalType(token: IToken, minus?: IToken): TypeNode {
    return this.ACTION(() => {
      const at = this.span(minus ?? token);
      if (token.tokenType === t.Text) return { kind: "literal", value: this.stringOf(token), at };
      if (minus) this.mark(minus, "prefix");
      const value = this.numberOf(token);
      if (typeof value === "bigint" || !Number.isFinite(value))
        this.fail("a literal type is a string or a finite number", at, { help: "write `T where it === …`" });
      return { kind: "literal", value: minus ? 0 - value : value, at };
    });
  }
}
