// Summarises the ledger: which declarations block most often, and each actor's trust tier.
import type { Kind } from "../../base/findings/finding.js";
import type { LedgerEntry, Tier } from "./entry.js";

/** A tier depends on this many of the actor's latest attempts. */
const WINDOW = 20;
const MIN_ATTEMPTS_TO_RESTRICT = 5;

export interface HotSpot {
  kind: Kind;
  name: string;
  /** Verdicts that it blocked. */
  blocks: number;
  byActor: Record<string, number>;
  /** The mean count of tries, the first refusal and the success included, until it stopped blocking an actor. */
  tries?: number;
}

export interface LedgerSummary {
  entries: number;
  blocked: number;
  hotSpots: HotSpot[];
  actors: { actor: string; tier: Tier; attempts: number; blocked: number }[];
}

/** An actor's verdicts, with the two hooks of one commit counted once. */
function attemptsOf(entries: LedgerEntry[], actor: string): LedgerEntry[] {
  const own = entries.filter((entry) => entry.actor === actor && entry.verdict !== "error");
  return own.filter((entry, index) => {
    const next = own[index + 1];
    const continued = next?.hook === "commit-msg" && next.changes[0]?.head === entry.changes[0]?.head;
    return !(continued && entry.hook.endsWith("-commit") && entry.verdict === "pass");
  });
}

export function tierFor(attempts: number, blocked: number): Tier {
  if (attempts >= MIN_ATTEMPTS_TO_RESTRICT && blocked * 2 > attempts) return "restricted";
  return attempts >= WINDOW && blocked <= 1 ? "trusted" : "standard";
}

export function tierOf(entries: LedgerEntry[], actor: string): Tier {
  const window = attemptsOf(entries, actor).slice(-WINDOW);
  return tierFor(window.length, window.filter(isBlocked).length);
}

function isBlocked({ verdict }: LedgerEntry): boolean {
  return verdict === "blocked";
}

export function summarise(entries: LedgerEntry[]): LedgerSummary {
  const spots = new Map<string, { kind: Kind; name: string; actors: Map<string, number>; fixes: number[] }>();
  const actors = [...new Set(entries.map(({ actor }) => actor))].map((actor) => {
    const attempts = attemptsOf(entries, actor);
    // For each declaration that is blocking the actor, how many attempts in a row it has blocked.
    const streaks = new Map<string, number>();
    for (const { findings } of attempts) {
      const blocking = new Map(
        findings.filter((item) => item.blocking).map((item) => [`${item.kind} ${item.name}`, item]),
      );
      for (const [key, refusals] of streaks) {
        if (blocking.has(key)) continue;
        spots.get(key)?.fixes.push(refusals + 1);
        streaks.delete(key);
      }
      for (const [key, { kind, name }] of blocking) {
        const spot = spots.get(key) ?? { kind, name, actors: new Map(), fixes: [] };
        spots.set(key, spot);
        spot.actors.set(actor, (spot.actors.get(actor) ?? 0) + 1);
        streaks.set(key, (streaks.get(key) ?? 0) + 1);
      }
    }
    return {
      actor,
      tier: tierOf(entries, actor),
      attempts: attempts.length,
      blocked: attempts.filter(isBlocked).length,
    };
  });
  const sum = (counts: Iterable<number>): number => [...counts].reduce((total, count) => total + count, 0);
  const hotSpots = [...spots.values()].map(({ kind, name, actors: byActor, fixes }) => ({
    kind,
    name,
    blocks: sum(byActor.values()),
    byActor: Object.fromEntries([...byActor].sort((a, b) => b[1] - a[1])),
    tries: fixes.length > 0 ? Math.round((10 * sum(fixes)) / fixes.length) / 10 : undefined,
  }));
  return {
    entries: entries.length,
    blocked: entries.filter(isBlocked).length,
    hotSpots: hotSpots.sort((a, b) => b.blocks - a.blocks),
    actors: actors.sort((a, b) => b.attempts - a.attempts),
  };
}
