// Runs the gate in CI: either in one job, or in several shards whose reports a last job gathers.
import fs from "node:fs";
import path from "node:path";
import { ProvisoError } from "../base/findings/finding.js";
import { type Report, reportOf, withDiagnostics } from "../base/findings/report.js";
import { isInside } from "../base/platform/files.js";
import { version } from "../base/platform/install.js";
import { decodeText } from "../base/text/decode.js";
import { hashOf } from "../base/text/hash.js";
import { withRepository } from "../repo/fetch.js";
import { behaviourOf } from "./behaviour.js";
import { judge } from "./judge.js";
import type { GateOptions } from "./options.js";
import { type Session, withSession } from "./session.js";

const MAX_SHARD_BYTES = 256 << 20;
const SHARD_FILE = /^proviso-(\d+)-of-(\d+)\.json$/;

export interface CiOptions extends Pick<GateOptions, "cwd" | "evidence" | "shard" | "results" | "onProgress"> {
  /** With `shard`, the folder that its report is left in; without, the folder whose reports are gathered. */
  parts?: string;
}

export type Proposal = Required<Pick<GateOptions, "base" | "head">> &
  Pick<GateOptions, "squashMessage" | "grants" | "onSpec">;

interface ShardReport {
  /** A hash of what was judged, and of the version of Proviso that judged it. */
  of: string;
  withoutEvidence: boolean;
  report: Report;
}

export async function judgeProposal(proposal: Proposal, options: CiOptions): Promise<Report> {
  const report = await judgeOrGather(proposal, options);
  if (options.shard || report.verdict === "error") return report;
  const { cwd, onProgress } = options;
  const compare = (session: Session) => behaviourOf(session, proposal.base, proposal.head);
  try {
    return { ...report, behaviour: await withSession({ cwd, cache: false, onProgress }, compare) };
  } catch (error) {
    // The comparison only informs, so its failure leaves the verdict as it is.
    const message = `the changed functions could not be compared: ${(error as Error).message}`;
    return withDiagnostics(report, [{ severity: "note", code: "no-behaviour", message }]);
  }
}

async function judgeOrGather(
  proposal: Proposal,
  { parts, cwd, evidence, shard, results, onProgress }: CiOptions,
): Promise<Report> {
  const of = hashOf(version, proposal.base, proposal.head, proposal.squashMessage);
  const folder = parts === undefined ? undefined : path.resolve(cwd ?? ".", parts);
  if (folder !== undefined && !shard) return gather(folder, of, evidence !== false);
  const report = await judge({
    ...proposal,
    cwd,
    evidence,
    shard,
    results: results === undefined ? undefined : trustedFolder(results, { cwd, evidence }),
    onProgress,
    z3: true,
    authority: true,
    everyRoot: true,
  });
  if (folder !== undefined && shard) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(
      path.join(folder, `proviso-${shard.index}-of-${shard.count}.json`),
      JSON.stringify({ of, withoutEvidence: evidence === false, report } satisfies ShardReport),
    );
  }
  return report;
}

/** Anyone who can write to the results folder decides the verdict, so the change being judged must not be able to. */
function trustedFolder(results: string, { cwd, evidence }: CiOptions): string {
  if (evidence !== false) {
    const message =
      "`--results` cannot be used where evidence runs, since the change's code could write to that folder";
    throw new ProvisoError("usage", message, "Add `--no-evidence`, and run the evidence in a job of its own.");
  }
  const folder = path.resolve(cwd ?? ".", results);
  const workTree = withRepository(cwd, (repo) => repo.workTree);
  const places = fs.existsSync(folder) ? [folder, fs.realpathSync(folder)] : [folder];
  if (workTree !== undefined && places.some((place) => isInside(workTree, place))) {
    const message = `\`${results}\` lies in the checkout, where a change could have put results of its own`;
    throw new ProvisoError("usage", message, 'Use a folder outside it, such as "$RUNNER_TEMP/results".');
  }
  return folder;
}

/** Merges the shards' reports. The result is an error unless every shard is there, and all judged this very change. */
function gather(folder: string, of: string, needsEvidence: boolean): Report {
  const files = (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" }) : []).flatMap(
    (file) => {
      const [, index, count] = SHARD_FILE.exec(path.basename(file)) ?? [];
      return index ? [{ index: Number(index), count: Number(count), file: path.join(folder, file) }] : [];
    },
  );
  const count = files[0]?.count;
  const help = "Run all the jobs of the matrix again, and hand each one's folder to this job.";
  if (count === undefined) throw new ProvisoError("missing-shard", `\`${folder}\` holds no shard's report`, help);
  if (files.some((file) => file.count !== count || file.index < 1 || file.index > count)) {
    throw new ProvisoError("missing-shard", `the reports in \`${folder}\` are not of one split`, help);
  }
  const parts = files.sort((a, b) => a.index - b.index).map(({ index, file }) => ({ index, ...readShardReport(file) }));
  const current = parts.filter((part) => part.of === of);
  const present = new Set(current.map(({ index }) => index));
  let firstMissing = 1;
  while (present.has(firstMissing)) firstMissing++;
  const diagnostics = current.flatMap(({ report }) => report.diagnostics);
  if (firstMissing <= count) {
    const why = parts.some(({ index }) => index === firstMissing)
      ? "judged another state of this change"
      : "left no report";
    const others = count - present.size - 1;
    const more = others > 0 ? `, and ${others} more ${others > 1 ? "are" : "is"} missing` : "";
    const message = `shard ${firstMissing} of ${count} ${why}${more}`;
    diagnostics.push({ severity: "error", code: "missing-shard", message, help });
  }
  const withoutTests = current.find(({ withoutEvidence }) => withoutEvidence && needsEvidence);
  if (withoutTests) {
    const message = `shard ${withoutTests.index} of ${count} ran no evidence, which this job would vouch for`;
    const flagHelp = "Give `--no-evidence` to the shards and to this job alike, or to none of them.";
    diagnostics.push({ severity: "error", code: "missing-shard", message, help: flagHelp });
  }
  const obligations = current.flatMap(({ report }) => report.obligations);
  return reportOf([...new Map(obligations.map((each) => [JSON.stringify(each), each])).values()], diagnostics);
}

function readShardReport(file: string): ShardReport {
  try {
    if (fs.statSync(file).size > MAX_SHARD_BYTES) throw new Error("it is over the limit of 256 MiB");
    const part = JSON.parse(decodeText(fs.readFileSync(file))) as ShardReport;
    const { obligations, diagnostics, verdict } = part.report;
    if (reportOf(obligations, diagnostics).verdict === verdict) return part;
    throw new Error("its verdict does not follow from its findings");
  } catch (error) {
    const cause = error instanceof TypeError ? "it holds no report" : (error as Error).message;
    throw new ProvisoError("missing-shard", `\`${file}\` cannot be read: ${cause}`, "Run that shard again.");
  }
}
