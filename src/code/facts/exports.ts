// What a file exports, as an ES module or through `module.exports`.
//
// This reads oxc's tree, for rules and policies. `imports/` lists only the modules that a file loads, and mostly needs
// no tree. `functions/top-level.ts` reads the compiler's tree, because it also lowers each exported value to the IR.
import type { Node, Program } from "oxc-parser";
import { chainOf, descend, unwrapped } from "../nodes.js";
import type { ExportedValue, Origin } from "./facts.js";
import { reachedOf } from "./names.js";
import { segmentOf, sourcesOf, type Variables } from "./variables.js";

/** A type has neither a `value` nor an `origin`. */
export interface Export {
  name: string;
  /** Where it is written. */
  node: Node;
  /** An expression, or the identifier that a declaration binds. */
  value?: Node;
  /** Where it comes from, for `export { a as b } from "…"`. */
  origin?: Origin;
}

export function exportsIn({ body }: Program): Export[] {
  return body.flatMap((node): Export[] => {
    switch (node.type) {
      case "ExportNamedDeclaration":
        if (node.declaration) return boundBy(node.declaration).map(({ name, value }) => ({ name, node, value }));
        return node.specifiers.map((specifier) => {
          const exported = { name: segmentOf(specifier.exported, false), node: specifier };
          if (node.exportKind === "type" || specifier.exportKind === "type") return exported;
          if (!node.source) return { ...exported, value: specifier.local };
          return { ...exported, origin: { specifier: node.source.value, path: [segmentOf(specifier.local, false)] } };
        });
      case "ExportAllDeclaration": {
        const origin = { specifier: node.source.value, path: [] };
        return node.exported ? [{ name: segmentOf(node.exported, false), node, origin }] : [];
      }
      case "ExportDefaultDeclaration":
        return [{ name: "default", node, value: boundBy(node.declaration)[0]?.value ?? node.declaration }];
      case "TSExportAssignment":
        return wholeModule(node, node.expression);
      case "ExpressionStatement":
        return assignedExports(node.expression);
      default:
        return [];
    }
  });
}

function patternsOf(declaration: Node): Node[] {
  if (declaration.type === "VariableDeclaration") return declaration.declarations.map(({ id }) => id);
  // The name of a function expression or a class expression is only visible inside it.
  if (declaration.type.endsWith("Expression")) return [];
  const { id } = declaration as { id?: Node | null };
  return id ? [id] : [];
}

/** The names that a declaration binds. */
export function boundBy(declaration: Node): { name: string; value: Node }[] {
  const bound: { name: string; value: Node }[] = [];
  for (const pattern of patternsOf(declaration))
    descend(pattern, true, (node, _, key) => {
      if (key === "key" || key === "right" || key === "typeAnnotation") return undefined;
      if (node.type === "Identifier") bound.push({ name: node.name, value: node });
      return true;
    });
  return bound;
}

/** The export that an assignment to this target makes: `default` for `module.exports` itself. */
export function commonJsName(target: Node): string | undefined {
  const found = /^(?:module\.exports|exports(?=\.))(?:\.([^.]+))?$/.exec(chainOf(target).join("."));
  return found ? (found[1] ?? "default") : undefined;
}

function assignedExports(node: Node): Export[] {
  if (node.type !== "AssignmentExpression") return [];
  const name = commonJsName(node.left);
  if (name === undefined) return [];
  return name === "default" ? wholeModule(node, node.right) : [{ name, node, value: node.right }];
}

function wholeModule(node: Node, value: Node): Export[] {
  const properties = propertiesOf(value);
  return properties.length > 0 ? properties : [{ name: "default", node, value }];
}

function propertiesOf(wrapped: Node): (Export & { value: Node })[] {
  const object = unwrapped(wrapped);
  if (object.type !== "ObjectExpression") return [];
  return object.properties.flatMap((node) =>
    node.type === "Property" ? { name: segmentOf(node.key, node.computed), node, value: node.value } : [],
  );
}

export function exportsAllIn({ body }: Program): string[] {
  return body.flatMap((node) => (node.type === "ExportAllDeclaration" && !node.exported ? node.source.value : []));
}

/** What each export holds, and each property of an exported object that holds something with a name. */
export function exportedValuesOf(variables: Variables, exports: Export[]): ExportedValue[] {
  return exports.flatMap(({ name, value, origin }): ExportedValue[] => {
    if (origin) return [{ path: [name], names: [], origins: [origin] }];
    if (!value) return [];
    const variable = variables.of(unwrapped(value));
    const objects = variable
      ? sourcesOf(variable, []).flatMap((one) => (one.path.length > 0 ? [] : one.value))
      : [value];
    const properties = objects
      .flatMap(propertiesOf)
      .map((property) => ({ path: [name, property.name], ...reachedOf(variables, property.value) }));
    return [{ path: [name], ...reachedOf(variables, value) }, ...properties.filter(({ names }) => names.length > 0)];
  });
}
