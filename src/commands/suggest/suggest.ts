// `proviso suggest`: what the code already does nearly everywhere, as declarations that would keep it so.
// Each module beside this one proposes one kind of habit from the fast scan, and the gate then judges every proposal.
import path from "node:path";
import { plainLine } from "../../base/text/plain.js";
import { emptySpec, type Spec } from "../../dsl/spec.js";
import type { CheckOptions } from "../../gate/options.js";
import { openProject } from "../../gate/project.js";
import { nearestRoot } from "../../gate/roots.js";
import { withSession } from "../../gate/session.js";
import type { Services } from "../../obligations/plan.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { workTreeOf, workTreeState } from "../../repo/states.js";
import { appendDeclarations } from "../append-declarations.js";
import { answerHabits } from "./answers.js";
import { argumentHabits } from "./arguments.js";
import { assumeHabits } from "./assumes.js";
import { type Checked, checkHabits, SUGGESTED_FILE, type Suggestion } from "./check.js";
import { decoratorHabits } from "./decorators.js";
import { guardHabits } from "./guards.js";
import { middlewareHabits } from "./middleware.js";
import { migrationHabits } from "./migrations.js";
import { routeHabits } from "./routes.js";
import { secretHabits } from "./secrets.js";
import { surveyOf } from "./survey.js";

export { SUGGESTED_FILE, type Suggestion } from "./check.js";

const FINDERS = [
  decoratorHabits,
  routeHabits,
  middlewareHabits,
  argumentHabits,
  guardHabits,
  answerHabits,
  migrationHabits,
  secretHabits,
  assumeHabits,
];
const MAX_EXCEPTIONS_SHOWN = 10;
/** Each call under a policy is a proof, which takes a good part of a second. */
const MAX_PROVED_CALLS = 400;

export interface SuggestOptions extends Pick<CheckOptions, "cwd" | "onProgress"> {
  /** Append the suggestions to the project's `spec/suggested.proviso`. */
  write?: boolean;
}

export interface Suggestions extends Checked {
  format: 1;
  /** The file that was appended to, from the repository's top. */
  written?: string;
}

/** Reads the work tree, and needs no spec. What the spec has already, under the same name, is left out. */
export function suggest(options: SuggestOptions = {}): Promise<Suggestions> {
  return withSession(options, async (session): Promise<Suggestions> => {
    const { repo, services } = session;
    const whole = workTreeState(repo);
    const root = nearestRoot([whole], repo.prefix);
    const existing = root === undefined ? emptySpec() : (await openProject(session, whole)).spec;
    const { suggestions, untried } = await suggestionsFor(whole.at(root ?? ""), existing, services);
    if (!options.write || suggestions.length === 0) return { format: 1, suggestions, untried };
    const written = `${root ?? ""}${SUGGESTED_FILE}`;
    appendDeclarations(path.join(workTreeOf(repo), written), whole.text(written), suggestions.map(savedTextOf));
    return { format: 1, suggestions, untried, written };
  });
}

export function suggestionsFor(
  state: Snapshot,
  existing: Spec,
  services: Services,
  maxProvedCalls: number = MAX_PROVED_CALLS,
): Promise<Checked> {
  services.progress("reading the code");
  const survey = surveyOf(state, services.cache);
  const habits = FINDERS.flatMap((find) => find(survey));
  return checkHabits(habits, state, existing, services, maxProvedCalls);
}

function countOf({ kind, support, noun, exceptions, isAboutChanges }: Suggestion): string {
  if (isAboutChanges) return `// This judges only changes. It covers ${support} ${noun}.`;
  if (kind === "assume") return `// This is taken on trust. Matching ${noun}: ${support}.`;
  if (exceptions.length === 0) return `// All ${support} ${noun} keep this.`;
  return `// ${support} of ${support + exceptions.length} ${noun} keep this. Each exception is a bug or old debt:`;
}

/** A suggestion with its count and its exceptions as comments, so that all of it can be pasted into a spec. */
export function shownTextOf(suggestion: Suggestion): string {
  const { exceptions, declaration } = suggestion;
  const lines = exceptions
    .slice(0, MAX_EXCEPTIONS_SHOWN)
    .map(({ file, line, status }) =>
      plainLine(`//   ${file}:${line}${status === "unknown" ? " (cannot be judged)" : ""}`),
    );
  const more = exceptions.length - lines.length;
  const rest = more > 0 ? [`//   and ${more} more, which \`--format json\` lists`] : [];
  return [countOf(suggestion), ...lines, ...rest, declaration].join("\n");
}

/** Counts and line numbers would soon be out of date in a file, where `proviso check --all` gives the present ones. */
export const savedTextOf = ({ declaration }: Suggestion): string => declaration;
