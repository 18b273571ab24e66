// Models `gh`, `curl` and `wget`. Their output carries what GitHub holds, and not what their arguments carry.
import { and } from "../../../solver/index.js";
import { asField, inField } from "../fields.js";
import { codeAtAddress, contentOf } from "../fork-files.js";
import { answerTo, extentIn, extentOfQuery, extentOfRoute } from "../requests.js";
import { reach } from "../run.js";
import { COMMANDS, type Extent } from "../tables/api.js";
import { asCode, type Hop, type Mark, mark, ofKind, onlyIf, union, withHop } from "../taint.js";
import { resolve } from "../workspace.js";
import { saveDownload } from "./downloads.js";
import { refNamesOf } from "./git.js";
import { carried, type Invocation, isOption, nameOf, optionValue, type Piece } from "./invocation.js";
import { afterJq } from "./jq.js";

/** Options of `gh api` and `curl` whose value is not the address. */
const TAKES_A_VALUE =
  /^(-[XHfFqtpudo]|--(method|request|header|field|raw-field|input|jq|template|cache|user|data\S*|output))$/;
const DOWNLOADS_ARTIFACT = /^gh run download|\/artifacts\/\S+\/zip\b/;

export function request(call: Invocation): Mark[] {
  const { step, args } = call;
  const { workspace, trace } = step.runner;
  const { foreignThread, followsFork } = trace.payload;
  const namesRepository = (index: number): boolean => /^(-R|--repo)$/.test(args[index]?.text ?? "");
  const rest = args.filter((_, index) => !namesRepository(index) && !namesRepository(index - 1));
  // The two fetch alike, and differ in where they put the answer.
  const words = [nameOf(call.program).replace("wget", "curl"), ...rest.map(({ text }) => text)];
  const line = words.join(" ");
  const hop = { what: words.slice(0, 3).join(" "), at: call.at() };
  const common = { when: and(step.when, foreignThread), trail: [hop] };
  if (/^gh (pr checkout|co)\b/.test(line)) {
    const named = withHop(hop, asCode(carried(args)));
    const code = named.length > 0 ? named : union([mark("code", "the pull request", common)]);
    workspace.checkOut(call.folder, code, step.when);
    if (!/\s(--detach|-b|--branch)\b/.test(line)) workspace.nameRefs(call.folder, onlyIf(step.when, refNamesOf(code)));
  }
  if (line.startsWith("gh repo clone")) {
    const code = withHop(hop, ofKind(carried(args), "code"));
    const into = resolve(call.folder, words[4]?.startsWith("-") ? "." : (words[4] ?? "."));
    if (code.length > 0) workspace.checkOut(into, code, step.when);
    workspace.nameRefs(into, onlyIf(step.when, refNamesOf(code)));
  }
  if (DOWNLOADS_ARTIFACT.test(line) && followsFork) {
    const artifact = mark("text", "an artifact of a fork's run", { ...common, multiline: true });
    workspace.unpack(resolve(call.folder, optionValue(args, /^(-D|--dir)$/) ?? "."), [artifact]);
  }
  const queries = words.includes("graphql") ? args.filter(({ text }) => text.startsWith("query=")) : [];
  const help = "Pass the text as a variable of the query, with `-f NAME=VALUE`.";
  reach(
    step,
    { kind: "opaque", what: "the text of a GraphQL query", at: hop.at, help },
    ofKind(carried(queries), "text"),
  );
  const isRaw = words[0] === "curl" || words[1] === "api";
  const wordsOfGh = isRaw ? 2 : 3;
  const name = words[0] === "curl" ? nameOf(call.program) : words.slice(0, wordsOfGh).join(" ");
  const answer = (extent: Extent | undefined): Mark[] =>
    extent
      ? answerTo(step, {
          extent,
          name,
          source: `the output of \`${name}\``,
          written: line,
          given: carried(args),
          at: hop.at,
        })
      : [];
  const printed = isRaw
    ? (filesAt(call, line, hop) ?? answer(extentOfCall(call, line)))
    : ofCommand(call, line, extentIn(COMMANDS, words.slice(1, 3).join(" ")), answer);
  const filter = optionValue(args, /^(-q|--jq)$/) ?? ".";
  // In REST these are counts, and in GraphQL lists.
  const isRest = isRaw && !words.includes("graphql");
  if (words[0] !== "curl")
    return afterJq(isRest ? filter.replace(/\.((review_)?comments|commits)\b/g, ".count") : filter, printed);
  return saveDownload(call, printed);
}

function operandsOf({ args }: Invocation): Piece[] {
  return args.filter((arg, index) => !isOption(arg) && !TAKES_A_VALUE.test(args[index - 1]?.text ?? ""));
}

function isGet(line: string): boolean {
  const method = /\s(?:-X|--method|--request)[ =]?([a-z]+)/i.exec(line)?.[1];
  const sends = line.startsWith("curl")
    ? /\s(-d|--data\S*)\s/.test(line) && !/\s-G\s/.test(line)
    : /\s(-[fF]|--(raw-)?field|--input)\s/.test(line);
  return method ? method.toUpperCase() === "GET" : !sends;
}

/** The content of the fork's files that a request fetches. Returns nothing if it fetches none. */
function filesAt(call: Invocation, line: string, hop: Hop): Mark[] | undefined {
  const { step, args } = call;
  // The commit may be named in a parameter, as in `-f ref=SHA`.
  const refs = carried(args.filter(({ text }) => text.startsWith("ref=")));
  const named = operandsOf(call).map(({ text, marks }) => codeAtAddress(step, text, union(marks, refs)));
  const code = isGet(line) ? union(...named) : [];
  if (code.length === 0) return undefined;
  const isRecord = /\/(contents|git\/blobs|readme)\b/.test(line) && !/\braw\b/.test(line);
  return contentOf(step, code, hop).map((each) => ({ ...each, inRecord: isRecord }));
}

function extentOfCall(call: Invocation, line: string): Extent | undefined {
  const { step } = call;
  const operands = operandsOf(call);
  const addresses = operands.filter(({ text }) => !line.startsWith("curl") || /github|^[$_]/i.test(text));
  if (addresses.some(({ text }) => /(^|\/)graphql$/.test(text))) return extentOfQuery(step);
  if (!isGet(line)) return undefined;
  // An address that the script puts together elsewhere may be any that it mentions.
  const isHidden = !line.startsWith("curl") && addresses.some(({ text }) => /^\$\w+$/.test(text));
  const guess =
    isHidden && /\/(issues|pulls)\b/.test((step.script ?? step.part.get("run"))?.text ?? "") ? "list" : undefined;
  return addresses.map(({ text, marks }) => extentOfRoute(text, marks)).find(Boolean) ?? guess;
}

/** `--json` picks fields. Without it `gh` prints prose: a whole thread, or a line for each entry. */
function ofCommand(
  { args }: Invocation,
  line: string,
  extent: Extent | undefined,
  answer: (extent: Extent | undefined) => Mark[],
): Mark[] {
  const fields = optionValue(args, /^--json$/)?.split(",");
  // Anyone can comment on a member's thread.
  const holding = (field: string): Mark[] => answer(extent && /comments|reviews/i.test(field) ? "list" : extent);
  if (fields) return union(...fields.map((field) => asField(inField(holding(field), field.trim()), field.trim())));
  const marks = holding(/\s(-c|--comments)\b/.test(line) ? "comments" : "");
  const oneLine = extent === "list" || line.includes("--name-only");
  return union(
    inField(marks, oneLine ? "title" : "body"),
    extent === "list" ? inField(ofKind(marks, "number"), "number") : [],
  );
}
