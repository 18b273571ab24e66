// Support for lefthook: adds Proviso to its YAML settings.
import { isMap, isSeq, parseDocument } from "yaml";
import { LOCAL_HOOKS, type LocalHook } from "../../../../base/platform/hook-names.js";
import { withLineEndsOf } from "../../../../base/text/decode.js";
import { callsProviso } from "../script.js";
import type { Checkout, HookTool, Trial } from "./tool.js";
import { isYaml, printed, read } from "./yaml.js";

const LEFTHOOK_ARGUMENTS: Partial<Record<LocalHook, string>> = { "commit-msg": " {1}", "pre-push": " {1}" };
/** At these lefthook skips a command if it sees no changed file, as in a deletion, unless the command has `{files}`. */
const SKIPPED_WITHOUT_FILES: LocalHook[] = ["pre-commit", "pre-push"];
const NO_REWRITE = "--no-auto-install";

export const tool: HookTool = {
  install: ["lefthook", "install"],
  unreached: "Unset `LEFTHOOK`, and install the project's dependencies.",
  lacking,
  withEntries,
  stubMark: /lefthook/i,
  pinned,
  trials,
};

function lacking(text: string): LocalHook[] {
  return LOCAL_HOOKS.filter((hook) => !callsProviso(text, hook));
}

/**
 * Stops lefthook from rewriting its hooks on a checkout with other settings, which would switch Proviso off in every
 * worktree.
 */
function pinned(script: string, help: (command: string[]) => string): string {
  const call = /^(call_lefthook run "[\w-]+") (?="\$@")/m;
  const canPin = call.test(script) && help(["lefthook", "run", "--help"]).includes(NO_REWRITE);
  return canPin ? script.replace(call, `$1 ${NO_REWRITE} `) : script;
}

/** A hook at which lefthook runs nothing else can be tried without side effects. */
function trials({ text }: Checkout): Trial[] {
  const document = parseDocument(text);
  const hook = "pre-merge-commit";
  const only = (node: unknown, key: string): boolean => isMap(node) && node.items.length === 1 && node.has(key);
  const alone = only(document.get(hook), "commands") && only(document.getIn([hook, "commands"]), "proviso");
  return alone && !document.has("extends") && !document.has("remotes") ? [{ hook }] : [];
}

function withEntries(text: string, name: string, command: string): string | undefined {
  if (!isYaml(name)) return undefined;
  const document = read(text, name);
  for (const hook of lacking(text)) {
    const run = `${command} hook ${hook}${LEFTHOOK_ARGUMENTS[hook] ?? ""}`;
    const job = {
      ...(SKIPPED_WITHOUT_FILES.includes(hook) ? { run: `${run} {files}`, files: `echo ${name}` } : { run }),
      ...(hook === "pre-push" && { use_stdin: true }),
    };
    const jobs = document.getIn([hook, "jobs"]);
    if (isSeq(jobs)) {
      jobs.add(document.createNode({ name: "proviso", ...job }));
      continue;
    }
    for (const place of [[hook], [hook, "commands"]])
      if (!isMap(document.getIn(place))) document.setIn(place, document.createNode({}));
    document.setIn([hook, "commands", "proviso"], document.createNode(job));
  }
  return withLineEndsOf(text, printed(document, text, name));
}
