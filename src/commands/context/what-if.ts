// Judges a change that has not been made, by applying it to the work tree in memory. Agents call this through MCP.
import { ProvisoError } from "../../base/findings/finding.js";
import type { Report } from "../../base/findings/report.js";
import { comparisonsFor } from "../../gate/comparison.js";
import { judgeIn } from "../../gate/judge.js";
import type { Session } from "../../gate/session.js";
import { fromTop } from "../../repo/given-path.js";
import { applyPatch } from "../../repo/patch.js";

export interface ProposedChange {
  /** A unified diff, with paths from the repository's top. */
  patch?: string;
  /** Whole content by path; `null` deletes the file. */
  files?: Record<string, string | null>;
  /** Each `old` must stand exactly once in its file. */
  edits?: { file: string; old: string; new: string }[];
  message?: string;
}

/** It runs no evidence, so nothing that it is handed gets executed outside the sandbox. */
export async function whatIf(
  session: Session,
  { patch, files = {}, edits = [], message }: ProposedChange,
): Promise<Report> {
  const { repo } = session;
  if (patch === undefined && edits.length + Object.keys(files).length === 0)
    throw new ProvisoError("usage", "there is no change to try", "Give `patch`, `files` or `edits`.");
  const comparisons = comparisonsFor(repo, { message }).map((comparison) => {
    let head = patch === undefined ? comparison.head : applyPatch(repo, comparison.head, patch);
    head = head.with(new Map(Object.entries(files).map(([file, content]) => [fileFromTop(session, file), content])));
    for (const edit of edits) {
      const file = fileFromTop(session, edit.file);
      const parts = head.text(file)?.split(edit.old) ?? [];
      if (parts.length !== 2) {
        const cause =
          parts.length === 0 ? "does not exist" : `holds the old text ${parts.length - 1} times, and not once`;
        throw new ProvisoError("bad-patch", `\`${edit.file}\` ${cause}`, "Quote enough of the file to be unique.");
      }
      head = head.with(new Map([[file, parts.join(edit.new)]]));
    }
    return { ...comparison, head };
  });
  return judgeIn(session, { everyRoot: true, evidence: false }, comparisons);
}

function fileFromTop({ repo }: Session, given: string): string {
  const file = fromTop(repo, given);
  if (file === "" || file.includes("\0")) throw new ProvisoError("usage", `\`${given}\` is not a file's path`);
  return file;
}
