// Lists the scenarios of a workflow. A scenario is one way in which it can start: an event, and whether an outsider or
// a member causes it. `issue_comment` gives two, since a member may also comment on an outsider's issue.
import type { YamlNode } from "./document.js";
import { OTHER_TRIGGER, type Subject, TRIGGERS, type Trigger } from "./tables/events.js";

export interface Scenario {
  event: string;
  /** The activity types that lead here; none for an event without types. */
  types: string[];
  /** Who causes the event. With a member, the outsider has only written something that it carries. */
  actor: "outsider" | "member";
  trigger: Trigger;
  /** For `workflow_run`: what started the first workflow, and the only branch names that pass the filter. */
  upstream?: { event: string; branches?: string[] };
  /** The first workflow does not run on pull requests, but a fork can make its own copy do so. */
  forced?: boolean;
  /** The event holds no outsider's work: all that the run can meet, it fetches. */
  own?: boolean;
  /** The trigger's filters. Each has to be passed, by one of its alternatives. */
  filters?: string[][];
}

export function eventsOf(workflow: YamlNode): [event: string, filters: YamlNode | undefined][] {
  const on = workflow.get("on");
  return on?.entries ? [...on.entries] : (on?.list ?? []).map(({ text }) => [text, undefined]);
}

/** `workflowsNamed` finds the workflows that a `workflow_run` trigger follows. */
export function scenariosOf(workflow: YamlNode, workflowsNamed: (name: string) => YamlNode[]): Scenario[] {
  const scenarios = eventsOf(workflow).flatMap(([event, filters]) => {
    const found =
      event === "workflow_run" ? workflowRunScenarios(filters, workflowsNamed) : directScenarios(event, filters);
    return found.map((scenario): Scenario => ({ ...scenario, filters: guardsIn(filters) }));
  });
  // The first scenario that gets through is the one reported, so the gravest come first.
  const rank = ({ actor, trigger, forced }: Scenario): number =>
    (forced ? 4 : 0) + (trigger.confinesForks ? 2 : 0) + (actor === "member" ? 1 : 0);
  return scenarios.sort((a, b) => rank(a) - rank(b));
}

/**
 * An event's filters as guards, each a list of the ways to pass it. `branches: [main, "rel/**", "!rel/old"]` gives two:
 * one that `main` or `rel/**` passes, and one for the exclusion.
 */
function guardsIn(filters: YamlNode | undefined): string[][] {
  // A push passes by its branch or by its tag.
  return [["branches", "tags"], ["paths"]].flatMap((keys) => {
    const wanted = keys.flatMap((key) => labelled(key, textsAt(filters, key).filter(isWanted)));
    const exclusions = keys.flatMap((key) => exclusionsIn(filters, key));
    return wanted.length > 0 ? [wanted, ...exclusions] : exclusions;
  });
}

/** A guard for each `!pattern` under a key such as `paths`, and for each pattern under its `paths-ignore`. */
function exclusionsIn(filters: YamlNode | undefined, key: string): string[][] {
  const ignored = textsAt(filters, `${key}-ignore`).map((pattern) => `!${pattern}`);
  const patterns = [...textsAt(filters, key), ...ignored];
  const guards: string[][] = [];
  for (const [index, pattern] of patterns.entries()) {
    if (isWanted(pattern)) continue;
    // A later pattern lets back in what an exclusion kept out.
    const later = patterns.slice(index).filter(isWanted);
    guards.push(labelled(key, [pattern, ...later]));
  }
  return guards;
}

const isWanted = (pattern: string): boolean => !pattern.startsWith("!");
const labelled = (key: string, patterns: string[]): string[] => patterns.map((pattern) => `${key} ${pattern}`);

function textsAt(filters: YamlNode | undefined, key: string): string[] {
  return filters?.get(key)?.list.map(({ text }) => text) ?? [];
}

/** The same events on members' own work, which passes the guards that keep outsiders away. */
export function onOwnWork(scenarios: Scenario[]): Scenario[] {
  const byEvent = new Map<string, Scenario>();
  for (const scenario of scenarios.filter(({ own, forced }) => !own && !forced)) {
    const key = `${scenario.event} ${scenario.upstream?.event}`;
    const types = [...new Set([...(byEvent.get(key)?.types ?? []), ...scenario.types])];
    byEvent.set(key, { ...scenario, types, actor: "member", own: true });
  }
  return [...byEvent.values()];
}

function directScenarios(event: string, filters: YamlNode | undefined): Scenario[] {
  const trigger = TRIGGERS.get(event) ?? OTHER_TRIGGER;
  const named = filters?.get("types")?.list.map(({ text }) => text.toLowerCase());
  const wanted = named?.length ? named : trigger.defaults;
  if (trigger.byMember.includes("*"))
    return [{ event, types: wanted ?? [], actor: "member", trigger, own: trigger.about.length === 0 }];
  return (["outsider", "member"] as const).flatMap((actor) => {
    const possible = actor === "outsider" ? trigger.byOutsider : trigger.byMember;
    const types = possible.filter((type) => type === "" || !wanted || wanted.includes(type));
    return types.length > 0 ? [{ event, types: types.filter(Boolean), actor, trigger }] : [];
  });
}

/** The scenarios of `workflow_run`: one for each way in which the workflow that it follows can start. */
function workflowRunScenarios(filters: YamlNode | undefined, workflowsNamed: (name: string) => YamlNode[]): Scenario[] {
  const names = textsAt(filters, "workflows");
  const patterns = filters?.get("branches")?.list.map(({ text }) => text);
  const hasWildcard = patterns?.some((pattern) => /[*?+[!]/.test(pattern));
  const branches = hasWildcard ? undefined : patterns;
  const types = filters?.get("types")?.list.map(({ text }) => text) ?? ["requested", "in_progress", "completed"];
  const anyFork = directScenarios("pull_request", undefined);
  const starts = (names.length > 0 ? names : ["*"]).flatMap((name) => {
    const found = workflowsNamed(name);
    const startsOf = (first: YamlNode): Scenario[] =>
      eventsOf(first).flatMap(([event, own]) => (event === "workflow_run" ? [] : directScenarios(event, own)));
    return found.length > 0 ? found.flatMap(startsOf) : anyFork;
  });
  const about: Subject[] = ["workflow_run"];
  const distinct = new Map(starts.map((start) => [`${start.event} ${start.actor}`, start]));
  if (!distinct.has("pull_request outsider")) distinct.set("forced", { ...(anyFork[0] as Scenario), forced: true });
  return [...distinct.values()].map(({ event, actor, trigger, forced, own }) => ({
    event: "workflow_run",
    types,
    actor,
    trigger: { about, byOutsider: [], byMember: [], deliberate: trigger.deliberate, unattended: trigger.unattended },
    upstream: { event, branches },
    forced,
    own,
  }));
}
