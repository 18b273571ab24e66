// Writes each coding agent's settings: its hooks, and the entry for our MCP server.
import type { JSONPath } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { ProvisoError } from "../../base/findings/finding.js";
import { noticeOf } from "../../base/platform/agent-answers.js";
import type { Agent, Moment } from "../../base/platform/hook-names.js";
import { withLineEndsOf } from "../../base/text/decode.js";
import { appended, guideEdits } from "./agent-guide.js";
import { quoted } from "./hooks/script.js";
import { type Edit, merge, valueAt } from "./json.js";
import type { Launch } from "./launcher.js";

const SECONDS: Record<Moment, number> = { "before-tool": 30, "after-tool": 120, stop: 600 };
const TOP = "$(git rev-parse --show-toplevel)";
/** Settings that start Proviso without the clone's launcher are replaced, since they fail where nothing is installed. */
const STARTS_DIRECTLY = /node_modules\/(\.bin\/proviso|proviso-gate\/dist)|git config proviso\.command/;

/** The agent's name for an event, our name for it, and a pattern for the tools that it applies to. */
type Hook = [event: string, moment: Moment, matcher?: string];

function isSet(existing: unknown): boolean {
  return existing !== undefined;
}

function isOutdated(entry: unknown): boolean {
  const text = stringsIn(entry).join("\n");
  return STARTS_DIRECTLY.test(text) && !text.includes("/proviso/run");
}

/**
 * The hook's command. It always exits with 0: some agents take any other code for a refusal, and could then not even
 * run the install.
 */
function commandOf(agent: Agent, moment: Moment, { word, install }: Launch): string {
  const top = agent === "claude" ? `\${CLAUDE_PROJECT_DIR:-${TOP}}` : TOP;
  const notice = noticeOf(agent, moment, `Proviso could not start, so its checks are off. Run: ${install}`);
  return `cd "${top}" && ${word} hook ${agent} ${moment} || echo ${quoted(JSON.stringify(notice))}`;
}

/** Every string in a hook's entry, at any depth, since each agent nests its command differently. */
function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function hookEdit(agent: Agent, [event, moment]: Hook, entry: object): Edit {
  const call = `hook ${agent} ${moment}`;
  return (text, file) => {
    const list = valueAt(["hooks", event], text, file);
    const entries: { hooks?: unknown[] }[] = Array.isArray(list) ? list : [];
    const index = entries.findIndex((each) => stringsIn(each).some((command) => command.includes(call)));
    const own = entries[index];
    // An entry that also holds the team's own commands is theirs to edit.
    if (own && (!isOutdated(own) || (own.hooks?.length ?? 1) > 1)) return text;
    return merge(["hooks", event, index], entry, () => false)(text, file);
  };
}

/** Claude Code, Codex and Gemini nest their hooks alike. Gemini counts its time-outs in milliseconds. */
function nestedHooks(agent: Agent, launch: Launch, hooks: Hook[]): Edit[] {
  return hooks.map((hook) => {
    const [, moment, matcher] = hook;
    const timeout = SECONDS[moment] * (agent === "gemini" ? 1000 : 1);
    return hookEdit(agent, hook, {
      matcher,
      hooks: [{ type: "command", command: commandOf(agent, moment, launch), timeout }],
    });
  });
}

function server({ mcp }: Launch, place: JSONPath = ["mcpServers", "proviso"]): Edit {
  return (text, file) => {
    const existing = valueAt(place, text, file);
    const keeps = existing !== undefined && !isOutdated(existing);
    return keeps ? text : merge(place, { ...(existing as object), ...mcp }, () => false)(text, file);
  };
}

function tomlServer({ mcp }: Launch): Edit {
  const table = `[mcp_servers.proviso]\ncommand = ${JSON.stringify(mcp.command)}\nargs = ${JSON.stringify(mcp.args)}`;
  const written = /^\[mcp_servers\.proviso\]\r?\ncommand = .*\r?\nargs = \[.*\](?=\r?$)/m;
  return (text, file) => {
    const read = (source: string, fault: string): { mcp_servers?: { proviso?: unknown } } => {
      try {
        return parseToml(source);
      } catch (error) {
        const { line = 1, column = 1 } = source === text ? (error as { line?: number; column?: number }) : {};
        const help = `Mend it, or add this by hand, and run \`proviso init\` again:\n${table}`;
        throw new ProvisoError("bad-settings", `\`${file}\` ${fault}`, help, { file, line, column });
      }
    };
    if (read(text, "cannot be read: it is not TOML").mcp_servers?.proviso !== undefined)
      return text.replace(written, (old) => (isOutdated(old) ? withLineEndsOf(text, table) : old));
    const edited = appended(text, `${table}\n`);
    read(edited, "sets `mcp_servers` in a form that no table can be added to");
    return edited;
  };
}

const CLAUDE_EDITS = "Edit|Write|MultiEdit|NotebookEdit";
const CLAUDE_HOOKS: Hook[] = [
  ["PreToolUse", "before-tool", `Bash|PowerShell|Monitor|${CLAUDE_EDITS}|mcp__.*`],
  ["PostToolUse", "after-tool", CLAUDE_EDITS],
  ["Stop", "stop"],
];
const CODEX_HOOKS: Hook[] = [
  ["PreToolUse", "before-tool", "Bash|Edit|Write|apply_patch|mcp__.*"],
  ["PostToolUse", "after-tool", "Edit|Write|apply_patch"],
  ["Stop", "stop"],
];
const GEMINI_HOOKS: Hook[] = [
  ["BeforeTool", "before-tool", "run_shell_command|write_file|replace|mcp_.*"],
  ["AfterTool", "after-tool", "write_file|replace"],
  ["AfterAgent", "stop"],
];
const CURSOR_HOOKS: Hook[] = [
  ["beforeShellExecution", "before-tool"],
  ["preToolUse", "before-tool", "Write|Edit|Delete|MCP:.*"],
  ["postToolUse", "after-tool"],
  ["stop", "stop"],
];
const COPILOT_HOOKS: Hook[] = [
  ["preToolUse", "before-tool"],
  ["postToolUse", "after-tool"],
  ["agentStop", "stop"],
];
const VERSION_ONE = merge(["version"], 1, isSet);

const SETTINGS: Record<Agent, (launch: Launch) => Record<string, Edit[]>> = {
  claude: (launch) => ({
    ".claude/settings.json": nestedHooks("claude", launch, CLAUDE_HOOKS),
    ".mcp.json": [server(launch)],
  }),
  codex: (launch) => ({
    ".codex/hooks.json": nestedHooks("codex", launch, CODEX_HOOKS),
    ".codex/config.toml": [tomlServer(launch)],
  }),
  gemini: (launch) => ({
    ".gemini/settings.json": [...nestedHooks("gemini", launch, GEMINI_HOOKS), server(launch)],
  }),
  cursor: (launch) => ({
    ".cursor/hooks.json": [
      VERSION_ONE,
      ...CURSOR_HOOKS.map((hook) => {
        const [, moment, matcher] = hook;
        const command = commandOf("cursor", moment, launch);
        return hookEdit("cursor", hook, { command, matcher, timeout: SECONDS[moment] });
      }),
    ],
    ".cursor/mcp.json": [server(launch)],
  }),
  copilot: (launch) => ({
    ".github/hooks/proviso.json": [
      VERSION_ONE,
      ...COPILOT_HOOKS.map((hook) => {
        const [, moment] = hook;
        const bash = commandOf("copilot", moment, launch);
        return hookEdit("copilot", hook, { type: "command", bash, cwd: ".", timeoutSec: SECONDS[moment] });
      }),
    ],
    ".mcp.json": [server(launch)],
    ".vscode/mcp.json": [server(launch, ["servers", "proviso"])],
  }),
};

/** The files that change, by path from the top. Nothing is returned unless all of them can be read. */
export function agentSetup(
  agents: Agent[],
  launch: Launch,
  textOf: (file: string) => string | undefined,
): Map<string, string> {
  const texts = new Map<string, string>();
  for (const settings of [...agents.map((agent) => SETTINGS[agent](launch)), guideEdits(agents, launch, textOf)])
    for (const [file, edits] of Object.entries(settings))
      texts.set(
        file,
        edits.reduce((text, edit) => edit(text, file), texts.get(file) ?? textOf(file) ?? ""),
      );
  return new Map([...texts].filter(([file, text]) => text !== textOf(file)));
}
