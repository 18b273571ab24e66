// Handles code that the analysis cannot read. An outsider's text that reaches it is not known to be a flaw, but the
// workflow is then not proved safe.
import path from "node:path";
import type { Location } from "../../base/findings/finding.js";
import { and } from "../../solver/index.js";
import { reach, type Step } from "./run.js";
import { type Mark, mark, ofKind, union } from "./taint.js";
import { record } from "./value.js";

/** Records what unread code can get at: its arguments, every variable, and the files that earlier steps wrote. */
export function reachUnreadCode(step: Step, what: string, at: Location, given: Mark[], variables?: Mark[]): void {
  const all = union(given, variables ?? record(step.env).marks, step.runner.workspace.allWritten());
  reach(step, { kind: "opaque", what, at }, ofKind(all, "text", "encoded"));
}

/** The tracked file that lies at this path of the workspace. The repository may have been checked out into a folder. */
export function trackedAt({ runner }: Step, place: string): string | undefined {
  const { workspace, trace } = runner;
  if (/^([/$~]|__pasted)/.test(place) || workspace.isOfAnotherRepository(place)) return undefined;
  return [".", ...workspace.checkouts.keys()]
    .map((top) => path.posix.relative(top, place))
    .find((file) => file !== "" && !file.startsWith("..") && trace.snapshot.entry(file)?.kind === "file");
}

/** What code that is not read gives back, in a privileged run on an outsider's work. */
export function unreadOutput({ runner, when }: Step, what: string, at: Location): Mark[] {
  const { foreignThread, privileged } = runner.trace.payload;
  const more = { when: and(when, foreignThread, privileged), trail: [{ what, at }] };
  return union([mark("guess", `whatever of theirs ${what} fetches`, more)]);
}
