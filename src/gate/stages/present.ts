// Turns findings into the obligations of the report. Paths become relative to the repository's top instead of the
// project root, and failures get an excerpt of their source line.

import path from "node:path";
import type { Diagnostic, Location } from "../../base/findings/finding.js";
import type { Obligation } from "../../base/findings/report.js";
import { splitLines } from "../../base/text/decode.js";
import { holdsSecret, isSecretFile } from "../../base/text/secrets.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Judged } from "../verdict/judged.js";

const MAX_EXCERPTED_FILE_BYTES = 4 << 20;
const MAX_EXCERPT_LENGTH = 400;

function fromTop(location: Location | undefined, prefix: string): Location | undefined {
  if (!location || prefix === "" || location.file.startsWith("proviso:")) return location;
  return { ...location, file: path.posix.join(prefix, location.file) };
}

export function inRepository(diagnostic: Diagnostic, prefix: string): Diagnostic {
  return { ...diagnostic, location: fromTop(diagnostic.location, prefix) };
}

/** No obligation quotes a file in which a secret was found, since it might point at the secret's very line. */
export function presentAll(items: Judged[], head: Snapshot): Obligation[] {
  const obligations = items.map((item) => present(item, head));
  const withSecrets = new Set(obligations.flatMap(({ secret, location }) => (secret && location ? location.file : [])));
  return obligations.map((obligation) =>
    withSecrets.has(obligation.location?.file ?? "") ? { ...obligation, excerpt: undefined } : obligation,
  );
}

export function present(item: Judged, head: Snapshot): Obligation {
  const {
    id,
    kind,
    name,
    status,
    engine,
    cached = false,
    debt: _debt,
    alsoIn: _alsoIn,
    covers: _covers,
    transient: _transient,
    note: _note,
    ...rest
  } = item.finding;
  const { location, declaredAt, warning } = rest;
  const { prefix } = head;
  return {
    id,
    kind,
    name,
    status,
    blocking: item.blocking,
    engine,
    cached,
    ...rest,
    location: fromTop(location, prefix),
    declaredAt: fromTop(declaredAt, prefix),
    path: rest.path?.map((step) => ({ ...step, location: fromTop(step.location, prefix) as Location })),
    digest: item.digest,
    sealed: item.sealed || undefined,
    approvedBy: item.approvedBy,
    excerpt: location && (item.blocking || warning) ? excerpt(item.state ?? head, location) : undefined,
    root: prefix === "" ? undefined : prefix.slice(0, -1),
    commit: item.commit,
  };
}

/** The last file that was quoted. Findings of one file come together, so each file is read only once. */
let lastRead: { id: string; lines: string[] } | undefined;

function excerpt(state: Snapshot, { file, line }: Location): string | undefined {
  if (isSecretFile(file)) return undefined;
  const entry = state.entry(file);
  if (entry?.kind !== "file") return undefined;
  if (lastRead?.id !== entry.id) {
    const isTooLarge = (state.size(file) ?? 0) > MAX_EXCERPTED_FILE_BYTES;
    lastRead = { id: entry.id, lines: isTooLarge ? [] : splitLines(state.text(file) ?? "") };
  }
  const text = lastRead.lines[line - 1];
  return text === undefined || text.includes("\0") || holdsSecret(text) ? undefined : text.slice(0, MAX_EXCERPT_LENGTH);
}
