// Lowers a TypeScript namespace to a function that runs its body and returns an object of its exports.
import type { Expr, ObjectMember, Statement } from "../../ir/syntax.js";
import { mentionsThis, targetsOf, walk } from "../../ir/walk.js";
import { hasModifier, type TS, ts } from "./compiler.js";
import { type Context, lexicalNames, varNames } from "./context.js";
import { lowerBody } from "./functions.js";
import { declare, literal, local, thunk, unsupported } from "./nodes.js";

export function lowerNamespace(cx: Context, node: TS.ModuleDeclaration): Expr {
  const at = cx.at(node);
  const { statements, names, followed } = contentsOf(cx, node.body);
  const members = names.map(
    (name): ObjectMember => ({ kind: "property", key: literal(name, at), value: local(name, at) }),
  );
  const maker = thunk([...statements, { kind: "return", value: { kind: "object", members, at }, at }], at);
  return followed
    ? { kind: "call", callee: maker, args: [], at }
    : unsupported("a namespace of this form", at, [maker]);
}

function contentsOf(
  cx: Context,
  body: TS.ModuleBody | undefined,
): { statements: Statement[]; names: string[]; followed: boolean } {
  if (body && ts.isModuleDeclaration(body)) {
    const name = body.name.text;
    const inner = cx.within([name], () => lowerNamespace(cx, body));
    return { statements: [declare(name, inner, true, inner.at)], names: [name], followed: true };
  }
  if (!body || !ts.isModuleBlock(body)) return { statements: [], names: [], followed: false };
  const exported = body.statements.filter((each) => hasModifier(each, ts.SyntaxKind.ExportKeyword));
  const names = [...lexicalNames(exported), ...varNames(exported)];
  const statements = lowerBody(cx, body, []);
  // An exported variable is really a property, and two declarations of one name are merged.
  const all = lexicalNames(body.statements);
  let followed = new Set(all).size === all.length && !body.statements.some(ts.isImportEqualsDeclaration);
  followed &&= exported.every(
    (each) => !ts.isVariableStatement(each) || each.declarationList.flags & ts.NodeFlags.Const,
  );
  // Whether a plain call of an exported constant has the namespace as its `this` depends on the compiler.
  followed &&= !statements.some(
    (each) => each.kind === "declare" && each.constant && each.value?.kind === "function" && mentionsThis(each.value),
  );
  walk(statements, (expr) => {
    const written = expr.kind === "assign" ? targetsOf(expr.target) : [];
    followed &&= !written.some((place) => place.kind === "local" && names.includes(place.name));
  });
  return { statements, names, followed };
}
