// Proviso's entries in the configuration of lefthook and of the pre-commit framework. Comments and order are kept.

import { type Document, isMap, isSeq, parseDocument, type Range, stringify } from "yaml";
import { ProvisoError } from "../../findings/finding.js";
import { LOCAL_HOOKS, type LocalHook } from "../../platform/hook-names.js";
import { withLineEndsOf } from "../../text/decode.js";
import { callsProviso } from "./script.js";

const LEFTHOOK_ARGUMENTS: Partial<Record<LocalHook, string>> = { "commit-msg": " {1}", "pre-push": " {1}" };
/** At these lefthook skips a command if it sees no changed file, as in a deletion, unless the command has `{files}`. */
const SKIPPED_WITHOUT_FILES: LocalHook[] = ["pre-commit", "pre-push"];

function read(text: string, name: string): Document {
  const document: Document = parseDocument(text);
  const [error] = document.errors;
  if (!error && (document.contents === null || isMap(document.contents))) return document;
  const cause = error?.message.split("\n")[0] ?? "it is not a mapping";
  throw new ProvisoError(
    "bad-hook-config",
    `\`${name}\` cannot be read: ${cause}`,
    "Mend it, and run `proviso init` again.",
  );
}

function printed(document: Document, original: string): string {
  return document.toString({
    lineWidth: 0,
    indent: /^ +(?=[^\s#])/m.exec(original)?.[0].length ?? 2,
    indentSeq: !/^-/m.test(original),
    flowCollectionPadding: original.includes(": [ "),
  });
}

/** The hooks for which a configuration does not run Proviso yet, by a command or as the published pre-commit hook. */
export function lackingIn(text: string): LocalHook[] {
  return LOCAL_HOOKS.filter(
    (hook) => !callsProviso(text, hook) && !new RegExp(`^[^#\\n]*id: *proviso-${hook}\\b`, "m").test(text),
  );
}

/** A hook at which lefthook runs nothing else, so that it can be tried without side effects. */
export function lefthookHookOfOurOwn(text: string): LocalHook | undefined {
  const document = parseDocument(text);
  const hook = "pre-merge-commit";
  const only = (node: unknown, key: string): boolean => isMap(node) && node.items.length === 1 && node.has(key);
  const alone = only(document.get(hook), "commands") && only(document.getIn([hook, "commands"]), "proviso");
  return alone && !document.has("extends") && !document.has("remotes") ? hook : undefined;
}

export function withLefthookEntries(text: string, name: string, command: string): string {
  const document = read(text, name);
  for (const hook of lackingIn(text)) {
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
  return withLineEndsOf(text, printed(document, text));
}

export function withPreCommitEntries(text: string, name: string, command: string): string {
  const document = read(text, name);
  const hooks = lackingIn(text).map((hook) => ({
    id: `proviso-${hook}`,
    name: "proviso",
    entry: `${command} hook ${hook}`,
    language: "system",
    // For `commit-msg`, the one file name is the message's.
    pass_filenames: hook === "commit-msg",
    always_run: true,
    stages: [hook],
  }));
  const types = document.get("default_install_hook_types");
  const before = isSeq(types) ? (types.toJSON() as string[]) : ["pre-commit"];
  const settings = {
    // A hook with no `stages` runs at every installed one, so the project's own are held to those that they had.
    ...(!document.has("default_stages") && { default_stages: before }),
    default_install_hook_types: [...new Set([...before, ...LOCAL_HOOKS])],
  };
  const repos = document.get("repos");
  const spliced = isSeq(repos) && !repos.flow && repos.range && !document.has("default_install_hook_types");
  if (spliced) return withLineEndsOf(text, withItem(text, repos.range as Range, { repo: "local", hooks }, settings));
  if (!isSeq(repos)) document.set("repos", document.createNode([]));
  document.addIn(["repos"], document.createNode({ repo: "local", hooks }));
  for (const [key, list] of Object.entries(settings)) document.set(key, document.createNode(list, { flow: true }));
  return withLineEndsOf(text, printed(document, text));
}

/** Adds lines after a list and alters none: no printer keeps the `-   repo:` layout of pre-commit's own samples. */
function withItem(text: string, [start, end]: Range, item: object, settings: Record<string, string[]>): string {
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const lines = stringify([item], { lineWidth: 0 }).replace(/^(?=.)/gm, indent);
  const rest = Object.entries(settings).map(([key, list]) => `${key}: [${list.join(", ")}]\n`);
  return `${text.slice(0, end).replace(/\n?$/, "\n")}${lines}${rest.join("")}${text.slice(end)}`;
}
