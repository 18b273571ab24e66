// Models the commands that fetch a fork's code by its address, or unpack what was fetched.
import path from "node:path";
import { and } from "../../../solver/index.js";
import { reach } from "../run.js";
import { INSTALLERS, LAUNCHERS, NAMES_A_PACKAGE, NAMES_NO_PACKAGE } from "../tables/programs.js";
import { ADDRESS_OF_FILES, FORK_NAME } from "../tables/sources.js";
import { codeBehind, type Mark, ofKind, textAsCode, union } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption, nameOf, optionValue, type Piece } from "./invocation.js";

/** `pip install git+https://…@SHA`, `npx github:owner/name#SHA` and `docker build URL#SHA` run what they fetch. */
export function runFetchedCode({ step, program, args, stdin, at }: Invocation): void {
  const optionAt = (index: number): string =>
    isOption(args[index] as Piece) ? (args[index]?.text.split("=")[0] ?? "") : (args[index - 1]?.text ?? "");
  const given = args.filter((_, index) => !NAMES_NO_PACKAGE.test(optionAt(index)));
  const operands = given.filter((arg) => !isOption(arg) && !NAMES_A_PACKAGE.test(optionAt(args.indexOf(arg))));
  const line = [nameOf(program), ...operands.map(({ text }) => text)].join(" ");
  if (/^(docker|podman) (run|create) /.test(line)) {
    const images = operands.filter(({ text }) =>
      /^([\w-]+\.[\w.-]+\/|\$|__pasted)[^=]*:[^/=]*$|^[\w-]+\.[\w.-]+\/[^=]*$/.test(text),
    );
    const ofFork = ofKind(carried(images), "code").filter(({ source }) => FORK_NAME.test(source));
    reach(step, { kind: "code", what: "a container", at: at() }, ofFork);
  }
  const launcher = LAUNCHERS.exec(line)?.[0];
  const command = launcher ?? INSTALLERS.exec(line)?.[0];
  if (command === undefined) return;
  // What follows the package that a launcher starts are that package's own arguments.
  const started = launcher === undefined ? undefined : operands[launcher.split(" ").length - 1];
  const packages = given.slice(0, started && given.indexOf(started) + 1);
  const named = packages.map(({ text, marks }) =>
    union(ofKind(marks, "code"), ADDRESS_OF_FILES.test(text) ? textAsCode(marks) : []),
  );
  const piped = launcher === undefined ? codeBehind(stdin) : [];
  reach(step, { kind: "code", what: `\`${command}\``, at: at() }, union(...named, piped));
}

/** Saves what `curl` or `wget` has fetched, and returns what it prints instead. */
export function saveDownload({ step, program, args, folder }: Invocation, content: Mark[]): Mark[] {
  const isWget = nameOf(program) === "wget";
  const attached = isWget ? args.map(({ text }) => /^-[a-zA-Z]*?O(.+)/.exec(text)?.[1]).find(Boolean) : undefined;
  const named =
    attached ?? optionValue(args, isWget ? /^(-[a-zA-Z]*O|--output-document)$/ : /^(-[a-zA-Z]*o|--output)$/);
  const keepsName = isWget || args.some(({ text }) => /^(-[a-zA-Z]*O[a-zA-Z]*|--remote-name)$/.test(text));
  if (named === "-" || named === "/dev/stdout" || (named === undefined && !keepsName)) return content;
  const into = resolve(folder, optionValue(args, /^(-P|--directory-prefix|--output-dir)$/) ?? ".");
  const addresses = args.filter((arg) => !isOption(arg) && (arg.marks.length > 0 || arg.text.includes("://")));
  const names = named === undefined ? addresses.map(({ text }) => path.posix.basename(text)) : [named];
  for (const name of names) {
    step.runner.workspace.write(resolve(into, name), content);
    // An address that is held in a variable does not show the file's name.
    if (named === undefined && /^(\$\w+|__pasted\d+__)$/.test(name)) step.runner.workspace.unpack(into, content);
  }
  return [];
}

/** Models `tar` and `unzip`. Unpacking a fork's archive counts as checking it out. */
export function extractArchive({ step, program, args, stdin, folder }: Invocation): void {
  const { workspace, trace } = step.runner;
  const isTar = nameOf(program) !== "unzip";
  const extracts =
    /^-?[a-zA-Z]*x/.test(args[0]?.text ?? "") || args.some(({ text }) => /^(-[a-z]*x|--extract)/.test(text));
  if (isTar && !extracts) return;
  const files = args.map(({ text }) => resolve(folder, text.replace(/^--file=/, "")));
  // A pattern may name any file that was written.
  const matched = files.some((file) => file.includes("*")) ? workspace.allWritten() : [];
  const read = files.map((file) => union(workspace.writtenTo(file), workspace.unpackedAt(file)));
  const code = codeBehind(union(stdin, matched, ...read));
  if (code.length === 0) return;
  const into = resolve(folder, optionValue(args, isTar ? /^(-C|--directory)$/ : /^-d$/) ?? ".");
  const liesBeside = workspace.checkouts.has(into) && !args.some(({ text }) => text.startsWith("--strip"));
  const reason = "a fork's archive is unpacked beside the repository's own files, and its folder's name is not known";
  workspace.checkOut(into, code, liesBeside ? and(step.when, trace.doubt(reason)) : step.when);
}
