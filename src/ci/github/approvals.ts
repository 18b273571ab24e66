// Turns reviews and comments into grants, for those who may give them.
import type { Diagnostic } from "../../base/findings/finding.js";
import type { ApprovalRequest, Grant } from "../../gate/options.js";
import type { People } from "./people.js";
import type { Decision } from "./reviews-and-comments.js";

export interface GrantsAndNotes {
  grants: Grant[];
  /** Why a review or a comment did not count. */
  notes: Diagnostic[];
}

/** Grants each request that some allowed person has approved or overridden. */
export async function grantsFrom(
  requests: ApprovalRequest[],
  decisions: Decision[],
  authors: string[],
  people: People,
): Promise<GrantsAndNotes> {
  const grants: Grant[] = [];
  const notes = new Set<string>();
  for (const request of requests) {
    const { digest, status } = request.obligation;
    const wanted = status === "needs-approval" ? "approve" : "override";
    const relevant = decisions.filter((decision) => decision.kind === wanted && (decision.digest ?? digest) === digest);
    const refused: string[] = [];
    let granted = false;
    for (const decision of relevant) {
      const objection = (await objectionTo(decision, request, authors, people)) ?? decision.whyInvalid;
      if (objection)
        refused.push(
          `the ${decision.digest ? "comment" : "review"} by \`${decision.login}\` does not count: ${objection}`,
        );
      else {
        grants.push({ digest, kind: wanted, by: decision.login, reason: decision.reason });
        granted = true;
        break;
      }
    }
    if (!granted) for (const message of refused) notes.add(message);
  }
  return { grants, notes: [...notes].map((message) => ({ severity: "note", code: "approval-ignored", message })) };
}

/** Why this person may not decide this request, if they may not. */
async function objectionTo(
  { login, kind }: Decision,
  { owners, unowned }: ApprovalRequest,
  authors: string[],
  people: People,
): Promise<string | undefined> {
  const isAuthor = authors.includes(login.toLowerCase());
  if (unowned && kind === "override") return "only an owner overrides, and the base's spec names none";
  const roles = [];
  for (const owner of owners) {
    for (const name of owner.github) if (await people.is(login, name)) roles.push(owner);
  }
  if (!unowned && roles.length === 0) {
    const teams = owners.some(({ github }) => github.some((name) => name.includes("/")));
    return `the base's spec does not name them as an owner of these files${teams ? " (reading a team takes `PROVISO_TEAMS_TOKEN`)" : ""}`;
  }
  if (isAuthor && !roles.some(({ approvesOwn }) => approvesOwn))
    return "it is their own pull request, or one that they asked a bot for";
  // A login that was given up can be taken by anyone, and anyone can review a public repository.
  return (await people.mayWrite(login)) ? undefined : "they have no write access to the repository";
}
