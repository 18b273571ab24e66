// Renders how changed functions behave before and after: as text, as Markdown, and as a test file.
import { type FunctionDiff, notesOn, type TestCase } from "../base/findings/behaviour.js";
import { cutToBytes, inlineCode, inlineMarkdown } from "./escape.js";

const MAX_LINE_BYTES = 400;
const NOTHING_CHANGED = "No function has changed.";

function verdictOf({ status, reason, witness }: FunctionDiff): string {
  if (status === "different") return witness?.summary ?? "behaves differently";
  if (status === "unknown") return `cannot tell: ${reason}`;
  return status === "same" ? "same behaviour, proved" : "removed";
}

export function linesOf(functions: FunctionDiff[]): string[] {
  if (functions.length === 0) return [NOTHING_CHANGED];
  return functions.flatMap((each) => {
    const { name, location, status, witness } = each;
    const verdict = `${status === "different" ? "behaves differently: " : ""}${verdictOf(each)}`;
    const when = witness?.when.map((condition) => `when    ${condition}`) ?? [];
    const run = witness
      ? [`call    ${witness.call}`, ...when, `before  ${witness.before}`, `after   ${witness.after}`]
      : [];
    const details = [...run, ...notesOn(each)].map((line) => `  ${line}`);
    return [`${location.file}:${location.line} ${name}: ${verdict}`, ...details];
  });
}

const GROUPS: [heading: string, status: FunctionDiff["status"]][] = [
  ["Behaves differently", "different"],
  ["Removed", "removed"],
  ["Could not tell", "unknown"],
  ["Proved the same", "same"],
];

function itemOf(each: FunctionDiff): string {
  const { name, location, status, reason = "" } = each;
  const summary = { different: verdictOf(each), unknown: reason, same: "", removed: "" }[status];
  const text = cutToBytes([summary, ...notesOn(each)].filter(Boolean).join("; "), MAX_LINE_BYTES);
  const place = inlineCode(cutToBytes(`${location.file}:${location.line}`, MAX_LINE_BYTES));
  return `- ${inlineCode(cutToBytes(name, MAX_LINE_BYTES))} at ${place}${text && `: ${inlineMarkdown(text)}`}\n`;
}

/** One line for each function. Those that do not fit in `limit` bytes are counted. */
export function behaviourSection(functions: FunctionDiff[], limit: number = Number.POSITIVE_INFINITY): string {
  const RESERVED_BYTES = 300;
  let room = limit - RESERVED_BYTES;
  let missing = 0;
  const groups = GROUPS.map(([heading, status]) => {
    const all = functions.filter((each) => each.status === status).map(itemOf);
    const shown = all.filter((item) => {
      room -= Buffer.byteLength(item);
      return room >= 0;
    });
    missing += all.length - shown.length;
    return shown.length > 0 ? `\n**${heading}**\n\n${shown.join("")}` : "";
  });
  const rest = missing > 0 ? `\n${missing} more did not fit here. \`proviso diff\` lists them all.\n` : "";
  return `### Behaviour\n${functions.length > 0 ? groups.join("") : `\n${NOTHING_CHANGED}\n`}${rest}`;
}

const SPY = "const spy = (name, ...answers) => (...args) => (calls.push([name, ...args]), answers.shift()?.());";

function assertionsOf({ call, returns, throws, awaited, calls }: TestCase): string[] {
  const failure = awaited
    ? `await assert.rejects(() => ${call}, ${throws});`
    : `assert.throws(() => ${call}, ${throws});`;
  const outcome = throws ? failure : `assert.deepEqual(${awaited ? "await " : ""}${call}, ${returns});`;
  const spy = call.includes("spy(") ? [SPY] : [];
  return calls ? ["const calls = [];", ...spy, outcome, `assert.deepEqual(calls, ${calls});`] : [outcome];
}

/** A file at the repository's top that holds each witness as a test. Each passes on the old version, and so fails now. */
export function testsOf(functions: FunctionDiff[], runner: "vitest" | "node:test"): string[] {
  const imports = new Set(['import assert from "node:assert/strict";', `import { test } from "${runner}";`]);
  const cases = functions.flatMap(({ name, location, status, witness, exportedAs }) => {
    if (status !== "different" || !witness) return [];
    const title = JSON.stringify(`${name} ${witness.before}`);
    if (!witness.test || !exportedAs)
      return [
        "",
        `// No test for ${JSON.stringify(name)}: it is not exported, or its difference cannot be shown without mocking a module or a callback.`,
      ];
    const [owner] = name.split(".");
    const clause = exportedAs.startsWith("default") ? owner : `{ ${owner} }`;
    imports.add(`import ${clause} from ${JSON.stringify(`./${location.file}`)};`);
    const body = assertionsOf(witness.test).map((line) => `  ${line}`);
    return ["", `test(${title}, ${witness.test.awaited ? "async " : ""}() => {`, ...body, "});"];
  });
  return cases.length > 0 ? [...imports, ...cases] : ["// No function was shown to behave differently."];
}
