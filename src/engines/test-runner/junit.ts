// Reads JUnit XML as vitest, jest-junit, node:test, pytest and others write it. Runners disagree on the totals in a
// suite's attributes, so only the `<testcase>` elements are counted.
import { SaxesParser } from "saxes";
import { type ReportedTest, UnreadableReport } from "./result.js";

const MAX_XML_DEPTH = 200;
const MAX_TESTS = 500_000;
const MAX_NAME_LENGTH = 2000;
const MESSAGE_KEPT = 2000;

const FAILURES = new Set(["failure", "error"]);
/** Surefire's words for a test that passed when it was tried again. */
const RETRIES = new Set(["flakyFailure", "flakyError"]);
/** Test runners write colour codes and lone surrogates, which XML forbids. */
const FORBIDDEN = /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]|&#(?:x0*1?[0-8b-cefB-CEF]|0*(?:[0-8]|1[124-9]|2\d|3[01]));/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with the escape character
const COLOUR = /(?:\x1b|#x1B)\[[\d;]*m/g;

type Attributes = Record<string, string>;

export function readJunit(xml: string): ReportedTest[] {
  const tests: ReportedTest[] = [];
  const open: { tag: string; attributes: Attributes }[] = [];
  let test: ReportedTest | undefined;
  let failure: { summary: string; text: string } | undefined;

  // saxes expands no entity that a document declares, and fetches nothing.
  const parser = new SaxesParser();
  parser.on("error", ({ message }) => {
    throw new UnreadableReport(`is cut short or is not XML (${message.slice(0, 120).replace(/\.$/, "")})`);
  });
  parser.on("opentag", ({ name: tag, attributes }) => {
    if (open.length === 0 && tag !== "testsuites" && tag !== "testsuite")
      throw new UnreadableReport(`is not JUnit XML: it starts with \`<${tag.slice(0, 40)}>\``);
    if (open.length >= MAX_XML_DEPTH) throw new UnreadableReport(`is nested beyond the limit of ${MAX_XML_DEPTH}`);
    if (tag === "testcase") {
      const suites = open.filter((element) => element.tag === "testsuite").map((element) => element.attributes);
      test = caseOf(attributes, suites);
      if (tests.push(test) > MAX_TESTS) throw new UnreadableReport(`has more than the limit of ${MAX_TESTS} tests`);
    } else if (test && FAILURES.has(tag)) {
      // node:test runs a todo and reports its failure, which does not count.
      if (test.outcome !== "skipped") test.outcome = "failed";
      failure = { summary: attributes.message ?? "", text: "" };
    } else if (test && tag === "skipped") {
      if (test.outcome !== "failed" || attributes.type === "todo") test.outcome = "skipped";
    } else if (test && tag === "property" && attributes.name === "fail") {
      // This is how Playwright marks `test.fail`.
      test.expectedFailure = true;
    } else if (test?.outcome === "passed" && RETRIES.has(tag)) test.outcome = "flaky";
    open.push({ tag, attributes });
  });
  const onText = (text: string): void => {
    if (failure) failure.text = (failure.text + text).slice(0, MESSAGE_KEPT);
  };
  parser.on("text", onText);
  parser.on("cdata", onText);
  parser.on("closetag", ({ name: tag }) => {
    open.pop();
    if (tag === "testcase") test = undefined;
    if (!test || !failure || !FAILURES.has(tag)) return;
    test.message ??= messageOf(failure.summary, failure.text);
    failure = undefined;
  });
  parser.write(xml.replace(COLOUR, "").replace(FORBIDDEN, "").trimStart()).close();
  return tests;
}

function caseOf({ name = "", classname = "", file, status = "" }: Attributes, suites: Attributes[]): ReportedTest {
  const outcome = /^(?:skipped|notrun|disabled|pending|todo)$/i.test(status) ? "skipped" : "passed";
  const cut = (text: string): string => text.trim().slice(0, MAX_NAME_LENGTH);
  const under = (around: Attributes[]): string => [...around.map((suite) => cut(suite.name ?? "")), name].join(" > ");
  // node:test keeps the titles of suites out of a case's name, and up to Node 22 it escapes quotes twice.
  if (classname === "test")
    return { name: cut(under(suites).replaceAll("&quot;", '"')), scope: cut(file ?? ""), outcome };
  // jest-junit repeats the name as the class.
  if (!file || file.endsWith(".py"))
    return { name: cut(name), scope: cut(classname === name ? "" : classname), outcome };
  // Bun nests suites inside one for the file, and mocha puts their titles in the class.
  if (suites[0]?.file === suites[0]?.name && suites.length > 1)
    return { name: cut(under(suites.slice(1))), scope: cut(file), outcome };
  const isSuite = !name.includes(classname) && !file.endsWith(classname) && /\.[cm]?[jt]sx?$/.test(file);
  return { name: cut(isSuite ? `${classname} > ${name}` : name), scope: cut(file), outcome };
}

/** The runner's summary, or the text up to its stack trace where the summary has lost its line breaks. */
function messageOf(summary: string, text: string): string {
  const lines = text.trim().split(/\r?\n/);
  const stack = lines.findIndex((line) => /^\s*(?:at |❯ )/.test(line));
  const words = lines
    .slice(0, stack < 0 ? undefined : stack)
    .join("\n")
    .replace(/^\[?Error \[ERR_TEST_FAILURE\]: /, "")
    .replace(/\]? \{\n\s+(?:code|failureType):[\s\S]*/, "");
  const flat = summary.replaceAll("\n", "").slice(0, 200);
  const repeats = !summary.includes("\n") && words.replace(/\n/g, "").includes(flat);
  return (repeats ? words : summary).trim().slice(0, MESSAGE_KEPT);
}
