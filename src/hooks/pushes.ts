// Reads the refs that git passes to `pre-push` and `pre-receive` on standard input, and works out what to judge.
import { ProvisoError } from "../base/findings/finding.js";
import { readInput } from "../base/platform/stdio.js";
import type { Comparison } from "../gate/comparison.js";
import { comparisonOfPush, type Receiver, type RefUpdate, refuseDeletion } from "../gate/push.js";
import type { Repository } from "../repo/repository.js";

const USUAL_DEFAULTS = ["refs/heads/main", "refs/heads/master"];
const OBJECT_ID = "([0-9a-f]{40}|[0-9a-f]{64})";

function inputRows(hook: string, form: RegExp): string[][] {
  const lines = readInput().toString().split(/\r?\n/).filter(Boolean);
  return lines.map((line) => {
    const fields = form.exec(line)?.slice(1);
    if (fields) return fields;
    throw new ProvisoError(
      "usage",
      `\`${line.slice(0, 200)}\` is not a line that git hands to \`${hook}\``,
      "Let git run this hook, with its standard input intact.",
    );
  });
}

function update(ref = "", from = "", to = ""): RefUpdate {
  const idOrNone = (id: string): string | undefined => (/^0*$/.test(id) ? undefined : id);
  return { ref, from: idOrNone(from), to: idOrNone(to) };
}

/** Several refs often name one commit, which is then judged once. */
function distinct(comparisons: Comparison[]): Comparison[] {
  const keyOf = ({ head, parents, steps, approvals }: Comparison): string =>
    [head.id, approvals, steps?.at(-1)?.id, ...parents.map(({ commit }) => commit?.id)].join();
  return [...new Map(comparisons.map((comparison) => [keyOf(comparison), comparison])).values()];
}

/**
 * The default branches of the other remotes. Their commits were judged there, and are not blamed on a push to a fork.
 */
function upstreamsOf(repo: Repository, remote: string): string[] {
  const patterns = ["HEAD", "main", "master"].map((name) => `refs/remotes/*/${name}`);
  return repo.git
    .lines(["for-each-ref", "--format=%(refname)", ...patterns])
    .filter((ref) => !ref.startsWith(`refs/remotes/${remote}/`));
}

export function prePushComparisons(repo: Repository, given: string | undefined): Comparison[] {
  const { env } = repo.git;
  const rows = inputRows("pre-push", new RegExp(`^.+ ${OBJECT_ID} (\\S+) ${OBJECT_ID}$`));
  const updates = rows.map(([to, ref, from]) => update(ref, from, to));
  // The pre-commit framework reads standard input itself, and hands on one ref.
  const tip = env.PRE_COMMIT_TO_REF ?? env.PRE_COMMIT_LOCAL_BRANCH;
  if (updates.length === 0 && tip) updates.push(update(env.PRE_COMMIT_REMOTE_BRANCH, env.PRE_COMMIT_FROM_REF, tip));

  const remote = given ?? env.PRE_COMMIT_REMOTE_NAME ?? "origin";
  const named = repo.git.lines(["remote"]).includes(remote);
  const head = named ? repo.git.ask(["symbolic-ref", "-q", `refs/remotes/${remote}/HEAD`]) : undefined;
  const defaults = head ? [head.replace(`refs/remotes/${remote}/`, "refs/heads/")] : USUAL_DEFAULTS;
  const upstreams = upstreamsOf(repo, remote);
  // Without the remote's tip, the whole history would look new.
  const isBehind = (name: string): boolean =>
    updates.some(({ ref, from }) => ref === name && from && !repo.findCommit(from));
  const receiver: Receiver = {
    isProtected: (ref) => defaults.includes(ref) && !isBehind(ref),
    known: [named ? `--remotes=${remote}` : "--remotes", ...upstreams],
  };
  const isUpstream = ({ to }: RefUpdate): boolean =>
    to !== undefined && upstreams.some((tip) => repo.isAncestor(to, tip));
  const comparisons = updates.flatMap((each) =>
    isUpstream(each) ? [] : (comparisonOfPush(repo, each, receiver) ?? []),
  );
  return distinct(comparisons.map((comparison) => ({ ...comparison, approvals: "request" })));
}

export function preReceiveComparisons(repo: Repository): Comparison[] {
  const rows = inputRows("pre-receive", new RegExp(`^${OBJECT_ID} ${OBJECT_ID} (\\S+)$`));
  const head = repo.git.ask(["symbolic-ref", "-q", "HEAD"]) ?? "";
  const further = repo.git.ask(["config", "--get-all", "proviso.protectedBranch"])?.split("\n") ?? [];
  // A bare repository's HEAD often names a branch that nobody ever pushes.
  const guarded = [
    head,
    ...(repo.findCommit(head) ? [] : USUAL_DEFAULTS),
    ...further.map((name) => `refs/heads/${name}`),
  ];
  const receiver: Receiver = { isProtected: (ref) => guarded.includes(ref), known: ["--branches"] };
  const comparisons = rows.flatMap(([from, to, ref]): Comparison[] => {
    const each = update(ref, from, to);
    refuseDeletion(each, receiver);
    const comparison = comparisonOfPush(repo, each, receiver);
    if (!comparison) return [];
    // No tests are run here. They are the pusher's code, and would run with the right to rewrite this very hook.
    const approvals = receiver.isProtected(each.ref) ? "require" : "request";
    return [{ ...comparison, approvals, evidence: "none", actor: comparison.steps?.at(-1)?.author ?? "unknown" }];
  });
  return distinct(comparisons);
}
