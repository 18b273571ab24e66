// Models a step that runs a coding agent. An outsider's text in its prompt is a flow (prompt injection) if the agent
// has any power: tools, secrets, or a token that may write.

import { TRUE } from "../../solver/index.js";
import type { Inputs } from "./actions.js";
import { reach, type Step, type StepOutcome } from "./run.js";
import type { AgentAction } from "./tables/agents.js";
import { LOOKS_THROUGH_LISTS } from "./tables/api.js";
import { PLAIN_OUTPUT } from "./tables/sources.js";
import { type Mark, mark, ofKind, union, withHop } from "./taint.js";
import { record, string } from "./value.js";
import { resolve } from "./workspace.js";

/** What the agent of this step could misuse, in words for a message. */
export function powersOf(step: Step, hasTools: boolean, held: Mark[] = []): string[] {
  const secrets = ofKind(union(held, record(step.env).marks), "secret").filter(
    ({ source }) => source !== "github.token",
  );
  return [
    ...(hasTools ? ["tools"] : []),
    ...secrets.map(({ source }) => `\`${source}\``),
    ...(step.runner.writes ? ["a token that may write"] : []),
  ];
}

/** What the variables and files carry that a prompt names, since the model can be told to read them. */
export function namedBy(prompt: string, step: Step): Mark[] {
  const names = new Set(prompt.match(/\b[A-Z][A-Z0-9_]+\b|(?<=\$\{?)\w+/g));
  const variables = [...names].map((name) => step.env.get(name.toLowerCase())?.marks ?? []);
  return union(...variables, step.runner.workspace.mentionedIn(prompt));
}

export function runAgent(step: Step, name: string, agent: AgentAction, { values, parts }: Inputs): StepOutcome {
  const { workspace, trace } = step.runner;
  const { scenario } = trace.payload;
  const at = step.part.get("uses")?.at ?? step.part.at;
  const isSet = (input: string): boolean =>
    values.has(input) && !/^(false)?$/.test(String(values.get(input)?.constant));
  const hasTools = agent.tools === "always" || agent.tools.some(isSet);
  const powers = agent.answersOnly && !hasTools ? [] : powersOf(step, hasTools, record(values).marks);

  const prompts = agent.prompts.filter((input) => values.has(input));
  const files = (agent.promptFiles ?? []).flatMap((input) => values.get(input)?.constant ?? []);
  const inPrompt = union(
    ...prompts.map((input) => union(values.get(input)?.marks ?? [], namedBy(parts.get(input)?.text ?? "", step))),
    ...files.map((file) => workspace.contentOf(resolve(".", String(file)))),
    // A step's own variables are there for its agent to read.
    hasTools ? step.given : [],
  );
  // Without a prompt of its own, such an agent answers the comment or the issue that mentions it.
  const answersEvent =
    agent.readsEvent &&
    (!prompts.some((input) => /^(direct_|override_)?prompt$/.test(input) && isSet(input)) || isSet("track_progress"));
  const event = answersEvent
    ? scenario.trigger.about.flatMap((subject) => trace.payload.eventAt([subject, "body"]).marks)
    : [];
  const outsiderText = ofKind(union(inPrompt, scenario.actor === "outsider" ? event : []), "text");

  // Some agents refuse outsiders unless an input admits them.
  const allowed = agent.admits === undefined ? undefined : values.get(agent.admits);
  const admitsOutsiders =
    agent.admits === undefined ||
    (allowed !== undefined && (allowed.type !== "constant" || String(allowed.constant).includes("*")));
  if (!admitsOutsiders && scenario.actor === "outsider") return { output: () => string([]), marks: [], survives: TRUE };

  if (powers.length > 0) {
    const what = `the prompt of \`${name}\``;
    for (const each of outsiderText) {
      const last = each.trail.at(-1)?.at;
      const inStep = last?.file === at.file && last.line >= step.part.at.line;
      reach(step, { kind: "agent", what, at: inStep ? last : at, powers }, [each]);
    }
    // An agent obeys the instructions and the hooks that it finds in its folder.
    if (!agent.answersOnly)
      reach(step, { kind: "code", what: `the agent \`${name}\``, at, powers }, workspace.codeAt("."));
    const searchesThreads =
      scenario.trigger.unattended && prompts.some((input) => LOOKS_THROUGH_LISTS.test(parts.get(input)?.text ?? ""));
    const pointers = searchesThreads
      ? [mark("number", "a search of issues or pull requests")]
      : ofKind(inPrompt, "number");
    if (hasTools && outsiderText.length === 0) reach(step, { kind: "lookup", what, at, powers }, pointers);
  }
  const answer = withHop(
    { what: `the answer of \`${name}\``, at },
    outsiderText.map((each) => ({ ...each, multiline: true, inRecord: false })),
  );
  return { output: (output) => string(PLAIN_OUTPUT.test(output) ? [] : answer), marks: answer, survives: TRUE };
}
