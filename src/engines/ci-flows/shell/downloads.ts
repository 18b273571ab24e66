// Models the commands that fetch a fork's code by its address, or unpack what was fetched.
import path from "node:path";
import { and } from "../../../solver/index.js";
import { reach } from "../run.js";
import { INSTALLERS, LAUNCHERS, NAMES_A_PACKAGE, NAMES_NO_PACKAGE } from "../tables/programs.js";
import { ADDRESS_OF_FILES, FORK_NAME } from "../tables/sources.js";
import { codeBehind, type Mark, ofKind, textAsCode, union } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption, nameOf, optionValue, type Piece } from "./invocation.js";

const RUNS_CONTAINER = /^(docker|podman) (run|create) /;
/** An image with a tag, whose start is a registry or is filled in: `ghcr.io/owner/app:1` or `$IMAGE:1`. */
const TAGGED_IMAGE = /^([\w-]+\.[\w.-]+\/|\$|__pasted)[^=]*:[^/=]*$/;
/** `ghcr.io/owner/app`. */
const IMAGE_IN_REGISTRY = /^[\w-]+\.[\w.-]+\/[^=]*$/;
/** A word that is only `$URL`, or only the placeholder of a `${{ … }}`. */
const WHOLE_VARIABLE = /^(\$\w+|__pasted\d+__)$/;

// Short options may be run together, as in `curl -sSLo file` and `wget -qO-`.
const WGET_OUTPUT = /^(-[a-zA-Z]*O|--output-document)$/;
const WGET_OUTPUT_WITH_VALUE = /^-[a-zA-Z]*?O(.+)/;
const CURL_OUTPUT = /^(-[a-zA-Z]*o|--output)$/;
const CURL_KEEPS_NAME = /^(-[a-zA-Z]*O[a-zA-Z]*|--remote-name)$/;
const OUTPUT_FOLDER = /^(-P|--directory-prefix|--output-dir)$/;
/** Tar's first argument needs no dash, as in `tar xzf`. */
const TAR_EXTRACTS_FIRST = /^-?[a-zA-Z]*x/;
const TAR_EXTRACTS = /^(-[a-z]*x|--extract)/;

/** `pip install git+https://…@SHA`, `npx github:owner/name#SHA` and `docker build URL#SHA` run what they fetch. */
export function runFetchedCode({ step, program, args, stdin, at }: Invocation): void {
  /** The option that an argument is, or else the word before it, whose value it may be. */
  const optionAt = (index: number): string =>
    isOption(args[index] as Piece) ? (args[index]?.text.split("=")[0] ?? "") : (args[index - 1]?.text ?? "");
  const given = args.filter((_, index) => !NAMES_NO_PACKAGE.test(optionAt(index)));
  const operands = given.filter((arg) => !isOption(arg) && !NAMES_A_PACKAGE.test(optionAt(args.indexOf(arg))));
  // The command without its options, such as `npm install left-pad`.
  const line = [nameOf(program), ...operands.map(({ text }) => text)].join(" ");
  if (RUNS_CONTAINER.test(line)) {
    const images = operands.filter(({ text }) => TAGGED_IMAGE.test(text) || IMAGE_IN_REGISTRY.test(text));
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

/** The file that `curl` or `wget` is told to write to. */
function outputFileOf(args: Piece[], isWget: boolean): string | undefined {
  if (!isWget) return optionValue(args, CURL_OUTPUT);
  const attached = args.map(({ text }) => WGET_OUTPUT_WITH_VALUE.exec(text)?.[1]).find(Boolean);
  return attached ?? optionValue(args, WGET_OUTPUT);
}

/** Saves what `curl` or `wget` has fetched, and returns what it prints instead. */
export function saveDownload({ step, program, args, folder }: Invocation, content: Mark[]): Mark[] {
  const isWget = nameOf(program) === "wget";
  const named = outputFileOf(args, isWget);
  const keepsName = isWget || args.some(({ text }) => CURL_KEEPS_NAME.test(text));
  const prints = named === undefined ? !keepsName : named === "-" || named === "/dev/stdout";
  if (prints) return content;
  const into = resolve(folder, optionValue(args, OUTPUT_FOLDER) ?? ".");
  const addresses = args.filter((arg) => !isOption(arg) && (arg.marks.length > 0 || arg.text.includes("://")));
  const names = named === undefined ? addresses.map(({ text }) => path.posix.basename(text)) : [named];
  for (const name of names) {
    step.runner.workspace.write(resolve(into, name), content);
    // An address that is held in a variable does not show the file's name.
    if (named === undefined && WHOLE_VARIABLE.test(name)) step.runner.workspace.unpack(into, content);
  }
  return [];
}

/** Models `tar` and `unzip`. Unpacking a fork's archive counts as checking it out. */
export function extractArchive({ step, program, args, stdin, folder }: Invocation): void {
  const { workspace, trace } = step.runner;
  const isTar = nameOf(program) !== "unzip";
  const extracts = TAR_EXTRACTS_FIRST.test(args[0]?.text ?? "") || args.some(({ text }) => TAR_EXTRACTS.test(text));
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
