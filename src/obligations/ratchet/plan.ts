// The ratchet: an edit may tighten the spec freely, but loosening it needs an owner's approval.
//
// Each declaration that differs between the base's spec and the head's is compared (`revisions.ts`). The comparison
// lists its weakenings, each with a counterexample where one was found. No weakening means `proved`. Any weakening
// means `needs-approval`, or `refuted` if the declaration is sealed.

import { areRepeatable, type Engine, type Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { hashOf } from "../../base/text/hash.js";
import { type Declared, declarationsOf, type Waiver } from "../../dsl/spec.js";
import type { Solver } from "../../solver/runner.js";
import type { Job, Task } from "../plan.js";
import { type Revision, revisionsOf } from "./revisions.js";
import type { Edit, Weakening } from "./row.js";

interface Comparison {
  weakenings: Weakening[];
  engine: Engine;
}

export function plan(job: Job): Task[] {
  const { diff, spec } = job;
  if (!diff || Object.keys(diff.baseSpec.sources).length === 0) return [];
  const { base, baseSpec, change } = diff;
  const renames = new Map(
    change.files.flatMap(({ status, oldPath, path }) => (status === "renamed" ? [[oldPath, path]] : [])),
  );
  const sides = {
    baseSpec,
    spec,
    base,
    head: job.head,
    change,
    cache: job.services.cache,
    nested: job.head.prefix !== "",
    renamed: (file: string) => renames.get(file) ?? file,
  };
  const revisions = revisionsOf(sides);
  const sealed = new Set(
    [...declarationsOf(baseSpec), ...declarationsOf(spec)].flatMap(({ sealed, key }) => (sealed ? key : [])),
  );
  // All that a comparison depends on, for the key of its cached result.
  const situation = hashOf(baseSpec.id, spec.id, sides.nested, [...renames]);

  const tasks = revisions.map((revision) => {
    const { key } = (revision.before ?? revision.after) as Declared;
    // What a new declaration loosens may depend on the code that it is about.
    const question = hashOf(situation, key, revision.before ? "" : base.id);
    const discharge = async (): Promise<Finding[]> =>
      findingsOf(revision, await compare(revision, question, sides, job), sealed);
    return { key: `ratchet:${key}`, discharge };
  });
  const untouched: Finding = {
    id: "ratchet:spec",
    kind: "ratchet",
    name: "spec",
    status: "proved",
    engine: "fold",
    message: "the spec's edit changes the meaning of no declaration",
  };
  return tasks.length > 0 ? tasks : [{ key: untouched.id, discharge: () => [untouched] }];
}

async function compare(
  revision: Revision,
  key: string,
  sides: Omit<Edit, "solver">,
  { services }: Job,
): Promise<Comparison> {
  const known = services.cache.get<Comparison>("ratchet", key);
  if (known) return known;
  // The finding names the engine that decided it, so the solver is wrapped to notice whether it is asked anything.
  let engine: Engine = "fold";
  const noted = <T>(answer: T): T => {
    engine = "z3";
    return answer;
  };
  const solver: Solver = {
    ...services.solver,
    check: (query) => noted(services.solver.check(query)),
    run: (script, options) => noted(services.solver.run(script, options)),
  };
  const weakenings = await revision.weakenings({ ...sides, solver });
  const comparison = { weakenings, engine: engine as Engine };
  if (comparison.engine === "z3" && areRepeatable(weakenings)) services.cache.set("ratchet", key, comparison);
  return comparison;
}

const ASK =
  "Mend the code instead. If the spec itself is wrong, ask an owner: add the trailer `Needs-Approval: reason` to the commit.";
const SEALED = "Nobody can approve this. Put the declaration back as it was, and mend the code.";

/** Weakenings with a counterexample come first, and undecided ones last. */
function rankOf({ undecided, counterexample }: Weakening): number {
  if (undecided) return 2;
  return counterexample ? 0 : 1;
}

/** What an approval records of one side, so that it lapses if that side is edited again. */
function stateOf(side: Declared | undefined): string {
  if (!side) return "";
  return side.sealed ? `${side.fingerprint} sealed` : side.fingerprint;
}

function subjectOf({ noun, before, after }: Revision): string {
  const { name } = (after ?? before) as Declared;
  return `${noun} \`${name}\``;
}

/** The verdict on a revision that weakens nothing. It may still take a seal away. */
function verdictWithoutWeakening(revision: Revision): Pick<Finding, "status" | "message" | "help"> {
  const { before, after } = revision;
  const subject = subjectOf(revision);
  if (!after) return { status: "proved", message: `${subject} is gone, which loosens nothing` };
  if (!before) return { status: "proved", message: `${subject} is new, which loosens nothing` };
  const isUnsealed = before.sealed && !after.sealed;
  if (!isUnsealed) return { status: "proved", message: `${subject} is at least as strict as before` };
  if (before.fingerprint === after.fingerprint)
    return { status: "needs-approval", message: `${subject} is unsealed`, help: ASK };
  return { status: "refuted", message: `${subject} is unsealed and edited in one change`, help: SEALED };
}

/** `sealed` has the key of each declaration that is sealed on either side. */
function findingsOf(revision: Revision, { weakenings, engine }: Comparison, sealed: Set<string>): Finding[] {
  const { before, after } = revision;
  const { key, name, at } = (after ?? before) as Declared;
  const common = {
    id: `ratchet:${key}`,
    kind: "ratchet",
    name,
    engine,
    location: placeOf(at),
    declaration: (before ?? (after as Declared)).key,
    covers: { before: stateOf(before), after: stateOf(after) },
  } as const;
  const [first, ...others] = weakenings.toSorted((a, b) => rankOf(a) - rankOf(b));
  if (!first) return [{ ...common, ...verdictWithoutWeakening(revision) }];

  // An edit can break its own declaration's seal, or that of another which it loosens, as a waiver does.
  const isWaiver = key.startsWith("waive:");
  const loosened = isWaiver ? (after as Waiver).targets : weakenings.flatMap(({ loosens }) => loosens ?? []);
  const sealedTarget = loosened.find((target) => sealed.has(target));
  const breaksOwnSeal = !isWaiver && before?.sealed;
  const broken = breaksOwnSeal || sealedTarget !== undefined;
  // The owners of the declaration that is loosened decide, and its seal rules out an override.
  const decidedAs = isWaiver || breaksOwnSeal ? undefined : (sealedTarget ?? first.loosens);

  const isEdited = before && after && !isWaiver;
  const verb = first.undecided ? "may be" : "is";
  const sentence = isEdited ? `${subjectOf(revision)} ${verb} weaker: ${first.message}` : first.message;
  const details = [
    ...(first.details ?? []),
    ...others.flatMap(({ message, details = [] }) => [`also: ${message}`, ...details]),
  ];
  return [
    {
      ...common,
      declaration: decidedAs ?? common.declaration,
      status: broken ? "refuted" : "needs-approval",
      message: broken ? `the seal is broken: ${sentence}` : sentence,
      help: broken ? SEALED : ASK,
      location: placeOf(first.at ?? at),
      because: (isWaiver ? after : before)?.because,
      counterexample: first.counterexample,
      details: details.length > 0 ? details : undefined,
      transient: weakenings.some(({ transient }) => transient) || undefined,
    },
  ];
}
