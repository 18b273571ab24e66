// Writes the values that a run made up as source text, for the test case that is shown with a counterexample.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
import type { Improviser } from "./improviser.js";

/** What a stand-in did when it was called. */
export interface Answer {
  callee: string;
  isPromise: boolean;
  /** Absent if the call failed, or never settled. */
  result?: { value: unknown };
  hasFailed?: boolean;
}

/**
 * The source of each value that a run has made up, by its id, for a test that needs no stand-ins. A function becomes
 * `spy(name, ...answers)`, and an object has the properties that the run has read.
 */
export function mocksOf(improviser: Improviser, answers: Answer[]): Record<string, string> {
  const { stringify } = JSON;
  const values = improviser.madeUp();

  function answerOf({ isPromise, result, hasFailed }: Answer): string {
    const given = result ? sourceOf(result.value).replace(/^\{.*/s, "($&)") : "undefined";
    return `${isPromise ? "async " : ""}() => ${hasFailed ? '{ throw new Error("the call failed"); }' : given}`;
  }

  function sourceOf(value: unknown): string {
    if (Object(value) !== value) return value === undefined ? "undefined" : stringify(value);
    if (Array.isArray(value)) return `[${value.map(sourceOf).join(", ")}]`;
    if (value instanceof Date) return `new Date(${value.getTime()})`;
    const outsidePath = improviser.pathOf(value);
    // The host writes no test if a source contains this marker.
    if (!outsidePath || value instanceof Promise) return "$unwritable";
    if (typeof value === "function")
      return `spy(${[stringify(outsidePath.name), ...answers.filter(({ callee }) => callee === outsidePath.id).map(answerOf)].join(", ")})`;
    const properties = [...values].flatMap(([id, held]) => {
      const key = id.startsWith(`${outsidePath.id}.`) ? id.slice(outsidePath.id.length + 1) : "";
      return /^[A-Za-z_$][\w$]*$/.test(key) ? `${key}: ${sourceOf(held)}` : [];
    });
    return properties.length > 0 ? `{ ${properties.join(", ")} }` : "{}";
  }

  return Object.fromEntries([...values].map(([id, value]) => [id, sourceOf(value)]));
}
