// Stores leases in git: `refs/proviso/claims/FEATURE` points to a commit whose message is the lease.
//
// Leases on different features can conflict, so updating one ref per feature is not enough. Every claim also does a
// compare-and-swap on one shared ref, in the same transaction. If two actors claim at once, one of them fails and has
// to look at the leases again.

import fs from "node:fs";
import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { sleep } from "../../base/platform/lock.js";
import { causeOf, type GitResult, withoutCredentials } from "../../repo/git.js";
import type { Repository } from "../../repo/repository.js";
import { type Lease, type LeaseScope, parseLease } from "./lease.js";

const CLAIMS = "refs/proviso/claims/";
const SHARED_REF = "refs/proviso/turn";
const MAX_ATTEMPTS = 40;
/** Git holds a ref's lock for milliseconds; an older one was left by a process that was killed. */
const ABANDONED_LOCK_MS = 2000;

type Refs = Map<string, string>;

/** What to do, given the leases as they stand: write one, remove one, or neither. */
export interface LeaseUpdate<T> {
  result: T;
  put?: Lease;
  remove?: Lease;
}

function refOf({ root, feature }: LeaseScope): string {
  return CLAIMS + (root + feature).replace(/[^\w-]/gu, (character) => `%${Buffer.from(character).toString("hex")}`);
}

function refsIn(listing: string): Refs {
  const rows = listing.split("\n").filter(Boolean);
  return new Map(rows.map((row) => row.split(/\s/).reverse() as [string, string]));
}

function localRefs(repo: Repository): Refs {
  // The shared ref is read first. A claim made between the two reads then makes our swap fail, as it should.
  const sharedRef = repo.findCommit(SHARED_REF)?.id;
  const refs = refsIn(repo.git.run(["for-each-ref", "--format=%(objectname) %(refname)", CLAIMS]));
  return sharedRef ? refs.set(SHARED_REF, sharedRef) : refs;
}

function leaseAt(repo: Repository, id: string | undefined): Lease | undefined {
  return parseLease((id && repo.findCommit(id)?.message) ?? "");
}

function leasesIn(repo: Repository, refs: Refs): Lease[] {
  return [...refs].flatMap(([ref, id]) => (ref.startsWith(CLAIMS) ? (leaseAt(repo, id) ?? []) : []));
}

/** All leases, expired ones included. If nobody has ever claimed anything, this costs one look-up. */
export function readLeases(repo: Repository): Lease[] {
  return repo.findCommit(SHARED_REF) ? leasesIn(repo, localRefs(repo)) : [];
}

/** The remote's lease refs, with their commits fetched. Undefined if they changed during the fetch. */
function remoteRefs(repo: Repository, remote: string): Refs | undefined {
  const listed = repo.git.attempt(["ls-remote", "--end-of-options", remote, "refs/proviso/*"]);
  if (listed.status !== 0) throw unreachable(remote, listed);
  const refs = refsIn(listed.stdout);
  const unfetched = (): string[] => [...refs].flatMap(([ref, id]) => (repo.findCommit(id) ? [] : ref));
  const wanted = unfetched();
  const quiet = [
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--no-recurse-submodules",
    "--refmap=",
  ];
  if (wanted.length > 0) repo.git.attempt(["fetch", ...quiet, "--end-of-options", remote, ...wanted]);
  return unfetched().length === 0 ? refs : undefined;
}

function unreachable(remote: string, { stderr }: GitResult): ProvisoError {
  const help = "Check `git remote -v`, and that you may push `refs/proviso/*` there.";
  return new ProvisoError(
    "no-remote",
    `the claims on \`${withoutCredentials(remote)}\` are out of reach: ${causeOf(stderr)}`,
    help,
  );
}

/** Copies the remote's leases to local refs, where hooks see them without the network. */
function mirror(repo: Repository, refs: Refs): void {
  const gone = [...localRefs(repo)].filter(
    ([ref, id]) => ref !== SHARED_REF && !refs.has(ref) && leaseAt(repo, id)?.shared,
  );
  const commands = [
    ...[...refs].map(([ref, id]) => `update ${ref} ${id}\n`),
    ...gone.map(([ref]) => `delete ${ref}\n`),
  ];
  repo.git.attempt(["-c", "core.filesRefLockTimeout=1000", "update-ref", "--stdin"], { input: commands.join("") });
}

function store(repo: Repository, lease: Lease): string {
  const tree = repo.git.run(["hash-object", "-w", "-t", "tree", "--stdin"], { input: "" }).trim();
  return repo.storeCommit(tree, [], JSON.stringify(lease));
}

function compareAndSwap(
  repo: Repository,
  remote: string | undefined,
  seen: Refs,
  next: [string, string | undefined][],
): GitResult {
  if (remote === undefined) {
    const commands = next.map(([ref, id]) => {
      if (id === undefined) return `delete ${ref} ${seen.get(ref)}\n`;
      return seen.has(ref) ? `update ${ref} ${id} ${seen.get(ref)}\n` : `create ${ref} ${id}\n`;
    });
    return repo.git.attempt(["update-ref", "--stdin"], { input: commands.join("") });
  }
  const conditions = next.map(([ref]) => `--force-with-lease=${ref}:${seen.get(ref) ?? ""}`);
  // No code is pushed, so the project's own pre-push checks have nothing to say.
  const flags = ["--quiet", "--atomic", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", ...conditions];
  return repo.git.attempt([
    "push",
    ...flags,
    "--end-of-options",
    remote,
    ...next.map(([ref, id]) => `${id ?? ""}:${ref}`),
  ]);
}

function clearAbandonedLocks(repo: Repository, refs: string[]): void {
  for (const ref of refs) {
    const lock = path.join(repo.commonDir, `${ref}.lock`);
    const made = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (made !== undefined && Date.now() - made > ABANDONED_LOCK_MS) fs.rmSync(lock, { force: true });
  }
}

/** Calls `decide` on the current leases and applies its update atomically. It retries if someone else was quicker. */
export function withLeases<T>(
  repo: Repository,
  remote: string | undefined,
  decide: (leases: Lease[]) => LeaseUpdate<T>,
): T {
  let failure: GitResult = { status: 1, stdout: "", stderr: "they kept changing" };
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (attempt > 0) sleep(Math.random() * 20 * Math.min(attempt, 10));
    const seen = remote === undefined ? localRefs(repo) : remoteRefs(repo, remote);
    if (!seen) continue;
    const localOnly = remote === undefined ? [] : readLeases(repo).filter(({ shared }) => !shared);
    const { result, put, remove } = decide([...leasesIn(repo, seen), ...localOnly]);
    if ((put ?? remove) && repo.scratchObjects) {
      const help = "In a sandbox, use the MCP server's `claim` and `release` tools, which run outside it.";
      throw new ProvisoError("system-error", "claims cannot be changed, since the git directory is read-only", help);
    }
    const id = put && store(repo, { ...put, shared: remote === undefined ? undefined : true });
    const next: [string, string | undefined][] = [];
    if (put) next.push([refOf(put), id], [SHARED_REF, id]);
    if (remove && seen.has(refOf(remove))) next.push([refOf(remove), undefined]);
    else if (remove) repo.git.attempt(["update-ref", "-d", refOf(remove)]);
    const swapped = next.length > 0 ? compareAndSwap(repo, remote, seen, next) : undefined;
    if (swapped && swapped.status !== 0) {
      failure = swapped;
      if (/hook declined|permission|denied|deny|not support/i.test(swapped.stderr)) break;
      clearAbandonedLocks(
        repo,
        next.map(([ref]) => ref),
      );
      continue;
    }
    for (const [ref, newId] of next) {
      if (newId === undefined) seen.delete(ref);
      else seen.set(ref, newId);
    }
    if (remote !== undefined) mirror(repo, seen);
    return result;
  }
  throw unreachable(remote ?? "this repository", failure);
}
