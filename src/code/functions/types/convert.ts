// Converts TypeScript annotations to the spec's types.
//
// An annotation that has no counterpart is widened to `unknown`, and listed in `widened`.
import { typesIn } from "../../../ir/bare-type.js";
import type { Param, Property, Type } from "../../../ir/type.js";
import { hasModifier, type TS, ts } from "../compiler.js";
import { indexed, intersectionOf, keysOf, standardType, UNDEFINED, UNKNOWN, unionOf } from "./algebra.js";
import { constantType, enumObject, enumType, literalType } from "./constants.js";

import { type Declarations, isDeclaredLocally, type TypeDeclaration } from "./declarations.js";

const Syntax = ts.SyntaxKind;

const MAX_DEPTH = 12;
const MAX_PARTS = 2000;

const KEYWORDS = new Map<TS.SyntaxKind, Type>([
  [Syntax.NumberKeyword, { kind: "number" }],
  [Syntax.StringKeyword, { kind: "string" }],
  [Syntax.BooleanKeyword, { kind: "boolean" }],
  [Syntax.TypePredicate, { kind: "boolean" }],
  [Syntax.BigIntKeyword, { kind: "bigint" }],
  [Syntax.UndefinedKeyword, UNDEFINED],
  [Syntax.VoidKeyword, { kind: "void" }],
  [Syntax.AnyKeyword, UNKNOWN],
  [Syntax.UnknownKeyword, UNKNOWN],
  [Syntax.JSDocAllType, UNKNOWN],
]);

/** The arguments of the generic declaration that is being read. */
type TypeArguments = ReadonlyMap<string, Type>;

/** What the function's code shows of its inputs. */
export interface Usage {
  /** The property names that it has. */
  mentioned: ReadonlySet<unknown>;
  /** It uses bit operators, so a numeric enum may be a set of flags. */
  flags: boolean;
}

export class Converter {
  /** The annotations that were widened: an input may then lie outside what the author meant. */
  readonly widened: string[] = [];
  #depth = 0;
  #parts = 0;
  /** Set while working out `keyof`, when no property may be left out. */
  #listing = false;

  constructor(
    readonly declarations: Declarations,
    readonly usage: Usage,
  ) {}

  type(node: TS.TypeNode | undefined, given: TypeArguments = new Map()): Type {
    if (!node) return UNKNOWN;
    this.#depth++;
    const type = this.#depth > MAX_DEPTH || ++this.#parts > MAX_PARTS ? undefined : this.#convert(node, given);
    this.#depth--;
    if (!type) this.widened.push(node.getText().replace(/\s+/g, " ").slice(0, 60));
    return type ?? UNKNOWN;
  }

  params(nodes: readonly TS.ParameterDeclaration[], given?: TypeArguments): Param[] {
    return nodes.map((node, index) => {
      const name = ts.isIdentifier(node.name) ? node.name.text : `arg${index + 1}`;
      const annotation = node.type ?? ts.getJSDocType(node);
      // In JavaScript, a default value says nothing about what a caller may pass.
      const inferredFrom = /\.[cm]?tsx?$/.test(node.getSourceFile().fileName) ? node.initializer : undefined;
      const type = annotation ? this.type(annotation, given) : this.ofValue(inferredFrom);
      if (node.dotDotDotToken) {
        const isList = type.kind === "array" || type.kind === "tuple";
        return { name, type: isList ? type : { kind: "array", element: type }, rest: true };
      }
      const optional = node.questionToken || node.initializer || ts.getJSDocParameterTags(node)[0]?.isBracketed;
      return { name, type: optional ? unionOf([type, UNDEFINED]) : type };
    });
  }

  /** What TypeScript infers from a default value. */
  ofValue(node: TS.Expression | undefined): Type {
    if (!node) return UNKNOWN;
    if (ts.isNumericLiteral(ts.isPrefixUnaryExpression(node) ? node.operand : node)) return { kind: "number" };
    if (ts.isStringLiteralLike(node)) return { kind: "string" };
    if (node.kind === Syntax.TrueKeyword || node.kind === Syntax.FalseKeyword) return { kind: "boolean" };
    if (ts.isAssertionExpression(node) && !ts.isConstTypeReference(node.type)) return this.type(node.type);
    if (ts.isNewExpression(node) && node.typeArguments && /^(Map|Set)$/.test(node.expression.getText()))
      return standardType(
        node.expression.getText(),
        node.typeArguments.map((each) => this.type(each)),
      ) as Type;
    this.widened.push(`typeof ${node.getText().slice(0, 40)}`);
    return UNKNOWN;
  }

  /** The data properties among members. One that cannot be read is left out if the function never names it. */
  object(
    members: readonly (TS.TypeElement | TS.ClassElement | TS.ParameterDeclaration)[],
    given?: TypeArguments,
  ): Type | undefined {
    const [only] = members;
    if (members.length === 1 && only && ts.isIndexSignatureDeclaration(only))
      return { kind: "record", value: this.type(only.type, given) };
    const properties: Property[] = [];
    for (const member of members) {
      const { name, type: annotation, questionToken, initializer } = member as TS.PropertyDeclaration;
      if (!name || !(ts.isMemberName(name) || ts.isStringLiteral(name))) return undefined;
      if (hasModifier(member, Syntax.StaticKeyword)) continue;
      const noted = this.widened.length;
      let type: Type | undefined;
      if (ts.isMethodSignature(member)) type = this.#function(member, given);
      else type = annotation ? this.type(annotation, given) : this.ofValue(initializer);
      if (this.widened.length > noted && !this.#listing && !this.usage.mentioned.has(name.text))
        this.widened.length = noted;
      else properties.push({ name: name.text, type, ...(questionToken && { optional: true }) });
    }
    return { kind: "object", properties };
  }

  #function(node: TS.SignatureDeclaration, given?: TypeArguments): Type {
    return { kind: "function", params: this.params(node.parameters, given), result: this.type(node.type, given) };
  }

  #convert(node: TS.TypeNode, given: TypeArguments): Type | undefined {
    const inner = (part: TS.TypeNode): Type => this.type(part, given);
    if (KEYWORDS.has(node.kind)) return KEYWORDS.get(node.kind);
    if (ts.isParenthesizedTypeNode(node) || ts.isJSDocVariadicType(node) || ts.isJSDocNonNullableType(node))
      return inner(node.type);
    if (ts.isJSDocOptionalType(node)) return unionOf([inner(node.type), UNDEFINED]);
    if (ts.isJSDocNullableType(node)) return unionOf([inner(node.type), { kind: "null" }]);
    if (ts.isTypeOperatorNode(node)) {
      if (node.operator === Syntax.KeyOfKeyword) return this.#keysOf(node.type, given);
      return node.operator === Syntax.ReadonlyKeyword ? inner(node.type) : undefined;
    }
    if (ts.isIndexedAccessTypeNode(node)) return ifFullyKnown(indexed(inner(node.objectType), inner(node.indexType)));
    if (ts.isTypeQueryNode(node)) return ifFullyKnown(this.#typeOf(node));
    if (ts.isLiteralTypeNode(node)) return literalType(node.literal);
    if (ts.isUnionTypeNode(node)) return unionOf(node.types.map(inner));
    if (ts.isIntersectionTypeNode(node)) return intersectionOf(node.types.map(inner));
    if (ts.isArrayTypeNode(node)) return { kind: "array", element: inner(node.elementType) };
    if (ts.isFunctionTypeNode(node)) return this.#function(node, given);
    if (ts.isTypeLiteralNode(node)) return node.members.length > 0 ? this.object(node.members, given) : undefined;
    if (ts.isTupleTypeNode(node)) {
      const parts = node.elements.map((each) =>
        ts.isNamedTupleMember(each) && !each.questionToken && !each.dotDotDotToken ? each.type : each,
      );
      const isLoose = parts.some(
        (each) => ts.isRestTypeNode(each) || ts.isOptionalTypeNode(each) || ts.isNamedTupleMember(each),
      );
      return isLoose ? undefined : { kind: "tuple", elements: parts.map(inner) };
    }
    const name = ts.isTypeReferenceNode(node)
      ? node.typeName
      : ts.isExpressionWithTypeArguments(node) && node.expression;
    if (name && ts.isQualifiedName(name)) return this.#enumMember(name);
    return name && ts.isIdentifier(name)
      ? this.#named(name, (node as TS.TypeReferenceNode).typeArguments?.map(inner) ?? [], given)
      : undefined;
  }

  #typeOf({ exprName }: TS.TypeQueryNode): Type | undefined {
    const found = ts.isIdentifier(exprName) ? this.declarations.value(exprName) : undefined;
    if (found && ts.isEnumDeclaration(found)) return enumObject(found);
    if (!found?.initializer) return undefined;
    return found.type ? this.type(found.type) : constantType(found.initializer);
  }

  /** A type parameter may have more keys than its constraint, and a type's arguments may have lost some. */
  #keysOf(node: TS.TypeNode, given: TypeArguments): Type | undefined {
    const isPlain =
      ts.isTypeReferenceNode(node) &&
      !node.typeArguments &&
      ts.isIdentifier(node.typeName) &&
      !typeParameter(node.typeName);
    const listing = this.#listing;
    const noted = this.widened.length;
    this.#listing = true;
    let type: Type | undefined;
    if (ts.isTypeQueryNode(node)) type = this.#typeOf(node);
    else if (isPlain) type = this.type(node, given);
    this.#listing = listing;
    this.widened.length = noted;
    return type && keysOf(type);
  }

  #enumMember({ left, right }: TS.QualifiedName): Type | undefined {
    const found = ts.isIdentifier(left) && this.declarations.value(left);
    const object = found && ts.isEnumDeclaration(found) ? enumObject(found) : undefined;
    return object?.properties.find(({ name }) => name === right.text)?.type;
  }

  #named(name: TS.Identifier, args: Type[], given: TypeArguments): Type | undefined {
    if (given.has(name.text)) return given.get(name.text);
    const parameter = typeParameter(name);
    if (parameter) return this.type(parameter.constraint, given);
    if (isDeclaredLocally(name)) return undefined;
    const found = this.declarations.find(name.getSourceFile().fileName, name.text);
    if (found.length === 0) return standardType(name.text, args);
    const parts = found.map((declaration) => this.#declared(declaration, args) ?? UNKNOWN);
    return parts.length === 1 && found[0]?.kind === Syntax.TypeAliasDeclaration ? parts[0] : intersectionOf(parts);
  }

  #declared(node: TypeDeclaration, args: Type[]): Type | undefined {
    if (ts.isClassDeclaration(node)) return undefined;
    if (ts.isEnumDeclaration(node)) return enumType(node, this.usage.flags);
    const given = new Map(node.typeParameters?.map((each, i) => [each.name.text, args[i] ?? this.type(each.default)]));
    if (ts.isTypeAliasDeclaration(node)) return this.type(node.type, given);
    const parents = node.heritageClauses?.flatMap(({ types }) => types.map((parent) => this.type(parent, given))) ?? [];
    return intersectionOf([...parents, this.object(node.members, given) ?? UNKNOWN]);
  }
}

/** A type that was derived from a constant or a property, unless some part of it was lost without a note. */
function ifFullyKnown(type: Type | undefined): Type | undefined {
  return type && typesIn(type).some(({ kind }) => kind === "unknown") ? undefined : type;
}

function typeParameter(name: TS.Identifier): TS.TypeParameterDeclaration | undefined {
  for (let scope: TS.Node | undefined = name; scope; scope = scope.parent) {
    const parameter = (scope as TS.SignatureDeclaration).typeParameters?.find((each) => each.name.text === name.text);
    if (parameter) return parameter;
  }
  return undefined;
}
