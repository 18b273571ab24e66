// Finds the rows that a table-driven test runs over, as in `for (const row of rows)` or `test.each(rows)`. If the test
// file does not list them itself, then a change to another file can make tests disappear.
import type { Node } from "oxc-parser";
import { descend, keyOf } from "../../code/nodes.js";

const MAX_HOPS = 8;

const methodOf = (callee: Node): string =>
  callee.type === "MemberExpression" ? (keyOf(callee.property, callee.computed) ?? "") : "";

/** What decides how many times the code inside a node runs, if it repeats. */
export function rowsOf(node: Node): Node | undefined {
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") return node.right;
  if (node.type === "ForStatement" || node.type === "WhileStatement")
    return node.test?.type === "BinaryExpression" ? node.test.right : node;
  if (node.type !== "CallExpression") return undefined;
  const { callee } = node;
  if (callee.type === "MemberExpression" && /^(?:forEach|map)$/.test(methodOf(callee))) return callee.object;
  const isEachCall = callee.type === "CallExpression" && /^(?:each|for)$/.test(methodOf(callee.callee));
  return isEachCall ? callee.arguments[0] : undefined;
}

/** Returns a test of whether a table's rows are written out in this file, directly or through its variables. */
export function literalTableTest(program: Node): (rows: Node) => boolean {
  const values = new Map<string, (Node | null)[]>();
  descend(program, true, (node) => {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier")
      values.set(node.id.name, [...(values.get(node.id.name) ?? []), node.init]);
    return true;
  });
  const answers = new Map<Node, boolean>();
  const isLiteral = (node: Node | null | undefined, hops: number): boolean => {
    if (!node || hops > MAX_HOPS) return false;
    if (!answers.has(node)) answers.set(node, decide(node, hops + 1));
    return answers.get(node) === true;
  };
  const decide = (node: Node, hops: number): boolean => {
    switch (node.type) {
      case "Literal":
        return true;
      case "ArrayExpression":
      case "ObjectExpression": {
        const parts = node.type === "ArrayExpression" ? node.elements : node.properties;
        // An empty table is filled later, from who knows where.
        return (
          parts.length > 0 && parts.every((part) => part?.type !== "SpreadElement" || isLiteral(part.argument, hops))
        );
      }
      case "TSAsExpression":
      case "TSSatisfiesExpression":
        return isLiteral(node.expression, hops);
      case "Identifier":
        return values.get(node.name)?.every((value) => isLiteral(value, hops)) ?? false;
      case "MemberExpression":
        return methodOf(node) === "length" && isLiteral(node.object, hops);
      case "CallExpression":
        if (node.callee.type !== "MemberExpression" || !/^(?:entries|keys|values|map)$/.test(methodOf(node.callee)))
          return false;
        return (
          isLiteral(node.callee.object, hops) || (methodOf(node.callee) !== "map" && isLiteral(node.arguments[0], hops))
        );
      default:
        return false;
    }
  };
  return (rows) => isLiteral(rows, 0);
}
