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
/** They print whole files, as in `git show REF:PATH`. */
const PRINTS_FILES = /^archive |^(show|cat-file) (.* )?[^-\s]\S*:/;
/** With these options only hashes or counts are printed. */
const PRINTS_NO_WORDS = /--(format|pretty)=(format:)?%[Hh]( |$)|--(quiet|shortstat)/;
/** A format that shows a commit's message, or the name or address of its author or committer. */
const FORMAT_WITH_WORDS = /%([sBbf]|[ac][neNE])|oneline|short|medium|full/;
/** They make a branch or a tag whose name is among their arguments. */
const MAKES_REF = /^((checkout|switch|worktree) .*(?<!\S)-[bBcC] |(branch|tag) [^-]|branch -[mM] |fetch .*:)/;
const BRINGS_REFS = /^(clone|fetch|pull|remote|checkout|switch|worktree|branch|tag)$/;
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

/** One call of `git`, taken apart. */
interface GitCall extends Invocation {
  verb: string | undefined;
  /** The words after the verb that are not options. */
  operands: string[];
  /** The text from the verb on, such as `log --oneline`. */
  command: string;
}

function parsed(call: Invocation): GitCall {
  const { args } = call;
  const words = args.map(({ text }) => text);
  const otherFolder = words[0] === "-C" ? words[1] : undefined;
  const isValueOfOption = (index: number): boolean => /^-[Cc]$/.test(words[index - 1] ?? "");
  const plainArgs = args.filter((arg, index) => !isOption(arg) && !isValueOfOption(index));
  const [verb, ...operands] = plainArgs.map(({ text }) => text);
  const command = words.slice(words.indexOf(verb as string)).join(" ");
  return { ...call, folder: resolve(call.folder, otherFolder ?? "."), verb, operands, command };
}

/** Applies the call to the workspace, and returns the marks of what it prints. */
export function git(invocation: Invocation): Mark[] {
  const call = parsed(invocation);
  const { step, verb, command, folder } = call;
  const { workspace } = step.runner;
  const hop = { what: `git ${verb}`, at: call.at() };
  const namedCode = withHop(hop, codeNamedBy(call));
  reportSettings(call);
  if (verb === "apply" || verb === "am") applyPatch(call);
  if (verb === "fetch" || verb === "remote") noteFetched(call, namedCode);
  const forkCode = union(namedCode, namesFetchedRef(call) ? workspace.fetched : []);
  // A commit's id or a pull request's number brings no name along, but a whole fork does.
  const forkRefNames = refNamesOf(namedCode.filter(({ source }) => FORK_NAME.test(source)));
  updateWorkspace(call, forkCode, forkRefNames);

  if (forkCode.length > 0 && PRINTS_FILES.test(command)) {
    const content = contentOf(step, forkCode, hop);
    const file = optionValue(call.args, /^(-o|--output)$/);
    if (file !== undefined) workspace.write(resolve(folder, file), content);
    return content;
  }
  const readable = union(forkCode, workspace.codeAt(folder));
  const names = PRINTS_REFS.test(command) ? withHop(hop, union(workspace.refNamesAt(folder), forkRefNames)) : [];
  const line = call.args.map(({ text }) => text).join(" ");
  if (PRINTS_COMMITS.test(command) && !PRINTS_NO_WORDS.test(line))
    return union(commitText(call, line, readable), names);
  return union(verb === "rev-parse" ? readable : [], names);
}

/** Remembers the fork's code that was fetched, and the local names that it was given, as in `pull/1/head:NAME`. */
function noteFetched({ step, verb, operands }: GitCall, code: Mark[]): void {
  const { workspace } = step.runner;
  workspace.fetched = union(workspace.fetched, onlyIf(step.when, code));
  if (code.length === 0) return;
  workspace.fetchedNames.push(...operands.flatMap((operand) => operand.split(":").slice(1)));
  if (verb === "remote") workspace.fetchedNames.push(...operands.slice(1, 2));
}

/** Whether an operand names something that was fetched, also as a part of `A..B` or `REF:PATH`. */
function namesFetchedRef({ step, operands }: GitCall): boolean {
  const { fetchedNames } = step.runner.workspace;
  const isFetched = (name: string): boolean =>
    name === "FETCH_HEAD" || fetchedNames.some((known) => known.endsWith(name) || name.startsWith(`${known}/`));
  return operands.flatMap((operand) => operand.split(/\.{2,3}|:/)).some(isFetched);
}

/** Records the names of refs and the files that the call brings into a folder. */
function updateWorkspace(call: GitCall, forkCode: Mark[], forkRefNames: Mark[]): void {
  const { step, args, folder, verb = "", operands, command } = call;
  const { workspace } = step.runner;
  const hasForkCode = forkCode.length > 0;
  const into = verb === "clone" || verb === "worktree" ? resolve(folder, operands[1] ?? ".") : folder;
  const spelledNames = MAKES_REF.test(command) || hasForkCode ? ofKind(carried(args), "text") : [];
  if (BRINGS_REFS.test(verb)) workspace.nameRefs(into, onlyIf(step.when, union(forkRefNames, spelledNames)));
  if (!hasForkCode || !BRINGS_FILES.test(verb)) return;
  const separator = args.findIndex(({ text }) => text === "--");
  const paths = separator < 0 ? [] : args.slice(separator + 1);
  const places = paths.length > 0 ? paths.map(({ text }) => resolve(folder, text)) : [into];
  for (const place of places) workspace.checkOut(place, forkCode, step.when);
}

/** The outsider's text in what a command such as `git log` prints. `line` has all of its arguments. */
function commitText({ step, verb }: GitCall, line: string, readable: Mark[]): Mark[] {
  // A merge brings an outsider's message, and the title of their pull request, into the repository's own history.
  const isMessage = verb === "log" || verb === "show";
  const merged = isMessage ? step.runner.trace.payload.eventAt(["head_commit", "message"]).marks : [];
  const printsWords = !/--(format|pretty)/.test(line) || FORMAT_WITH_WORDS.test(line);
  return [...readable, ...(printsWords ? merged : [])].map((each) => ({
    ...each,
    kind: "text",
    source: each.kind === "text" ? `a merged commit's message in \`git ${verb}\`` : `\`git ${verb}\` of a fork`,
    term: undefined,
    multiline: /%[Bb]/.test(line),
  }));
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
