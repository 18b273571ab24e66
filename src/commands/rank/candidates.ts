// Turns the candidates that the user names (refs and patches) into changes that the gate can judge.
import fs from "node:fs";
import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { decodeText } from "../../base/text/decode.js";
import { type Comparison, comparisonsFor, parentOf } from "../../gate/comparison.js";
import { describeCommit } from "../../repo/message.js";
import { applyPatch } from "../../repo/patch.js";
import type { Repository, StoredCommit } from "../../repo/repository.js";

/** A ref, the path of a patch file, or a patch in memory. */
export type Candidate = string | { name: string; patch: string | Uint8Array };

const MAX_PATCH_BYTES = 64 * 2 ** 20;

/** A candidate whose commit has been found, or whose patch has been read. */
export type Attempt = { name: string } & ({ commit: string } | { patch: Uint8Array });

/**
 * Resolves every candidate, so that a wrong name is refused before anything is judged.
 * @internal
 */
export function attemptsOf(repo: Repository, candidates: readonly Candidate[], cwd = "."): Attempt[] {
  if (candidates.length === 0)
    throw new ProvisoError("usage", "there is no candidate to rank", "Name refs or patch files.");
  const attempts = candidates.map((candidate): Attempt => {
    if (typeof candidate !== "string") return { name: candidate.name, patch: Buffer.from(candidate.patch) };
    const commit = repo.findCommit(candidate);
    return commit ? { name: candidate, commit: commit.id } : { name: candidate, patch: readPatch(candidate, cwd) };
  });
  const twice = attempts.find(({ name }, index) => attempts.findIndex((other) => other.name === name) < index);
  if (twice) throw new ProvisoError("usage", `the candidate \`${twice.name}\` is named twice`, "Name each once.");
  return attempts;
}

function readPatch(name: string, cwd: string): Uint8Array {
  const file = path.resolve(cwd, name);
  const found = fs.existsSync(file) ? fs.statSync(file) : undefined;
  if (!found?.isFile()) {
    const help = "Check the spelling with `git branch -a`, or give the path of a file made by `git diff`.";
    throw new ProvisoError("unknown-ref", `\`${name}\` is neither a commit nor a patch file`, help);
  }
  if (found.size > MAX_PATCH_BYTES)
    throw new ProvisoError(
      "file-too-large",
      `\`${name}\` is larger than the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB`,
    );
  return fs.readFileSync(file);
}

/**
 * `message` stands in for the candidate's own, so that none escapes a rule by its choice of words.
 * @internal
 */
export function comparisonOf(repo: Repository, base: StoredCommit, attempt: Attempt, message?: string): Comparison {
  const commitsOf = (text: string): Comparison["commits"] => [describeCommit(text, "", [base.id])];
  if ("commit" in attempt) {
    const merge = comparisonsFor(repo, { base: base.id, head: attempt.commit })[0] as Comparison;
    return {
      ...merge,
      ...SAME_CONDITIONS,
      ...(message !== undefined && { commits: commitsOf(message), steps: undefined }),
    };
  }
  const parent = parentOf(repo, base);
  const text = decodeText(attempt.patch);
  const head = text.trim() === "" ? parent.state : applyPatch(repo, parent.state, attempt.patch, `\`${attempt.name}\``);
  const commits = commitsOf(message ?? mailedMessage(text));
  return {
    head,
    parents: [parent],
    commits,
    time: base.time,
    approvals: "require",
    evidence: "all",
    ...SAME_CONDITIONS,
  };
}

/** Every candidate is judged at the same trust tier, and claims are ignored, since all attempts edit the same files. */
const SAME_CONDITIONS: Pick<Comparison, "tier" | "leases"> = { tier: "standard", leases: [] };

/** The message of a patch that `git format-patch` wrote. */
function mailedMessage(patch: string): string {
  const text = patch.replaceAll("\r\n", "\n");
  const head = text.slice(0, Math.max(0, text.search(/^(?:---$|diff --git )/m)));
  const [, subject = ""] = /^Subject: (?:\[[^\]\n]*\] )?(.*(?:\n[ \t].*)*)/m.exec(head) ?? [];
  return subject && `${subject.replace(/\n[ \t]+/g, " ")}${head.slice(head.indexOf("\n\n"))}`.trim();
}
