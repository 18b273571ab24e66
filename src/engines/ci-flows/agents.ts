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

/** A word in capitals, or any word after `$` or `${`. */
const VARIABLE_NAME = /\b[A-Z][A-Z0-9_]+\b|(?<=\$\{?)\w+/g;
const MAIN_PROMPT = /^(direct_|override_)?prompt$/;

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
  const names = new Set(prompt.match(VARIABLE_NAME));
  const variables = [...names].map((name) => step.env.get(name.toLowerCase())?.marks ?? []);
  return union(...variables, step.runner.workspace.mentionedIn(prompt));
}

/** Whether an input is given, and is neither empty nor `false`. */
function isSet({ values }: Inputs, input: string): boolean {
  return values.has(input) && !/^(false)?$/.test(String(values.get(input)?.constant));
}

/** What the step puts before the model: its prompts, all that they name, and its prompt files. */
function marksInPrompt(step: Step, agent: AgentAction, { values, parts }: Inputs, hasTools: boolean): Mark[] {
  const prompts = agent.prompts.filter((input) => values.has(input));
  const files = (agent.promptFiles ?? []).flatMap((input) => values.get(input)?.constant ?? []);
  return union(
    ...prompts.map((input) => union(values.get(input)?.marks ?? [], namedBy(parts.get(input)?.text ?? "", step))),
    ...files.map((file) => step.runner.workspace.contentOf(resolve(".", String(file)))),
    // A step's own variables are there for its agent to read.
    hasTools ? step.given : [],
  );
}

/** Without a prompt of its own, some agents answer the comment or the issue that mentions them. */
function marksFromEvent(step: Step, agent: AgentAction, inputs: Inputs): Mark[] {
  if (!agent.readsEvent) return [];
  const hasOwnPrompt = agent.prompts.some((input) => MAIN_PROMPT.test(input) && isSet(inputs, input));
  if (hasOwnPrompt && !isSet(inputs, "track_progress")) return [];
  const { payload } = step.runner.trace;
  return payload.scenario.trigger.about.flatMap((subject) => payload.eventAt([subject, "body"]).marks);
}

/** Some agents refuse outsiders unless an input admits them. */
function admitsOutsiders({ admits }: AgentAction, { values }: Inputs): boolean {
  if (admits === undefined) return true;
  const allowed = values.get(admits);
  if (allowed === undefined) return false;
  return allowed.type !== "constant" || String(allowed.constant).includes("*");
}

export function runAgent(step: Step, name: string, agent: AgentAction, inputs: Inputs): StepOutcome {
  const { values, parts } = inputs;
  const { workspace, trace } = step.runner;
  const { scenario } = trace.payload;
  const at = step.part.get("uses")?.at ?? step.part.at;
  const hasTools = agent.tools === "always" || agent.tools.some((input) => isSet(inputs, input));
  const powers = agent.answersOnly && !hasTools ? [] : powersOf(step, hasTools, record(values).marks);
  const inPrompt = marksInPrompt(step, agent, inputs, hasTools);
  const event = marksFromEvent(step, agent, inputs);
  const byOutsider = scenario.actor === "outsider";
  const outsiderText = ofKind(union(inPrompt, byOutsider ? event : []), "text");
  if (byOutsider && !admitsOutsiders(agent, inputs)) return { output: () => string([]), marks: [], survives: TRUE };

  if (powers.length > 0) {
    const what = `the prompt of \`${name}\``;
    for (const each of outsiderText) {
      // The finding points at the line of this step that brings the text in, if there is one.
      const last = each.trail.at(-1)?.at;
      const inStep = last?.file === at.file && last.line >= step.part.at.line;
      reach(step, { kind: "agent", what, at: inStep ? last : at, powers }, [each]);
    }
    // An agent obeys the instructions and the hooks that it finds in its folder.
    if (!agent.answersOnly)
      reach(step, { kind: "code", what: `the agent \`${name}\``, at, powers }, workspace.codeAt("."));
    // An agent with tools can fetch an outsider's text itself, given the number of an issue or told to search.
    const prompts = agent.prompts.filter((input) => values.has(input));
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
