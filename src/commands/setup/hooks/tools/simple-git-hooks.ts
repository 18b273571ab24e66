// Support for simple-git-hooks: adds Proviso to its JSON settings.
import path from "node:path";
import { applyEdits, modify, type ParseError, parse } from "jsonc-parser";
import { LOCAL_HOOKS, type LocalHook } from "../../../../base/platform/hook-names.js";
import { layoutOf } from "../../json.js";
import { callOf, callsProviso, callsProvisoFirst } from "../script.js";
import type { HookTool } from "./tool.js";

const KEY = "simple-git-hooks";
/** What the tool puts before a hook's command: blocks that read its own variables. */
const PREAMBLE = /^if .*SIMPLE_GIT_HOOKS.*\n(?: .*\n)*fi$/gm;

export const tool: HookTool = {
  install: [KEY],
  unreached: "Unset `SKIP_SIMPLE_GIT_HOOKS`.",
  lacking,
  withEntries,
  stubMark: /SIMPLE_GIT_HOOKS/i,
  trials: ({ stubOf }) =>
    LOCAL_HOOKS.flatMap((hook) => (callsProvisoFirst(stubOf(hook).replace(PREAMBLE, ""), hook) ? { hook } : [])),
};

function lacking(text: string): LocalHook[] {
  const errors: ParseError[] = [];
  const data = parse(text, errors);
  // Settings in JavaScript are only searched, for a command whose lines stand on one.
  const commandOf = (hook: LocalHook): string =>
    errors.length > 0 ? text.replaceAll("\\n", "\n") : String((data?.[KEY] ?? data)?.[hook] ?? "");
  return LOCAL_HOOKS.filter((hook) => !callsProviso(commandOf(hook), hook));
}

function withEntries(text: string, name: string, command: string): string | undefined {
  const inManifest = path.posix.basename(name) === "package.json";
  const commands: unknown = inManifest ? parse(text)?.[KEY] : name.endsWith(".json") && parse(text);
  if (typeof commands !== "object" || commands === null || Array.isArray(commands)) return undefined;
  return lacking(text).reduce((edited, hook) => {
    const given = (commands as Record<string, unknown>)[hook];
    const own = typeof given === "string" ? given : "";
    const script = [...callOf(command, hook, own !== ""), own].join("\n").trim();
    const place = inManifest ? [KEY, hook] : [hook];
    return applyEdits(edited, modify(edited, place, script, { formattingOptions: layoutOf(text) }));
  }, text);
}
