// HTML building blocks for the page. All markup goes through the `html` template tag, which escapes every value that is
// not `Markup` already.
import type { Location } from "../../base/findings/finding.js";
import { printable } from "../escape.js";

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function textOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === "object") return content.map(textOf).join("");
  if (content === false || content === undefined) return "";
  return printable(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function html(texts: TemplateStringsArray, ...parts: Content[]): Markup {
  return new Markup(texts.map((text, i) => text.replace(/\n\s*/g, " ") + textOf(parts[i])).join(""));
}

export const figure = (count: number): string => count.toLocaleString("en-US");
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${figure(count)} ${count === 1 ? noun : plural}`;

/** A message, with its backticked parts as code. */
export function prose(message: string): Content {
  const parts = message.split("`");
  return parts.length % 2 === 0 ? message : parts.map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));
}

const TONES: Record<string, string> = Object.fromEntries(
  Object.entries({
    good: "pass proved tested passed refined approved delivered allowed trusted",
    bad: "blocked error refuted failing failed forbidden lapsed restricted",
    warn: "unknown needs-approval unbacked flaky waived overridden inherited warning unused",
    change: "added changed removed new gone",
  }).flatMap(([tone, words]) => words.split(" ").map((word) => [word, tone])),
);

export const toneOf = (status: string | undefined): string =>
  (status && Object.hasOwn(TONES, status) ? TONES[status] : undefined) ?? "plain";

export function badge(status: string | undefined, label: string | undefined = status): Content {
  return status !== undefined && html`<span class="badge ${toneOf(status)}">${label}</span>`;
}

export function place(location: Partial<Location> | undefined): Content {
  return (
    location?.file !== undefined &&
    html`<span class="place">${location.file}${location.line !== undefined && `:${location.line}`}</span>`
  );
}

export const codes = (texts: readonly string[]): Content => texts.map((text) => html`<code>${text}</code> `);

export const nothing = (text: string): Markup => html`<p class="nothing">${prose(text)}</p>`;

/** The id of a declaration's place in the page. */
export const anchorOf = (key: string): string =>
  key.replace(/[^\w-]/gu, (sign) => (sign === ":" ? "." : `~${sign.codePointAt(0)}~`));

/** A heading that starts with `#` marks a column of numbers. Rows should have `data-row`, so that search finds them. */
export function table(label: string, head: string[], rows: Content[]): Markup {
  const cells = head.map((name) =>
    name.startsWith("#") ? html`<th class="number">${name.slice(1)}</th>` : html`<th>${name}</th>`,
  );
  return html`<div class="scroll" tabindex="0" role="region" aria-label="${label}"><table><thead><tr>${cells}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** Buttons that narrow a section's rows to those with one `data-row` value. */
export function filters(values: string[]): Content {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const buttons = [...counts].map(
    ([value, count]) =>
      html`<button type="button" data-filter="${value}" aria-pressed="false">${value} <b>${figure(count)}</b></button>`,
  );
  return counts.size > 1 && html`<div class="filters" role="group" aria-label="Show only">${buttons}</div>`;
}

export interface Section {
  id: string;
  title: string;
  lead?: Content;
  body: Content;
}
