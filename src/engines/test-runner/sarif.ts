// Reads a SARIF 2.1 report, as linters and scanners write it, into a list of results. Suppressed results are left out.
import { isJson, type Json } from "../../code/resolve/files.js";
import { type ToolResult, UnreadableReport } from "./result.js";
import type { Mask } from "./secrets.js";

const MAX_MESSAGE_LENGTH = 500;
/** Results of these kinds say that nothing is wrong. */
const HARMLESS = new Set<unknown>(["pass", "notApplicable", "informational"]);

const objectOf = (value: unknown): Json => (isJson(value) ? value : {});
const objectsOf = (value: unknown): Json[] => (Array.isArray(value) ? value.map(objectOf) : []);
const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

export function readSarif(report: unknown, mask: Mask): ToolResult[] {
  const { version, runs } = objectOf(report);
  if (!Array.isArray(runs)) throw new UnreadableReport("is not SARIF: it has no list of `runs`");
  if (typeof version === "string" && /^1\.\d\.\d$/.test(version))
    throw new UnreadableReport(`is SARIF ${version}, where 2.1.0 is needed`);
  if (runs.length === 0) throw new UnreadableReport("has no entry in `runs`, so no tool ran");
  return objectsOf(runs).flatMap((run, index) => {
    requireSuccess(run);
    // The standard keeps an absent list for a tool that could not look, and an empty one for a clean result.
    if (!Array.isArray(run.results))
      throw new UnreadableReport(`is not SARIF: \`runs[${index}]\` has no list of \`results\``);
    return objectsOf(run.results).flatMap((result, position) => {
      if (!isJson(result.message))
        throw new UnreadableReport(`is not SARIF: \`runs[${index}].results[${position}]\` has no \`message\``);
      return HARMLESS.has(result.kind) || isSuppressed(result) ? [] : resultOf(result, run, mask);
    });
  });
}

/** ESLint, for one, reports a file that does not parse here and not among the results. */
function requireSuccess({ invocations }: Json): void {
  const failed = objectsOf(invocations).find(({ executionSuccessful }) => executionSuccessful === false);
  if (!failed) return;
  const notes = [...objectsOf(failed.toolExecutionNotifications), ...objectsOf(failed.toolConfigurationNotifications)];
  const note = notes.find(({ level }) => level === "error") ?? notes[0] ?? {};
  const cause = [placeOf(note, {}).file, textOf(objectOf(note.message).text)].filter(Boolean).join(": ");
  throw new UnreadableReport(`says that the tool failed${cause && ` (${oneLine(cause)})`}`);
}

function isSuppressed({ suppressions }: Json): boolean {
  return objectsOf(suppressions).some(({ status = "accepted" }) => status === "accepted");
}

function resultOf(result: Json, run: Json, mask: Mask): ToolResult {
  const driver = objectOf(objectOf(run.tool).driver);
  const rules = objectsOf(driver.rules);
  const id = result.ruleId ?? objectOf(result.rule).id;
  const rule = rules.find((each) => each.id === id) ?? rules[Number(result.ruleIndex)] ?? {};
  const message = objectOf(result.message);
  const template = message.text ?? objectOf(objectOf(rule.messageStrings)[String(message.id)]).text ?? message.id;
  const values = Array.isArray(message.arguments) ? message.arguments : [];
  const text = String(template ?? "").replace(/\{(\d+)\}/g, (place, index) => String(values[index] ?? place));
  const level = result.level ?? objectOf(rule.defaultConfiguration).level;
  return {
    rule: oneLine(mask(textOf(id ?? rule.id ?? driver.name) ?? "result")),
    level: levelOf(level),
    message: oneLine(mask(text)),
    ...placeOf(result, run),
  };
}

function levelOf(level: unknown): ToolResult["level"] {
  if (level === "note" || level === "none") return "note";
  return level === "error" ? "error" : "warning";
}

function placeOf({ locations }: Json, run: Json): Pick<ToolResult, "file" | "line" | "column"> {
  const physical = objectOf(objectsOf(locations)[0]?.physicalLocation);
  const given = objectOf(physical.artifactLocation);
  const artifact = given.uri === undefined ? objectOf(objectsOf(run.artifacts)[Number(given.index)]?.location) : given;
  const uri = textOf(artifact.uri);
  if (uri === undefined) return {};
  // The copy's own path is already taken out of the report, so a base inside the project is a relative folder.
  const base = textOf(objectOf(objectOf(run.originalUriBaseIds)[String(artifact.uriBaseId)]).uri) ?? "";
  const file = decoded((/^(?:\w+:|\/)/.test(base) ? "" : base) + uri).replaceAll("\\", "/");
  const { startLine, startColumn } = objectOf(physical.region);
  return { file: file.replace(/^(?:\.\/)+/, ""), line: positionOf(startLine), column: positionOf(startColumn) };
}

function positionOf(value: unknown): number {
  return Number.isInteger(value) && Number(value) > 0 ? Number(value) : 1;
}

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    // Some tools write a plain path, in which `%` is no escape.
    return uri;
  }
}

function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, MAX_MESSAGE_LENGTH);
}
