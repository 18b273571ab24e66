// Renders the summary that a reviewer reads on a pull request: what blocks and why, what awaits an owner, and the
// comment that approves it.
import type { Obligation, Report } from "../base/findings/report.js";
import { behaviourSection } from "./behaviour.js";
import { cutToBytes, inlineCode, inlineMarkdown, markupSafe } from "./escape.js";
import { headline, type Remark, remarksOf, witnessOf } from "./remarks.js";

export interface SummaryOptions {
  /** In UTF-8 bytes. Items are shortened, and then counted rather than shown, until the summary fits. */
  limit?: number;
  /** Offer the comments that approve and override, which only GitHub acts on. */
  comments?: boolean;
}

/** Room for the headings and the line that counts what is left out. */
const RESERVED_BYTES = 600;
const MAX_LINE_BYTES = 2000;
const MAX_WITNESS_BYTES = 6000;

const SECTIONS: [heading: string, holds: (remark: Remark) => boolean][] = [
  ["Errors", ({ level, obligation }) => level === "error" && !obligation],
  ["Awaiting an owner's approval", ({ obligation }) => obligation?.status === "needs-approval"],
  ["Blocking", ({ level }) => level === "error"],
  ["Warnings", ({ level }) => level === "warning"],
  ["Let through by an owner", ({ obligation }) => /^(approved|overridden)$/.test(obligation?.status ?? "")],
  ["Not blocking", () => true],
];

export function render(report: Report): string {
  return summaryOf(report, { comments: true });
}

export function summaryOf(report: Report, { limit = Infinity, comments = false }: SummaryOptions): string {
  const items = remarksOf(report)
    .map((remark) => ({
      section: SECTIONS.findIndex(([, holds]) => holds(remark)),
      text: briefItem(remark, comments),
      full: remark.level === "note" ? undefined : fullItem(remark, comments),
    }))
    .sort((a, b) => a.section - b.section);

  // Every item first gets its one line. Then items are expanded, in order, while there is room.
  let room = limit - RESERVED_BYTES;
  const shown = items.filter(({ text }) => {
    const fits = Buffer.byteLength(text) <= room;
    if (fits) room -= Buffer.byteLength(text);
    return fits;
  });
  for (const item of shown) {
    const growth = Buffer.byteLength(item.full ?? item.text) - Buffer.byteLength(item.text);
    if (growth > room) continue;
    room -= growth;
    item.text = item.full ?? item.text;
  }

  const sections = SECTIONS.map(([heading], index) => {
    const texts = shown.filter(({ section }) => section === index).map(({ text }) => text);
    return texts.length > 0 ? `\n### ${heading}\n\n${texts.join("")}` : "";
  });
  const missing = items.length - shown.length;
  const rest = missing > 0 ? `\n${missing} more did not fit here. The job's log lists every finding.\n` : "";
  // The findings come first, and the functions get the room that is left.
  const behaviour = report.behaviour ? `\n${behaviourSection(report.behaviour, room)}` : "";
  return `## Proviso: ${headline(report)}\n${sections.join("")}${rest}${behaviour}`.replace(/\n{3,}(?=[#*-])/g, "\n\n");
}

function briefItem(remark: Remark, comments: boolean): string {
  const { status, approvedBy } = remark.obligation ?? {};
  const paste = comments && status === "needs-approval" && remark.obligation && commentFor(remark.obligation);
  const by = approvedBy ? ` (by ${inlineCode(approvedBy)})` : "";
  return `- ${firstLine(remark)}${by}${paste ? ` (to approve: \`${paste}\`)` : ""}\n`;
}

function fullItem(remark: Remark, comments: boolean): string {
  const { obligation } = remark;
  const witness = obligation ? witnessOf(obligation).join("\n") : "";
  const help = obligation ? obligation.help : remark.text.slice(remark.message.length + 1);
  const paste = comments && obligation && commentFor(obligation);
  const blocks = [
    firstLine(remark),
    witness && `<pre>${markupSafe(cutToBytes(witness, MAX_WITNESS_BYTES))}</pre>`,
    obligation?.because && `Why it matters: ${line(obligation.because)}`,
    help && line(help),
    paste &&
      (obligation.status === "needs-approval"
        ? `An owner approves this with an approving review, or with the comment:\n\n\`\`\`\n${paste}\n\`\`\``
        : `<sub>In an emergency an owner can comment \`${paste}\`.</sub>`),
  ];
  return `\n${blocks.filter(Boolean).join("\n\n")}\n\n`;
}

function firstLine({ obligation, title, message, location }: Remark): string {
  const what = obligation
    ? `**${obligation.status}** ${obligation.kind} ${inlineCode(cutToBytes(obligation.name, MAX_LINE_BYTES))}`
    : `**${title}**`;
  return `${what}${location ? ` at ${inlineCode(`${location.file}:${location.line}`)}` : ""}: ${line(message)}`;
}

function line(text: string): string {
  return inlineMarkdown(cutToBytes(text, MAX_LINE_BYTES));
}

function commentFor({ status, digest, sealed, blocking }: Obligation): string | undefined {
  if (!digest) return undefined;
  if (status === "needs-approval") return `/proviso approve ${digest}`;
  return blocking && !sealed ? `/proviso override ${digest} REASON` : undefined;
}
