// Works out what the answer to a request to GitHub's API carries, whether `gh`, `curl` or Octokit makes it.
//
// A request's `Extent` is a single thread or a list. A thread carries an outsider's text if an outsider may have opened
// it. A list always does, unless the request filters it by author.
import type { Location } from "../../base/findings/finding.js";
import { and, anyOf, bool, type Term, TRUE } from "../../solver/index.js";
import { textsIn } from "./exposure.js";
import { contentOf } from "./fork-files.js";
import type { Step } from "./run.js";
import {
  BY_AUTHOR,
  BY_LABEL,
  type Extent,
  MERGED_FILES,
  OF_THE_BASE,
  PROFILE_COUNTS,
  ROUTES,
  TESTS_AUTHORS,
  TESTS_FORKS,
} from "./tables/api.js";
import { BRANCH_NAME } from "./tables/sources.js";
import { type Mark, mark, ofKind, onlyIf, textAsCode, union } from "./taint.js";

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
/** Anyone can reply to what one author wrote. */
const WITH_REPLIES = /--json\s\S*(comments|reviews)/i;
/** The query string or the last slash of an address. The `?.` of a pasted expression starts no query. */
const QUERY_OR_LAST_SLASH = /\?(?!\.).*|\/$/s;
const EVENT_WITHOUT_PULL_REQUEST = /^(issues$|discussion)/;
const MENTIONS_PULL_REQUESTS = /\b(pr|prs|pulls|run|runs|graphql)\b|pull_request|PullRequests|WorkflowRun/;

/** The start of a GraphQL query, such as `query Issues(` or `query='{`. */
const STARTS_QUERY = /\b(query|mutation)\b[\s\w]*[({]|query=["']\s*\{/;
/** A field that holds text. With a `:` or `=` after it, it is an argument. */
const ASKS_FOR_TEXT = /\b(title|body\w*|headRefName|message\w*)\b(?!\s*[:=])/;
const ASKS_FOR_FILE = /\bon Blob\b/;
/** Such as `user(login: $who) { bio }`. */
const ASKS_FOR_PROFILE = /(\buser\s*\([^)]*\)|\bon User)\s*\{[^}]*\b(name|bio|company|location)\b/;

export function extentIn(table: [RegExp, Extent][], text: string): Extent | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

/** The extent of a GET request. An address that is not written out may be one that the event gave. */
export function extentOfRoute(address: string, given: Mark[]): Extent | undefined {
  const known = extentIn(ROUTES, address.replace(QUERY_OR_LAST_SLASH, ""));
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
  if (!STARTS_QUERY.test(script) || ASKS_FOR_TEXT.test(script)) return "list";
  if (ASKS_FOR_FILE.test(script)) return "file";
  return ASKS_FOR_PROFILE.test(script) ? "profile" : undefined;
}

/** Whether an outsider wrote the issue or pull request that a request names: the event's own, or one named from elsewhere. */
export function isForeign({ runner }: Step, given: Mark[], isPull: boolean): Term {
  const { foreignThread, scenario } = runner.trace.payload;
  const pointers = ofKind(given, "number", "text");
  // The number of an issue or a discussion names no pull request.
  if (isPull && EVENT_WITHOUT_PULL_REQUEST.test(scenario.event)) {
    const isEventsNumber = ({ kind, source }: Mark): boolean => kind === "number" && source.startsWith("github.");
    const fromElsewhere = pointers.filter((pointer) => !isEventsNumber(pointer));
    return anyOf(fromElsewhere.map(({ when }) => when));
  }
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
export function answerTo(step: Step, request: Request): Mark[] {
  const { extent, name, source, written, given, at } = request;
  const { foreignThread, followsFork } = step.runner.trace.payload;
  const hop = { what: name, at };
  const words = (when: Term, notIn?: RegExp): Mark =>
    mark("text", source, { when: and(step.when, when), trail: [hop], inRecord: true, multiline: true, notIn });
  const branches = given.filter((each) => BRANCH_NAME.test(each.source));
  const code = union(ofKind(given, "code"), textAsCode(branches));
  switch (extent) {
    case "file":
      return contentOf(step, code, hop).map((each) => ({ ...each, inRecord: !/\braw\b/.test(written) }));
    case "commit": {
      const ofFork = words(anyOf(code.map(({ when }) => when)), OF_THE_BASE);
      const named = onlyIf(step.when, code).map((each) => ({ ...each, inRecord: true, notIn: OF_THE_BASE }));
      const merged = step.runner.trace.payload.eventAt(["head_commit", "message"]).marks;
      const isHistory = /commit|compare/i.test(`${name} ${written}`);
      return union([ofFork], named, isHistory ? merged.map(({ when }) => words(when, MERGED_FILES)) : []);
    }
    case "profile":
      return union([words(mayNameOutsider(step), PROFILE_COUNTS)]);
    case "run":
      // A fork names the jobs and the artifacts of its own copy of a workflow.
      return union([words(and(bool(followsFork), foreignThread))]);
    default:
      return threadsIn(step, request);
  }
}

/** A login carries no mark, so any account that a step looks up may be that of an outsider whom the run knows of. */
function mayNameOutsider(step: Step): Term {
  const { payload, readsLists } = step.runner.trace;
  const isActor = bool(payload.scenario.actor === "outsider");
  const text = [...textsIn(step.part), scriptOf(step)].join("\n");
  const asksAboutActor = /actor\b|\bsender\b/i.test(text) && !/\buser\??\.login|author/i.test(text);
  return asksAboutActor ? isActor : anyOf([isActor, payload.foreignThread, bool(readsLists)]);
}

function threadsIn(step: Step, { extent, name, source, written, given, at }: Request): Mark[] {
  const { trace } = step.runner;
  const isList = extent === "list";
  if (isList && BY_AUTHOR.test(written) && !WITH_REPLIES.test(written) && !HAS_OR.test(written)) return [];
  trace.readsLists ||= isList;
  const description = [name, written, ...given.map(({ source }) => source)].join(" ");
  const mayBePull = MENTIONS_PULL_REQUESTS.test(description);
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
  const marks = [mark("text", source, { ...common, multiline: true }), mark("number", source, common)];
  if (mayBePull) {
    const testsForks = isList && TESTS_FORKS.test(scriptOf(step));
    const provided = testsForks ? "the script lets a fork through" : common.provided;
    marks.push(mark("code", source, { ...common, provided }));
  }
  return union(marks);
}
