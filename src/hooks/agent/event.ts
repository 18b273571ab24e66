// Parses the JSON that a coding agent sends to a hook. Each agent has its own field names, and all become one
// `AgentEvent`.
import type { Moment } from "../../base/platform/hook-names.js";
import { decodeText } from "../../base/text/decode.js";

export interface AgentEvent {
  moment: Moment | undefined;
  cwd: string | undefined;
  session: string;
  tool: string;
  command: string | undefined;
  files: string[];
  /** A stop hook has already sent the agent back to work in this turn. */
  prolonged: boolean;
  /** The user ended the turn. */
  aborted: boolean;
}

/** The arguments by which tools name the files that they write, and the lists in which they group several edits. */
const FILE_ARGUMENT = /^(file_?path|notebook_path|path|target_file|dirPath|files|source|destination)$/i;
const EDIT_LISTS = ["replacements", "edits", "files"];
const EDITING_TOOL = /edit|write|create|replace|patch|delete|insert|move|rename/i;
/** These type into a shell that is running. */
const SHELL_INPUT_TOOL = /^write_(bash|powershell|stdin)$|^send_to_terminal$/;

function asObject(value: unknown): Record<string, unknown> | undefined {
  try {
    const data = typeof value === "string" ? JSON.parse(value) : value;
    return typeof data === "object" && data !== null && !Array.isArray(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

const wordOf = (value: unknown): string => (typeof value === "object" ? "" : String(value));

function momentOf(name = ""): Moment | undefined {
  if (/^(preToolUse|beforeTool|beforeShellExecution)$/i.test(name)) return "before-tool";
  if (/^(postToolUse|afterTool|afterFileEdit)$/i.test(name)) return "after-tool";
  return /^(stop|afterAgent|agentStop)$/i.test(name) ? "stop" : undefined;
}

/** One agent may load another's settings, so every agent's format is accepted, whichever agent the hook names. */
export function parseEvent(bytes: Uint8Array): AgentEvent | undefined {
  const payload = asObject(decodeText(bytes));
  if (!payload) return undefined;
  const input = asObject(payload.tool_input ?? payload.toolArgs) ?? payload;
  const tool = firstText(payload.tool_name, payload.toolName) ?? "";
  const text = commandIn(asObject(input.task) ?? input, tool);
  const isPatch = tool === "apply_patch";
  const patch = isPatch ? firstText(text, input.input, input.patch, payload.tool_input, payload.toolArgs) : undefined;
  return {
    moment: momentOf(firstText(payload.hook_event_name, payload.hookEventName)),
    cwd: firstText(payload.cwd, Array.isArray(payload.workspace_roots) && payload.workspace_roots[0]),
    session: firstText(payload.session_id, payload.sessionId, payload.conversation_id) ?? "",
    tool,
    command: patch === undefined ? text : undefined,
    files: [...filesInPatch(patch ?? ""), ...filesIn(input)],
    prolonged:
      payload.stop_hook_active === true || payload.stopHookActive === true || Number(wordOf(payload.loop_count)) > 0,
    aborted: payload.status === "aborted" || payload.status === "error",
  };
}

function commandIn(input: Record<string, unknown>, tool: string): string | undefined {
  const quotedWords = (words: unknown[]): string =>
    words.map((word) => `'${wordOf(word).replaceAll("'", "'\\''")}'`).join(" ");
  const given = input.command ?? input.cmd ?? (SHELL_INPUT_TOOL.test(tool) ? (input.input ?? input.chars) : undefined);
  if (Array.isArray(given)) return quotedWords(given);
  const text = firstText(given);
  return text && Array.isArray(input.args) ? `${text} ${quotedWords(input.args)}` : text;
}

function filesIn(input: Record<string, unknown>): string[] {
  const edits = EDIT_LISTS.flatMap((name) => input[name]).map((edit) => asObject(edit) ?? {});
  return [input, ...edits]
    .flatMap((each) => Object.entries(each))
    .flatMap(([name, value]) => (FILE_ARGUMENT.test(name) ? value : []))
    .flatMap((value) => firstText(value) ?? []);
}

export function filesInPatch(patch: string): string[] {
  const headers = patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...headers].map(([, file]) => file as string);
}

export function editsFiles({ tool, files, command }: AgentEvent): boolean {
  // Some editing tools can also show a file.
  if (command === "view") return false;
  return tool === "" ? files.length > 0 : EDITING_TOOL.test(tool);
}
