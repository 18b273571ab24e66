// What common calls do with an outsider's text: reading and writing files, setting outputs, and checking or cleaning a
// string. Calls that run something are in `sinks.ts`, and requests to GitHub are in `octokit.ts`.
import type * as oxc from "oxc-parser";
import type { Exports } from "../exports.js";
import { keepsOnlyPlainText, matchesPlainText } from "../shell/filters.js";
import { type Mark, union } from "../taint.js";
import { resolve } from "../workspace.js";
import type { Call } from "./call.js";

const GIVES_NO_TEXT =
  /^(Number|Boolean|parseInt|parseFloat|encodeURIComponent|Number\.\w+)$|\.(test|includes|startsWith|endsWith|some|every|has|indexOf|findIndex|existsSync)$/;
const READS_FILE = /\breadFile(Sync)?$/;
const READS_FOLDER = /\breaddir(Sync)?$/;
const WRITES_FILE = /\b(write|append)File(Sync)?$/;
const CAPTURING_GROUPS = /\((?!\?)[^()]*\)/g;

/** The text of a literal, or the pattern of a regular expression. */
export function literalOf(node: oxc.Node | undefined): string | undefined {
  if (node?.type !== "Literal") return undefined;
  return "regex" in node ? node.regex.pattern : String(node.value);
}

/** Whether the result can hold none of an outsider's free text. */
export function removesText({ callee, args, literal }: Call): boolean {
  if (callee.endsWith(".match")) {
    const captured = literal?.match(CAPTURING_GROUPS) ?? [literal ?? "."];
    return captured.every(matchesPlainText);
  }
  if (/\.replace(All)?$/.test(callee)) {
    const isGlobal = /g\w*$/.test(args[0]?.source ?? "");
    return isGlobal && keepsOnlyPlainText(`//${literal}`);
  }
  return GIVES_NO_TEXT.test(callee);
}

/** Notes a write to a file, and gives what a read of one carries. Returns nothing for a call that reads no file. */
export function accessFiles({ step, callee, args, literal }: Call, script: string, stdin: Mark[]): Mark[] | undefined {
  const { workspace, trace } = step.runner;
  const written = args[0]?.source ?? "";
  const event = (): Mark[] => trace.payload.eventAt([]).marks;
  const readsFile = READS_FILE.test(callee);
  if ((readsFile || callee === "require") && written.includes("GITHUB_EVENT_PATH")) return event();
  if (readsFile) {
    if (literal === "0" || literal === "/dev/stdin") return stdin;
    if (literal !== undefined) return workspace.contentOf(resolve(".", literal));
    // A file whose name is computed may be the event's, or any that a step wrote.
    if (/event/i.test(written) && script.includes("GITHUB_EVENT_PATH")) return event();
    return union(workspace.contentOf("."), workspace.allWritten());
  }
  if (WRITES_FILE.test(callee) && literal !== undefined) workspace.write(resolve(".", literal), args[1]?.marks ?? []);
  return READS_FOLDER.test(callee) ? workspace.namesIn(resolve(".", literal ?? ".")) : undefined;
}

/** Notes the outputs and the variables that a call sets for later steps. */
export function reportExports({ callee, args, literal, at }: Call, exports: Exports): void {
  const [target, content] = args;
  if (callee === "core.setOutput") exports.set("output", literal ?? "*", content?.marks ?? [], at());
  if (callee === "core.exportVariable") exports.set("env", literal ?? "*", content?.marks ?? [], at());
  const file = WRITES_FILE.test(callee) ? /GITHUB_(OUTPUT|ENV)\b/.exec(target?.source ?? "")?.[1] : undefined;
  if (!file || !content) return;
  const afterOpeningQuote = content.source.slice(1);
  exports.append(file === "ENV" ? "env" : "output", [{ text: afterOpeningQuote, marks: content.marks }], at());
}
