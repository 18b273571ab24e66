// A table of the events that start a workflow, with who can cause each and whose text it carries.

/** A part of an event's payload that has one author. */
export type Subject =
  | "issue"
  | "pull_request"
  | "discussion"
  | "comment"
  | "review"
  | "answer"
  | "commits"
  | "head_commit"
  | "merge_group"
  | "workflow_run"
  | "check_suite"
  | "check_run"
  | "commit"
  | "pages"
  | "forkee";

export interface Trigger {
  /** What the event is about; an outsider who causes the event wrote it. */
  about: Subject[];
  /** What else the payload holds, which someone else may have written. */
  within?: Subject[];
  /** The activity types that an outsider can cause; `""` stands for an event without types. */
  byOutsider: string[];
  /** Those by which a member's routine work brings an outsider's text in; `"*"` stands for any type. */
  byMember: string[];
  /** The types that run a workflow which names none; by default, all. */
  defaults?: string[];
  /** For a fork, the run has no secrets and a token that only reads. */
  confinesForks?: boolean;
  /** The member's act is a decision about the outsider's text, so handing it to an agent is intended. */
  deliberate?: boolean;
  /** A clock or an app causes it, so nobody has decided anything, and the actor may be any account. */
  unattended?: boolean;
  /** It has inputs, which may name an outsider's issue or pull request. */
  dispatched?: boolean;
}

const TRIAGE = ["labeled", "unlabeled", "assigned", "unassigned", "closed", "locked", "unlocked"];
const PLANNING = ["milestoned", "demilestoned", "pinned", "unpinned", "transferred", "deleted", "typed", "untyped"];
const COMMENTING = { byOutsider: ["created", "edited", "deleted"], byMember: ["created", "edited", "deleted"] };
const PULL_REQUEST: Trigger = {
  about: ["pull_request"],
  byOutsider: [
    ...["opened", "synchronize", "reopened", "edited", "closed"],
    ...["ready_for_review", "converted_to_draft", "review_requested"],
  ],
  byMember: [
    ...TRIAGE,
    ...["milestoned", "demilestoned", "enqueued", "dequeued"],
    ...["review_request_removed", "auto_merge_enabled", "auto_merge_disabled"],
  ],
  defaults: ["opened", "synchronize", "reopened"],
  deliberate: true,
};

/** An event that is not listed carries nothing of an outsider's, though its run can fetch some. */
export const OTHER_TRIGGER: Trigger = { about: [], byOutsider: [], byMember: ["*"] };
const DISPATCH: Trigger = { ...OTHER_TRIGGER, deliberate: true, dispatched: true };
const unattended = (...about: Subject[]): Trigger => ({ ...OTHER_TRIGGER, about, unattended: true });

export const TRIGGERS: ReadonlyMap<string, Trigger> = new Map<string, Trigger>(
  Object.entries({
    issues: {
      about: ["issue"],
      byOutsider: ["opened", "edited", "closed", "reopened"],
      byMember: [...TRIAGE, ...PLANNING],
      deliberate: true,
    },
    issue_comment: { about: ["comment"], within: ["issue"], ...COMMENTING },
    discussion: {
      about: ["discussion"],
      within: ["answer"],
      byOutsider: ["created", "edited", "answered", "unanswered", "category_changed"],
      byMember: [...TRIAGE, ...PLANNING],
      deliberate: true,
    },
    discussion_comment: { about: ["comment"], within: ["discussion"], ...COMMENTING },
    pull_request: { ...PULL_REQUEST, confinesForks: true },
    pull_request_target: PULL_REQUEST,
    pull_request_review: {
      about: ["review"],
      within: ["pull_request"],
      byOutsider: ["submitted", "edited"],
      byMember: ["submitted", "edited", "dismissed"],
      confinesForks: true,
    },
    pull_request_review_comment: { about: ["comment"], within: ["pull_request"], ...COMMENTING, confinesForks: true },
    push: { about: [], within: ["commits", "head_commit"], byOutsider: [], byMember: [""] },
    merge_group: { about: [], within: ["merge_group"], byOutsider: [], byMember: ["checks_requested"] },
    gollum: { about: ["pages"], byOutsider: [""], byMember: [] },
    fork: { about: ["forkee"], byOutsider: [""], byMember: [] },
    check_suite: unattended("check_suite"),
    check_run: unattended("check_run"),
    status: unattended("commit"),
    schedule: unattended(),
    workflow_dispatch: DISPATCH,
    repository_dispatch: DISPATCH,
    // It is judged with each of its callers.
    workflow_call: { about: [], byOutsider: [], byMember: [] },
  }),
);

/** Every event that GitHub has. */
export const EVENTS: ReadonlySet<string> = new Set([
  ...TRIGGERS.keys(),
  ...`branch_protection_rule create delete deployment deployment_status image_version label milestone page_build project
    project_card project_column public registry_package release watch workflow_run`.split(/\s+/),
]);

export const OUTSIDER_ASSOCIATIONS: string[] = ["NONE", "CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "FIRST_TIMER"];
export const MEMBER_ASSOCIATIONS: string[] = ["MEMBER", "OWNER", "COLLABORATOR"];
