// Works out what the answer to a request to GitHub's API carries, whether `gh`, `curl` or Octokit makes it.
//
// A request's `Extent` is a single thread or a list. A thread carries an outsider's text if an outsider may have opened
// it. A list always does, unless the request filters it by author.
import type { Location } from "../../base/findings/finding.js";
import { and, anyOf, type Term, TRUE } from "../../solver/index.js";
import type { Step } from "./run.js";
import { BY_AUTHOR, BY_LABEL, type Extent, ROUTES, TESTS_AUTHORS, TESTS_FORKS } from "./tables/api.js";
import { type Mark, mark, ofKind, union } from "./taint.js";

export interface Request {
  extent: Extent;
  /** `gh issue list`, `pulls.listFiles`. */
  name: string;
  /** How a finding calls the answer: "the output of `gh api`". */
  source: string;
  /** The request as written, with its filters, and what its arguments carry. */
  written: string;
  given: Mark[];
  at: Location;
}

/** A search with `OR` may match more than its filters say. */
const HAS_OR = /\sOR\s/;

export function extentIn(table: [RegExp, Extent][], text: string): Extent | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

/** The extent of a GET request. An address that is not written out may be one that the event gave. */
export function extentOfRoute(address: string, given: Mark[]): Extent | undefined {
  const known = extentIn(ROUTES, address.replace(/\?(?!\.).*|\/$/s, ""));
  const urls = address.includes("/") ? [] : ofKind(given, "number").filter(({ source }) => source.endsWith("url"));
  if (known || urls.length === 0) return known;
  return urls.some(({ source }) => source.endsWith("comments_url")) ? "list" : "thread";
}

const scriptOf = ({ part, script }: Step): string =>
  (script ?? part.get("run") ?? part.get("with", "script"))?.text ?? "";

/**
 * The extent of a GraphQL request. It counts as a list, unless the script shows the query and that asks for no text.
 */
export function extentOfQuery(step: Step): Extent | undefined {
  const script = scriptOf(step);
  const isSeen = /\b(query|mutation)\b[\s\w]*[({]|query=["']\s*\{/.test(script);
  return !isSeen || /\b(title|body\w*|headRefName|message\w*)\b(?!\s*[:=])/.test(script) ? "list" : undefined;
}

/** Whether an outsider wrote the issue or pull request that a request names: the event's own, or one named from elsewhere. */
export function isForeign({ runner }: Step, given: Mark[], isPull: boolean): Term {
  const { foreignThread, scenario } = runner.trace.payload;
  const pointers = ofKind(given, "number", "text");
  // The number of an issue or a discussion names no pull request.
  if (isPull && /^(issues$|discussion)/.test(scenario.event))
    return anyOf(
      pointers.flatMap(({ kind, source, when }) => (kind === "number" && source.startsWith("github.") ? [] : when)),
    );
  return anyOf([foreignThread, ...pointers.map(({ when }) => when)]);
}

function conditionOfList(written: string): string | undefined {
  return BY_LABEL.test(written) && !HAS_OR.test(written) ? "their work gets the label that is asked for" : undefined;
}

/** If a thread's number can only come from filtered lists, then their condition holds of the thread too. */
function conditionOfThread(given: Mark[]): string | undefined {
  const numbers = ofKind(given, "number");
  return numbers.every(({ provided }) => provided) ? numbers[0]?.provided : undefined;
}

/** The marks of the whole answer. */
export function answerTo(step: Step, { extent, name, source, written, given, at }: Request): Mark[] {
  const { trace } = step.runner;
  const isList = extent === "list";
  if (isList && BY_AUTHOR.test(written) && !HAS_OR.test(written)) return [];
  trace.readsLists ||= isList;
  const mayBePull = /\b(pr|prs|pulls|run|runs|graphql)\b|pull_request|PullRequests|WorkflowRun/.test(
    [name, written, ...given.map(({ source }) => source)].join(" "),
  );
  const isFiltered = isList && TESTS_AUTHORS.test(scriptOf(step));
  const reason = `the step at line ${step.part.at.line} may keep only what members or bots wrote, in a way that is not followed`;
  let mayBeOutsiders = TRUE;
  if (!isList) mayBeOutsiders = isForeign(step, given, mayBePull);
  else if (isFiltered) mayBeOutsiders = trace.doubt(reason);
  const common = {
    when: and(step.when, mayBeOutsiders),
    trail: [{ what: name, at }],
    inRecord: true,
    provided: isList ? conditionOfList(written) : conditionOfThread(given),
  };
  const testsForks = isList && TESTS_FORKS.test(scriptOf(step));
  return union([
    mark("text", source, { ...common, multiline: true }),
    mark("number", source, common),
    ...(mayBePull
      ? [mark("code", source, { ...common, ...(testsForks && { provided: "the script lets a fork through" }) })]
      : []),
  ]);
}
