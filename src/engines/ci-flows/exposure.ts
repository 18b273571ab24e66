// Describes a flaw's exposure: what it puts at stake (secrets, permissions, tools) and which guards stand in its way.
// An old flaw stays inherited only while its stakes do not grow and its guards do not weaken.
import type { Exposure } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import { subterms, type Term } from "../../solver/index.js";
import type { YamlNode } from "./document.js";
import type { Flow } from "./run.js";

const SCOPES =
  `actions artifact-metadata attestations checks contents deployments discussions id-token issues packages pages
  pull-requests repository-projects security-events statuses`.split(/\s+/);
/** With no `permissions`, the repository's settings decide whether the token writes. */
const BY_DEFAULT = "write by default";

export function textsIn(part: YamlNode | undefined, seen: Set<YamlNode> = new Set<YamlNode>()): string[] {
  if (!part || seen.has(part)) return [];
  seen.add(part);
  return [part.text, ...[...(part.items ?? part.entries?.values() ?? [])].flatMap((child) => textsIn(child, seen))];
}

/** Whoever runs code in one step of a job can read the secrets of all its steps, and use its token and its machine. */
export function holdingsOf(workflow: YamlNode, job: YamlNode): string[] {
  const expressions = [...textsIn(workflow.get("env")), ...textsIn(job)].filter((text) => text.includes("${{"));
  const secrets = expressions.flatMap((text) => text.toLowerCase().match(/\bsecrets\b(\.[\w-]+|\[[^\]]*\])?/g) ?? []);
  const environment = job.get("environment", "name") ?? job.get("environment");
  return [
    ...secrets.filter((secret) => secret !== "secrets.github_token"),
    ...(job.get("secrets")?.text === "inherit" ? ["secrets"] : []),
    ...(environment ? [`environment ${environment.text}`] : []),
    ...(isSelfHosted(job) ? ["a self-hosted runner"] : []),
    ...writePermissions(job.get("permissions") ?? workflow.get("permissions")),
  ];
}

export const isSelfHosted = (job: YamlNode): boolean => textsIn(job.get("runs-on")).includes("self-hosted");

function writePermissions(permissions: YamlNode | undefined): string[] {
  if (!permissions) return [BY_DEFAULT];
  if (permissions.text === "write-all") return [BY_DEFAULT, ...SCOPES.map((scope) => `write ${scope}`)];
  return [...(permissions.entries ?? [])].flatMap(([scope, { text }]) => (text === "write" ? `write ${scope}` : []));
}

export function exposureOf({ payload, holdings, sink, when }: Flow): Exposure {
  const { event, types, actor, upstream, forced, filters = [] } = payload.scenario;
  const held = payload.privileged.value === false ? [] : ["privilege", ...holdings];
  const tools = sink.powers?.includes("tools") ? ["tools"] : [];
  const triggers = [`by ${actor}`, `on ${event} ${upstream?.event ?? ""} ${forced ?? ""}`];
  const guards = operandsOf(when, "and")
    .filter((guard) => subterms([guard]).some(isKnownVariable))
    .map((guard) => operandsOf(guard, "or").map((alternative) => stableKey(alternative, new Map())));
  return {
    stakes: [...triggers, ...types.map((type) => `type ${type}`), ...held, ...tools],
    guards: [...filters, ...guards],
  };
}

function operandsOf(term: Term, operator: string): Term[] {
  return term.op === operator ? term.args.flatMap((operand) => operandsOf(operand, operator)) : [term];
}

/** A variable that has only a number stands for something that is not modelled, such as whether a step succeeds. */
const isKnownVariable = ({ op, name = "" }: Term): boolean => op === "variable" && !/^free \d+$/.test(name);

/**
 * A key for a term that is the same in every run, whatever numbers its variables got and whichever line a doubt names.
 */
function stableKey(term: Term, known: Map<Term, string>): string {
  if (term.op === "constant") return JSON.stringify(String(term.value));
  if (term.op === "variable") return (term.name ?? "").replace(/\b(free|line) \d+/g, "$1");
  const operands = (): string[] => term.args.map((operand) => stableKey(operand, known));
  const text = known.get(term) ?? hashOf(term.op, /^(and|or|=)$/.test(term.op) ? operands().sort() : operands());
  known.set(term, text);
  return text;
}
