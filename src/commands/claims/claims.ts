// `proviso claim`, `release` and `next`. An agent claims a feature by taking a lease on it, which expires unless it is
// renewed. Two actors cannot hold leases whose files overlap.

import { ProvisoError } from "../../base/findings/finding.js";
import { closest } from "../../base/text/suggest.js";
import type { Feature, Spec } from "../../dsl/spec.js";
import { parseDuration } from "../../gate/ledger/duration.js";
import { isLive, type Lease, type LeaseScope, sharedPath } from "../../gate/ledger/lease.js";
import { withLeases } from "../../gate/ledger/leases.js";
import { openProject, type Project } from "../../gate/project.js";
import type { Session } from "../../gate/session.js";

const MAX_LEASE = "7d";

export interface ClaimOptions {
  /** Share the claims with every clone of this remote. */
  remote?: string;
  /** By default `PROVISO_ACTOR`, else the author's address. */
  actor?: string;
}

/** Another actor's lease that is in the way. If it is on another feature, `path` is a file that both features cover. */
export interface Obstacle {
  feature: string;
  actor: string;
  until: string;
  path?: string;
}

export type ClaimResult =
  | { claimed: true; feature: string; actor: string; until: string; code: string[]; tests: string[] }
  | { claimed: false; feature: string; heldBy: Obstacle };

export interface ReleaseResult {
  released: string[];
  heldBy?: Obstacle;
}

export interface OpenFeature {
  name: string;
  title?: string;
  code: string[];
  tests: string[];
  delivers: { id: string; text: string }[];
}

export interface NextResult {
  free: OpenFeature[];
  mine: { feature: string; until: string }[];
  taken: { name: string; heldBy: Obstacle }[];
  /** Open features whose `after` names some that are not delivered yet. */
  waiting: { name: string; for: string[] }[];
}

export function featureNamed({ features }: Spec, name: string): Feature {
  const found = features.find((feature) => feature.name === name);
  if (found) return found;
  const near = closest(
    name,
    features.map((feature) => feature.name),
  );
  const help = `${near ? `Did you mean \`${near}\`? ` : ""}\`proviso next\` lists the open features.`;
  throw new ProvisoError("unknown-feature", `the spec has no feature \`${name}\``, help);
}

function scopeOf({ state }: Project, { name, code, tests }: Feature): LeaseScope {
  return { feature: name, root: state.prefix, code, tests };
}

function obstacleTo({ state }: Project, scope: LeaseScope, actor: string, leases: Lease[]): Obstacle | undefined {
  for (const lease of leases.filter((held) => held.actor !== actor && isLive(held, Date.now()))) {
    const same = lease.feature === scope.feature && lease.root === scope.root;
    const path = same ? undefined : sharedPath(scope, lease, () => state.at("").paths());
    if (same || path !== undefined) return { feature: lease.feature, actor: lease.actor, until: lease.until, path };
  }
  return undefined;
}

/** Claiming again renews the lease. */
export async function claimIn(
  session: Session,
  name: string,
  options: ClaimOptions & { for?: string } = {},
): Promise<ClaimResult> {
  const length = parseDuration(options.for ?? "30m");
  if (length === 0 || length > parseDuration(MAX_LEASE))
    throw new ProvisoError("usage", `a claim lasts from 1s to ${MAX_LEASE}`, "Claim it again to renew it.");
  const project = await openProject(session);
  const scope = scopeOf(project, featureNamed(project.spec, name));
  const actor = options.actor ?? session.repo.actor();
  return withLeases<ClaimResult>(session.repo, options.remote, (leases) => {
    const heldBy = obstacleTo(project, scope, actor, leases);
    if (heldBy) return { result: { claimed: false, feature: name, heldBy } };
    const until = new Date(Date.now() + length).toISOString();
    const { code, tests } = scope;
    return {
      result: { claimed: true, feature: name, actor, until, code, tests },
      put: { format: 1, ...scope, actor, until },
    };
  });
}

/**
 * Releases one feature, or with no name every lease of the actor. It works even if the spec is invalid or has lost the
 * feature.
 */
export async function releaseIn(
  session: Session,
  name: string | undefined,
  options: ClaimOptions = {},
): Promise<ReleaseResult> {
  const actor = options.actor ?? session.repo.actor();
  const released: string[] = [];
  for (;;) {
    const step = withLeases<{ own?: Lease; other?: Lease }>(session.repo, options.remote, (leases) => {
      const named = leases.filter(({ feature }) => (name ?? feature) === feature && !released.includes(feature));
      const own = named.find((lease) => lease.actor === actor);
      if (own?.shared && options.remote === undefined && isLive(own, Date.now()))
        throw new ProvisoError(
          "usage",
          `\`${own.feature}\` was claimed on a remote`,
          "Release it with the same `--remote`.",
        );
      return { result: { own, other: named.find((lease) => isLive(lease, Date.now())) }, remove: own };
    });
    if (step.own) released.push(step.own.feature);
    else if (name === undefined || released.length > 0) return { released };
    else if (step.other)
      return { released, heldBy: { feature: name, actor: step.other.actor, until: step.other.until } };
    else {
      featureNamed((await openProject(session)).spec, name);
      return { released };
    }
  }
}

export async function nextIn(session: Session, options: ClaimOptions = {}): Promise<NextResult> {
  const project = await openProject(session);
  const actor = options.actor ?? session.repo.actor();
  const leases = withLeases(session.repo, options.remote, (result) => ({ result }));
  const texts = new Map(project.spec.requirements.map(({ name, text }) => [name, text]));
  const next: NextResult = { free: [], mine: [], taken: [], waiting: [] };
  const open = project.spec.features.filter(({ status }) => status === "open");
  for (const feature of open) {
    const { name, title, code, tests, delivers, after = [] } = feature;
    const awaited = after.filter((other) => open.some((each) => each.name === other));
    const heldBy = obstacleTo(project, scopeOf(project, feature), actor, leases);
    const own = leases.find(
      (lease) => lease.feature === name && lease.root === project.state.prefix && isLive(lease, Date.now()),
    );
    if (heldBy) next.taken.push({ name, heldBy });
    else if (own) next.mine.push({ feature: name, until: own.until });
    else if (awaited.length > 0) next.waiting.push({ name, for: awaited });
    else
      next.free.push({ name, title, code, tests, delivers: delivers.map((id) => ({ id, text: texts.get(id) ?? "" })) });
  }
  return next;
}
