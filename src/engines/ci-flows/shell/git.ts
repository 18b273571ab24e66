// Models `git` and `patch`: which folders they fill with a fork's code, and which of an outsider's text `git` prints.
import { and } from "../../../solver/index.js";
import { contentOf } from "../fork-files.js";
import { reach } from "../run.js";
import { GIT_COMMAND_SETTING } from "../tables/programs.js";
import { FORK_NAME } from "../tables/sources.js";
import { asCode, type Mark, mark, ofKind, onlyIf, textAsCode, union, withHop } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption, optionValue } from "./invocation.js";

/** They print what commits hold or say. */
const PRINTS_COMMITS =
  /^(log|show|diff(-tree|-index|-files)?|ls-(files|tree)|status|grep|blame|annotate|shortlog|whatchanged|cat-file|format-patch|range-diff|cherry|show-branch|reflog|rev-list .*--(format|pretty|oneline|header|objects)|branch (.* )?(-\w*v|--verbose)|for-each-ref .*%\((subject|contents|body|author))\b/;
/** They print the names of branches or tags. */
const PRINTS_REFS =
  /^(branch|symbolic-ref|name-rev|describe|tag|for-each-ref|show-ref|show-branch|reflog|ls-remote|worktree list|remote show|rev-parse .*--(abbrev-ref|symbolic)|status(?!.* (-s|--short|--porcelain)\b)|status .*(-s?b|--branch)|(log|show) .*(%[dD]|--decorate)|config .*(branch|--list))\b/;
const BRINGS_FILES =
  /^(checkout|switch|reset|merge|pull|rebase|cherry-pick|restore|read-tree|clone|worktree|sub(module|tree))$/;

/** Whoever owns a fork names its branches and tags. */
export function refNamesOf(code: Mark[]): Mark[] {
  const asName = { kind: "text", source: "the name of a fork's branch", inRecord: false, term: undefined } as const;
  return union(code.map((each) => ({ ...each, ...asName })));
}

/** Once every pull request has been fetched, a number is enough to name a fork's code. */
function codeNamedBy({ step, args }: Invocation): Mark[] {
  const { workspace, trace } = step.runner;
  if (args.some(({ text }) => /\bpull\/\*/.test(text)))
    return union([mark("code", "the pull request", { when: and(step.when, trace.payload.foreignThread) })]);
  const hasAll = workspace.fetchedNames.some((name) => name.endsWith("*"));
  return hasAll ? asCode(carried(args)) : ofKind(carried(args), "code");
}

/** `git -c NAME=VALUE` and `git config NAME VALUE`, for a setting that git runs. */
function reportSettings({ step, args, folder, at }: Invocation): void {
  for (const [index, arg] of args.entries()) {
    const value = GIT_COMMAND_SETTING.test(arg.text) && (arg.text.includes("=") ? arg : args[index + 1]);
    if (!value || !args.slice(0, index).some(({ text }) => /^(-c|config)$/.test(text))) continue;
    const sink = { what: `git's \`${arg.text.split("=")[0]}\``, at: at() };
    reach(step, { ...sink, kind: "eval" }, ofKind(value.marks, "text"));
    const hooks = /hookspath/i.test(arg.text) ? resolve(folder, value.text.replace(/.*=/, "")) : undefined;
    if (hooks) reach(step, { ...sink, kind: "code" }, step.runner.workspace.codeAt(hooks));
  }
}

export function git(call: Invocation): Mark[] {
  const { step, args } = call;
  const { workspace } = step.runner;
  const otherFolder = args[0]?.text === "-C" ? args[1] : undefined;
  const folder = resolve(call.folder, otherFolder?.text ?? ".");
  const [verb, ...operands] = args
    .filter((arg, index) => !isOption(arg) && !/^-[Cc]$/.test(args[index - 1]?.text ?? ""))
    .map(({ text }) => text);
  const code = withHop({ what: `git ${verb}`, at: call.at() }, codeNamedBy(call));
  reportSettings({ ...call, folder });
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
  const into = verb === "clone" || verb === "worktree" ? resolve(folder, operands[1] ?? ".") : folder;
  const line = args.map(({ text }) => text).join(" ");
  const command = args
    .slice(args.findIndex(({ text }) => text === verb))
    .map(({ text }) => text)
    .join(" ");
  // A commit's id or a pull request's number brings no name along, but a whole fork does.
  const ofWholeFork = refNamesOf(code.filter(({ source }) => FORK_NAME.test(source)));
  const makesRef = /^((checkout|switch|worktree) .*(?<!\S)-[bBcC] |(branch|tag) [^-]|branch -[mM] |fetch .*:)/.test(
    command,
  );
  const spelled = makesRef || forkCode.length > 0 ? ofKind(carried(args), "text") : [];
  if (/^(clone|fetch|pull|remote|checkout|switch|worktree|branch|tag)$/.test(verb ?? ""))
    workspace.nameRefs(into, onlyIf(step.when, union(ofWholeFork, spelled)));
  if (forkCode.length > 0 && BRINGS_FILES.test(verb ?? "")) {
    const paths = args.slice(args.findIndex(({ text }) => text === "--") + 1 || args.length);
    for (const place of paths.length > 0 ? paths.map(({ text }) => resolve(folder, text)) : [into])
      workspace.checkOut(place, forkCode, step.when);
  }
  const hop = { what: `git ${verb}`, at: call.at() };
  if (forkCode.length > 0 && /^archive |^(show|cat-file) (.* )?[^-\s]\S*:/.test(command)) {
    const content = contentOf(step, forkCode, hop);
    const file = optionValue(args, /^(-o|--output)$/);
    if (file !== undefined) workspace.write(resolve(folder, file), content);
    return content;
  }
  const readable = union(forkCode, workspace.codeAt(folder));
  const names = PRINTS_REFS.test(command) ? withHop(hop, union(workspace.refNamesAt(folder), ofWholeFork)) : [];
  if (PRINTS_COMMITS.test(command) && !/--(format|pretty)=(format:)?%[Hh]( |$)|--(quiet|shortstat)/.test(line)) {
    // A merge brings an outsider's message, and the title of their pull request, into the repository's own history.
    const isMessage = verb === "log" || verb === "show";
    const merged = isMessage ? step.runner.trace.payload.eventAt(["head_commit", "message"]).marks : [];
    const printsWords = !/--(format|pretty)/.test(line) || /%([sBbf]|[ac][neNE])|oneline|short|medium|full/.test(line);
    const words = [...readable, ...(printsWords ? merged : [])].map(
      (each): Mark => ({
        ...each,
        kind: "text",
        source: each.kind === "text" ? `a merged commit's message in \`git ${verb}\`` : `\`git ${verb}\` of a fork`,
        term: undefined,
        multiline: /%[Bb]/.test(line),
      }),
    );
    return union(words, names);
  }
  return union(verb === "rev-parse" ? readable : [], names);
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
