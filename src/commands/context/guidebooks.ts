// Finds the guidebook rules that cannot apply to some files, so that `proviso context` can leave them out.
//
// A rule over `change.files` is evaluated on an entry that has only a path. If a `when` is already false, or every
// `must` true, then no edit to that file can break it.
import type { Declared, Rule, Spec } from "../../dsl/spec.js";
import { evaluate, type Locals } from "../../ir/evaluate.js";
import type { Expr } from "../../ir/syntax.js";
import { inlined } from "../../obligations/rule/explain.js";
import { matching, Unknowable } from "../../obligations/rule/facts/item.js";

/** What a clause comes to when only the file's path is known. `undefined` means that it depends on more. */
type Answer = boolean | undefined;

export function isFromGuidebook({ at }: Declared): boolean {
  return /^(proviso:|spec\/vendor\/)/.test(at.file) || (at.file.endsWith(".proviso") && !at.file.startsWith("spec/"));
}

/** The guidebooks' rules that no edit to these files can break, whatever it writes. */
export function inapplicableRules({ rules }: Spec, files: string[]): Rule[] {
  return rules.filter((rule) => isFromGuidebook(rule) && files.every((file) => cannotFail(rule, file)));
}

function cannotFail({ subjects: [subject], when, must }: Rule, file: string): boolean {
  // A rule over all the files may fail for another one, through what this one imports or exports.
  if (subject?.source.text !== "change.files") return false;
  const known: Record<string | symbol, unknown> = { path: file, matches: matching(file) };
  const entry = new Proxy(known, {
    get(_, field) {
      if (field in known) return known[field];
      throw new Unknowable();
    },
  });
  const answer = ({ expr }: { expr: Expr }): Answer => answerOf(expr, { [subject.variable]: entry });
  return when.some((clause) => answer(clause) === false) || must.every((clause) => answer(clause) === true);
}

function answerOf(written: Expr, locals: Locals): Answer {
  const expr = inlined(written);
  if (expr.kind === "unary" && expr.operator === "!") {
    const operand = answerOf(expr.operand, locals);
    return operand === undefined ? undefined : !operand;
  }
  if (expr.kind === "logical" && (expr.operator === "&&" || expr.operator === "||")) {
    const decisive = expr.operator === "||";
    const sides = [answerOf(expr.left, locals), answerOf(expr.right, locals)];
    if (sides.includes(decisive)) return decisive;
    return sides.includes(undefined) ? undefined : !decisive;
  }
  try {
    return Boolean(evaluate(expr, locals));
  } catch {
    // It reads another field of the file, or another fact.
    return undefined;
  }
}
