// Models one command that is not built into the shell. It reports the sinks that the command is (evaluating text,
// prompting an agent, running a fork's code), and works out what its output carries.

import path from "node:path";
import { namedBy, powersOf } from "../agents.js";
import { reach } from "../run.js";
import { AGENT_PROGRAMS } from "../tables/agents.js";
import * as programs from "../tables/programs.js";
import { BRANCH_NAME, BRANCH_SOURCE } from "../tables/sources.js";
import { codeBehind, type Mark, ofKind, union, withHop } from "../taint.js";
import { FILE_NAMES, resolve } from "../workspace.js";
import { reportForkCode } from "./builds.js";
import { extractArchive, runFetchedCode } from "./downloads.js";
import { codeGivenTo, programOf, queryIn } from "./evaluation.js";
import { filtered } from "./filters.js";
import { request } from "./gh.js";
import { applyPatch, git } from "./git.js";
import { carried, type Invocation, isOption, nameOf, type Piece } from "./invocation.js";
import { afterJq } from "./jq.js";

/** Reports what the command runs, and returns what its output carries. */
export function invoke(call: Invocation): Mark[] {
  const { step, program, args, stdin } = call;
  const name = nameOf(program);
  const operands = args.filter((arg) => !isOption(arg));
  const contents = filesReadBy(call, name, operands);
  const line = [name, ...args.map(({ text }) => text)].join(" ");
  const listed = programs.FILE_LISTERS.test(line) ? namesListedBy(call, operands) : [];
  const read = union(stdin, carried(args), ...contents, listed);

  reportEvaluation(call, name);
  reportOptions(call, name, line);
  const agent = agentOf(name, operands);
  if (agent) {
    const words = ofKind(union(read, namedBy(args.map(({ text }) => text).join(" "), step)), "text");
    reach(
      step,
      { kind: "agent", what: `the prompt of \`${agent}\``, at: call.at(), powers: powersOf(step, true) },
      words,
    );
  }
  reportForkCode(call, name, agent !== undefined);
  runFetchedCode(call);
  if (/^(tar|bsdtar|unzip)$/.test(name)) extractArchive(call);
  if (/^(cp|mv|rsync)$/.test(name)) copy(call, name, operands);
  if (name === "patch") applyPatch(call);
  if (name === "git") return git(call);
  if (/^(gh|curl|wget)$/.test(name)) return request(call);
  const output = name === "jq" ? jq(call, union(stdin, ...contents)) : read;
  return filtered(
    name,
    args.map(({ text }) => text),
    output,
  );
}

/** The marks of each file that a command such as `cat` or `grep` reads. */
function filesReadBy(call: Invocation, name: string, operands: Piece[]): Mark[][] {
  if (!programs.FILE_READERS.has(name) || name === "tr") return [];
  // The first operand of `grep`, `sed` and the like is a pattern or a program.
  const files = /^(cat|head|tail|sort|get-content)$/.test(name) ? operands : operands.slice(1);
  const looksLikePath = ({ text }: Piece): boolean => /^[\w./${}*-]+$/.test(text) && !/^\d+$/.test(text);
  return files.filter(looksLikePath).map(({ text }) => {
    if (/^\$\{?GITHUB_EVENT_PATH/.test(text)) return fromEventFile(call);
    return call.step.runner.workspace.contentOf(resolve(call.folder, text));
  });
}

/** Reports an outsider's text that is run as code, as in `bash -c "$TITLE"`, or that chooses the command itself. */
function reportEvaluation(call: Invocation, name: string): void {
  const { step, program, args } = call;
  const evaluated = ofKind(codeGivenTo(call, name), "text");
  if (evaluated.length === 0) return;
  const isChosen = ofKind(program.marks, "text").length > 0;
  const sink = { what: isChosen ? "the name of a command" : `\`${name}\``, at: call.at() };
  // To start one of a fork's files by its name is to run the fork's code, which a member may have decided on.
  const startsFile = isChosen || programOf(name, args)?.file !== undefined;
  for (const mark of evaluated) {
    if (startsFile && mark.source === FILE_NAMES) reach(step, { ...sink, kind: "code" }, [{ ...mark, kind: "code" }]);
    else if (mark.origin && (isChosen || programOf(name, args)))
      reach(step, { ...sink, kind: "code" }, codeBehind([mark]));
    else reach(step, { ...sink, kind: "eval" }, [mark]);
  }
}

/** Text that is split into words, or that starts an argument, may be taken for an option. */
function reportOptions({ step, args, at }: Invocation, name: string, line: string): void {
  const runsCode = programs.OPTIONS_RUN_CODE.test(line);
  if (!runsCode && !programs.OPTIONS_MOVE_FILES.test(name)) return;
  const end = args.findIndex(({ text }) => text === "--");
  for (const [index, { text, marks, splits }] of args.slice(0, end < 0 ? undefined : end).entries()) {
    const mayBeOption = runsCode && text.startsWith("$") && !args[index - 1]?.text.startsWith("-");
    const words = ofKind(marks, "text").filter(({ source }) => !BRANCH_NAME.test(source));
    if ((!splits && !mayBeOption) || words.length === 0) continue;
    const help = 'Quote the variable, and put `--` before it: `-- "$NAME"`.';
    const sink = { what: `\`${name}\`, which may take it for options`, at: at(), help };
    for (const mark of words) {
      const isFreeText = runsCode && splits && !BRANCH_SOURCE.test(mark.source);
      reach(step, { ...sink, kind: isFreeText ? "unread" : "opaque" }, [mark]);
    }
  }
}

/** The marks of the file names that `ls`, `find` and the like print. Every operand is taken for a folder. */
function namesListedBy({ step, folder, at, program }: Invocation, operands: Piece[]): Mark[] {
  const { workspace } = step.runner;
  const places = nameOf(program) === "find" ? operands.slice(0, 1) : operands;
  const folders = places.length > 0 ? places.map(({ text }) => resolve(folder, text)) : [folder];
  return withHop({ what: nameOf(program), at: at() }, union(...folders.map((each) => workspace.namesIn(each))));
}

/** The commands that `find` runs on each name that it finds. */
export function commandsOfFind(call: Invocation): Piece[][] {
  const { args } = call;
  const names = namesListedBy(
    call,
    args.filter((arg) => !isOption(arg)),
  );
  return args.flatMap(({ text }, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return [];
    const words = args.slice(index + 1);
    const end = words.findIndex((word) => /^[;+]$/.test(word.text));
    const withName = (word: Piece): Piece =>
      word.text.includes("{}") ? { ...word, marks: union(word.marks, names) } : word;
    return [words.slice(0, end < 0 ? undefined : end).map(withName)];
  });
}

function jq({ step, args }: Invocation, input: Mark[]): Mark[] {
  const filter = jqFilterOf(args);
  const named = filter.match(/(?<=\benv\.|\$ENV\.)\w+/g)?.map((name) => step.env.get(name.toLowerCase())?.marks ?? []);
  return afterJq(filter, input, union(carried(args), ...(named ?? [])));
}

function jqFilterOf(args: Piece[]): string {
  const filter = queryIn(args);
  // One that comes from a file, or holds an outsider's text, may do anything.
  const isKnown = !args.some(({ text }) =>
    /^(-[a-z]*[fR][a-z]*|--from-file|--raw-input|--indent|--slurpfile|--rawfile)$/.test(text),
  );
  return isKnown && ofKind(filter?.marks ?? [], "text").length === 0 ? (filter?.text ?? ".") : "$anything";
}

/** By its own name, or by its package's after `npx` and the like. */
function agentOf(name: string, operands: Piece[]): string | undefined {
  const [first = "", second = ""] = operands.map(({ text }) => text);
  let launched = "";
  if (/^(npx|bunx|pnpx|uvx|gh)$/.test(name)) launched = first;
  else if (/^(dlx|exec|x)$/.test(first)) launched = second;
  return [name, launched].find((each) => AGENT_PROGRAMS.test(each));
}

/** Models `cp`, `mv` and `rsync`: the copy carries the marks of the original. */
function copy({ step, folder, at }: Invocation, name: string, operands: Piece[]): void {
  const { workspace } = step.runner;
  const target = resolve(folder, operands.at(-1)?.text ?? ".");
  for (const { text } of operands.slice(0, -1)) {
    const source = resolve(folder, text);
    const places = /(^|\/)[.*]?$/.test(text) ? [target] : [path.posix.join(target, path.posix.basename(source))];
    // The target is the copy itself, unless it is a folder that is there already.
    if (target !== "." && path.posix.extname(target) === path.posix.extname(source)) places.push(target);
    const code = withHop({ what: name, at: at() }, workspace.codeAt(source));
    for (const place of places) {
      workspace.write(place, workspace.writtenTo(source));
      if (code.length > 0) workspace.checkOut(place, code, step.when);
    }
  }
}

function fromEventFile({ step, args, at }: Invocation): Mark[] {
  const query = jqFilterOf(args);
  const paths = [...query.matchAll(/(?:\.\w+)+/g)].map(([found]) => found.slice(1).split("."));
  const marks = (paths.length > 0 ? paths : [[]]).map((keys) => step.runner.trace.payload.eventAt(keys).marks);
  return withHop({ what: "$GITHUB_EVENT_PATH", at: at() }, union(...marks));
}
