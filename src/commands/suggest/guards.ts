// Guards that come before a call: `resetSite` is only called after `canEdit`, or a folder's writes after any `can…`.
// The order in the text only proposes such a habit. Whether it holds on every path is proved by the policy.
import { argumentAt, type Callee, keyOf, patternFor } from "./callees.js";
import { type Extent, extentOf, extentWithFilesOf, whereIn } from "./folders.js";
import { either, type Habit, isHabit, isPlainName, listed, MIN_SUPPORT, nameFrom, policyOf } from "./habit.js";
import { type CallSite, groupedBy, type Survey } from "./survey.js";
import { isAboutAccess, isGuard, isQuestion, WRITES } from "./vocabulary.js";

/** A function that changes something, by its name. Guards also come before helpers such as `formatDate`, by chance. */
const CHANGES =
  /^(?:create|update|delete|remove|reset|add|set|save|send|transfer|cancel|refund|charge|invite|revoke|archive|move|merge|upsert|bulk|ban|approve|reject|pay|publish|grant|drop|destroy|wipe|purge)(?:[A-Z]|$)/;
/** A function with fewer calls than this is no evidence, even beside others. */
const MIN_CALLS = 3;

/** A call that may need a guard, with the guards that stand before it. */
type Target = CallSite & { guards: CallSite[] };

/** The calls that one policy would cover. */
interface Covered extends Extent<Target> {
  callees: Callee[];
  /** For its name, for its title, and for its count. */
  label: string;
  what: string;
  noun: string;
}

interface Pair {
  target: Target;
  guard: CallSite;
}

export function guardHabits(survey: Survey): Habit[] {
  const targets = targetsIn(survey);
  const explained = new Set<Target>();
  const names = new Set<string>();
  return guardSetsAmong(targets).flatMap((guards) => {
    const keys = new Set(guards.map(keyOf));
    const guardOf = (target: Target): CallSite | undefined =>
      target.guards.findLast(({ callee }) => keys.has(keyOf(callee)));
    const keeps = (target: Target): boolean => guardOf(target) !== undefined;
    const isOfAccess = guards.every(({ name }) => isAboutAccess(name));
    const writes = (isOfAccess ? extentWithFilesOf : extentOf)(targets.filter(isWrite), keeps);
    return [...(writes ? [coveringWrites(writes)] : []), ...usualCallees(targets, keeps)].flatMap((covered) => {
      // A family is worth its own policy only for what no single guard accounts for.
      if (covered.sites.filter((site) => keeps(site) && !explained.has(site)).length < MIN_SUPPORT) return [];
      for (const site of covered.sites) explained.add(site);
      const pairs = covered.sites.filter(keeps).map((target) => ({ target, guard: guardOf(target) as CallSite }));
      return policyFor(covered, pairs, names);
    });
  });
}

function isWrite({ path, method }: CallSite): boolean {
  return WRITES.includes(method) && /^(?:prisma|db|tx|trx)$/.test(path.at(-3) ?? "");
}

/** What is not awaited mostly builds a value, as `createOptions` does. */
function isChange({ path, method, callee, awaited }: CallSite): boolean {
  const isService = path[0] === "this" && path.length === 3;
  return awaited === true && CHANGES.test(method) && (callee.file !== undefined || isService);
}

function targetsIn({ index, calls }: Survey): Target[] {
  const named = calls.filter(({ form, callee }) => form === undefined && isPlainName(callee.name));
  return groupedBy(named, ({ file }) => file).flatMap(([file, ofFile]) => {
    const { functions } = index.factsOf(file);
    const guards = ofFile.filter(({ method }) => isGuard(method));
    const precedes = (guard: CallSite, call: CallSite): boolean => {
      const around = functions[guard.within ?? -1];
      return around !== undefined && guard.end <= call.start && call.end <= around.end;
    };
    return ofFile
      .filter((call) => isWrite(call) || isChange(call))
      .map((call) => ({ ...call, guards: guards.filter((guard) => precedes(guard, call)) }));
  });
}

const prefixOf = ({ method }: CallSite): string => /^(?:throwIf|[a-z]+)/.exec(method)?.[0] ?? method;

/** Each guard by itself, and then each family: the guards of access of one file whose names start alike. */
function guardSetsAmong(targets: Target[]): Callee[][] {
  const calls = targets.flatMap(({ guards }) => guards);
  const distinct = groupedBy(calls, ({ callee }) => keyOf(callee)).map(([, [first]]) => first as CallSite);
  const ofAccess = distinct.filter(({ method }) => isAboutAccess(method));
  const families = groupedBy(ofAccess, (guard) => `${prefixOf(guard)} ${guard.callee.file}`)
    .map(([, members]) => members)
    .filter((members) => members.length > 1);
  return [...distinct.map((guard) => [guard]), ...families].map((set) => set.map(({ callee }) => callee));
}

/** The callees that nearly always come after the guard, wherever they are called. Those of one file go together. */
function usualCallees(targets: Target[], keeps: (target: Target) => boolean): Covered[] {
  const usual = groupedBy(targets, ({ callee }) => keyOf(callee))
    .filter(([, sites]) => isHabit(sites.filter(keeps).length, sites.length, MIN_CALLS))
    .flatMap(([, sites]) => sites);
  return groupedBy(usual, ({ callee }) => callee.file ?? "").map(([, sites]) => {
    const callees = sites.map(({ callee }) => callee);
    const names = [...new Set(callees.map(({ name }) => name))];
    return {
      scope: ["**"],
      sites,
      callees,
      label: names[0] as string,
      what: `call of ${listed(names)}`,
      noun: "calls",
    };
  });
}

/** All the writes to the database in some folders and files. */
function coveringWrites(extent: Extent<Target>): Covered {
  const clients = either(["tx", ...extent.sites.map(({ path }) => path.at(-3) as string)]);
  const callees = [{ name: `${clients}.*.${either(WRITES)}` }];
  return { ...extent, callees, label: "writes", what: `write to the database${whereIn(extent)}`, noun: "writes" };
}

/** The positions at which the call and the guard are always handed the same thing. */
function sharedArgument(pairs: Pair[]): [ofCall: number, ofGuard: number] | undefined {
  const positionsIn = ({ target, guard }: Pair): string[] =>
    target.args.flatMap((name, position) =>
      name !== "" && guard.args.includes(name) ? `${position} ${guard.args.indexOf(name)}` : [],
    );
  const always = groupedBy(pairs, positionsIn).filter(([, some]) => some.length === pairs.length);
  const positions = always.map(([key]) => key.split(" ").map(Number) as [number, number]);
  // A context or a user goes to both as a matter of course. What was checked comes later in the guard's arguments.
  return positions.sort((a, b) => b[1] - a[1])[0];
}

/** Adds its name to `taken`. */
function policyFor(covered: Covered, pairs: Pair[], taken: Set<string>): Habit {
  const guards = pairs.map(({ guard }) => guard);
  const isMostly = (test: (guard: CallSite) => unknown): boolean => guards.filter(test).length > guards.length / 2;
  const asks = isMostly(({ method, dropped }) => isQuestion(method) && !dropped);
  const shared = sharedArgument(pairs);
  const demands = [...(asks ? ["allowed"] : []), ...(shared ? ["checked === target"] : [])];
  const binding = asks ? "allowed = " : "";
  const waiting = isMostly(({ awaited }) => awaited) ? "await " : "";
  const earlier = patternFor(
    guards.map(({ callee }) => callee),
    argumentAt(shared?.[1], "checked"),
  );
  const names = groupedBy(guards, ({ method }) => method).map(([name]) => name);
  const guard = names.length > 1 ? `any ${prefixOf(guards[0] as CallSite)}` : names.join();
  const plain = nameFrom(covered.label, "after", guard);
  // Two files may each have a guard of this name.
  const name = taken.has(plain) ? nameFrom(plain, "of", guards[0]?.callee.file?.split("/").at(-2) ?? "") : plain;
  taken.add(name);
  return policyOf({
    name,
    title: `Every ${covered.what} comes after ${listed(names)}`,
    scope: covered.scope,
    clauses: [
      `at ${patternFor(covered.callees, argumentAt(shared?.[0], "target"))}`,
      `after ${binding}${waiting}${earlier}`,
      ...(demands.length > 0 ? [`must ${demands.join(" && ")}`] : []),
    ],
    help: `Call ${listed(names)} first${asks ? ", and go on only if it says yes" : ""}.`,
    places: covered.sites.length,
    noun: covered.noun,
  });
}
