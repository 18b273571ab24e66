// Guards that are of no use unless their answer is awaited or read. Without its `await`, `verifySignature(request)`
// rejects only after the work is done.
import { type Habit, isPlainName, MIN_SUPPORT, quoted, ruleOver } from "./habit.js";
import { type CallSite, groupedBy, type Survey } from "./survey.js";
import { isAboutAccess, isGuard, isQuestion } from "./vocabulary.js";

const MAX_GUARDS = 60;

const isIgnored = ({ dropped, awaited }: CallSite): boolean => dropped === true && !awaited;

export function answerHabits({ calls }: Survey): Habit[] {
  const ofGuards = calls.filter(
    ({ form, method }) =>
      form === undefined && isPlainName(method) && isGuard(method) && (isAboutAccess(method) || /^verify/.test(method)),
  );
  // A guard that throws at once is rightly called for its effect alone.
  const guards = groupedBy(ofGuards, ({ method }) => method)
    .filter(([name, sites]) => isQuestion(name) || sites.some(({ awaited }) => awaited))
    .filter(([, sites]) => sites.filter(isIgnored).length < sites.length / 4)
    .slice(0, MAX_GUARDS);
  const places = guards.flatMap(([, sites]) => sites).length;
  if (places < MIN_SUPPORT) return [];
  return [
    ruleOver("calls", {
      name: "no-ignored-guards",
      title: "A guard's answer is awaited or read",
      scope: ["**"],
      clauses: [`when c.matches(${quoted(...guards.map(([name]) => name).sort())})`, "must !c.ignored"],
      help: "Await the guard, or go on only if it says yes.",
      places,
      noun: "calls of guards",
    }),
  ];
}
