// The top-level names of one module, as far as constants need them.
import type * as Oxc from "oxc-parser";
import { chainOf } from "../nodes.js";
import { parseSource } from "../syntax.js";
import { locate, type Source, Unreadable } from "./reading.js";
import { type Write, writesIn } from "./writes.js";

export type Node = Oxc.Node;

/** A name stands for a piece of this module, or for an export of another (`*` is all of it). */
export type Definition =
  { node: Node; path?: string[] } | { from: string; name: string; at: Node } | { variable: Node };

export interface Module extends Source {
  locals: Map<string, Definition>;
  /** A string is a local's name. `module.exports = …` is `default`. */
  exports: Map<string, Definition | string>;
  stars: Oxc.StringLiteral[];
  writes: Write[];
}

export function parseModule(source: Source): Module {
  const program = parseSource(source.file, source.text);
  if ("reason" in program) throw new Unreadable(`\`${source.file}\` ${program.reason}`, locate(source, program.offset));
  const module: Module = { ...source, locals: new Map(), exports: new Map(), stars: [], writes: [] };
  const exporting = new Set<Node>();
  for (const statement of program.body) {
    if (statement.type !== "ExpressionStatement") declare(module, statement);
    else if (exportAssigned(module, statement.expression)) exporting.add(statement.expression);
  }
  module.writes = writesIn(program, exporting);
  return module;
}

const nameOf = (node: Oxc.ModuleExportName): string => (node.type === "Literal" ? node.value : node.name);

/** Returns the names that the statement declares. */
function declare(module: Module, node: Node): string[] {
  const { locals, exports } = module;
  switch (node.type) {
    case "VariableDeclaration":
      return node.declarations.flatMap(({ id, init }) =>
        bindings(id, []).map(([name, path]) => {
          locals.set(name, node.kind === "const" && init ? { node: init, path } : { variable: id });
          return name;
        }),
      );
    case "TSEnumDeclaration":
    case "ClassDeclaration":
    case "FunctionDeclaration":
      if (node.id) locals.set(node.id.name, { node });
      return node.id ? [node.id.name] : [];
    case "ImportDeclaration":
      for (const item of node.specifiers) {
        const whole = item.type === "ImportDefaultSpecifier" ? "default" : "*";
        const name = item.type === "ImportSpecifier" ? nameOf(item.imported) : whole;
        locals.set(item.local.name, { from: node.source.value, name, at: item });
      }
      break;
    case "ExportNamedDeclaration":
      for (const name of node.declaration ? declare(module, node.declaration) : []) exports.set(name, name);
      for (const item of node.specifiers) {
        const name = nameOf(item.local);
        exports.set(nameOf(item.exported), node.source ? { from: node.source.value, name, at: item } : name);
      }
      break;
    case "ExportAllDeclaration":
      if (node.exported) exports.set(nameOf(node.exported), { from: node.source.value, name: "*", at: node });
      else module.stars.push(node.source);
      break;
    case "ExportDefaultDeclaration":
      exports.set("default", { node: node.declaration });
      break;
    case "TSExportAssignment":
      exports.set("default", { node: node.expression });
  }
  return [];
}

/** The names of `x` or `{ a, b: { c } }`, each with its path into the value. */
function bindings(pattern: Node, path: string[]): [string, string[]][] {
  if (pattern.type === "Identifier") return [[pattern.name, path]];
  if (pattern.type !== "ObjectPattern") return [];
  return pattern.properties.flatMap((property) =>
    property.type === "Property" && !property.computed && property.key.type === "Identifier"
      ? bindings(property.value, [...path, property.key.name])
      : [],
  );
}

/** CommonJS's first assignment to an export declares it. */
function exportAssigned({ exports }: Module, node: Node): boolean {
  if (node.type !== "AssignmentExpression" || node.operator !== "=") return false;
  const [found, name = "default"] =
    /^(?:module\.exports$|(?:module\.)?exports\.([^.]+)$)/.exec(chainOf(node.left).join(".")) ?? [];
  if (!found || exports.has(name) || (name === "default" && exports.size > 0)) return false;
  exports.set(name, { node: node.right });
  return true;
}
