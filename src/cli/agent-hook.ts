// `proviso hook AGENT MOMENT`: reads an agent's event from stdin, and writes the answer to stdout.
import { type Agent, MOMENTS } from "../base/platform/hook-names.js";
import { readInput, write } from "../base/platform/stdio.js";
import { answerAgent } from "../hooks/agent/run.js";

export async function agentHook(agent: Agent, moment: string | undefined): Promise<void> {
  const answer = await answerAgent(
    agent,
    MOMENTS.find((known) => known === moment),
    readInput(),
  );
  write(1, `${JSON.stringify(answer)}\n`);
}
