// Adds probes to code, which record the statements and branches that a replay runs.
//
// A probe's id is a hash of the text that it precedes. So the probes that only one version of a function has mark its
// changed lines.
import { hashOf } from "../../base/text/hash.js";
import type { Probe } from "../../ir/bundle.js";
import { type TS, ts } from "./compiler.js";

const SHORT_CIRCUITS = [
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.QuestionQuestionToken,
];

/** Whether a child runs only some of the times that its parent does. */
function isBranch(parent: TS.Node, child: TS.Node): boolean {
  if (ts.isConditionalExpression(parent)) return child === parent.whenTrue || child === parent.whenFalse;
  if (ts.isBinaryExpression(parent))
    return child === parent.right && SHORT_CIRCUITS.includes(parent.operatorToken.kind);
  if (ts.isIfStatement(parent)) return child !== parent.expression && !ts.isBlock(child);
  return ts.isArrowFunction(parent) && child === parent.body && !ts.isBlock(child);
}

/** The variables of `const [open, setOpen] = useState(false)`, if `child` is that call. */
function stateNames(parent: TS.Node, child: TS.Node): string[] | undefined {
  if (!ts.isVariableDeclaration(parent) || !ts.isArrayBindingPattern(parent.name) || !ts.isCallExpression(child))
    return undefined;
  const callee = ts.isPropertyAccessExpression(child.expression) ? child.expression.name : child.expression;
  if (!ts.isIdentifier(callee) || callee.text !== "useState") return undefined;
  return parent.name.elements.map((each) =>
    ts.isBindingElement(each) && ts.isIdentifier(each.name) ? each.name.text : "",
  );
}

/**
 * Puts a call of `$reach` before each statement and branch inside a function, and lists them in `probes`. A call of
 * `$state` tells the stand-in for `useState` which state it is asked for.
 */
export function probing(probes: Probe[]): TS.TransformerFactory<TS.SourceFile> {
  return (context) => (source) => {
    const { factory } = context;
    let inner: number[] = [];
    let depth = 0;

    function probed<T extends TS.Node>(node: T): { node: T; call: TS.Expression } {
      const outer = inner;
      inner = [];
      const visited = visit(node) as T;
      const text = node.getText(source).replace(/^\s*\/\/.*|\s+/gm, "");
      const id = Number.parseInt(hashOf(text).slice(0, 7), 16);
      probes.push({ id, inner });
      inner = outer;
      inner.push(id);
      const call = factory.createCallExpression(factory.createIdentifier("$reach"), undefined, [
        factory.createNumericLiteral(id),
      ]);
      return { node: visited, call };
    }

    function visitChild(parent: TS.Node, child: TS.Node): TS.Node | TS.Node[] {
      const names = stateNames(parent, child)?.map((name) => factory.createStringLiteral(name));
      if (names) {
        const naming = factory.createCallExpression(factory.createIdentifier("$state"), undefined, names);
        return factory.createParenthesizedExpression(factory.createComma(naming, visit(child) as TS.Expression));
      }
      const isListed = ts.isBlock(parent) || ts.isCaseOrDefaultClause(parent);
      if (depth === 0 || !((isListed && ts.isStatement(child)) || isBranch(parent, child))) return visit(child);
      const { node, call } = probed(child);
      if (ts.isExpression(node)) return factory.createParenthesizedExpression(factory.createComma(call, node));
      const statements = [factory.createExpressionStatement(call), node as TS.Statement];
      return isListed ? statements : factory.createBlock(statements);
    }

    function visit(node: TS.Node): TS.Node {
      const step = ts.isFunctionLike(node) ? 1 : 0;
      depth += step;
      const visited = ts.visitEachChild(node, (child) => visitChild(node, child), context);
      depth -= step;
      return visited;
    }

    return visit(source) as TS.SourceFile;
  };
}
