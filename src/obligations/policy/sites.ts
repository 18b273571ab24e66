// The places that a policy speaks of, as the text of the code shows them.
import type { CallGraph, Reference, Search } from "../../code/facts/call-graph.js";
import type { ClientMember } from "../../code/facts/client-uses.js";
import type { Linked } from "../../code/facts/code-index.js";
import { COMPUTED } from "../../code/facts/facts.js";
import { CLIENT } from "../../code/facts/uses.js";
import { importWord, importWordsFor } from "../../code/facts/words.js";
import {
  endsInBeginning,
  expandBraces,
  isBeginning,
  matchesEnd,
  matchesWhole,
  pathFrom,
} from "../../ir/call-pattern.js";
import type { CallPattern } from "../../ir/calls.js";

export interface Site extends Reference {
  /** It is no matching call by its text, but a value or a computed name that may lead to one. */
  isSuspect: boolean;
  /** The name by which it matches. */
  name: string;
  /** It takes a model from a client by reflection or by a computed name, which the prover cannot follow. */
  isReflected?: boolean;
  /** It is known to be a member of a database client. */
  isOfClient?: boolean;
}

type Wanted = Parameters<CallGraph["referencesIn"]>[1];

const INDIRECT = /^(?:call|apply|bind)$/;

/** The words that a file with a site has to spell, unless it imports an alias. Nothing if the pattern has no name. */
export function wordsFor({ text, module }: CallPattern): string[] | undefined {
  const alternatives = expandBraces(text).map((each) => each.split(".").filter((word) => !/^(?:\*+|this)$/.test(word)));
  if (alternatives.some((words) => words.length === 0)) return undefined;
  // Whatever a matching call is named after has to be spelt somewhere, unless it is computed as in `db[model].delete`.
  const spelt = alternatives.flatMap(([first = "", ...rest]) => [first, ...rest.slice(-1).map((last) => `].${last}`)]);
  const imports =
    module === undefined ? alternatives.map(([first]) => `/${first}`) : [importWord(module), ...importWordsFor(module)];
  return [...spelt, ...imports];
}

/** Narrows down where a pattern's sites can be. Nothing if it has no name to look for. */
export function searchFor(graph: CallGraph, pattern: CallPattern): Search | undefined {
  const { text, module } = pattern;
  const words = wordsFor(pattern);
  if (!words) return undefined;
  const leadsTo = (value: Linked): boolean =>
    pathsOf(value, pattern).some((path) =>
      module === undefined
        ? matchesEnd(text, path) || expandBraces(text).some((each) => endsInBeginning(withoutStars(each), path))
        : matchesWhole(text, path) || isBeginning(text, path) || path.join() === "default",
    );
  const fields = module === undefined ? fieldsFor(graph, text).filter(leadsTo) : [];
  return graph.search([...words, ...fields.map(({ field }) => field), ...methodsMatching(graph, pattern)], leadsTo);
}

/** Every name begins `*.delete`, which says nothing about it. */
const withoutStars = (alternative: string): string => alternative.replace(/^(?:\*+\.)+/, "");

export function sitesIn(graph: CallGraph, file: string, pattern: CallPattern, wanted?: Wanted): Site[] {
  const methods = methodsMatching(graph, pattern);
  return graph.referencesIn(file, wanted).flatMap((reference) => {
    const unresolved = pattern.module === undefined ? [] : graph.unresolvedPathsTo(pattern.module, reference);
    const paths = [...pathsOf(reference, pattern), ...unresolved, ...pathsThroughFields(graph, reference, pattern)];
    const test = pattern.module === undefined ? matchesEnd : matchesWhole;
    const last = reference.names[0]?.split(".").at(-1) ?? "";
    const isMethod = reference.names[0] !== last && methods.includes(last);
    const matching = isMethod
      ? reference.names[0]
      : paths.find((path) => path.at(-1) !== COMPUTED && test(pattern.text, path))?.join(".");
    const name = pattern.module === undefined ? matching : reference.names[0];
    if (matching && name && !reference.isWritten)
      return { ...reference, name, isSuspect: !reference.isCall || INDIRECT.test(last) };
    const mayHide = reference.incomplete || paths.some((path) => mayLeadToMatch(pattern, path, reference));
    return mayHide ? { ...reference, name: reference.names[0] ?? "", isSuspect: true } : [];
  });
}

/** Whether the pattern names a method of something, as `token.delete` does, so that a model could hide a call of it. */
export const namesModel = ({ text, module }: CallPattern): boolean =>
  module === undefined && expandBraces(text).some((each) => each.includes("."));

/** The suspects among the members of clients in a file, which may look like data by their names. */
export function suspectsAmong(graph: CallGraph, file: string, members: ClientMember[], pattern: CallPattern): Site[] {
  return members.flatMap(({ member, origins, ...place }) => {
    const unit = graph.unitsIn(file).findLast(({ start, end }) => start <= place.start && place.end <= end);
    if (!unit) return [];
    const reference = { ...place, modules: [], unit };
    const path = ["db", ...member];
    const isAnyModel = member[0] === COMPUTED && (member.length === 1 ? !place.isCall : member[1] === COMPUTED);
    const isMethod = !place.isCall && member.length === 2 && member[1] !== COMPUTED && matchesEnd(pattern.text, path);
    if (!isAnyModel && !isMethod && !mayLeadToMatch(pattern, path, reference)) return [];
    const isReflected = isAnyModel || (!place.isCall && member.includes(COMPUTED));
    return { ...reference, name: place.names[0] ?? "", isSuspect: true, isOfClient: true, isReflected };
  });
}

/** The names of a reference that a pattern is held against. */
function pathsOf({ names, modules }: Linked, { module }: CallPattern): string[][] {
  if (module === undefined) return names.map((name) => name.split("."));
  return modules.flatMap((each) => {
    const path = pathFrom(module, each);
    return path ? [[...path]] : [];
  });
}

/** A base class may call `this.model.findMany`, where only a subclass says that `model = prisma.token`. */
function pathsThroughFields(graph: CallGraph, { names, isCall }: Reference, { text, module }: CallPattern): string[][] {
  const paths = names.map((name) => name.split("."));
  const [first = []] = paths;
  // Where its own class gives the field a value, the reference has that value's names already.
  const isResolved = paths.some(([root]) => root === "this") && paths.length > 1;
  const isLikely = isCall && !isResolved && first.length > 2 && module === undefined;
  if (!isLikely || !expandBraces(text).some((each) => matchesEnd(each.split(".").at(-1) as string, first))) return [];
  return fieldsFor(graph, text)
    .filter(({ field }) => field === first.at(-2))
    .flatMap((held) => held.names.map((name) => [...name.split("."), ...first.slice(-1)]));
}

function fieldsFor(graph: CallGraph, text: string): ReturnType<CallGraph["fieldsHolding"]> {
  const owners = expandBraces(text).flatMap((each) => each.split(".").at(-2) ?? []);
  return graph.fieldsHolding([...new Set(owners)].filter((word) => !/^\*+$/.test(word)));
}

/** The tracked methods that a pattern with `in` names. Any call that ends in such a name counts as a call of it. */
function methodsMatching(graph: CallGraph, { text, module }: CallPattern): string[] {
  return (module === undefined ? [] : graph.unitsIn(module)).flatMap(({ declares, method }) =>
    method !== undefined && declares.some((owner) => matchesWhole(text, [owner, method])) ? method : [],
  );
}

function mayLeadToMatch({ text, module }: CallPattern, path: string[], { isCall, modules }: Reference): boolean {
  const isIndirect = isCall && INDIRECT.test(path.at(-1) ?? "");
  const computed = path.indexOf(COMPUTED);
  if (isIndirect && (module === undefined ? matchesEnd : matchesWhole)(text, path.slice(0, -1))) return true;
  if (isCall && computed < 0) return false;
  const known = computed < 0 ? path : path.slice(0, computed);
  if (module !== undefined) return known.length === 0 || known.join() === "default" || isBeginning(text, known);
  // `session.user` is data, although `user.update` begins with its last name. `db.user` is not.
  const isService = modules.length > 0 || path[0] === "this" || CLIENT.test(path.join("."));
  if (!isService || (modules.length > 0 && isOfPrismaEnum(modules))) return false;
  return expandBraces(text).some((alternative) => {
    const named = withoutStars(alternative);
    const rest = path.slice(computed + 1);
    const endsAlike = computed >= 0 && rest.length > 0 && matchesWhole(named.replace(/^[^.]*\./, "**."), rest);
    return endsInBeginning(named, known) || (isCall && endsAlike && named.includes("."));
  });
}

/** Apart from the client and its helpers, Prisma's package exports only the schema's enums, whose members are strings. */
function isOfPrismaEnum(modules: Reference["modules"]): boolean {
  return modules.every(
    ({ module, path }) =>
      module === "@prisma/client" && path.length === 2 && !/^(?:Prisma|default$)/.test(path[0] ?? ""),
  );
}
