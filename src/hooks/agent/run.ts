// Answers an agent's hook. The before-tool hook runs for every shell command, so it loads the gate only when it has to.
import { answerOf, noticeOf } from "../../base/platform/agent-answers.js";
import type { Agent, Moment } from "../../base/platform/hook-names.js";
import { type AgentEvent, editsFiles, parseEvent } from "./event.js";
import { filesWrittenBy, skipByWriting, skipIn } from "./guard.js";

const INSTEAD =
  "Run `proviso check` and mend what it reports. If the spec itself should change, commit as usual with the line " +
  "`Needs-Approval: <the reason>` in the message, and an owner will decide.";

async function refusal(event: AgentEvent): Promise<string | undefined> {
  const command = event.command ?? "";
  const edited = editsFiles(event) ? event.files : [];
  const skip = skipIn(command) ?? edited.map(skipByWriting).find(Boolean);
  const written = [...edited, ...filesWrittenBy(command)];
  const commits = /\bgit\b.*\bcommit\b/.test(command);
  if (!skip && written.length === 0 && !commits) return undefined;

  const { claimOn, noteCommit, recordSkip } = await import("./records.js");
  if (skip) {
    recordSkip(event, skip);
    return `Proviso refused this: ${skip}. ${INSTEAD}`;
  }
  if (commits) noteCommit(event);
  const claim = claimOn(event, written);
  return claim && `Proviso refused this: ${claim}. \`proviso next\` lists the features that are free.`;
}

/** It never throws, since most agents treat a failing hook as permission to go on. */
export async function answerAgent(agent: Agent, given: Moment | undefined, payload: Uint8Array): Promise<object> {
  const event = parseEvent(payload);
  const moment = given ?? event?.moment ?? "before-tool";
  try {
    if (!event) throw new Error("its input is not one JSON object");
    if (given === undefined && event.moment === undefined) return {};
    if (moment === "before-tool") return answerOf(agent, moment, await refusal(event));
    if (moment === "after-tool" && !editsFiles(event)) return {};
    const { afterEdit, atStop } = await import("./feedback.js");
    return answerOf(agent, moment, await (moment === "stop" ? atStop(event) : afterEdit(event)));
  } catch (error) {
    const message = `Proviso's hook could not do its work: ${(error as Error).message}. Run \`proviso check\` yourself.`;
    // Sending the agent back for a fault that it cannot mend would never end.
    return moment === "stop" ? noticeOf(agent, moment, message) : answerOf(agent, moment, message);
  }
}
