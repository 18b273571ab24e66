// Handles a change that moves a whole project, spec included, to another folder.
//
// The base is moved in the same way, in memory. So the old spec still judges the change, old debt stays old, and the
// spec does not look deleted in one place and new in another.
import type { Finding } from "../base/findings/finding.js";
import { globMatcher } from "../base/text/glob.js";
import { hashOf } from "../base/text/hash.js";
import type { Spec } from "../dsl/spec.js";
import type { Entry, Snapshot } from "../repo/snapshot.js";
import type { Comparison, RootMove } from "./comparison.js";
import { isRoot, rootsAbove } from "./roots.js";

/** Files that belong to the repository rather than to a project's code, and so usually stay at its top. */
const REPOSITORY_FILE = /^(\.|[^/]+\.(md|txt)$|LICEN[CS]E|CODEOWNERS$)/;
const MAX_NAMED_FILES = 5;

export function withRootsMoved(comparison: Comparison): Comparison {
  const { head } = comparison;
  const moves: RootMove[] = [];
  const parents = comparison.parents.map((parent, index) => {
    const found = movesBetween(parent.state, head);
    if (index === 0) moves.push(...found);
    return { ...parent, state: found.reduce(applyMove, parent.state) };
  });
  const { signatures, ownedBy } = comparison;
  const movedLike = (state: Snapshot, target: Snapshot): Snapshot =>
    movesBetween(state, target).reduce(applyMove, state);
  if (moves.length === 0) return { ...comparison, parents };
  return {
    ...comparison,
    parents,
    moves,
    // A signature that was used in the old folder must count as used in the new one too.
    signatures: signatures && { ...signatures, base: movedLike(signatures.base, head) },
    ownedBy: ownedBy && movedLike(ownedBy, head),
  };
}

/** Pairs each root that is gone with a new one: the only new one, or one with an identical spec folder. */
function movesBetween(base: Snapshot, head: Snapshot): RootMove[] {
  const roots = [...new Set(base.differences(head).flatMap(rootsAbove))];
  const gone = roots.filter((prefix) => isRoot(base, prefix) && !isRoot(head, prefix));
  const arrived = roots.filter((prefix) => !isRoot(base, prefix) && isRoot(head, prefix));
  const isOnlyPair = gone.length === 1 && arrived.length === 1;
  return gone.flatMap((from) => {
    const specId = base.at(from).entry("spec")?.id;
    const index = arrived.findIndex((prefix) => isOnlyPair || head.at(prefix).entry("spec")?.id === specId);
    const [to] = index < 0 ? [] : arrived.splice(index, 1);
    if (to === undefined) return [];
    const leftBehind = head
      .at(from)
      .paths()
      .filter((file) => !(to.startsWith(from) && (from + file).startsWith(to)));
    return { from, to, leftBehind };
  });
}

function applyMove(state: Snapshot, { from, to, leftBehind }: RootMove): Snapshot {
  const stays = new Set(leftBehind);
  const files = state
    .at(from)
    .paths()
    .filter((file) => !stays.has(file));
  const edits = new Map<string, Entry | null>(files.map((file) => [from + file, null]));
  for (const file of files) edits.set(to + file, state.entry(from + file) ?? null);
  return state.with(edits);
}

/** Files that stay in the old folder are no longer governed by the spec, so an owner has to approve that. */
export function filesLeftBehind({ from, to, leftBehind }: RootMove, baseSpec: Spec): Finding[] {
  const isNamed = globMatcher(globsIn(baseSpec));
  // Hooks are feedback, and git runs them from the top whichever folder the project is in.
  const lost = leftBehind.filter(
    (file) => !file.startsWith(".husky/") && (!REPOSITORY_FILE.test(file) || isNamed(file)),
  );
  if (lost.length === 0) return [];
  const named = lost.slice(0, MAX_NAMED_FILES).map((file) => `\`${from}${file}\``);
  const more = lost.length > named.length ? ` and ${lost.length - named.length} more` : "";
  return [
    {
      id: "ratchet:moved",
      kind: "ratchet",
      name: "spec",
      status: "needs-approval",
      engine: "fold",
      message: `the spec moved to \`${to}spec\`, and no longer governs ${named.join(", ")}${more}`,
      help: "Move those files along with it, or ask an owner.",
      covers: { before: hashOf(from, baseSpec.id), after: hashOf(to, lost) },
    },
  ];
}

/**
 * Every string in the spec that might be a glob, since a rule can pass any to `matches`. Bare wildcards are left out.
 */
function globsIn({ sources }: Spec): string[] {
  const strings = Object.values(sources).flatMap((text) => text.match(/"[\w.*{][^\s"\\]{0,200}"/g) ?? []);
  return strings.map((quoted) => quoted.slice(1, -1)).filter((glob) => /\w/.test(glob));
}
