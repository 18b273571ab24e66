// Decides whether a changed function behaves as it did. It compares four things, in this order:
//
// 1. How the function is reached: its export name, and whether it is static or a getter (its "way").
// 2. The wrappers and decorators around it (its "frame").
// 3. Its body, which `decide.ts` compares by running and by proof.
// 4. What a framework can notice without calling it (its "traits").

import type { Location } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { hashOf } from "../../base/text/hash.js";
import type { Decoration, Part } from "../../code/functions/parts.js";
import type { Assumption } from "../../ir/calls.js";
import type { Domain, Type } from "../../ir/type.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { withProofSlot } from "../contract/concurrency.js";
import type { ProofServices } from "../contract/judge.js";
import type { ChangedFunction } from "./changed.js";
import { compareEntries } from "./decide.js";
import { changedChildren } from "./rendering.js";
import type { Subject } from "./subjects.js";
import { traitChange } from "./traits.js";
import type { Verdict } from "./verdict.js";
import { type Versions, versionsOf } from "./versions.js";

export type Comparison = Verdict & { location: Location; cached?: boolean };

export interface Question {
  base: Snapshot;
  head: Snapshot;
  changed: ChangedFunction;
  /** From its contract, if it has one. */
  domain?: Domain & { result?: Type };
  /** What the spec takes on trust. A call that is `harmless` is not compared. */
  assumptions?: readonly Assumption[];
  /** The components that render it, if it is compared for their sake. */
  parents?: string[];
}

/**
 * Caches the verdicts on bodies, since a component is compared once for itself and again for each one that renders it.
 */
const bodyVerdicts = new WeakMap<Versions, Map<string, Verdict>>();

export function compareVersions(question: Question, services: ProofServices): Promise<Comparison> {
  return withProofSlot(async (): Promise<Comparison> => {
    const { changed } = question;
    return { location: placeOf(changed.after?.at ?? changed.at), ...(await verdictOn(question, services)) };
  });
}

/** A difference that shows in the declaration, so that there is nothing to run. */
function declaredDifference(name: string, before: string, after: string, summary: string): Verdict {
  return { status: "different", engine: "fold", witness: { inputs: {}, call: name, before, after, summary, when: [] } };
}

const exportOf = (name: string): string => (/^default\b/.test(name) ? "the default export" : `exported as \`${name}\``);

function differenceInHowReached(before: Subject, after: Subject): Verdict | undefined {
  const isReexported = before.exportedAs && after.exportedAs && before.exportedAs !== after.exportedAs;
  const was = isReexported ? exportOf(before.exportedAs as string) : before.way;
  const is = isReexported ? exportOf(after.exportedAs as string) : after.way;
  if (!was || !is || was === is) return undefined;
  return declaredDifference(before.name, `is ${was}`, `is ${is}`, `is now ${is}, and no longer ${was}`);
}

async function verdictOn(question: Question, services: ProofServices): Promise<Verdict> {
  const { base, head, changed } = question;
  const { name, before, after, obstacle } = changed;
  if (obstacle) return { status: "unknown", reason: obstacle };
  if (!before) return compareEntries(question, [name, name], services);
  // The file no longer declares the function. Linking will find it if it is re-exported, or say why the file cannot be
  // read.
  if (!after) return compareEntries(question, [before.entry ?? name, before.exportedAs ?? name], services, true);
  if (before.exportedAs && !after.exportedAs) return { status: "removed" };
  const way = differenceInHowReached(before, after);
  if (way) return way;
  const versions = versionsOf(base, head);
  const hasSameFrame = versions.isSameCode(frameCodeOf(before), frameCodeOf(after));
  const frame = hasSameFrame ? undefined : await compareFrames(question, before, after, services);
  if (frame?.status === "different") return frame;
  const body = versions.isSameCode(before.code, after.code)
    ? undefined
    : await compareBodies(question, before, after, services);
  if (body && body.status !== "same") return body;
  // The order of a table's keys is worth a word only if all else in it is the same.
  if (before.isData && frame && frame.status !== "same") return frame;
  const trait = traitChange(before.traits, after.traits);
  if (trait) return { status: "unknown", reason: `${trait}, which a framework or a caller may notice` };
  return frame?.status === "same" && body ? body : (frame ?? body ?? { status: "same", engine: "fold" });
}

const isDecoration = (frame: Part | undefined): frame is Decoration => frame !== undefined && "texts" in frame;
const frameCodeOf = ({ frame }: Subject): unknown =>
  isDecoration(frame) && frame.texts.length === 0 ? undefined : frame?.value;

async function compareBodies(
  question: Question,
  before: Subject,
  after: Subject,
  services: ProofServices,
): Promise<Verdict> {
  const reason = before.obstacle ?? after.obstacle;
  if (reason || !before.entry || !after.entry)
    return { status: "unknown", reason: reason ?? "only one of its versions is a function that can be called alone" };
  const versions = versionsOf(question.base, question.head);
  const children = changedChildren(versions, before, after);
  if (children) return compareChildren(question, children, services);
  const known = bodyVerdicts.get(versions) ?? new Map<string, Verdict>();
  const key = hashOf(before.name, before.at, after.at, question.domain, question.assumptions);
  const verdict = known.get(key) ?? (await compareEntries(question, [before.entry, after.entry], services));
  bodyVerdicts.set(versions, known.set(key, verdict));
  return verdict;
}

async function compareChildren(
  question: Question,
  children: ChangedFunction[],
  services: ProofServices,
): Promise<Verdict> {
  const parents = [...(question.parents ?? []), question.changed.name];
  for (const changed of children) {
    const isCircular = parents.includes(changed.name);
    const child = { ...question, changed, domain: undefined, parents };
    const status = isCircular ? "unknown" : (await verdictOn(child, services)).status;
    const state = status === "different" ? "behaves differently" : "has changed";
    if (status !== "same") return { status: "unknown", reason: `it renders \`${changed.name}\`, which ${state}` };
  }
  return { status: "same", engine: "z3" };
}

async function compareFrames(
  question: Question,
  before: Subject,
  after: Subject,
  services: ProofServices,
): Promise<Verdict> {
  const { name } = before;
  if (!before.frame || !after.frame) {
    const reason = `it is ${after.frame ? "now" : "no longer"} wrapped in other code, which decides what calling it does`;
    return { status: "unknown", reason };
  }
  // A `harmless` decorator leaves a function as it is, but dropping one that guards it is still a difference.
  const withoutAssumptions = { ...question, domain: undefined, assumptions: [] };
  const verdict = await compareEntries(withoutAssumptions, [before.frame, after.frame], services);
  if (isDecoration(before.frame) && isDecoration(after.frame) && verdict.status !== "same") {
    const was = before.frame.texts;
    const is = after.frame.texts;
    const lost = was.filter((text) => !is.includes(text)).map((text) => `\`${text}\``);
    const gained = is.filter((text) => !was.includes(text)).map((text) => `\`${text}\``);
    const summary = [
      lost.length > 0 && `no longer has ${lost.join(", ")}`,
      gained.length > 0 && `now has ${gained.join(", ")}`,
    ];
    const decoratorNames = (texts: string[]): string => texts.map((text) => text.replace(/\(.*/s, "")).join();
    const isCertain = verdict.status === "different" || decoratorNames(was) !== decoratorNames(is);
    const listed = (texts: string[]): string => `has ${texts.join(" ") || "no decorator"}`;
    if (isCertain && lost.length + gained.length > 0)
      return declaredDifference(name, listed(was), listed(is), summary.filter(Boolean).join(", and "));
  }
  if (verdict.status !== "different") return verdict;
  const { witness } = verdict;
  const asValue = (text: string): string => text.replace(/^returns /, "is ");
  const summary = before.isData ? asValue(witness.summary) : `as it is set up, ${witness.summary}`;
  const values = { before: asValue(witness.before), after: asValue(witness.after) };
  return { ...verdict, witness: { ...witness, ...values, call: name, summary, test: undefined } };
}
