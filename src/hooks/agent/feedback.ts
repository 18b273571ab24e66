// Tells an agent what is wrong with the work tree: after an edit, and when it wants to stop.

import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { failureReport, type Report, reportOf } from "../../base/findings/report.js";
import { readText, writeAtomically } from "../../base/platform/files.js";
import { type Comparison, comparisonsFor, parentOf } from "../../gate/comparison.js";
import { judgeIn } from "../../gate/judge.js";
import { allRoots } from "../../gate/roots.js";
import { type Session, withSession } from "../../gate/session.js";
import { specOf } from "../../gate/specs.js";
import { BUDGETS } from "../../gate/stages/budget.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { render } from "../../report/text.js";
import type { AgentEvent } from "./event.js";
import { endTurn, startOfTurn } from "./records.js";

const MAX_SEND_BACKS = 3;
const SESSIONS_KEPT = 20;
/** Agents cut a hook's answer at about 10,000 characters. */
const MAX_FEEDBACK_LENGTH = 8000;

/** How often an agent's session has been sent back to work, and the work tree that it had the last time. */
interface SendBack {
  session: string;
  tree: string;
  count: number;
}

async function withWorkTree(
  { cwd }: AgentEvent,
  work: (session: Session, comparison: Comparison) => Promise<string | undefined>,
): Promise<string | undefined> {
  try {
    return await withSession({ cwd }, (session) => work(session, comparisonsFor(session.repo, {})[0] as Comparison));
  } catch (error) {
    if (error instanceof ProvisoError && ["no-repository", "no-work-tree"].includes(error.diagnostic.code))
      return undefined;
    throw error;
  }
}

function feedbackText(lead: string, report: Report): string {
  const text = render(report, { colour: false });
  const cut = `${text.slice(0, MAX_FEEDBACK_LENGTH)}\n… \`proviso check\` prints the rest.`;
  return `${lead}\n\n${text.length > MAX_FEEDBACK_LENGTH ? cut : text}`;
}

function judged(session: Session, comparison: Comparison, evidence?: boolean): Promise<Report> {
  return judgeIn(session, { everyRoot: true, evidence, budget: BUDGETS.commit }, [comparison]).catch(failureReport);
}

export function afterEdit(event: AgentEvent): Promise<string | undefined> {
  return withWorkTree(event, async (session, comparison) => {
    const report = await judged(session, comparison, false);
    if (report.verdict === "pass") return undefined;
    return feedbackText("Proviso would refuse a commit of the work tree as it is now.", report);
  });
}

async function deliversFeature(session: Session, base: Snapshot, head: Snapshot): Promise<boolean> {
  const deliveredIn = async (state: Snapshot): Promise<string[]> => {
    const features = (await specOf(session, state)).spec?.features ?? [];
    return features.flatMap(({ name, status, delivers }) => (status === "delivered" ? [name, ...delivers] : []));
  };
  for (const prefix of allRoots(session.services.cache, base, head)) {
    const before = await deliveredIn(base.at(prefix));
    if ((await deliveredIn(head.at(prefix))).some((name) => !before.includes(name))) return true;
  }
  return false;
}

/**
 * Tests usually wait for the push. But if this turn delivered a feature, they are run now, before the agent says it is
 * done.
 */
async function judgeTurn(session: Session, comparison: Comparison, event: AgentEvent): Promise<Report> {
  const report = await judged(session, comparison);
  const start = parentOf(session.repo, startOfTurn(session.repo, event));
  if (report.verdict !== "pass" || !(await deliversFeature(session, start.state, comparison.head))) return report;
  const { obligations, diagnostics } = await judged(session, { ...comparison, parents: [start] }, true);
  // The hooks have judged the rest of the turn's commits already, and knew their messages.
  return reportOf(
    obligations.filter(({ kind }) => kind === "evidence" || kind === "trace"),
    diagnostics,
  );
}

function readSendBacks(file: string): SendBack[] {
  try {
    return (JSON.parse(readText(file) ?? "[]") as SendBack[]).filter(({ count }) => Number.isInteger(count));
  } catch {
    return [];
  }
}

/**
 * Sends the agent back if the work tree fails. It does so again only if the agent changed something, and three times at
 * most.
 */
export async function atStop(event: AgentEvent): Promise<string | undefined> {
  if (event.aborted) return undefined;
  return withWorkTree(event, async (gate, comparison) => {
    const { repo } = gate;
    const tree = comparison.head.id;
    const report = await judgeTurn(gate, comparison, event);
    if (report.verdict === "pass") return void endTurn(repo, event);
    const file = path.join(repo.gitDir, "proviso", "returns.json");
    const sendBacks = readSendBacks(file);
    const last = sendBacks.find(({ session }) => session === event.session);
    // Not every agent reports that it was sent back, so an unchanged tree is counted here too.
    const count = event.prolonged || last?.tree === tree ? (last?.count ?? MAX_SEND_BACKS) + 1 : 1;
    if (count > MAX_SEND_BACKS || (event.prolonged && last?.tree === tree)) return void endTurn(repo, event);
    const others = sendBacks.filter((each) => each !== last).slice(1 - SESSIONS_KEPT);
    writeAtomically(file, JSON.stringify([...others, { session: event.session, tree, count }]));
    return feedbackText(
      "The work tree does not pass Proviso. Mend this before you finish, or tell the user why you cannot.",
      report,
    );
  });
}
