// A fork's files that come by their address, with no checkout.
import type { Location } from "../../base/findings/finding.js";
import { and, not } from "../../solver/index.js";
import { reach, type Step } from "./run.js";
import { ADDRESS_FIELD, ADDRESS_OF_FILES } from "./tables/sources.js";
import { type Hop, type Mark, ofKind, onlyIf, textAsCode, union, withHop } from "./taint.js";
import { FORK_FILE } from "./workspace.js";

/** An address that starts with a variable was put together elsewhere. */
const STARTS_WITH_VARIABLE = /^["'`]?(\$|__pasted)|^[\w.]+$/;

/** The fork's code that an address leads to, if it is one of a repository's files. Any free text can spell `pull/N/head`. */
export function codeAtAddress(step: Step, address: string, marks: Mark[]): Mark[] {
  const code = union(ofKind(marks, "code"), textAsCode(marks));
  if (code.length === 0 || ADDRESS_OF_FILES.test(address)) return code;
  if (!STARTS_WITH_VARIABLE.test(address)) return [];
  const chosen = /^\W*\$\w+\W*$/.test(address) ? textAsCode(marks.filter(({ inRecord }) => !inRecord)) : [];
  if (chosen.length > 0) return chosen;
  const { snapshot } = step.runner.trace;
  const around = [step.part, step.script].map((part) => (part && snapshot.text(part.at.file)) ?? "");
  const isWhole = !address.includes("/") || /^[^/]*(\/[^/]*[$_][^/]*)+(\/[^/]*\.\w+)?\W*$/.test(address);
  if (isWhole && around.some((text) => ADDRESS_OF_FILES.test(text))) return code;
  return code.filter(({ source }) => ADDRESS_FIELD.test(source));
}

/** What a download of this code holds. As with a checkout, it counts only where the run is privileged. */
export function contentOf(step: Step, code: Mark[], hop: Hop): Mark[] {
  const { payload } = step.runner.trace;
  // Files that have been merged are the repository's own.
  const isMerged = payload.eventAt(["pull_request", "merged"]).truthy;
  const fetched = onlyIf(and(step.when, payload.privileged, not(isMerged)), withHop(hop, code));
  const asText = { kind: "text", source: FORK_FILE, multiline: true, inRecord: false, term: undefined } as const;
  return union(fetched.map((origin) => ({ ...origin, ...asText, origin })));
}

/** Ends the proof where code that is not read could run a fork's, unless a member has decided to trust the fork. */
export function mayRunFork(step: Step, what: string, at: Location, code: Mark[]): void {
  const { scenario, privileged } = step.runner.trace.payload;
  if (scenario.actor === "member" && !scenario.trigger.unattended) return;
  const help = "Check that this code runs nothing of the fork's, or move it to a job that has no privileges.";
  reach(step, { kind: "opaque", what, at, help }, onlyIf(privileged, code));
}

/** A folder whose name is computed may be the one that holds a fork's code. */
export function enterUnknownFolder(step: Step, from: string, at: Location): void {
  const { workspace } = step.runner;
  if (workspace.codeAt(from).length > 0) return;
  mayRunFork(step, "a step whose folder is computed", at, union(...workspace.checkouts.values()));
}
