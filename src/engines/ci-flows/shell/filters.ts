// Recognises sanitisers: commands and expansions that leave nothing dangerous of a text, such as `tr -cd 'a-z0-9'`.

import { DIGESTS } from "../tables/programs.js";
import { type Mark, onOneLine, withoutText } from "../taint.js";

const PLAIN_CLASS = String.raw`(?:[\w./@:+, -]|\\[-.dwn/]|\[:(?:alnum|alpha|digit|lower|upper|xdigit):\])+`;
const PLAIN_PATTERN = new RegExp(String.raw`^(?:[\w/@#:=, ^$|?*+()-]|\\[-.dbwsK/+()]|\{[\d,]+\}|\[${PLAIN_CLASS}\])+$`);
const DELETES_THE_REST = new RegExp(
  String.raw`(^//|\bs[/|#])\[[!^]${PLAIN_CLASS}\](\\?\+|\*)?([/|#][\w.-]?([/|#]g|$)|$)`,
);
const KEPT_SET = new RegExp(String.raw`^\[?${PLAIN_CLASS}\]?$`);

/** Real patterns are short, and a bound keeps these tests quick on any input. */
const MAX_PATTERN = 200;

/** A regular expression that matches only letters, digits and harmless punctuation. */
export function matchesPlainText(pattern: string): boolean {
  return (
    pattern.length <= MAX_PATTERN && PLAIN_PATTERN.test(pattern.replace(/\(\?<[=!][^()]*\)|\(\?[=!][^()]*\)/g, ""))
  );
}

/** Whether a substitution, such as `s/[^a-z]//g`, deletes every character that is not harmless. */
export function keepsOnlyPlainText(operation: string): boolean {
  return operation.length <= MAX_PATTERN && DELETES_THE_REST.test(operation);
}

/** The marks that are left in a command's output. */
export function filtered(name: string, args: string[], marks: Mark[]): Mark[] {
  const flags = args.filter((arg) => /^-[a-zA-Z]+$/.test(arg)).join("");
  const [operand = ""] = args.filter((arg) => !/^-[a-zA-Z]+$/.test(arg));
  if (name === "base64") {
    const decodes = /d/i.test(flags) || args.includes("--decode");
    const from = decodes ? "encoded" : "text";
    const to = decodes ? "text" : "encoded";
    return marks.map((each) => (each.kind === from ? { ...each, kind: to } : each));
  }
  const grepPrintsNoLine = /[cq]/.test(flags);
  const isHarmlessGrep =
    /^e?grep$/.test(name) && (grepPrintsNoLine || (/[ox]/.test(flags) && matchesPlainText(operand)));
  const isHarmlessTr = name === "tr" && flags.includes("c") && operand.length <= MAX_PATTERN && KEPT_SET.test(operand);
  const isHarmlessSed = name === "sed" && args.some(keepsOnlyPlainText);
  const harmless = DIGESTS.has(name) || isHarmlessGrep || isHarmlessTr || isHarmlessSed;
  if (harmless) return withoutText(marks);
  const oneLine =
    (/^(head|tail)$/.test(name) && /^-(n ?)?1$/.test(args.join(" "))) ||
    (name === "tr" && /\\n|\[:(space|cntrl):\]/.test(operand)) ||
    (name === "jq" && !flags.includes("r") && /[cs]/.test(flags));
  return oneLine ? onOneLine(marks) : marks;
}
