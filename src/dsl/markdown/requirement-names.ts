// The types and the naming rules that the readers of spec-kit, Kiro and OpenSpec share.
import type { Span } from "../../ir/span.js";

export interface MarkdownRequirement {
  id: string;
  /** Its other names. One that several requirements share is ambiguous. */
  aliases: string[];
  text: string;
  /** OpenSpec's scenarios, each with its title and steps. */
  scenarios: string[];
  /** One of spec-kit's success criteria: something measured in use, which no part of the code need satisfy. */
  outcome: boolean;
  refines: string[];
  at: Span;
}

/** How a place states a requirement. If several places have the same name, the one listed first here defines it. */
export enum Standing {
  Defined,
  Added,
  Modified,
  Mentioned,
}

export interface Found extends Omit<MarkdownRequirement, "id" | "aliases"> {
  short: string;
  folder: string;
  /** Known by its full name even when the short one is unique. */
  named: boolean;
  standing: Standing;
}

export const ID: string = String.raw`[A-Z][A-Z0-9]{0,11}(?:-[A-Z][A-Z0-9]{0,11}){0,3}-\d{1,6}[A-Za-z]?(?:[.-]\d{1,4}){0,3}(?![\w-])`;
export const TITLED: RegExp = new RegExp(String.raw`^(?:\*\*)?\[?(${ID})\]?(.*)`, "s");
/** Names that look like a requirement's and are not: tasks, checklists, decisions and standards. */
export const OTHER_SERIES: RegExp = /^(?:T|TASK|CHK|ADR|Q|RFC|ISO|UTF|SHA|AES|CVE|CWE)-/;

/** A feature's own folder holds `spec.md`; any other file stands for itself. */
export function folderOf(path: string): string {
  const inFolder =
    /(?:^|\/)(?:spec|requirements|readme|index|plan|tasks|research|quickstart|data-model)\.md$|\/(?:checklists|contracts)\/[^/]+$/i;
  return inFolder.test(path) ? path.slice(0, Math.max(0, path.lastIndexOf("/"))) : path.replace(/\.\w+$/, "");
}

/** A name cannot hold a dot, so `FR-1.2` is `FR-1-2`. */
export function nameOf(id: string): string {
  return id.replaceAll(".", "-");
}

export function slugOf(words: string): string {
  return (words.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
}
