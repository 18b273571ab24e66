// What all the routes of a folder have: a wrapper around them, or a guard that they call.
import { type Extent, extentOf, extentWithFilesOf, whereIn } from "./folders.js";
import {
  type Habit,
  isHabit,
  isOneOf,
  isPlainName,
  listed,
  MIN_SUPPORT,
  NOT_SERVED,
  nameFrom,
  quoted,
  ruleOver,
} from "./habit.js";
import { type FunctionSite, groupedBy, type Survey } from "./survey.js";
import { HTTP_METHODS, isGatekeeper, isGuard, SAFETY_OPTION } from "./vocabulary.js";

/** One way in which a framework marks a function as a route. */
interface RouteKind {
  noun: string;
  includes(site: FunctionSite): boolean;
  /** The same, as a condition on `f`. */
  condition: string;
  /** The wrapper to which the condition narrows it. */
  through?: string;
  /** The files in which it is no route, if those are not the usual ones. */
  excluded?: string[];
}

function exportedAs(noun: string, names: string[]): RouteKind {
  return {
    noun,
    includes: ({ exported, name }) => exported && names.includes(name),
    condition: `f.exported && ${isOneOf("f.name", names)}`,
  };
}

/** As in `protectedProcedure.input(…).mutation(handler)`. */
function builtWith(noun: string, endings: string[]): RouteKind {
  return {
    noun,
    includes: ({ wrappers }) => wrappers.some((wrapper) => endings.some((ending) => wrapper.endsWith(ending))),
    condition: `f.wrappers.some(w => ${endings.map((ending) => `w.endsWith(${quoted(ending)})`).join(" || ")})`,
  };
}

const ROUTE_KINDS: RouteKind[] = [
  { ...exportedAs("route", HTTP_METHODS), excluded: NOT_SERVED },
  exportedAs("loader or action", ["loader", "action"]),
  builtWith("procedure", [".mutation", ".query"]),
  builtWith("action", [".action"]),
  exportedAs("default export", ["default"]),
  { noun: "exported function", includes: ({ exported }) => exported, condition: "f.exported" },
];

/** A wrapper's first segment, or a guard that the route calls. */
interface Protection {
  name: string;
  form: "wrapper" | "builder" | "call";
}

type Route = FunctionSite & { protections: Protection[] };

export function routeHabits(survey: Survey): Habit[] {
  const taken = new Set<FunctionSite>();
  return ROUTE_KINDS.flatMap((kind) => {
    const sites = (kind.excluded ? survey.served : survey.functions).filter(kind.includes);
    const isAnyFunction = kind === ROUTE_KINDS.at(-1);
    // A route of an earlier kind has its rules already, and is no reason for one about all exported functions.
    const routes = sites.map((site) => ({
      ...site,
      protections: taken.has(site) ? [] : protectionsOf(survey, site, !isAnyFunction),
    }));
    for (const site of sites) taken.add(site);
    const habits = habitsOf(kind, routes);
    const names = new Set(habits.map(({ name }) => name));
    const behind = habitsBehindWrappers(kind, routes).filter(({ name }) => !names.has(name));
    return [...habits, ...behind, ...optionHabits(kind, routes)];
  });
}

function protectionsOf({ index }: Survey, site: FunctionSite, withCalls: boolean): Protection[] {
  const wrappers = site.wrappers.flatMap((wrapper): Protection | [] => {
    const name = wrapper.split(".")[0] as string;
    return isGatekeeper(name) ? { name, form: name === wrapper ? "wrapper" : "builder" } : [];
  });
  const calls = withCalls ? (index.callsMadeBy(site.file, site) ?? []) : [];
  const guards = calls.map(({ names }) => names[0]?.split(".").at(-1) ?? "").filter(isGuard);
  const called = guards.map((name): Protection => ({ name, form: "call" }));
  return [...wrappers, ...called].filter(({ name }) => isPlainName(name));
}

function habitsOf(kind: RouteKind, routes: Route[]): Habit[] {
  const namesOf = ({ protections }: Route): string[] => protections.map(({ name }) => name);
  const common = groupedBy(routes, namesOf).filter(([, sites]) => sites.length >= MIN_SUPPORT);
  const covered = new Set<Route>();
  const habits = common.flatMap(([name]) => {
    const extent = extentOf(routes, (route) => namesOf(route).includes(name));
    for (const route of extent?.sites ?? []) covered.add(route);
    return extent ? ruleFor(kind, extent, [name], nameFrom(kind.noun, name)) : [];
  });
  // Where no single one is usual, each route may still have one of them. A guard counts if routes rely on it alone.
  const family = common.flatMap(([name, sites]) => {
    const isAlone = ({ protections }: Route): boolean => protections.every((one) => one.form === "call");
    const isWrapper = sites.some(({ protections }) =>
      protections.some((one) => one.name === name && one.form !== "call"),
    );
    return isWrapper || sites.filter(isAlone).length > sites.length / 2 ? name : [];
  });
  const extent = family.length > 1 && extentOf(routes, (route) => namesOf(route).some((name) => family.includes(name)));
  const isNews = extent && extent.sites.filter((route) => !covered.has(route)).length >= MIN_SUPPORT;
  return isNews ? [ruleFor(kind, extent, family, nameFrom(kind.noun, "is guarded")), ...habits] : habits;
}

/** A wrapper may only sign the caller in, and leave each of its routes to check the permission. */
function habitsBehindWrappers(kind: RouteKind, routes: Route[]): Habit[] {
  const namesIn = ({ protections }: Route, isCall: boolean): string[] =>
    protections.flatMap(({ name, form }) => ((form === "call") === isCall ? name : []));
  return groupedBy(routes, (route) => namesIn(route, false)).flatMap(([wrapper, wrapped]) =>
    groupedBy(wrapped, (route) => namesIn(route, true)).flatMap(([guard]) => {
      const extent = extentOf(wrapped, (route) => namesIn(route, true).includes(guard));
      if (!extent) return [];
      const condition = `${kind.condition}\nwhen ${conditionOf(usedIn(extent, [wrapper]))}`;
      return ruleFor({ ...kind, condition, through: wrapper }, extent, [guard], nameFrom(kind.noun, guard));
    }),
  );
}

/** A wrapper may check a permission only if its options name one. Routes that just read often name none. */
function optionHabits(kind: RouteKind, routes: Route[]): Habit[] {
  const wrappersOf = ({ protections }: Route): string[] =>
    protections.flatMap(({ name, form }) => (form === "wrapper" ? name : []));
  const safetyOptionsOf = ({ options }: Route): string[] => options.filter((option) => SAFETY_OPTION.test(option));
  const keeps = (route: Route): boolean => safetyOptionsOf(route).length > 0;
  return groupedBy(routes, wrappersOf).flatMap(([wrapper, wrapped]) => {
    const writing = wrapped.filter(({ name }) => name !== "GET");
    const isOnlyWrites = writing.length < wrapped.length && !isHabit(wrapped.filter(keeps).length, wrapped.length);
    const extent = extentWithFilesOf(isOnlyWrites ? writing : wrapped, keeps);
    if (!extent) return [];
    const options = groupedBy(extent.sites, safetyOptionsOf).map(([option]) => option);
    return ruleOver("functions", {
      name: nameFrom(wrapper, "has options"),
      title: `Every ${kind.noun} of \`${wrapper}\`${isOnlyWrites ? " other than `GET`" : ""}${whereIn(extent)} passes ${listed(options)}`,
      scope: extent.scope,
      excluded: kind.excluded,
      clauses: [
        `when ${kind.condition}`,
        `when f.wrappers.includes(${quoted(wrapper)})${isOnlyWrites ? ' && f.name !== "GET"' : ""}`,
        `must f.options.some(o => ${isOneOf("o", options.toSorted())})`,
      ],
      help: `Pass ${listed(options)} to \`${wrapper}\`, as the ones beside it do.`,
      places: extent.sites.length,
      noun: pluralOf(kind),
    });
  });
}

const pluralOf = ({ noun }: RouteKind): string => noun.replace(/(?= or |$)/g, "s");

function usedIn({ sites }: Extent<Route>, names: string[]): Protection[] {
  return sites.flatMap(({ protections }) => protections.filter(({ name }) => names.includes(name)));
}

/** That `f` has one of these. */
function conditionOf(protections: Protection[]): string {
  const namesIn = (form: Protection["form"]): string[] =>
    [...new Set(protections.filter((one) => one.form === form).map((one) => one.name))].sort();
  const wrappers = namesIn("wrapper");
  const guards = namesIn("call");
  const tests = namesIn("builder").map((builder) => `w.startsWith(${quoted(`${builder}.`)})`);
  if (wrappers.length > 0) tests.unshift(isOneOf("w", wrappers));
  const ways = tests.length > 0 ? [`f.wrappers.some(w => ${tests.join(" || ")})`] : [];
  if (guards.length > 0) ways.push(`f.calls(${quoted(...guards)})`);
  return ways.join(" || ");
}

function ruleFor(kind: RouteKind, extent: Extent<Route>, allowed: string[], name: string): Habit {
  const used = usedIn(extent, allowed);
  const names = listed(groupedBy(used, (one) => one.name).map(([one]) => one));
  const subject = kind.through ? `${kind.noun} of \`${kind.through}\`` : kind.noun;
  const verb = used.every(({ form }) => form === "call") ? "calls" : "goes through";
  return ruleOver("functions", {
    name,
    title: `Every ${subject}${whereIn(extent)} ${verb} ${names}`,
    scope: extent.scope,
    excluded: kind.excluded,
    clauses: [`when ${kind.condition}`, `must ${conditionOf(used)}`],
    help: `Guard it as the ones beside it are guarded, with ${names}.`,
    places: extent.sites.length,
    noun: pluralOf(kind),
  });
}
