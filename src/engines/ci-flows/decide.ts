// Asks Z3 whether an outsider can get past the triggers and guards on a flow's way.
//
// The flow is `open` if they can with every doubt false, and `closed` if they cannot even with the doubts true. In
// between it is `doubtful`: only a protection that could not be read stands in the way.
import {
  and,
  BOOL,
  type Constant,
  FALSE,
  not,
  re,
  STRING,
  str,
  subterms,
  type Term,
  TRUE,
  text,
} from "../../solver/index.js";
import { QUICK_TACTIC, type Solver } from "../../solver/runner.js";
import type { Flow } from "./run.js";

const RLIMIT = 5_000_000;
/** Stands for the attack in a source's text, so that a guard which pins the text to a fixed word stops it. */
const ATTACK = "$(attack)";

/** `solved` says whether Z3 was needed. */
export type Decision = { solved: boolean } & (
  | { status: "closed" }
  | { status: "open"; event: Record<string, string> }
  | { status: "doubtful"; reason: string; transient?: boolean }
);

export async function decide(
  flow: Flow,
  doubts: ReadonlyMap<string, Term>,
  solver: Solver,
  label: string,
  alwaysAskZ3: boolean,
): Promise<Decision> {
  const { when, mark, payload } = flow;
  if (when === FALSE) return { status: "closed", solved: false };
  if (when === TRUE && !alwaysAskZ3) return { status: "open", event: {}, solved: false };
  const variables = variablesOf([when]);
  const mentions = (term: Term): boolean =>
    variablesOf([term]).some(({ name }) => variables.some((known) => known.name === name));
  const attack = mark.term && mentions(mark.term) ? str.contains(mark.term, text(ATTACK)) : TRUE;
  const validLogins = variables
    .filter(({ name, sort }) => sort === STRING && name === "github.actor")
    .map((actor) => str.matches(actor, LOGIN));
  const assertions = [when, attack, ...validLogins, ...[...payload.facts.values()].filter(mentions)];
  const shown = variables.filter(({ name = "" }) => !/^(free|doubt) |^contains\(free /.test(name));
  const relevantDoubts = [...doubts].filter(([, doubt]) => mentions(doubt));
  const ask = (more: Term[]) =>
    solver.check({
      assertions: [and(...assertions, ...more)],
      values: shown,
      label,
      rlimit: RLIMIT,
      tactic: QUICK_TACTIC,
    });

  const answer = await ask(relevantDoubts.map(([, doubt]) => not(doubt)));
  if (answer.status === "sat") return { status: "open", event: eventOf(shown, answer.values), solved: true };
  const second = answer.status === "unsat" && relevantDoubts.length > 0 ? await ask([]) : answer;
  if (second.status === "unsat") return { status: "closed", solved: true };
  if (second.status === "sat")
    return { status: "doubtful", reason: relevantDoubts.map(([reason]) => reason).join("; "), solved: true };
  return {
    status: "doubtful",
    reason: `its guards were not decided: ${second.reason}`,
    transient: second.transient,
    solved: true,
  };
}

const LOGIN: Term = re.concat(re.range("a", "z"), re.all());

function variablesOf(terms: Term[]): Term[] {
  const all = subterms(terms).filter(({ op }) => op === "variable");
  return [...new Map(all.map((term) => [`${term.name} ${term.sort}`, term])).values()];
}

function eventOf(variables: Term[], values: (Constant | undefined)[]): Record<string, string> {
  const event: Record<string, string> = {};
  for (const [index, { name = "", sort }] of variables.entries()) {
    const value = values[index];
    if (value === undefined || value === "" || (sort === BOOL && name in event)) continue;
    event[name.replace(/ #free \d+/, "")] = JSON.stringify(
      typeof value === "string" && name.endsWith("author_association") ? value.toUpperCase() : value,
    );
  }
  return event;
}
