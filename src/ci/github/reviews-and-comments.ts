// Reads the decisions on a pull request: approving reviews, and `/proviso approve` or `/proviso override` comments.
import { type Client, unlessRefused } from "./client.js";
import type { WorkflowRun } from "./run.js";
import type { Pull } from "./subject.js";

export interface Decision {
  login: string;
  kind: "approve" | "override";
  /** Absent for a review, which covers all that is pending. */
  digest?: string;
  reason?: string;
  /** Why it does not count, no matter who made it. */
  whyInvalid?: string;
}

export interface Decisions {
  all: Decision[];
  /** Some reviewer's latest review is not an approval. */
  withdrawn: boolean;
}

const UNDATED =
  "the pull request's events could not be read, so a force-push may have come after it; " +
  "give the job `issues: read`, or approve by comment";

export async function decisionsOn(client: Client, { repository }: WorkflowRun, pull: Pull): Promise<Decisions> {
  const page = { ...repository, per_page: 100 };
  const reviews = await client.paginate(client.rest.pulls.listReviews, { ...page, pull_number: pull.number });
  const comments = await client.paginate(client.rest.issues.listComments, { ...page, issue_number: pull.number });

  const decisive = reviews.filter(({ user, state }) => user && /^(APPROVED|CHANGES_REQUESTED|DISMISSED)$/.test(state));
  const last = [...new Map(decisive.map((review) => [review.user?.login.toLowerCase(), review])).values()];
  const approving = last.filter(({ state }) => state === "APPROVED");
  // An approval is stale after a force-push (GitHub may move it to the new head) or a change of base.
  const events = approving.some(({ commit_id }) => commit_id === pull.head)
    ? await unlessRefused(client.paginate(client.rest.issues.listEvents, { ...page, issue_number: pull.number }))
    : [];
  const rewrites = (events ?? []).filter(({ event }) => /^(head_ref_force_pushed|base_ref_changed)$/.test(event));
  const reviewed = approving.map(({ user, commit_id, submitted_at = "" }): Decision => {
    const stale =
      commit_id !== pull.head ||
      rewrites.some(({ created_at }) => !(Date.parse(created_at) < Date.parse(submitted_at)));
    const undated = events ? undefined : UNDATED;
    const whyInvalid = stale ? "it is of an earlier state of the pull request" : undated;
    return { login: user?.login ?? "", kind: "approve", whyInvalid };
  });

  const commented = comments.flatMap(({ user, body, created_at, updated_at }) => {
    // Anyone with write access can edit anyone's comment.
    const whyInvalid = created_at === updated_at ? undefined : "the comment was edited";
    return user ? commandsIn(body ?? "").map((command) => ({ ...command, login: user.login, whyInvalid })) : [];
  });
  return { all: [...reviewed, ...commented], withdrawn: approving.length < last.length };
}

/** A command stands on a line of its own, and not in a quotation, a code block or a hidden comment. */
export function commandsIn(body: string): Pick<Decision, "kind" | "digest" | "reason">[] {
  let fence: string | undefined;
  return body
    .replace(/<!--.*?(-->|$)|(?<=^|\n) {0,3}<(pre|code|blockquote)\b.*?(<\/\2>|$)/gis, "")
    .split(/\r?\n/)
    .flatMap((line): Pick<Decision, "kind" | "digest" | "reason">[] => {
      // Only a bare fence of the same kind, and at least as long, closes a block.
      const [, marker, info = ""] = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/.exec(line) ?? [];
      if (fence === undefined) fence = marker;
      else if (marker?.startsWith(fence) && info.trim() === "") fence = undefined;
      const [, verb, digest = "", rest = ""] =
        /^ {0,3}\/proviso\s+(approve|override)\s+([0-9a-f]{32})(?!\S)(.*)/.exec(line) ?? [];
      if (fence || !verb) return [];
      const reason = rest.trim();
      // `REASON` is the blank in the line that the summary offers.
      if (verb === "override") return reason && reason !== "REASON" ? [{ kind: "override", digest, reason }] : [];
      return [digest, ...(rest.match(/\b[0-9a-f]{32}\b/g) ?? [])].map((each) => ({ kind: "approve", digest: each }));
    });
}
