// Properties that a call's arguments always have: a query names its tenant, and a charge has its idempotency key.
import { argumentAt, keyOf, patternFor } from "./callees.js";
import { type Extent, extentOf, whereIn } from "./folders.js";
import { either, type Habit, isHabit, isPlainName, listed, MIN_SUPPORT, nameFrom, policyOf, quoted } from "./habit.js";
import { type CallSite, groupedBy, type Survey } from "./survey.js";
import { OWNER_KEY, SAFETY_OPTION } from "./vocabulary.js";

const QUERY = /^(?:find|count|aggregate|groupBy|update|upsert|delete)/;
/** A query that goes by a filter, and not by a unique key, so that without its owner it reaches everyone's rows. */
const SEARCH = /^(?:findFirst|findMany|count|aggregate|groupBy|updateMany|deleteMany)/;
/** A model or a method with fewer queries than this is no evidence, even beside others. */
const MIN_QUERIES = 3;

export function argumentHabits({ calls }: Survey): Habit[] {
  const named = calls.filter(({ callee }) => isPlainName(callee.name));
  const queries = named.filter(
    ({ callee, path, method, keys }) => !callee.file && path.length > 1 && QUERY.test(method) && keys,
  );
  const owners = groupedBy(queries, ownersOf).filter(([, naming]) => naming.length >= MIN_SUPPORT);
  const habits = owners.flatMap(([owner]) => ownerHabits(owner, queries));
  return [...habits, ...optionHabits(named.filter(isInFunction))];
}

/** At the top level, such a call wraps a route, and `routes.ts` proposes a rule about its options. */
const isInFunction = ({ within }: CallSite): boolean => within !== undefined;

/** `token` in `prisma.token.findMany`, whichever client or transaction it is reached through. */
const modelOf = ({ path }: CallSite): string => path.at(-2) ?? "";

function filtersOf({ keys }: CallSite): string[] {
  return keys?.[0]?.flatMap((key) => (key.startsWith("where.") ? key.slice("where.".length) : [])) ?? [];
}

/** `teamId` and `team` both name the team. */
function ownerOf(key: string): string | undefined {
  return OWNER_KEY.test(key) ? key.replace(/(?:Id|_id)$/, "") : undefined;
}

const ownersOf = (query: CallSite): string[] => filtersOf(query).flatMap((key) => ownerOf(key) ?? []);

/** What the queries that name this owner have in common: their models and methods, or else their folders. */
function ownerHabits(owner: string, queries: CallSite[]): Habit[] {
  const keeps = (query: CallSite): boolean => ownersOf(query).includes(owner);
  // Whether a filter that is built elsewhere names the owner is for the gate to say.
  const isSeen = (query: CallSite): boolean => keeps(query) || !filtersOf(query).includes("*");
  const isUsual = (sites: CallSite[]): boolean => {
    const kept = sites.filter(keeps).length;
    const seen = sites.filter(isSeen).length;
    return sites.length - seen <= kept && isHabit(kept, seen, MIN_QUERIES);
  };
  const isSearch = ({ method }: CallSite): boolean => SEARCH.test(method);
  const everywhere = groupedBy(queries, modelOf).flatMap(([, ofModel]) => {
    if (isUsual(ofModel)) return ofModel;
    const searches = isUsual(ofModel.filter(isSearch)) ? ofModel.filter(isSearch) : [];
    const methods = groupedBy(ofModel, ({ method }) => method).filter(([, ofMethod]) => isUsual(ofMethod));
    return [...new Set([...searches, ...methods.flatMap(([, ofMethod]) => ofMethod)])];
  });
  // Jobs rightly search across owners, so a model that mostly names this one may always do so only in some folders.
  const isMostly = (sites: CallSite[]): boolean =>
    sites.filter(keeps).length >= Math.max(MIN_QUERIES, sites.length / 2);
  const others = queries.filter((query) => isSeen(query) && !everywhere.includes(query));
  const owned = groupedBy(others, modelOf).flatMap(
    ([, ofModel]) => [ofModel, ofModel.filter(isSearch)].find(isMostly) ?? [],
  );
  const inFolders = extentOf(owned, keeps);
  const isCommon = everywhere.filter(keeps).length >= MIN_SUPPORT;
  return [
    ...(isCommon ? [ownerPolicy(owner, "query", { scope: ["**"], sites: everywhere })] : []),
    ...(inFolders ? [ownerPolicy(owner, "local query", inFolders)] : []),
  ];
}

function ownerPolicy(owner: string, label: string, extent: Extent<CallSite>): Habit {
  const { scope, sites } = extent;
  const models = groupedBy(sites, modelOf);
  const pattern = either(models.map(([model, ofModel]) => `${model}.${either(ofModel.map(({ method }) => method))}`));
  const keys = [...new Set(sites.flatMap(filtersOf))].filter((key) => ownerOf(key) === owner).sort();
  const modelNames = models.map(([model]) => model);
  return policyOf({
    name: nameFrom(label, "names", owner),
    title: `These queries of ${listed(modelNames, "and")}${whereIn(extent)} name their ${owner}`,
    scope,
    clauses: [
      `at ${quoted(pattern)}(query)`,
      `must ${keys.map((key) => `Object.hasOwn(query.where, ${quoted(key)})`).join(" || ")}`,
    ],
    help: `Put ${listed(keys)} in the query's \`where\`.`,
    places: sites.length,
    noun: "queries",
  });
}

/** Each as its argument's position and its key. The type checker demands most properties of a first argument. */
function optionsOf({ keys = [] }: CallSite): string[] {
  const isOption = (key: string): boolean => !key.includes(".") && SAFETY_OPTION.test(key);
  return keys.flatMap((names, position) =>
    position === 0 ? [] : names.filter(isOption).map((key) => `${position} ${key}`),
  );
}

function optionHabits(calls: CallSite[]): Habit[] {
  return groupedBy(calls, ({ callee }) => keyOf(callee)).flatMap(([, sites]) =>
    groupedBy(sites, optionsOf).flatMap(([option]) => {
      const extent = extentOf(sites, (call) => optionsOf(call).includes(option));
      if (!extent) return [];
      const { callee } = sites[0] as CallSite;
      const key = option.slice(option.indexOf(" ") + 1);
      return policyOf({
        name: nameFrom(callee.name, "has", key),
        title: `Every call of \`${callee.name}\`${whereIn(extent)} passes \`${key}\``,
        scope: extent.scope,
        clauses: [
          `at ${patternFor([callee], argumentAt(Number.parseInt(option, 10), "options"))}`,
          `must Object.hasOwn(options ?? {}, ${quoted(key)})`,
        ],
        help: `Pass \`${key}\`, as the other calls do.`,
        places: extent.sites.length,
        noun: "calls",
      });
    }),
  );
}
