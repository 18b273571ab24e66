// Adds to each failure what an owner needs to decide on it: its digest, whether it is sealed, and which files it
// concerns. An approval names the digest, so it stops counting once the failure or its code changes.

import type { Finding, Kind } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import { type Contract, type Declared, declarationsOf, type Spec, type Waiver } from "../../dsl/spec.js";
import type { Change } from "../../repo/change.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { fails, type Judged } from "./judged.js";

export interface Circumstances {
  head: Snapshot;
  spec: Spec;
  diff?: { base: Snapshot; baseSpec: Spec; change: Change };
}

const DIGEST_LENGTH = 32;
/** Findings of these kinds depend only on the file that they point at. A proof or a test run may depend on any file. */
const ABOUT_ONE_FILE: Kind[] = ["import", "rule", "pipeline"];

function byKey(spec: Spec | undefined): Map<string, Declared> {
  return new Map((spec ? declarationsOf(spec) : []).map((declaration) => [declaration.key, declaration]));
}

export function identify(items: Judged[], { head, spec, diff }: Circumstances): Judged[] {
  const now = byKey(spec);
  const before = byKey(diff?.baseSpec);
  const changed = new Map(diff?.change.files.map((file) => [file.path, file]));
  const sides = (path: string, oldPath = path): unknown => [oldPath, diff?.base.entry(oldPath), path, head.entry(path)];
  let wholeChange: string | undefined;

  const content = ({ covers, kind, location, declaredAt, message, details }: Finding): unknown => {
    if (covers) return covers;
    const file = location && location.file !== declaredAt?.file ? changed.get(location.file) : undefined;
    if (file && ABOUT_ONE_FILE.includes(kind)) return [sides(file.path, file.oldPath), message, details];
    wholeChange ??= diff ? hashOf([...diff.change.touched].map((path) => sides(path))) : head.id;
    return wholeChange;
  };
  const targetsOf = (key: string): string[] =>
    ((now.get(key) ?? before.get(key)) as Partial<Waiver> | undefined)?.targets ?? [key];
  const concerns = ({ kind, location, declaration = "" }: Finding): string[][] => {
    if (kind !== "ratchet")
      return location ? [[location.file, changed.get(location.file)?.oldPath ?? location.file]] : [];
    // A declaration belongs where the base has it: moving it into an owner's files does not make it theirs.
    const targets = targetsOf(declaration).map((key) => before.get(key));
    if (declaration.startsWith("owner:") || !targets.every((target) => target !== undefined)) return [];
    return [targets.map(({ at }) => at.file), targets.map((target) => codeFileOf(target) ?? target.at.file)];
  };

  return items.map((item) => {
    const { finding } = item;
    if (!fails(finding)) return item;
    const key = finding.declaration ?? "";
    const digest = hashOf(head.prefix, finding.id, finding.status, now.get(key)?.fingerprint, content(finding));
    return {
      ...item,
      digest: digest.slice(0, DIGEST_LENGTH),
      sealed: targetsOf(key).some((target) => now.get(target)?.sealed || before.get(target)?.sealed),
      concerns: concerns(finding),
    };
  });
}

function codeFileOf(declaration: Declared): string | undefined {
  return declaration.key.startsWith("contract:") ? (declaration as Contract).file : undefined;
}
