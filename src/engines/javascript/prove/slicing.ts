// The part of a query that its claim reads, after KLEE's constraint independence.
//
//     name.startsWith("a") && cents >= 0 && !(cents + 1 > 0)
//
// The claim is the last conjunct, and shares a variable only with the second. If those two cannot hold together, the
// whole cannot either, and the solver need not see the string. If they can, that shows nothing: the rest may be what
// cannot hold, and a model of the slice leaves its inputs out.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";

function conjunctsIn(condition: Term): Term[] {
  const found = new Set([condition]);
  for (const term of found) if (term.op === "and") for (const part of term.args) found.add(part);
  return [...found].filter(({ op }) => op !== "and");
}

/** Gives one term for all those that share a variable, directly or through others. */
function groupsIn(assertions: Term[]): (term: Term) => Term {
  const leaders = new Map<Term, Term>();
  const leaderOf = (term: Term): Term => {
    let leader = term;
    for (let next = leaders.get(leader); next; next = leaders.get(leader)) leader = next;
    if (leader !== term) leaders.set(term, leader);
    return leader;
  };
  for (const term of t.subterms(assertions))
    for (const arg of term.args) {
      const own = leaderOf(term);
      const other = leaderOf(arg);
      if (arg.value === undefined && own !== other) leaders.set(own, other);
    }
  return leaderOf;
}

/** Divides a condition and its facts. The claim is taken to be the newest conjunct, and a wrong guess costs only time. */
export function sliceOf(condition: Term, facts: Term[]): { slice: Term[]; rest: Term[] } {
  const conjuncts = conjunctsIn(condition);
  const assertions = [...conjuncts, ...facts];
  const groupOf = groupsIn(assertions);
  const claim = groupOf(conjuncts.reduce((a, b) => (a.id > b.id ? a : b)));
  return {
    slice: assertions.filter((term) => groupOf(term) === claim),
    rest: assertions.filter((term) => groupOf(term) !== claim),
  };
}
