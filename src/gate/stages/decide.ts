// Applies the owners' approvals to the findings that need one. Approvals come from signed files in the tree, from
// reviews on the forge, and from the `Needs-Approval` trailer.
import type { Diagnostic } from "../../base/findings/finding.js";
import { declarationsOf, type Spec } from "../../dsl/spec.js";
import { changeBetween } from "../../repo/compare.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { GateOptions } from "../options.js";
import { isRoot } from "../roots.js";
import { specOf } from "../specs.js";
import { applyGrants, applyRequest, type Grant, ownersFor } from "../verdict/approval.js";
import { annotate, type Judged } from "../verdict/judged.js";
import type { Examination } from "./examine.js";
import { present } from "./present.js";
import { signedGrants } from "./signatures.js";

export async function decide(
  { session, comparison, head, spec, note }: Examination,
  found: Judged[],
  baseSpec: Spec | undefined,
  askForge: GateOptions["grants"],
): Promise<Judged[]> {
  const [parent] = comparison.parents;
  if (!parent || !baseSpec) return found;
  const { ownedBy } = comparison;
  const newer = ownedBy && isRoot(ownedBy, head.prefix) ? await specOf(session, ownedBy.at(head.prefix)) : undefined;
  const { owners } = newer?.spec ?? baseSpec;
  const { base, tip } = comparison.signatures ?? { base: parent.state, tip: head };
  const wanted = new Set(found.flatMap(({ blocking, digest }) => (blocking && digest ? digest : [])));
  const signed = await signedGrants(base.at(head.prefix), tip.at(head.prefix), owners, wanted, note);
  if (wanted.size === 0) return found;

  let items = found.map((item) => applySigned(item, signed, owners));
  const requests = items.flatMap((item) => {
    if (!askForge || !item.blocking || !item.digest) return [];
    const obligation = { ...present(item, head), digest: item.digest };
    return { obligation, owners: ownersFor(item, owners), unowned: owners.length === 0 };
  });
  const granted: Grant[] = askForge && requests.length > 0 ? await askForge(requests) : [];
  const request = comparison.commits
    ?.flatMap(({ trailers }) => trailers["needs-approval"] ?? [])
    .find((reason) => reason !== "");
  const unowned = owners.length === 0 && !askForge;
  const trailerSuffices = unowned && request !== undefined && onlyNamesOwners(baseSpec, spec, parent.state, head);
  items = items.map((item) =>
    applyRequest(applyGrants(item, granted), { stage: comparison.approvals, request, trailerSuffices }),
  );
  const pending = items.some(({ finding }) => finding.status === "needs-approval");
  if (unowned && request !== undefined && (pending || trailerSuffices)) note(noOwner(trailerSuffices));
  return items;
}

/** Applies the signatures of the owners who may decide this item. One by another owner only adds a note. */
function applySigned(item: Judged, signed: Grant[], owners: Spec["owners"]): Judged {
  const allowed = ownersFor(item, owners).map(({ name }) => name);
  const decided = applyGrants(
    item,
    signed.filter(({ by }) => allowed.includes(by)),
  );
  const outOfScope =
    decided.blocking && signed.find(({ digest, by }) => digest === item.digest && !allowed.includes(by));
  return outOfScope ? annotate(decided, `${outOfScope.by} signed this, but is not an owner of these files.`) : decided;
}

/** Whether the change touches only spec files, and in them only the owners. */
function onlyNamesOwners(baseSpec: Spec, spec: Spec, base: Snapshot, head: Snapshot): boolean {
  const allButOwners = (of: Spec): string =>
    declarationsOf({ ...of, owners: [] })
      .map(({ key, fingerprint, sealed }) => `${key} ${fingerprint} ${sealed === true}`)
      .sort()
      .join("\n");
  const isSpecFile = (file: string): boolean => file.startsWith("spec/") && file.endsWith(".proviso");
  return (
    spec.owners.length > 0 &&
    allButOwners(spec) === allButOwners(baseSpec) &&
    [...changeBetween(base.at(head.prefix), head, {}).touched].every(isSpecFile)
  );
}

function noOwner(namesOne: boolean): Diagnostic {
  const common = { severity: "warning", code: "no-owner" } as const;
  if (namesOne) {
    const message = "the base's spec names no owner, so the `Needs-Approval` trailer alone named the first";
    return { ...common, message, help: "The owners that this change names decide from the next one on." };
  }
  return {
    ...common,
    message: "the base's spec names no owner, so nobody can give the approval that a merge of this change needs",
    help: "First name an owner in a change that does nothing else: `proviso init --owner NAME --owner-key FILE`.",
  };
}
