// Compiles TypeScript to the JavaScript that the sandbox runs.
//
// Besides erasing types, it rewrites the few constructs whose result would depend on the engine or on compiler options.
import type { Probe } from "../../ir/bundle.js";
import { walk } from "../../ir/walk.js";
import { ORDERED_FIELD } from "./classes.js";
import { hasModifier, type TS, ts, unwrapped } from "./compiler.js";
import { jsxAsObjects } from "./jsx.js";
import { codeOf, type Module, type Unit } from "./module.js";
import { probing } from "./probes.js";

/** How the decorators of some statements are compiled. */
export interface Decorators {
  legacy: boolean;
  /** Whether each decorator is run, in the order of the text. */
  kept: boolean[];
}

/**
 * The statements without their types. One run of the compiler serves them all. `constantFields` is given if a method will
 * run on plain data.
 */
export function erased(
  module: Module,
  units: Unit[],
  constantFields: ReadonlySet<string> | undefined,
  decorators: Decorators,
  probes?: Probe[],
): string[] {
  const { file } = module;
  // TypeScript accepts such a field only where it assigns fields after parameter properties.
  let useDefineForClassFields = true;
  walk(
    units.map((unit) => codeOf(module, unit)),
    (expr) => {
      useDefineForClassFields &&= expr.kind !== "unsupported" || expr.what !== ORDERED_FIELD;
    },
  );
  const sources = units.map(({ source }) => source);
  let separator = "$next";
  while (sources.some((source) => source.includes(separator))) separator += "_";
  const { outputText } = ts.transpileModule(sources.map((source) => `${separator};\n{${source}\n}`).join("\n"), {
    fileName: /x$|js$/.test(file) ? "unit.tsx" : "unit.ts",
    compilerOptions: {
      target: decorators.kept.includes(true) ? ts.ScriptTarget.ES2022 : ts.ScriptTarget.ESNext,
      experimentalDecorators: decorators.legacy,
      jsx: ts.JsxEmit.Preserve,
      removeComments: true,
      useDefineForClassFields,
    },
    transformers: {
      before: [
        ...(probes ? [probing(probes)] : []),
        keepingDecorators(decorators.kept),
        jsxAsObjects,
        numberingEnumMembers,
      ],
      after: [
        skippingReverseEntriesOfStrings,
        forSandbox,
        guardingErrorTexts,
        ...(constantFields ? [listingFields(constantFields)] : []),
        ...(/\.[cm]?tsx?$/.test(file) ? [guardingFields] : []),
      ],
    },
  });
  // The compiler puts the functions that apply decorators, and the variables that they need, in front of all else.
  const [helpers = "", ...blocks] = outputText.split(`${separator};`);
  const shared = decorators.kept.includes(true) ? helpers.replace('"use strict";', "") : "";
  return blocks.map((block) => shared + block.slice(block.indexOf("{") + 1, block.lastIndexOf("}")));
}

function keepingDecorators(kept: boolean[]): TS.TransformerFactory<TS.SourceFile> {
  return (context) => (source) => {
    if (!kept.includes(false)) return source;
    const all: TS.Node[] = [];
    const collect = (node: TS.Node): void => {
      if (ts.isDecorator(node)) all.push(node);
      ts.forEachChild(node, collect);
    };
    collect(source);
    const dropped = new Set(all.sort((a, b) => a.pos - b.pos).filter((_, index) => !kept[index]));
    const visit = (node: TS.Node): TS.Node | undefined =>
      dropped.has(node) ? undefined : ts.visitEachChild(node, visit, context);
    return all.length === kept.length ? (visit(source) as TS.SourceFile) : source;
  };
}

/**
 * Gives each enum member without a value `previous + 1`. The compiler cannot work that out, since it sees one statement
 * without the constants that it names.
 */
const numberingEnumMembers: TS.TransformerFactory<TS.SourceFile> = (context) => {
  const { factory } = context;
  const visit = (original: TS.Node): TS.Node => {
    const node = ts.visitEachChild(original, visit, context);
    if (!ts.isEnumDeclaration(node)) return node;
    const members = node.members.map((member, i) => {
      const previous = node.members[i - 1]?.name;
      if (member.initializer || !previous || !("text" in previous)) return member;
      const before = factory.createElementAccessExpression(
        factory.createIdentifier(node.name.text),
        factory.createStringLiteral(previous.text),
      );
      return factory.updateEnumMember(member, member.name, factory.createAdd(before, factory.createNumericLiteral(1)));
    });
    return factory.updateEnumDeclaration(node, node.modifiers, node.name, members);
  };
  return (source) => visit(source) as TS.SourceFile;
};

/** For the same reason, an enum must check at run time whether a member is a string, which gets no reverse entry. */
const skippingReverseEntriesOfStrings: TS.TransformerFactory<TS.SourceFile> = (context) => {
  const { factory } = context;
  const visit = (original: TS.Node): TS.Node => {
    const node = ts.visitEachChild(original, visit, context);
    // The compiler writes `K[K["A"] = value] = "A"`.
    if (!ts.isBinaryExpression(node) || ts.getParseTreeNode(node) || !ts.isElementAccessExpression(node.left))
      return node;
    const { expression: owner, argumentExpression: member } = node.left;
    if (!ts.isBinaryExpression(member) || !ts.isStringLiteral(node.right)) return node;
    const isText = factory.createStrictEquality(
      factory.createTypeOfExpression(member),
      factory.createStringLiteral("string"),
    );
    const reverse = factory.createElementAccessExpression(owner, member.left);
    return factory.createLogicalOr(isText, factory.createAssignment(reverse, node.right));
  };
  return (source) => visit(source) as TS.SourceFile;
};

/**
 * Makes two rewrites. `a ** b` becomes `$power(a, b)`, which asks the host, since the last digits depend on the engine.
 * `f()` becomes `(0, f)()`, since top-level names are found through `with`, whose object would become `this`.
 */
const forSandbox: TS.TransformerFactory<TS.SourceFile> = (context) => {
  const { factory } = context;
  const visit = (original: TS.Node): TS.Node => {
    const node = ts.visitEachChild(original, visit, context);
    if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text !== "eval") {
      const callee = factory.createParenthesizedExpression(
        factory.createComma(factory.createNumericLiteral(0), node.expression),
      );
      return ts.isCallChain(node)
        ? factory.updateCallChain(node, callee, node.questionDotToken, undefined, node.arguments)
        : factory.updateCallExpression(node, callee, undefined, node.arguments);
    }

    if (!ts.isBinaryExpression(node)) return node;
    const power = factory.createCallExpression(factory.createIdentifier("$power"), undefined, [node.left, node.right]);
    const { kind } = node.operatorToken;
    if (kind === ts.SyntaxKind.AsteriskAsteriskToken) return power;
    const assigns = kind === ts.SyntaxKind.AsteriskAsteriskEqualsToken && ts.isIdentifier(node.left);
    return assigns ? factory.createAssignment(node.left, power) : node;
  };
  return (source) => visit(source) as TS.SourceFile;
};

function isConstant(written: TS.Expression): boolean {
  const node = unwrapped(written);
  if (ts.isBinaryExpression(node)) return isConstant(node.left) && isConstant(node.right);
  if (ts.isPrefixUnaryExpression(node)) return isConstant(node.operand);
  const keywords = [ts.SyntaxKind.TrueKeyword, ts.SyntaxKind.FalseKeyword, ts.SyntaxKind.NullKeyword];
  return ts.isNumericLiteral(node) || ts.isStringLiteralLike(node) || keywords.includes(node.kind);
}

/** Tells the sandbox where code inspects an error's text, since its engine words errors differently from Node. */
const guardingErrorTexts: TS.TransformerFactory<TS.SourceFile> = (context) => {
  const { factory } = context;
  const guarded = (node: TS.Node): TS.Node => {
    if (!ts.isPropertyAccessExpression(node) || !/^(message|stack)$/.test(node.name.text)) return node;
    if (ts.isOptionalChain(node.expression) || node.expression.kind === ts.SyntaxKind.SuperKeyword) return node;
    const args = [node.expression, factory.createStringLiteral(node.name.text)];
    const error = factory.createCallExpression(factory.createIdentifier("$inspected"), undefined, args);
    return factory.updatePropertyAccessExpression(node, error, node.name);
  };
  const inspects = (node: TS.Node): boolean => {
    if (ts.isBinaryExpression(node)) return /^[=!]==?$/.test(ts.tokenToString(node.operatorToken.kind) ?? "");
    const callee = ts.isCallExpression(node) ? node.expression : undefined;
    const isTest = callee !== undefined && ts.isPropertyAccessExpression(callee) && callee.name.text === "test";
    return isTest || ts.isPropertyAccessExpression(node) || ts.isSwitchStatement(node);
  };
  const visit = (original: TS.Node): TS.Node => {
    const node = ts.visitEachChild(original, visit, context);
    return inspects(node) ? ts.visitEachChild(node, guarded, context) : node;
  };
  return (source) => visit(source) as TS.SourceFile;
};

/**
 * Adds a method `$fields` that lists a class's fields, with the values of those that hold constants or arrow functions.
 * A replay needs it because its `this` is plain data, on which no constructor has run.
 */
const listingFields = (constants: ReadonlySet<string>): TS.TransformerFactory<TS.SourceFile> =>
  onClasses((factory, node) => {
    const fields = node.members.filter(ts.isPropertyDeclaration).flatMap((field) => {
      const value = field.initializer && unwrapped(field.initializer);
      if (!ts.isIdentifier(field.name) || hasModifier(field, ts.SyntaxKind.StaticKeyword)) return [];
      const isFixed = value && (ts.isArrowFunction(value) || isConstant(value) || constants.has(field.name.text));
      const fixed = isFixed ? [value] : [];
      return factory.createArrayLiteralExpression([factory.createStringLiteral(field.name.text), ...fixed]);
    });
    if (fields.length === 0) return node.members;
    const body = factory.createBlock([factory.createReturnStatement(factory.createArrayLiteralExpression(fields))]);
    return [
      ...node.members,
      factory.createMethodDeclaration(undefined, undefined, "$fields", undefined, undefined, [], undefined, body),
    ];
  });

/**
 * Makes a run inconclusive if a field without an initial value would wipe an inherited one. Whether it does depends on
 * the compiler's options.
 */
const guardingFields = onClasses((factory, node) => {
  const construct = node.members.find(ts.isConstructorDeclaration);
  const text = (construct && ts.getParseTreeNode(construct)?.getText(ts.getOriginalNode(node).getSourceFile())) ?? "";
  return node.members.map((member) => {
    if (!node.heritageClauses?.length || !ts.isPropertyDeclaration(member) || member.initializer) return member;
    const { name, modifiers } = member;
    if (!ts.isIdentifier(name) || ts.isParameter(ts.getOriginalNode(member)) || text.includes(`this.${name.text} =`))
      return member;
    const check = factory.createCallExpression(factory.createIdentifier("$unset"), undefined, [
      factory.createThis(),
      factory.createStringLiteral(name.text),
    ]);
    return factory.updatePropertyDeclaration(member, modifiers, name, undefined, undefined, check);
  });
});

function onClasses(
  change: (factory: TS.NodeFactory, node: TS.ClassLikeDeclaration) => readonly TS.ClassElement[],
): TS.TransformerFactory<TS.SourceFile> {
  return (context) => {
    const { factory } = context;
    const visit = (original: TS.Node): TS.Node => {
      const node = ts.visitEachChild(original, visit, context);
      if (!ts.isClassLike(node)) return node;
      const update = ts.isClassDeclaration(node) ? factory.updateClassDeclaration : factory.updateClassExpression;
      return update(node as never, node.modifiers, node.name, undefined, node.heritageClauses, change(factory, node));
    };
    return (source) => visit(source) as TS.SourceFile;
  };
}
