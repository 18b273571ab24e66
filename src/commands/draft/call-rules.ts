// Proposes `at` clauses for `proviso draft`, from the guards that a function passes before it changes something.
//
// For `await requireAdmin(user); await db.site.delete(…)` it proposes `at "site.delete" { after await "requireAdmin" in
// "…" }`. Guards and changes are recognised by their names, which is safe because each proposal is then proved or
// dropped.
import { builderAt } from "../../ir/builder.js";
import { printExpr } from "../../ir/print.js";
import type { Expr, Fn, Program, Statement } from "../../ir/syntax.js";
import type { Param } from "../../ir/type.js";
import { freeLocals, walk } from "../../ir/walk.js";
import { SpecNames } from "./guards.js";

const MAX_RULES = 8;
const CHANGING_VERB =
  /^(?:create|update|upsert|delete|remove|save|insert|set|send|publish|emit|enqueue|trigger|charge|refund|transfer|revoke|cancel|\$execute)/;
const CHECKING_VERB = /^(?:assert|ensure|verify|require|check|validate|authori[sz]e|throwIf)/;

type Call = Expr & { kind: "call" };

/** The pattern that names a call, as a spec writes it, and the last word of its name. */
function patternOf({ callee }: Call, { bindings }: Program): { text: string; verb: string } | undefined {
  if (callee.kind === "binding" && bindings[callee.id]?.value.kind !== "outside") {
    const [, file, name = ""] = /^(.*)#(.*)$/.exec(callee.id) ?? [];
    return { text: `"${name}" in ${JSON.stringify(file)}`, verb: name };
  }
  const path: string[] = [];
  let part = callee;
  for (; part.kind === "member" && part.key.kind === "literal"; part = part.object) path.unshift(`${part.key.value}`);
  if (part.kind === "outside") path.unshift(...part.path);
  const verb = path.at(-1);
  return verb === undefined ? undefined : { text: JSON.stringify(path.slice(-2).join(".")), verb };
}

/** A pattern with the names of its arguments, which stand before its `in`. */
const withArguments = (pattern: string, names: string): string => pattern.replace(/^"[^"]*"/, `$&(${names})`);

function negated(test: Expr): Expr {
  if (test.kind === "unary" && test.operator === "!") return test.operand;
  if (test.kind === "binary" && /^[=!]==$/.test(test.operator))
    return { ...test, operator: test.operator === "===" ? "!==" : "===" };
  return builderAt(test.at).not(test);
}

/** Whether a statement ends by returning or throwing. */
function exitsFunction(statement: Statement | undefined): boolean {
  if (statement?.kind === "block") return exitsFunction(statement.body.at(-1));
  return statement?.kind === "throw" || statement?.kind === "return";
}

/** The fields of a literal `where` that come from the function's arguments. */
function filtersOf({ args: [query] }: Call, names: SpecNames, params: Param[]): string[] {
  const fieldsOf = (expr: unknown): [string, Expr][] => {
    const { kind, members } = (expr ?? {}) as Expr & { kind: "object" };
    if (kind !== "object") return [];
    return members.flatMap((member) =>
      "value" in member && "key" in member && member.key.kind === "literal"
        ? [[`${member.key.value}`, member.value]]
        : [],
    );
  };
  const where = fieldsOf(query).find(([key]) => key === "where")?.[1];
  return fieldsOf(where).flatMap(([key, value]) => {
    const expr = names.translate(value);
    const used = expr ? [...freeLocals(expr)] : [];
    const isArgument = used.length > 0 && used.every((name) => params.some((param) => param.name === name));
    return expr && isArgument ? `query.where.${key} === ${printExpr(expr, { spec: true })}` : [];
  });
}

/** Whole clauses. None is proved yet. */
export function callRulesFor(fn: Fn, params: Param[], program: Program): string[] {
  const names = new SpecNames(fn, params, program);
  /** The `after` that binds each local which holds a call's answer. */
  const answers = new Map<string, string>();
  /** The body of a rule for each guard that has been passed. */
  const guards: string[] = [];
  const rules = new Set<string>();

  const afterOf = (expr: Expr | undefined): { text: string; verb: string } | undefined => {
    const call = expr?.kind === "await" ? expr.operand : expr;
    const pattern = call?.kind === "call" ? patternOf(call, program) : undefined;
    return pattern && { ...pattern, text: `${call === expr ? "" : "await "}${pattern.text}` };
  };
  const noteCalls = (statement: Statement): void =>
    walk(statement, (expr) => {
      const pattern = expr.kind === "call" ? patternOf(expr, program) : undefined;
      if (expr.kind !== "call" || !pattern || !CHANGING_VERB.test(pattern.verb)) return;
      for (const guard of guards) rules.add(`at ${pattern.text} { ${guard} }`);
      const filters = filtersOf(expr, names, params).join(" && ");
      if (filters) rules.add(`at ${withArguments(pattern.text, "query")} { must ${filters} }`);
    });
  const noteGuard = (statement: Statement): void => {
    if (statement.kind === "declare") {
      const after = names.declare(statement) ? undefined : afterOf(statement.value);
      const name = after && names.keep(statement);
      if (name) answers.set(name, `after ${name} = ${after.text}`);
    } else if (statement.kind === "expression") {
      const after = afterOf(statement.expr);
      if (after && CHECKING_VERB.test(after.verb)) guards.push(`after ${after.text}`);
    } else if (statement.kind === "if" && exitsFunction(statement.consequent)) {
      const test = names.translate(statement.test);
      const afters = test ? [...freeLocals(test)].flatMap((name) => answers.get(name) ?? []) : [];
      if (test) guards.push([...afters, `must ${printExpr(negated(test), { spec: true })}`].join("  "));
    }
  };
  const follow = (statements: Statement[]): void => {
    for (const statement of statements) {
      if (statement.kind === "block" || statement.kind === "try") follow(statement.body);
      else noteCalls(statement);
      noteGuard(statement);
    }
  };
  follow(fn.body);
  return [...rules].slice(0, MAX_RULES);
}
