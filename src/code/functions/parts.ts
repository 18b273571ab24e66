// The functions that a top-level statement holds under no name of their own, and the code around them.
//
//     export const POST = withSession(async (request) => { … }, { role: "admin" });
//
// Here the arrow function is a part, and so is its frame, `() => withSession($POST, { role: "admin" })`. The statement
// behaves as before if both do. A class's decorators are a frame in the same way.
import type { Span } from "../../ir/span.js";
import type { Decorator, Expr, Fn, ObjectMember, Statement } from "../../ir/syntax.js";
import { rewrite, walk } from "../../ir/walk.js";
import { fileOf, type Module, nameOf } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf, literal, thunk } from "./nodes.js";

/** The name under which a part is linked. */
export const PART = "$part";

/** Code that can be linked and run as if it were a top-level function. */
export interface Part {
  value: Expr;
  /** TypeScript. */
  source: string;
}

export interface Held extends Part {
  /** The keys and the calls that lead to it, such as `.create.mutation`. Empty for the main one. */
  suffix: string;
  at: Span;
  /** The name of the top-level function that it is, if it is one. */
  declared?: string;
}

interface Place {
  expr: Expr;
  keys: string;
  /** The last word of the function that it is handed to. */
  handedTo: string;
}

export function withPart(module: Module, { value, source }: Part): Module {
  const definitions = new Map(module.definitions).set(PART, { value, kind: "variable", at: value.at });
  const unit = { names: [PART], effects: [], source: `const ${PART} = ${source};`, hoisted: false };
  return { ...module, definitions, units: [...module.units, unit] };
}

const textAt = ({ snapshot }: Modules, { file, start, end }: Span): string =>
  (snapshot.text(file) ?? "").slice(start, end);
const lengthOf = ({ expr }: Place): number => expr.at.end - expr.at.start;

function wordOf(callee: Expr): string {
  if (callee.kind === "binding") return nameOf(callee.id);
  if (callee.kind === "global") return callee.name;
  return callee.kind === "member" ? (keyOf(callee.key) ?? "") : "";
}

/** The outermost functions in some code, and the functions of its own file that it hands to a call by name. */
function placesIn(modules: Modules, code: Expr | Statement[], keys = "", handedTo = ""): Place[] {
  const places: Place[] = [];
  const isOwnFunction = (expr: Expr): boolean =>
    expr.kind === "binding" && modules.get(fileOf(expr.id)).definitions.get(nameOf(expr.id))?.value.kind === "function";
  walk(code, (expr) => {
    if (expr.kind === "function" || (expr === code && handedTo && isOwnFunction(expr)))
      places.push({ expr, keys, handedTo });
    else if (expr.kind === "object" && !expr.jsx)
      for (const member of expr.members) {
        if (member.kind === "spread") places.push(...placesIn(modules, member.operand, keys));
        if (member.kind === "property")
          places.push(...placesIn(modules, member.value, `${keys}.${keyOf(member.key) ?? "?"}`));
      }
    else if (expr.kind === "call" || expr.kind === "new") {
      // A function that is called on the spot is a piece of the frame.
      if (expr.callee.kind !== "function") places.push(...placesIn(modules, expr.callee, keys));
      for (const arg of expr.args)
        places.push(
          ...placesIn(modules, arg.kind === "spread" ? arg.operand : arg, keys, wordOf(expr.callee) || "call"),
        );
    } else return expr.kind !== "class" && expr.kind !== "unsupported";
    return false;
  });
  return places;
}

/** A method of an object literal has no text that stands alone. */
function sourceOf(text: string, fn: Fn | undefined): string {
  const isMethod = fn && !fn.arrow && !/^(async\s+)?function\b/.test(text);
  return isMethod ? `Object.values({ ${text} })[0]` : text;
}

/** Splits a definition's value, or a statement, into the functions that it holds and the frame around them. */
export function partsOf(modules: Modules, code: Expr | Statement[]): { held: Held[]; frame: Part } {
  const places = placesIn(modules, code);
  const counts = new Map<string, number>();
  const placeholders = new Map<Expr, string>();
  const held = places.map((place): Held => {
    const { expr, keys, handedTo } = place;
    const siblings = places.filter((other) => other.keys === keys);
    const isMain =
      siblings.every((other) => other === place || lengthOf(other) < lengthOf(place)) &&
      (handedTo || siblings.length === 1);
    const stem = isMain ? keys : `${keys}${handedTo && `.${handedTo}`}`;
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
    const suffix = isMain || (handedTo && counts.get(stem) === 1) ? stem : `${stem}[${counts.get(stem)}]`;
    placeholders.set(expr, `$function${suffix.replace(/\W/g, "_")}`);
    const source = sourceOf(textAt(modules, expr.at), expr.kind === "function" ? expr.fn : undefined);
    return {
      value: expr,
      source,
      suffix,
      at: expr.at,
      declared: expr.kind === "binding" ? nameOf(expr.id) : undefined,
    };
  });
  return { held, frame: frameOf(modules, code, placeholders) };
}

function frameOf(modules: Modules, code: Expr | Statement[], placeholders: Map<Expr, string>): Part {
  const statements: Statement[] = Array.isArray(code) ? code : [{ kind: "return", value: code, at: code.at }];
  const at = { ...(statements[0] as Statement).at, end: (statements.at(-1) as Statement).at.end };
  const text = modules.snapshot.text(at.file) ?? "";
  let source = "";
  let position = at.start;
  for (const [expr, placeholder] of [...placeholders].sort(([a], [b]) => a.at.start - b.at.start)) {
    const own = text.slice(expr.at.start, expr.at.end);
    const isMethod = expr.kind === "function" && sourceOf(own, expr.fn) !== own;
    source +=
      text.slice(position, expr.at.start) +
      (isMethod ? `${JSON.stringify(expr.fn.name ?? "")}: ${placeholder}` : placeholder);
    position = expr.at.end;
  }
  source += text.slice(position, at.end);
  const body = rewrite(statements, (expr) => {
    const name = placeholders.get(expr);
    return name === undefined ? undefined : { kind: "global", name, at: expr.at };
  });
  let isAsync = false;
  walk(body, ({ kind }) => {
    isAsync ||= kind === "await";
    return kind !== "function";
  });
  const fn: Fn = { params: [], body, arrow: true, async: isAsync || undefined, at };
  const written = Array.isArray(code) ? `{ ${source}\n}` : `(${source}\n)`;
  return { value: { kind: "function", fn, at }, source: `${isAsync ? "async " : ""}() => ${written}` };
}

/** A function that makes an object of some members of a literal. */
export function objectOf(modules: Modules, members: ObjectMember[], at: Span): Part {
  const sources = members.flatMap((member) => {
    if (member.kind === "spread") return `...${textAt(modules, member.operand.at)}`;
    if (member.kind !== "property") return [];
    const key = member.key.kind === "literal" ? JSON.stringify(member.key.value) : textAt(modules, member.key.at);
    return `[${key}]: ${textAt(modules, member.value.at)}`;
  });
  const value = thunk([{ kind: "return", value: { kind: "object", members, at }, at }], at);
  return { value, source: `() => ({ ${sources.join(", ")} })` };
}

export interface Decoration extends Part {
  /** The decorators as they are written. */
  texts: string[];
}

/** A function that evaluates some decorators, each beside what it stands on. */
export function decorationOf(modules: Modules, decorators: (Decorator & { member?: string })[], at: Span): Decoration {
  const placeOf = ({ member, field, parameter }: Decorator & { member?: string }): string =>
    [member ?? field, parameter === undefined ? undefined : `parameter ${parameter + 1}`].filter(Boolean).join(" ");
  const items = decorators.flatMap((each) => [literal(placeOf(each), at), each.expr]);
  const sources = decorators.flatMap((each) => [JSON.stringify(placeOf(each)), textAt(modules, each.expr.at)]);
  const value = thunk([{ kind: "return", value: { kind: "array", items, at }, at }], at);
  const texts = decorators.map((each) => `@${textAt(modules, each.expr.at).replace(/\s+/g, " ")}`);
  return { value, source: `() => [${sources.join(", ")}]`, texts };
}

/** How a statement is named: `app.get("/page")`. */
export function statementName(modules: Modules, [statement]: Statement[]): string {
  let expr = statement?.kind === "expression" ? statement.expr : undefined;
  while (expr?.kind === "await" || expr?.kind === "chain") expr = expr.kind === "await" ? expr.operand : expr.expr;
  if (expr?.kind === "assign" && expr.target.kind === "target") return textAt(modules, expr.target.target.at);
  if (expr?.kind !== "call") return `a top-level \`${statement?.kind ?? "statement"}\``;
  const pathOf = (part: Expr): string => {
    if (part.kind === "member") return `${pathOf(part.object)}.${wordOf(part)}`;
    return part.kind === "call" || part.kind === "new" ? `${pathOf(part.callee)}()` : wordOf(part) || "(…)";
  };
  const [first] = expr.args;
  const label = first?.kind === "literal" ? JSON.stringify(first.value) : "";
  return `${pathOf(expr.callee)}(${label})`;
}
