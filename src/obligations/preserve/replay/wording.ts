// Describes the difference between two runs in one sentence, for a reviewer.
import {
  type Choice,
  type Choices,
  type Graph,
  reachable,
  type Step,
  show,
  type WireValue,
} from "../../../engines/sandbox/index.js";
import type { Param } from "../../../ir/type.js";
import { areAlike, type Divergence } from "./difference.js";
import { isElement, type Mismatch } from "./mismatch.js";

const MAX_VALUE_LENGTH = 80;
const CONTEXT_LENGTH = 20;
const MAX_CONDITIONS = 3;

type End = Step & { kind: "end" };

export interface Description {
  /** One line, such as "no longer throws when `team.findFirst` returns null, and goes on to call `token.delete`". */
  summary: string;
  /** What each version does at the first step that differs. */
  before: string;
  after: string;
  /** What untracked code must do to bring the difference about, such as "`findFirst` returns null". */
  when: string[];
}

export interface RunDetails {
  params: Param[];
  /** The arguments before the call. */
  start: Graph;
  consulted: Choice[];
  choices: Choices;
}

function brief(graph: Graph, value: WireValue | undefined): string {
  if (value === undefined) return "nothing";
  const object = typeof value === "number" ? graph.objects[value] : undefined;
  const type = isElement(object) ? object?.properties[0]?.[1] : undefined;
  if (type !== undefined) return `<${typeof type === "string" ? type : show(graph, type)}>`;
  const text = show(graph, value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

function verbOf({ ending, awaited }: End): string {
  if (ending === "threw") return awaited ? "rejects with" : "throws";
  return awaited ? "resolves to" : "returns";
}

/** `returns undefined and leaves xs = []`. */
function outcomeOf(end: End, { params, start }: RunDetails): string {
  // `this` gets its class only as the call begins, which is no change.
  const stateOf = ({ objects }: Graph, id: number): string => {
    const object = objects[id];
    return JSON.stringify(object?.type === "object" ? object.properties : object);
  };
  const changes = params.flatMap(({ name }, index) => {
    const isWritten = [...reachable(start, [start.roots[index]])].some(
      (id) => stateOf(start, id) !== stateOf(end.args, id),
    );
    return isWritten ? [`${name} = ${show(end.args, end.args.roots[index + 1])}`] : [];
  });
  const leaves = changes.length > 0 ? ` and leaves ${changes.join(", ")}` : "";
  return `${verbOf(end)} ${show(end.args, end.args.roots[0])}${leaves}`;
}

export function describeStep(step: Step | undefined, run: RunDetails): string {
  if (!step || step.kind === "callback") return "does nothing more";
  if (step.kind === "end") return outcomeOf(step, run);
  if (step.kind === "settle") return `waits for ${step.name}`;
  const values = step.args.roots.map((root) => show(step.args, root)).join(", ");
  if (step.kind === "write") return `sets ${step.name} to ${values}`;
  return `calls ${step.receiver === "new" ? "new " : ""}${step.name}(${values})`;
}

function conditionsOf({ consulted, choices }: RunDetails): string[] {
  const taken = consulted.filter(({ id }) => (choices[id] ?? 0) > 0);
  return [...new Set(taken.map(({ id, subject, options }) => `${subject} ${options[choices[id] as number]?.text}`))];
}

/**
 * If two long texts differ only after the point where they would be cut off, gives the part of each around the
 * difference.
 */
function endsOfTexts(before: unknown, after: unknown): [string, string] | undefined {
  if (typeof before !== "string" || typeof after !== "string") return undefined;
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  if (shared < MAX_VALUE_LENGTH - CONTEXT_LENGTH) return undefined;
  const start = shared - CONTEXT_LENGTH;
  const endOf = (text: string): string => {
    const end = start + MAX_VALUE_LENGTH;
    return JSON.stringify(`…${text.slice(start, end)}${text.length > end ? "…" : ""}`);
  };
  return [endOf(before), endOf(after)];
}

/** What is different about one value. */
function changeOf(old: Step, now: Step, { root, path, before, after }: Mismatch, { params }: RunDetails): string {
  if (!("args" in old) || !("args" in now)) return "";
  const [was, is] = endsOfTexts(before, after) ?? [brief(old.args, before), brief(now.args, after)];
  const key = path.replace(/^\./, "");
  const part = key ? `\`${key}\`` : "";
  const instead = was === is ? `another ${is}` : `${is} instead of ${was}`;
  if (old.kind === "write") return `sets \`${old.name}${path}\` to ${instead}`;
  if (old.kind === "call") {
    if (after === undefined) return `no longer passes ${part || was} to \`${old.name}\``;
    if (before === undefined) return `now passes ${part ? `\`${key}: ${is}\`` : is} to \`${old.name}\``;
    return `passes ${instead} to \`${old.name}\`${part && ` as ${part}`}`;
  }
  if (root > 0) return `leaves \`${params[root - 1]?.name}${path}\` as ${instead}`;
  if (key.startsWith("<")) return `renders ${instead} as ${part}`;
  return `${verbOf(old as End)} ${instead}${part && ` in ${part}`}`;
}

const actionOf = (step: Step & { name: string }): string =>
  `${step.kind === "write" ? "set" : "call"} \`${step.name}\``;
const isAction = (step: Step | undefined): step is Step & { name: string } =>
  step?.kind === "call" || step?.kind === "write";
const throws = (step: Step | undefined): boolean => step?.kind === "end" && step.ending === "threw";
const does = (step: Step & { name: string }): string => actionOf(step).replace(" ", "s ");

/** The two halves of the summary, between which its conditions stand. */
function headline({ before, after, index, mismatch }: Divergence, run: RunDetails): [string, string?] {
  const old = before[index];
  const now = after[index];
  if (old && now && mismatch) return [changeOf(old, now, mismatch, run)];
  const result = (end: End): string => `${verbOf(end)} ${brief(end.args, end.args.roots[0])}`;
  if (throws(old) && !throws(now)) {
    if (isAction(now)) return ["no longer throws", `goes on to ${actionOf(now)}`];
    return ["no longer throws", now?.kind === "end" ? result(now) : undefined];
  }
  if (throws(now) && !throws(old))
    return [`now ${result(now as End)}`, isAction(old) ? `no longer ${does(old)}` : undefined];
  if (old?.kind === "end" && now?.kind === "end") return [`${result(now)} where it ${result(old)}`];
  if (old?.kind === "settle" && now?.kind !== "settle") {
    const next = isAction(now) ? does(now) : "ends";
    return [`no longer waits for \`${old.name}\` before it ${next}`];
  }
  if (now?.kind === "settle")
    return [`now waits for \`${now.name}\` before it ${isAction(old) ? does(old) : "goes on"}`];
  const comesLater = (step: Step, steps: Step[]): boolean => steps.slice(index).some((each) => areAlike(step, each));
  const isDropped = isAction(old) && !comesLater(old, after);
  const isAdded = isAction(now) && !comesLater(now, before);
  if (isDropped && isAdded)
    return [old.name === now.name ? `${does(now)} on another object` : `${does(now)} instead of \`${old.name}\``];
  if (isDropped) return [`no longer ${does(old)}`];
  if (isAdded) return [`now ${does(now)}`];
  return [
    isAction(now) && isAction(old) ? `now ${does(now)} before it ${does(old)}` : "takes its steps in another order",
  ];
}

export function describeDifference(divergence: Divergence, run: RunDetails): Description {
  const { before, after, index, mismatch } = divergence;
  const when = conditionsOf(run);
  const [first, second] = headline(divergence, run);
  const callback = before.slice(0, index).findLast((step) => step.kind === "callback");
  const later = callback && (callback.id === "again" ? "on a second call, " : `in the \`${callback.name}\` callback, `);
  const conditions = when.length > 0 ? ` when ${when.slice(0, MAX_CONDITIONS).join(" and ")}` : "";
  const sentence = `${later ?? ""}${first}${conditions}${second ? `, and ${second}` : ""}`;
  // A parameter that is taken apart has no name that a reader would know.
  const summary = sentence.replace(/`arg\d+\./g, "`");
  const old = describeStep(before[index], run);
  const now = describeStep(after[index], run);
  if (old !== now) return { summary, before: old, after: now, when };
  const given = Object.keys(run.start.objects).length;
  const originOf = (value: WireValue | undefined): string =>
    typeof value === "number" && value < given ? "an object that it was given" : "an object of its own";
  const was = originOf(mismatch?.before);
  const is = originOf(mismatch?.after);
  if (was === is) {
    // Both are cut off before the place where they differ.
    const place = mismatch?.path.replace(/^\./, "") || "the part that differs";
    const withPart = (text: string, step: Step | undefined, value: WireValue | undefined): string =>
      step && "args" in step ? `${text}, with ${brief(step.args, value)} as ${place}` : text;
    const texts = {
      before: withPart(old, before[index], mismatch?.before),
      after: withPart(now, after[index], mismatch?.after),
    };
    return { summary, ...texts, when };
  }
  return { summary: `gives ${is} instead of ${was}`, before: `${old}, ${was}`, after: `${now}, ${is}`, when };
}
