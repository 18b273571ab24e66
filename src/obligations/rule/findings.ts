// Turns the result of judging a rule, or of reading a value, into findings.

import type { Finding, Location } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Declared, Rule, Value } from "../../dsl/spec.js";
import { withRegexes } from "../../engines/regex/index.js";
import { concealed, isAboutSecrets, withoutSecrets } from "./conceal.js";
import { oldDebt } from "./debt.js";
import { type Explanation, explain, shown } from "./explain.js";
import { aboutAnything, aboutSubjects } from "./facts/describe.js";
import type { About } from "./facts/item.js";
import type { Failure, Judgement } from "./judge.js";
import type { Differences } from "./raise.js";
import { valuesOf } from "./shape.js";
import type { Figure, State } from "./state.js";

const MAX_CULPRITS_SHOWN = 8;
const MAX_FORMER_VALUE_LENGTH = 120;

interface Described {
  failure: Failure;
  about: About;
  why: Explanation;
}

/** A `value` of the spec that a rule reads. */
interface ValueRead {
  value: Value;
  figure: Figure;
  /** What it was in the base, if the change has altered it. */
  was: string | undefined;
}

function commonTo({ key, name, at }: Declared) {
  return { id: key, kind: "rule", name, engine: "fold", declaration: key, declaredAt: placeOf(at) } as const;
}

export function valueFinding(value: Value, figure: Figure): Finding {
  const { name, because } = value;
  const common = { ...commonTo(value), location: figure.location };
  if ("value" in figure) return { ...common, status: "proved", message: `\`${name}\` is \`${shown(figure.value)}\`` };
  const help =
    figure.help ?? `Make \`${value.path.join(".")}\` in \`${value.file}\` a constant of the declared type again.`;
  return { ...common, status: "refuted", message: `\`${name}\` cannot be read: ${figure.fault}`, help, because };
}

export async function ruleFindings(
  rule: Rule,
  judgement: Judgement,
  state: State,
  differences?: Differences,
): Promise<Finding[]> {
  const { failures, doubt, needsMessage, judged } = judgement;
  const { key, name } = rule;
  const common = commonTo(rule);
  const warning = rule.level === "warn" || undefined;
  const findings = failures.length > 0 ? await failureFindings(rule, failures, state, differences) : [];
  const id = findings.length > 0 ? `${key}:rest` : key;
  if (doubt) {
    const message = `\`${name}\` cannot be judged: ${doubt}`;
    return [...findings, { ...common, id, status: "unknown", warning, message }];
  }
  if (needsMessage)
    return [...findings, { ...common, id, status: "deferred", message: `\`${name}\` waits for the commit message` }];
  const extent =
    rule.subjects.length === 0 || judged === 0 ? "" : ` for ${judged} ${judged === 1 ? "subject" : "subjects"}`;
  return findings.length > 0 ? findings : [{ ...common, status: "proved", message: `\`${name}\` holds${extent}` }];
}

function describe(rule: Rule, failures: Failure[]): Promise<Described[]> {
  const secret = isAboutSecrets(rule);
  // A call gives a rule the names of variables, and never their values. The user needs to know which one it was.
  const seesOnlyNames = rule.facts.join() === "calls" && rule.values.length === 0;
  return withRegexes(() =>
    failures.map((failure) => {
      const about = aboutSubjects(failure.subjects.map((subject) => concealed(subject, secret)));
      const why = explain([failure.clause.expr], failure.locals);
      const conditions = rule.when.map(({ expr }) => expr);
      why.location ??= explain(conditions, failure.locals).location;
      return { failure, about, why: withoutSecrets(why, secret && !seesOnlyNames) };
    }),
  );
}

async function failureFindings(
  rule: Rule,
  failures: Failure[],
  state: State,
  differences?: Differences,
): Promise<Finding[]> {
  const read: ValueRead[] = await Promise.all(
    valuesOf(rule, state.job.spec).map(async (value) => ({
      value,
      figure: await state.figure(value),
      was: await differences?.formerFigure(value),
    })),
  );
  const valueLines = read.map(valueLine);
  const changedValues = read.filter(({ was }) => was !== undefined).map(({ figure }) => figure);
  const described = await describe(rule, failures);
  // A failure is never old debt if a value has changed, or if the rule is about the change itself.
  const mayInherit = changedValues.length === 0 && !rule.facts.includes("change");
  let debt = new Set<Failure>();
  if (mayInherit) debt = new Set(differences ? await oldDebt(rule, failures, differences) : failures);
  // Failures with the same subject are told apart by a number.
  const occurrences = new Map<string, number>();

  return described.map((item) => {
    const { failure, about, why } = item;
    const culprits = why.culprits.map(aboutAnything);
    const stem = [rule.key, ...about.files, about.name].filter(Boolean).join(":");
    const occurrence = (occurrences.get(stem) ?? 0) + 1;
    occurrences.set(stem, occurrence);
    const location: Location | undefined =
      why.location ?? about.location ?? culprits[0]?.location ?? (changedValues[0] ?? read[0]?.figure)?.location;
    const culpritFiles = culprits.flatMap(({ location }) => location?.file ?? []);
    const atFault = culpritFiles.length > 0 ? culpritFiles : changedValues.map(({ location }) => location.file);
    const otherFigures = [...why.figures].filter(([text]) => !rule.values.includes(text));
    const details = [...valueLines, ...otherFigures.map(([text, value]) => `${text} = ${value}`)];
    if (culprits.length > 0) details.push(blameOf(culprits));
    return {
      ...commonTo(rule),
      id: occurrence === 1 ? stem : `${stem}:${occurrence}`,
      status: statusOf(rule, failure),
      message: messageOf(rule, item),
      help: rule.help,
      location,
      declaredAt: placeOf(failure.clause.at),
      clause: `${keywordOf(rule, failure)} ${failure.clause.text}`,
      because: rule.because,
      details: details.length > 0 ? details : undefined,
      warning: rule.level === "warn" || undefined,
      secret: isAboutSecrets(rule) || undefined,
      debt: debt.has(failure) ? { subject: about.name, files: about.files } : undefined,
      alsoIn: about.location ? undefined : atFault,
    };
  });
}

/** Such as `timeout = 30 (config.json:4, was 10)`. */
function valueLine({ value, figure, was }: ValueRead): string {
  const { file, line } = figure.location;
  const now = "value" in figure ? shown(figure.value) : "?";
  const former = was ? `, was ${was.slice(0, MAX_FORMER_VALUE_LENGTH)}` : "";
  return `${value.name} = ${now} (${file}:${line}${former})`;
}

function blameOf(culprits: About[]): string {
  const named = culprits.slice(0, MAX_CULPRITS_SHOWN).map(({ words }) => words);
  const more = culprits.length - named.length;
  return `because of ${named.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

function keywordOf(rule: Rule, { clause }: Failure): string {
  const subject = rule.subjects.find(({ source }) => source === clause);
  if (subject) return `for ${subject.variable} in`;
  return rule.when.includes(clause) ? "when" : "must";
}

function messageOf({ name, title, level, facts }: Rule, { failure, about }: Described): string {
  const who = about.words || (facts.includes("change") ? "this change" : "the repository");
  if (failure.doubt) return `\`${name}\` cannot be judged: ${failure.doubt}`;
  if (failure.threw) return `\`${name}\` throws on ${who}: ${failure.threw}`;
  return `${who} ${level === "review" ? "needs review under" : "breaks"} \`${name}\`${title ? `: ${title}` : ""}`;
}

function statusOf(rule: Rule, failure: Failure): "unknown" | "needs-approval" | "refuted" {
  if (failure.doubt) return "unknown";
  return rule.level === "review" && !failure.threw ? "needs-approval" : "refuted";
}
