// Keeps secrets out of findings. A finding is printed in terminals and CI logs and is stored in the cache, so it must
// not repeat a secret that a rule found.
import { hashOf } from "../../base/text/hash.js";
import { holdsSecret, speaksOfSecrets } from "../../base/text/secrets.js";
import type { Rule } from "../../dsl/spec.js";
import type { Explanation } from "./explain.js";
import { aboutAnything } from "./facts/describe.js";
import { aboutOf, described } from "./facts/item.js";

export function isAboutSecrets({ name, title, because, help, subjects, when, must }: Rule): boolean {
  const clauses = [...subjects.map(({ source }) => source), ...when, ...must];
  return speaksOfSecrets([name, title, because, help, ...clauses.map(({ text }) => text)].join("\n"));
}

/**
 * Replaces a subject whose description may repeat a secret with a placeholder. That keeps its location, and is named by
 * a hash.
 */
export function concealed(value: unknown, aboutSecrets: boolean): unknown {
  const about = aboutAnything(value);
  const isText = !aboutOf(value) && typeof value !== "number";
  if (!(isText && aboutSecrets) && !holdsSecret(`${about.name} ${about.words}`)) return value;
  return described({}, () => ({ ...about, name: hashOf(about.name).slice(0, 12), words: "text that is not shown" }));
}

export function withoutSecrets(why: Explanation, aboutSecrets: boolean): Explanation {
  const isSafe = (shown: string): boolean => (aboutSecrets ? !/["'`]/.test(shown) : !holdsSecret(shown));
  return {
    ...why,
    figures: new Map([...why.figures].filter(([, shown]) => isSafe(shown))),
    culprits: why.culprits.map((culprit) => concealed(culprit, aboutSecrets)),
  };
}
