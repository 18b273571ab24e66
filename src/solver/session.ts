// Implements `Solver`: prints each query as a script, has Z3 run it, and parses the answer.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { constantFrom, parseExpressions } from "./model.js";
import { cancel, warm } from "./pool.js";
import { print } from "./print.js";
import { Replies } from "./replies.js";
import type { Answer, Budget, Query, ScriptAnswer, Solver } from "./runner.js";

/** A script is copied onto the solver's stack, which holds 20 MB. */
const MAX_SCRIPT_LENGTH = 4_000_000;

function emit(folder: string, label: string, script: string, status: string): void {
  const digest = createHash("sha256").update(script).digest("hex").slice(0, 10);
  const header = [`; ${label.replace(/[^ -~]/g, "?")}`, `; z3: ${status}`];
  if (!script.includes("(set-logic")) header.push("(set-logic ALL)");
  fs.mkdirSync(folder, { recursive: true });
  const name = `${label.replace(/[^\w.-]+/g, "-").slice(0, 120)}-${digest}.smt2`;
  fs.writeFileSync(path.join(folder, name), `${header.join("\n")}\n${script}\n`);
}

export function openSession(emitSmt: string | undefined): Solver {
  const replies = new Replies();

  /** `standard` is the same script without Z3's own commands, as `--emit-smt` writes it. */
  async function ask(script: string, standard: string, options: Budget & { ifSat?: string }): Promise<ScriptAnswer> {
    if (script.length > MAX_SCRIPT_LENGTH)
      return { status: "unknown", output: "", reason: `the formula is longer than ${MAX_SCRIPT_LENGTH} characters` };
    const { output, model, failure, digest, work } = await replies.get(script, options);
    // Z3 skips a command that it cannot read and still prints a verdict, about the rest.
    const error = /\(error "(.*)/.exec(output)?.[1];
    const verdict = error === undefined ? /^(sat|unsat)$/m.exec(output)?.[1] : undefined;
    if (emitSmt !== undefined) emit(emitSmt, options.label ?? "query", standard, verdict ?? "unknown");
    if (verdict === "sat" || verdict === "unsat") return { status: verdict, output: output + model };
    if (failure !== undefined) return { status: "unknown", output, reason: failure, transient: true };
    if (error === undefined || /resource limit|canceled/.test(error))
      return {
        status: "unknown",
        output,
        reason: "the solver could not decide it within its budget",
        wasted: { digest, work },
      };
    return { status: "unknown", output, reason: `the solver refused the formula: ${error.replace(/"\)$/, "")}` };
  }

  async function check(query: Query): Promise<Answer> {
    const wanted = query.values ?? [];
    const { script, terms } = print(query.assertions, wanted);
    const command = query.tactic ? `(check-sat-using ${query.tactic})` : "(check-sat)";
    const ifSat = terms.length > 0 ? `(set-option :model.completion true)(get-value (${terms.join(" ")}))` : undefined;
    const answer = await ask(`${script}\n${command}`, `${script}\n(check-sat)`, { ...query, ifSat });
    if (answer.status === "unknown") {
      const { output: _, ...undecided } = answer;
      return undecided;
    }
    if (answer.status === "unsat") return { status: "unsat" };
    const pairs = parseExpressions(answer.output).at(-1);
    const values = wanted.map((term, i) => {
      const value = Array.isArray(pairs?.[i]) ? pairs[i][1] : undefined;
      return term.value ?? (value === undefined ? undefined : constantFrom(value, term.sort));
    });
    return { status: "sat", values };
  }

  return {
    check,
    run: (script, options = {}) => ask(script, script, options),
    warm,
    close: async () => cancel(replies),
  };
}
