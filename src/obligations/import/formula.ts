// With `--z3`, has Z3 decide a file's import checks too, as a cross-check of evaluating them directly ("folding"). The
// facts are asserted, and the spec's clauses are stated over them.
import { canonicalPackage } from "../../code/resolve/manifest.js";
import {
  allOf,
  anyOf,
  apply,
  BOOL,
  bool,
  constant,
  eq,
  INT,
  not,
  STRING,
  type Term,
  variable,
} from "../../solver/index.js";
import { QUICK_TACTIC, type Solver, type Undecided } from "../../solver/runner.js";
import { type Check, covers, holds, isPattern, nameAsListed } from "./checks.js";

const text = (value: string): Term => constant(STRING, value);
const whole = (value: number): Term => constant(INT, BigInt(value));

/** Returns nothing if Z3 agrees on every check, and its answer if it is undecided. Throws if it disagrees. */
export async function confirm(file: string, checks: Check[], solver: Solver): Promise<Undecided | undefined> {
  const facts: Term[] = [];
  const claims = checks.map((check, index) =>
    claimOf(check, (name, value) => {
      const fact = variable(`${name}${index}`, value.sort);
      facts.push(eq(fact, value));
      return fact;
    }),
  );
  const answer = await solver.check({
    label: `import:${file}`,
    assertions: [...facts, not(allOf(claims))],
    values: claims,
    tactic: QUICK_TACTIC,
  });
  if (answer.status === "unknown") return answer;
  const differs = checks.find((check, index) => holds(check) !== (answer.status === "unsat" || answer.values[index]));
  if (differs) throw new Error(`Z3 and folding disagree on \`${differs.clause}\` in \`${file}\``);
  return undefined;
}

function claimOf(check: Check, fact: (name: string, value: Term) => Term): Term {
  switch (check.clause) {
    case "files":
      return apply("<=", BOOL, [fact("owners", whole(check.owners.length)), whole(1)]);
    case "owned":
      return apply(">", BOOL, [fact("targetOwners", whole(check.owners.length)), whole(0)]);
    case "uses": {
      const owner = fact("component", text(check.owner.name));
      const among = (names: string[]): Term => anyOf(names.map((name) => eq(owner, text(name))));
      const typeOnly = fact("typeOnly", bool(check.typeOnly));
      return anyOf([among(check.component.uses), allOf([typeOnly, among(check.component.types)])]);
    }
    case "exposes":
      return fact("exposed", bool(check.exposed));
    case "packages": {
      const listed = (check.component.packages ?? []).map((entry, index) => {
        if (isPattern(entry)) return fact(`matches${index}of`, bool(covers(entry, check.target)));
        const name = fact(`package${index}of`, text(nameAsListed(entry, check.target)));
        const canonical = canonicalPackage(entry);
        return anyOf([eq(name, text(canonical)), apply("str.prefixof", BOOL, [text(`${canonical}/`), name])]);
      });
      return anyOf(listed);
    }
    case "never reaches":
      return not(fact("reaches", bool(check.reached)));
    case "acyclic":
      return not(fact("leadsBack", bool(check.leadsBack)));
  }
}
