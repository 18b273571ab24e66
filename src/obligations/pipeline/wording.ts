// Describes a flow to the user: what an outsider can do, by which path, and how to make it safe.

import type { Counterexample, Location } from "../../base/findings/finding.js";
import type { Flow, Scenario, Sink } from "../../engines/ci-flows/index.js";

function sourceOf({ mark }: Flow): string {
  if (mark.kind === "code") return "a fork's code";
  return mark.source.startsWith("github.") ? `\`${mark.source}\`` : mark.source;
}

function listed(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : (items[0] ?? "");
}

/** Follows "an outsider can" or "an outsider may". */
export function attackOf(flow: Flow): string {
  const { sink, payload } = flow;
  const source = sourceOf(flow);
  const holding = sink.powers?.length ? `, which holds ${listed(sink.powers)}` : "";
  switch (sink.kind) {
    case "shell":
    case "script":
      return `run code through ${source}, which is pasted into ${sink.what}`;
    case "eval":
      return `run code through ${source}, which reaches ${sink.what}`;
    case "environment":
      return `choose what later steps run through ${source}, which is written to ${sink.what}`;
    case "agent":
      return `instruct an agent through ${source}: it reaches ${sink.what}${holding}`;
    case "lookup":
      return `instruct an agent that looks their text up: ${source} is in ${sink.what}${holding}`;
    case "code":
      return `have their code run by ${sink.what} with the repository's privileges, on \`${payload.scenario.event}\``;
    case "unread":
    case "opaque":
      return `hand ${source} to ${sink.what}`;
  }
}

export function pathOf({ mark, sink, job }: Flow, shown: (at: Location) => Location): string[] {
  const place = (at: Location): string => `${shown(at).file}:${at.line}`;
  const hops = mark.trail.map(({ what, at }) => `  through ${what} (${place(at)})`);
  return [`from ${mark.source}`, ...new Set(hops), `  to ${sink.what} in job \`${job}\` (${place(sink.at)})`];
}

function causeOf({ actor, trigger, own }: Scenario): string {
  if (trigger.unattended) return "this event comes by itself";
  if (actor === "outsider") return "an outsider causes this event";
  return `a member causes this event${own ? "" : " on an outsider's work"}`;
}

export function counterexampleOf(flow: Flow, event: Record<string, string>): Counterexample {
  const { scenario } = flow.payload;
  const { mark } = flow;
  const inputs: Record<string, string> = { "github.event_name": JSON.stringify(scenario.event) };
  if (scenario.types[0]) inputs["github.event.action"] = JSON.stringify(scenario.types[0]);
  if (scenario.upstream) inputs["github.event.workflow_run.event"] = JSON.stringify(scenario.upstream.event);
  if (mark.term?.name) inputs[mark.term.name] = '"$(attack)"';
  const confined =
    flow.payload.privileged.value === false ? ", though with no secrets and a token that only reads" : "";
  return {
    inputs: { ...inputs, ...event },
    outcome: `${causeOf(scenario)}, and job \`${flow.job}\` runs${confined}`,
    replayed: false,
  };
}

const AGENT_HELP =
  'Let only members start the agent, with `if: contains(fromJSON(\'["OWNER", "MEMBER", "COLLABORATOR"]\'), AUTHOR.author_association)` for the author of that very text; or have a model without tools, secrets or a writing token read it, and check its answer in another job.';

const HELP: Record<Exclude<Sink["kind"], "shell" | "script">, string> = {
  eval: "Pass the text as a quoted argument or on standard input, never as a command or a program.",
  environment:
    "Hand the text to the steps that need it through their own `env`. If it must be exported, enclose it between random delimiters: `NAME<<$(uuidgen)`.",
  agent: AGENT_HELP,
  lookup: AGENT_HELP,
  code: "Build and test a fork's code on `pull_request`, which has no secrets, and act on the result in a `workflow_run` workflow that treats it as data.",
  opaque: "Check that this code treats it as data, or keep it away from there.",
  unread:
    "Keep an outsider's work away from it, or guard the job with an `if:` on the author's association or on `head.repo.full_name == github.repository`.",
};

export function helpFor({ sink, mark }: Flow): string {
  if (sink.kind !== "shell" && sink.kind !== "script") return sink.help ?? HELP[sink.kind];
  const expression = mark.trail.at(-1)?.what ?? `\${{ ${mark.source} }}`;
  const name = (/([\w-]+)\W*$/.exec(expression)?.[1] ?? "text").replaceAll("-", "_").toUpperCase();
  const read = sink.what.includes("github-script") ? `process.env.${name}` : `"$${name}"`;
  return `Add \`${name}: ${expression}\` to the step's \`env\`, and write \`${read}\` in the script.`;
}
