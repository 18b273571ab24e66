// Who is heard on a pull request: the real Octokit against the stand-in, in this process.
import { expect, test } from "vitest";
import { grantsFrom } from "../../../src/ci/github/approvals.js";
import { connect } from "../../../src/ci/github/client.js";
import { People } from "../../../src/ci/github/people.js";
import { decisionsOn } from "../../../src/ci/github/reviews-and-comments.js";
import { readRun } from "../../../src/ci/github/run.js";
import { readPull } from "../../../src/ci/github/subject.js";
import { specOf } from "../../support/spec.js";
import { TEAMS_TOKEN, TOKEN } from "./stand-in.js";
import { OWNER, pullRequest } from "./support.js";

const DIGEST = "0123456789abcdef".repeat(2);
const APPROVE = `/proviso approve ${DIGEST}`;
const OVERRIDE = `/proviso override ${DIGEST}`;
const TEAM = 'owner core { github "@acme/core" }';
const LATER = "2026-01-02T00:00:00Z";

type Pull = Awaited<ReturnType<typeof pullRequest>>;
type Case = [
  granted: boolean,
  arrange: (pull: Pull) => unknown,
  more?: { owners?: string; status?: string; env?: object },
];
const refuted = { status: "refuted" };

test.each(
  Object.entries<Case>({
    "an owner's review": [true, ({ review }) => review("ada")],
    "a login in another case": [true, ({ review }) => review("ada"), { owners: 'owner ada { github "Ada" }' }],
    "another writer's review": [false, ({ review }) => review("bob")],
    "an owner without write access": [false, ({ review, github }) => [review("ada"), github.writers.shift()]],
    "a review of an earlier head": [false, ({ review, base }) => review("ada", "APPROVED", { commit_id: base })],
    "a review without a commit": [false, ({ review }) => review("ada", "APPROVED", { commit_id: null })],
    "a review moved by a force-push": [
      false,
      ({ review, github }) => [
        review("ada"),
        github.events.push({ event: "head_ref_force_pushed", created_at: LATER }),
      ],
    ],
    "a review after a force-push": [
      true,
      ({ review, github }) => [
        review("ada"),
        github.events.push({ event: "head_ref_force_pushed", created_at: "2025-01-01T00:00:00Z" }),
      ],
    ],
    "a review, where force-pushes cannot be read": [
      false,
      ({ review, github }) => [
        review("ada"),
        Object.assign(github.faults, { "issues/list-events": [{ status: 403 }] }),
      ],
    ],
    "a review taken back": [false, ({ review }) => [review("ada"), review("ada", "CHANGES_REQUESTED")]],
    "a review and then a remark": [true, ({ review }) => [review("ada"), review("ada", "COMMENTED")]],
    "a review taken back on a later page": [
      false,
      ({ review }) => [
        review("ada"),
        ...Array.from({ length: 150 }, () => review("bob", "COMMENTED")),
        review("ada", "DISMISSED"),
      ],
    ],
    "deleted users": [false, ({ review, comment }) => [review(null), comment(null, APPROVE)]],
    "an owner's comment, on a later page": [
      true,
      ({ comment }) => [...Array.from({ length: 250 }, () => comment("bob", "+1")), comment("ada", APPROVE)],
    ],
    "another digest": [false, ({ comment }) => comment("ada", APPROVE.replace("0123", "3210"))],
    "a comment that was edited": [false, ({ comment }) => comment("ada", APPROVE, { updated_at: LATER })],
    "a command that is only shown": [
      false,
      ({ comment }) =>
        comment("ada", `> ${APPROVE}\n\`\`\`\n${APPROVE}\n\`\`\`\n<!--\n${APPROVE}\n-->\nNever say ${APPROVE}`),
    ],
    "a summary that is pasted into a block": [
      false,
      ({ comment }) =>
        comment("ada", ["````", "```", APPROVE, "~~~~", APPROVE, "````", "<pre>", APPROVE, "</pre>"].join("\n")),
    ],
    "a command after a block": [true, ({ comment }) => comment("ada", `~~~\n\`\`\`\n~~~\n${APPROVE}`)],
    "one's own pull request": [
      false,
      ({ comment }) => comment("agent", APPROVE),
      { owners: 'owner a { github "agent" }' },
    ],
    "one's own, where that is allowed": [
      true,
      ({ comment }) => comment("agent", APPROVE),
      { owners: 'owner a { github "agent"  approves own }' },
    ],
    "a team's member": [
      true,
      ({ review }) => review("ada"),
      { owners: TEAM, env: { PROVISO_TEAMS_TOKEN: TEAMS_TOKEN } },
    ],
    "a writer outside the team": [
      false,
      ({ review }) => review("bob"),
      { owners: TEAM, env: { PROVISO_TEAMS_TOKEN: TEAMS_TOKEN } },
    ],
    "a team that cannot be read": [false, ({ review }) => review("ada"), { owners: TEAM }],
    "with no owner, another writer": [true, ({ review }) => review("bob"), { owners: "" }],
    "with no owner, a stranger": [false, ({ review }) => review("eve"), { owners: "" }],
    "with no owner, the author": [false, ({ comment }) => comment("agent", APPROVE), { owners: "" }],
    "an override": [true, ({ comment }) => comment("ada", `${OVERRIDE} the site is down`), refuted],
    "an override without a reason": [
      false,
      ({ comment }) => comment("ada", `${OVERRIDE}\n${OVERRIDE} REASON`),
      refuted,
    ],
    "an override with no owner": [
      false,
      ({ comment }) => comment("bob", `${OVERRIDE} urgent`),
      { ...refuted, owners: "" },
    ],
    "a review or an approval of what is refuted": [
      false,
      ({ review, comment }) => [review("ada"), comment("ada", APPROVE)],
      refuted,
    ],
  }),
)("%s", async (_, [granted, arrange, { owners: text = OWNER, status = "needs-approval", env = {} } = {}]) => {
  const pull = await pullRequest({});
  pull.github.teams["acme/core"] = ["ada"];
  arrange(pull);
  const run = readRun({ ...pull.environment("pull_request_target"), ...env });
  const client = connect(run, TOKEN);
  const { all } = await decisionsOn(client, run, await readPull(client, run, 7));
  const { owners } = specOf(text);
  const petition = { obligation: { digest: DIGEST, status }, owners, unowned: owners.length === 0 };
  const { grants } = await grantsFrom([petition], all, "agent", new People(client, run));
  expect(grants.map(({ digest }) => digest)).toEqual(granted ? [DIGEST] : []);
  expect(pull.github.invalid).toEqual([]);
});
