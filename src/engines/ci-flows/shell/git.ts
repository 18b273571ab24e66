// Models `git` and `patch`: which folders they fill with a fork's code, and which of an outsider's text `git` prints.
import { type Mark, ofKind, onlyIf, textAsCode, union, withHop } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption } from "./invocation.js";

export function git(call: Invocation): Mark[] {
  const { step, args } = call;
  const { workspace } = step.runner;
  const otherFolder = args[0]?.text === "-C" ? args[1] : undefined;
  const folder = resolve(call.folder, otherFolder?.text ?? ".");
  const [verb, ...operands] = args
    .filter((arg, index) => !isOption(arg) && !/^-[Cc]$/.test(args[index - 1]?.text ?? ""))
    .map(({ text }) => text);
  const code = withHop({ what: `git ${verb}`, at: call.at() }, ofKind(carried(args), "code"));
  if (verb === "apply" || verb === "am") applyPatch({ ...call, folder });
  if (verb === "fetch" || verb === "remote") {
    workspace.fetched = union(workspace.fetched, onlyIf(step.when, code));
    const targets = operands.flatMap((operand) => operand.split(":").slice(1));
    if (code.length > 0) workspace.fetchedNames.push(...targets, ...(verb === "remote" ? operands.slice(1, 2) : []));
  }
  const isFetched = (name: string): boolean =>
    name === "FETCH_HEAD" ||
    workspace.fetchedNames.some((known) => known.endsWith(name) || name.startsWith(`${known}/`));
  const forkCode = union(
    code,
    operands.flatMap((operand) => operand.split(/\.{2,3}|:/)).some(isFetched) ? workspace.fetched : [],
  );
  if (
    forkCode.length > 0 &&
    /^(checkout|switch|reset|merge|pull|rebase|cherry-pick|restore|clone|worktree)$/.test(verb ?? "")
  ) {
    const into = verb === "clone" || verb === "worktree" ? resolve(folder, operands[1] ?? ".") : folder;
    const paths = args.slice(args.findIndex(({ text }) => text === "--") + 1 || args.length);
    for (const place of paths.length > 0 ? paths.map(({ text }) => resolve(folder, text)) : [into])
      workspace.checkOut(place, forkCode, step.when);
  }
  const readable = union(forkCode, workspace.codeAt(folder));
  const line = args.map(({ text }) => text).join(" ");
  if (
    /^(log|show|diff(-tree|-index)?|ls-(files|tree)|status|grep|blame|shortlog|whatchanged)$/.test(verb ?? "") &&
    !/--(format|pretty)=(format:)?%[Hh]( |$)|--(quiet|shortstat)/.test(line)
  ) {
    // A merge brings an outsider's message, and the title of their pull request, into the repository's own history.
    const isMessage = verb === "log" || verb === "show";
    const merged = isMessage ? step.runner.trace.payload.eventAt(["head_commit", "message"]).marks : [];
    const printsWords = !/--(format|pretty)/.test(line) || /%([sBbf]|[ac][neNE])|oneline|short|medium|full/.test(line);
    return union(
      [...readable, ...(printsWords ? merged : [])].map((each) => ({
        ...each,
        kind: "text",
        source: each.kind === "text" ? `a merged commit's message in \`git ${verb}\`` : `\`git ${verb}\` of a fork`,
        term: undefined,
        multiline: /%[Bb]/.test(line),
      })),
    );
  }
  return verb === "rev-parse" ? readable : [];
}

/** Whoever wrote a patch wrote the files that it is applied to. */
export function applyPatch({ step, folder, stdin, args, at }: Invocation): void {
  const { workspace } = step.runner;
  const files = args
    .map(({ text }) => resolve(folder, text))
    .filter((_, index) => !/^(-|apply$|am$)/.test(args[index]?.text ?? ""));
  const patch = union(stdin, ...files.map((file) => workspace.contentOf(file)));
  const code = withHop({ what: "a patch", at: at() }, textAsCode(patch));
  if (code.length > 0) workspace.checkOut(folder, code, step.when);
}
