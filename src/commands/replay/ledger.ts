// `proviso ledger`: reads, verifies and prunes the ledger.
import { ProvisoError } from "../../base/findings/finding.js";
import { parseDuration } from "../../gate/ledger/duration.js";
import type { LedgerEntry } from "../../gate/ledger/entry.js";
import { Ledger } from "../../gate/ledger/log.js";
import { dropRefused } from "../../gate/ledger/refused.js";
import { type LedgerSummary, summarise } from "../../gate/ledger/summary.js";
import { breaksIn } from "../../gate/ledger/verify.js";
import type { Session } from "../../gate/session.js";
import { currentTier } from "../../gate/stages/author.js";

export interface LedgerView extends LedgerSummary {
  /** Oldest first. */
  latest: LedgerEntry[];
}

export function readLedger({ repo }: Session, latest = 10): LedgerView {
  const entries = new Ledger(repo.commonDir).entries();
  const summary = summarise(entries);
  const actors = summary.actors.map((row) => ({ ...row, tier: currentTier(repo, row.actor) }));
  return { ...summary, actors, latest: entries.slice(Math.max(0, entries.length - latest)) };
}

export function verifyLedger({ repo }: Session): { entries: number; breaks: string[] } {
  const ledger = new Ledger(repo.commonDir);
  // The recorded ends are read first. Otherwise an entry appended in between would look like a missing one.
  const ends = ledger.ends();
  const lines = ledger.lines();
  return { entries: lines.length, breaks: breaksIn(lines, ends) };
}

/** Drops the entries older than `retention`. A broken ledger is refused, since rewriting it would hide the break. */
export function pruneLedger(session: Session, retention: string): { dropped: number; kept: number } {
  const ledger = new Ledger(session.repo.commonDir);
  const before = Date.now() - parseDuration(retention);
  return ledger.locked(() => {
    const { entries, breaks } = verifyLedger(session);
    if (breaks.length > 0) {
      const help = `Look into it with \`proviso ledger --verify\`. To start anew, move \`${ledger.folder}\` away.`;
      throw new ProvisoError("broken-ledger", `the ledger is broken: ${breaks[0]}`, help);
    }
    const kept = ledger.dropBefore(before);
    dropRefused(
      ledger,
      kept.flatMap(({ changes }) => changes),
    );
    return { dropped: entries - kept.length, kept: kept.length };
  });
}

/** By number, by the start of its hash, or `last`. */
export function findEntry({ repo }: Session, name: string): LedgerEntry {
  const entries = new Ledger(repo.commonDir).entries();
  const found =
    name === "last"
      ? entries.findLast(({ changes }) => changes.length > 0)
      : (entries.find(({ number }) => String(number) === name) ??
        entries.findLast(({ hash }) => name.length >= 6 && hash.startsWith(name)));
  if (found) return found;
  const help = "`proviso ledger` lists the latest entries. Name one by its number or hash, or write `last`.";
  throw new ProvisoError("unknown-entry", `the ledger has no entry \`${name}\``, help);
}
