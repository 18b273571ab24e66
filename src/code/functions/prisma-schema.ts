// Reads a Prisma schema file as if it were the module of enums that Prisma generates from it.
import type { Span } from "../../ir/span.js";
import type { ObjectMember } from "../../ir/syntax.js";
import { positionsIn } from "../imports/scan.js";
import { emptyModule, type Module } from "./module.js";
import { literal } from "./nodes.js";

export interface Schema {
  module: Module;
  models: string[];
  /** The generators of a JavaScript client, each with its `output` as it is written. */
  clients: { output?: string }[];
}

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g;
const BLOCK = /\s*(datasource|generator|model|enum|type|view)\s+(\w+)\s*\{([^{}]*)\}/y;
const ENUM_LINE = /^\s*(?:@@.*|([A-Za-z]\w*)(?:\s+@.*)?)?\s*$/;

class BrokenSchema extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

export function readSchema(file: string, text: string): Schema {
  const schema: Schema = { module: emptyModule(file), models: [], clients: [] };
  const spanAt = (start: number, end: number): Span => {
    const { line, column } = positionsIn(text)(start, end);
    return { file, line, column, start, end };
  };
  // Braces in strings and comments are blanked, and every other character keeps its place.
  const code = text.replace(STRING_OR_COMMENT, (found) =>
    found.replace(found.startsWith('"') ? /[{}]/g : /[^\n]/g, " "),
  );
  try {
    for (let position = 0; /\S/.test(code.slice(position)); position = BLOCK.lastIndex) {
      BLOCK.lastIndex = position;
      const [whole = "", kind, name = "", body = ""] = BLOCK.exec(code) ?? [];
      const start = position + code.slice(position).search(/\S/);
      if (!kind) throw new BrokenSchema("expected a block such as `enum Role { … }`, with its closing brace", start);
      if (kind === "model") schema.models.push(name);
      if (kind === "generator" && /\bprovider\s*=\s*"prisma-client(?:-js)?"/.test(body))
        schema.clients.push({ output: /\boutput\s*=\s*"([^"]*)"/.exec(body)?.[1] });
      if (kind !== "enum") continue;
      if (schema.module.definitions.has(name)) throw new BrokenSchema(`\`${name}\` is declared twice`, start);
      const end = position + whole.length;
      addEnum(schema.module, name, enumValues(body, end - body.length - 1), spanAt(start, end));
    }
  } catch (error) {
    if (!(error instanceof BrokenSchema)) throw error;
    const problem = { reason: `does not parse: ${error.message}`, at: spanAt(error.offset, error.offset) };
    schema.module = { ...emptyModule(file), problem };
  }
  return schema;
}

function enumValues(body: string, offset: number): string[] {
  const values: string[] = [];
  for (const { 0: line, index } of body.matchAll(/[^\r\n]+/g)) {
    const match = ENUM_LINE.exec(line);
    if (!match)
      throw new BrokenSchema("expected one value of the enum on this line", offset + index + line.search(/\S/));
    if (match[1]) values.push(match[1]);
  }
  return values;
}

/** The client gives each value its name in the schema, whatever `@map` stores in the database. */
function addEnum(module: Module, name: string, values: string[], at: Span): void {
  const members = values.map(
    (value): ObjectMember => ({ kind: "property", key: literal(value, at), value: literal(value, at) }),
  );
  const source = `const ${name} = { ${values.map((value) => `${value}: "${value}"`).join(", ")} };`;
  module.definitions.set(name, { value: { kind: "object", members, at }, kind: "enum", at });
  module.units.push({ names: [name], effects: [], source, hoisted: false });
}
