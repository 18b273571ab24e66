// `proviso approve`: finds what awaits an owner's approval, matches it to the user's SSH keys, and writes a signed
// approval. A `ApprovalRequest` is one finding that needs a decision, with the owners who may make it.
import { randomBytes } from "node:crypto";
import path from "node:path";
import { ProvisoError, SpecError } from "../../base/findings/finding.js";
import type { Report } from "../../base/findings/report.js";
import { writeAtomically } from "../../base/platform/files.js";
import { agentKeys, bareKey, publicKeyOf, sign } from "../../base/platform/ssh.js";
import { closest } from "../../base/text/suggest.js";
import { judgeIn } from "../../gate/judge.js";
import type { ApprovalRequest, CheckOptions } from "../../gate/options.js";
import type { Session } from "../../gate/session.js";
import { APPROVALS, NAMESPACE, printApproval, type Statement, signedText } from "../../gate/verdict/statement.js";
import { workTreeOf } from "../../repo/states.js";

export interface ApproveOptions extends CheckOptions {
  /** A key file; by default, any key of the SSH agent. */
  key?: string;
  /** Ids or digests of failures to override. */
  override?: string[];
  reason?: string;
}

export interface Signing {
  owner: string;
  key: Parameters<typeof sign>[2];
  /** The project root's folder, or `""`. */
  root: string;
  items: ApprovalRequest["obligation"][];
}

export interface Agenda {
  report: Report;
  signings: Signing[];
  /** Pending, but for other owners. */
  others: ApprovalRequest[];
  /** The work tree, which a signed approval goes into. */
  top: string;
}

/** Judges the change, and sorts what is pending into what this user can sign and what other owners have to. */
export async function agendaOf(session: Session, options: ApproveOptions): Promise<Agenda> {
  const { key, override = [], reason } = options;
  if (override.length > 0 ? !reason?.trim() : reason !== undefined)
    throw new ProvisoError(
      "usage",
      "`--override` and `--reason` go together",
      'Write `--override ID --reason "why it cannot wait"`.',
    );
  const top = workTreeOf(session.repo);
  const keys = key === undefined ? agentKeys() : [publicKeyOf(key)];
  const requests: ApprovalRequest[] = [];
  const grants = async (asked: ApprovalRequest[]): Promise<[]> => {
    requests.push(...asked);
    return [];
  };
  const report = await judgeIn(session, { ...options, everyRoot: true, grants });
  if (report.verdict === "error") throw new SpecError(report.diagnostics);

  const wanted =
    override.length > 0
      ? override.flatMap((id) => failuresNamed(id, requests))
      : requests.filter(({ obligation }) => obligation.status === "needs-approval");
  const signings = new Map<string, Signing>();
  const others: ApprovalRequest[] = [];
  const ownKeyAmong = (listed: string[]): string | undefined =>
    keys.find((mine) => listed.some((text) => bareKey(text) === mine));
  for (const request of wanted) {
    const { obligation, owners } = request;
    const owner = owners.find((candidate) => ownKeyAmong(candidate.keys));
    if (!owner) {
      others.push(request);
      continue;
    }
    const root = obligation.root ?? "";
    const signer = key === undefined ? { publicKey: ownKeyAmong(owner.keys) ?? "" } : { file: key };
    const signing = signings.get(`${root}\n${owner.name}`) ?? { owner: owner.name, key: signer, root, items: [] };
    signings.set(`${root}\n${owner.name}`, signing);
    signing.items.push(obligation);
  }
  if (others.length > 0 && signings.size === 0) throw notAnOwner(others, key);
  return { report, signings: [...signings.values()], others, top };
}

function failuresNamed(name: string, requests: ApprovalRequest[]): ApprovalRequest[] {
  const found = requests.filter(({ obligation }) => obligation.id === name || obligation.digest === name);
  if (found.length === 0) {
    const near = closest(
      name,
      requests.map(({ obligation }) => obligation.id),
    );
    const help = near
      ? `Did you mean \`${near}\`?`
      : "`proviso check`, with the same flags, prints the id of each failure.";
    throw new ProvisoError("unknown-obligation", `nothing that blocks this change has the id \`${name}\``, help);
  }
  if (found.some(({ obligation }) => obligation.sealed))
    throw new ProvisoError(
      "sealed",
      `\`${name}\` comes from a sealed declaration, which nobody can override`,
      "Mend the code.",
    );
  if (found.some(({ obligation }) => obligation.status === "needs-approval"))
    throw new ProvisoError(
      "usage",
      `\`${name}\` awaits approval, and needs no override`,
      "Leave out `--override` and `--reason`.",
    );
  return found;
}

function notAnOwner(requests: ApprovalRequest[], key: string | undefined): ProvisoError {
  if (requests.every(({ unowned }) => unowned)) {
    const help = 'Add `owner NAME { key "ssh-ed25519 …" }` in a commit of its own, with a `Needs-Approval` trailer.';
    return new ProvisoError("no-owner", "the base's spec names no owner, so nobody can sign", help);
  }
  const names = [...new Set(requests.flatMap(({ owners }) => owners.map(({ name }) => name)))];
  const whose = key === undefined ? "no key of the SSH agent is" : `\`${key}\` is not`;
  const help =
    names.length > 0
      ? `Those who may: ${names.join(", ")}. An owner names their key with \`--key FILE\`.`
      : "No owner's `for` covers these files.";
  return new ProvisoError("not-an-owner", `${whose} the key of an owner who may decide this, in the base's spec`, help);
}

/** Writes the approval into the work tree, and returns its path from the top. Staging it is the owner's act. */
export function writeApproval(top: string, { owner, key, root, items }: Signing, reason?: string): string {
  const statement: Statement = {
    owner,
    signedAt: new Date().toISOString(),
    nonce: randomBytes(8).toString("hex"),
    items: items.map(({ digest, id }) => ({ digest, kind: reason === undefined ? "approve" : "override", id, reason })),
  };
  const signature = sign(signedText(statement), NAMESPACE, key);
  const name = `${statement.signedAt.slice(0, 10)}-${owner.replace(/[^\w-]/g, "_")}-${statement.nonce}.json`;
  const file = path.posix.join(root, APPROVALS, name);
  writeAtomically(path.join(top, file), printApproval({ ...statement, signature }));
  return file;
}
