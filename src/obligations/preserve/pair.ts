// Links the two versions of a function, and gathers everything that is known about them before anything runs.

import { hashOf } from "../../base/text/hash.js";
import { bundleOf } from "../../code/functions/bundle.js";
import { readerOf } from "../../code/functions/footprint.js";
import { type Linked, link, type Unlinked } from "../../code/functions/link.js";
import { PART } from "../../code/functions/parts.js";
import { CheckedTypes, completedParams, isVague } from "../../code/functions/types/checked.js";
import { type Signature, signatureOf } from "../../code/functions/types/signature.js";
import type { Bundle } from "../../ir/bundle.js";
import type { Domain, Type } from "../../ir/type.js";
import { walk } from "../../ir/walk.js";
import type { ProofServices } from "../contract/judge.js";
import type { Question } from "./compare.js";
import { inputsFor } from "./parameters.js";
import { sameButForNames } from "./renaming.js";
import { stopsFor } from "./shared.js";
import type { Entry } from "./subjects.js";
import { directivesIn, fileDirectives, foldersReadBy, modelNamesIn, traitChange } from "./traits.js";
import type { Verdict } from "./verdict.js";
import { type Version, type Versions, versionsOf } from "./versions.js";

/** The characters that the type checker may read for one file, which take it a few seconds. */
const MAX_CHECKED_CHARACTERS = 8_000_000;
const checkers = new WeakMap<Versions, CheckedTypes>();

export interface Pair {
  name: string;
  versions: Versions;
  sides: [Linked, Linked];
  bundles: [Bundle, Bundle];
  /** The unchanged definitions at which linking stopped. Calls of them are treated as calls of untracked code. */
  stops: Set<string>;
  /** The definitions that both versions reach, and that have not changed. */
  unchanged: string[];
  /** Why no proof may be tried. */
  obstacle?: string;
  domain: Domain & { result?: Type };
  signature: Pick<Signature, "widened" | "guarded">;
  /** Its parameters get their types from the function that it is handed to. */
  isHandler: boolean;
  /** It is not a function, but exported data that is compared by reading it. */
  isTable: boolean;
  /** Its parameters have been reordered or restructured, so the same arguments mean something else to each version. */
  isReshaped: boolean;
  /** If set, the first so many parameters go to the class's constructor, and the rest to the method. */
  constructs?: number;
  assumptions: NonNullable<Question["assumptions"]>;
}

const bundles = new WeakMap<Linked, Bundle>();

function bundleFor(linked: Linked): Bundle {
  const bundle = bundles.get(linked) ?? bundleOf(linked, [], true);
  bundles.set(linked, bundle);
  return bundle;
}

function codeOf({ modules }: Version, file: string, entry: Entry, known: unknown): unknown {
  if (typeof entry !== "string") return entry.value;
  if (known) return known;
  const meaning = modules.snapshot.entry(file) && modules.exported(file, entry.replace(/\..*/, ""));
  return meaning?.kind === "binding" ? modules.definition(meaning.id).value : undefined;
}

export function linkSide(
  { base, head, changed, assumptions = [] }: Question,
  side: "before" | "after",
  entry: Entry,
  stops: Set<string>,
  { cache }: ProofServices,
): Linked | Unlinked {
  const snapshot = side === "before" ? base : head;
  const file = side === "before" ? changed.oldFile : changed.file;
  const patterns = assumptions.map(({ pattern }) => pattern);
  const part = typeof entry === "string" ? undefined : entry;
  return link(snapshot, file, part ? PART : (entry as string), readerOf(snapshot, cache).mentioning, patterns, {
    part,
    stops,
  });
}

/** Links both versions. It gives a verdict instead of a pair if their text alone settles the question. */
export function pairOf(
  question: Question,
  entries: [Entry, Entry],
  services: ProofServices,
  isLost: boolean,
): Pair | Verdict {
  const { base, head, changed, domain, assumptions = [] } = question;
  const versions = versionsOf(base, head);
  const codes: [unknown, unknown] = [
    codeOf(versions.before, changed.oldFile, entries[0], changed.before?.code),
    codeOf(versions.after, changed.file, entries[1], changed.after?.code),
  ];
  const stops = codes[1] ? stopsFor(versions, codes) : new Set<string>();
  const after = linkSide(question, "after", entries[1], stops, services);
  if (after.status === "missing" || (isLost && typeof entries[0] !== "string" && after.status === "linked"))
    return { status: "removed" };
  if (after.status !== "linked") return { status: "unknown", reason: after.reason, broken: after.broken };
  const before = linkSide(question, "before", entries[0], stops, services);
  if (before.status !== "linked") return { status: "unknown", reason: before.reason };

  // A stand-in for `__dirname` is the same in every file, so neither a proof nor a run could be trusted.
  const moved = traitChange(foldersReadBy(before), foldersReadBy(after));
  if (moved) return { status: "unknown", reason: moved };
  const obstacle = obstacleTo(versions, [before, after]);
  if (!obstacle && sameButForNames(before, after)) return { status: "same", engine: "fold" };
  const signature = domain ? { ...domain, widened: [] } : signatureOf(before, after.program);
  if (!signature) return { status: "unknown", reason: "its parameters have no declaration to read types from" };
  const successor = domain ? undefined : signatureOf(after, before.program);
  const { params, isReshaped } = inputsFor(signature.params, successor?.params);
  return {
    name: changed.name,
    versions,
    ...partsOf(versions, [before, after]),
    stops,
    obstacle,
    isReshaped,
    domain: { params, requires: domain?.requires ?? [], result: signature.result },
    signature: {
      widened: [...signature.widened, ...(successor?.widened ?? [])],
      guarded: "guarded" in signature ? signature.guarded : undefined,
    },
    isHandler: typeof entries[0] !== "string",
    isTable: changed.before?.isData === true,
    assumptions,
  };
}

/** The pair with parameter types from TypeScript's checker, or nothing if the checker adds no information. */
export function withCheckedTypes(pair: Pair, { workTree }: ProofServices): Pair | undefined {
  const { sides, domain, versions } = pair;
  const fn = signatureOf(sides[0])?.fn;
  if (!workTree || !fn || domain.requires.length > 0) return undefined;
  const types =
    checkers.get(versions) ?? new CheckedTypes(versions.before.modules.snapshot, workTree, MAX_CHECKED_CHARACTERS);
  checkers.set(versions, types);
  const params = completedParams(domain.params, types.signatureAt(fn.at, [sides[0].program, sides[1].program]));
  if (hashOf(params) === hashOf(domain.params)) return undefined;
  const areTypesKnown = !params.some(({ type }) => isVague(type));
  return {
    ...pair,
    domain: { ...domain, params },
    signature: { ...pair.signature, widened: areTypesKnown ? [] : pair.signature.widened },
    isHandler: pair.isHandler && !areTypesKnown,
  };
}

export function partsOf(versions: Versions, sides: [Linked, Linked]): Pick<Pair, "sides" | "bundles" | "unchanged"> {
  const [before, after] = sides;
  const isShared = (id: string): boolean => Object.hasOwn(after.program.bindings, id) && versions.isUnchanged(id);
  return {
    sides,
    bundles: [bundleFor(before), bundleFor(after)],
    unchanged: Object.keys(before.program.bindings).filter(isShared),
  };
}

function obstacleTo(versions: Versions, sides: [Linked, Linked]): string | undefined {
  const [before, after] = sides;
  const unfollowed = changedButUnfollowed(versions, sides);
  if (unfollowed) return `it depends on changed code that is not followed: ${unfollowed}`;
  if (before.mayBeHidden || after.mayBeHidden) return "instances of its class get functions under computed names";
  if (setUpOf(before) !== setUpOf(after)) return "the module state that it reads is set up differently";
  const traitsOf = ({ program, modules }: Linked): string[] => [
    // Code that leaves a `"use server"` file runs somewhere else.
    ...Object.values(program.bindings).flatMap(({ value }) => fileDirectives(modules.get(value.at.file))),
    ...directivesIn(program.bindings),
    ...modelNamesIn(program.bindings),
  ];
  return traitChange(traitsOf(before), traitsOf(after));
}

/**
 * Names tracked code that has changed but was too far away to link. A proof would wrongly take it to be the same on
 * both sides.
 */
function changedButUnfollowed(versions: Versions, sides: [Linked, Linked]): string | undefined {
  let found: string | undefined;
  walk(
    sides.map(({ program }) => program.bindings),
    (expr) => {
      if (expr.kind === "outside" && expr.skipped && !versions.isUnchangedExport(expr)) found ??= expr.skipped.what;
    },
  );
  return found;
}

/**
 * A hash of the top-level statements that fill the module variables which the function reads. A proof treats those
 * variables as unknown, and so would miss a change to the statements.
 */
function setUpOf(linked: Linked): string {
  const { bindings } = linked.program;
  const isFixed = Object.values(bindings).every(({ stability }) => stability === "fixed");
  const units = isFixed ? [] : bundleFor(linked).units;
  const others = units.filter(({ defines }) => !defines.some((id) => Object.hasOwn(bindings, id)));
  return hashOf(others.flatMap(({ code, affects }) => (affects.length > 0 ? code : [])));
}
