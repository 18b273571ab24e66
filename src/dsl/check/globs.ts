// Checks the globs and paths in a spec. They are relative to the project root and use `/`. One that could never match
// is an error, so that a mistyped glob cannot silently switch a check off.
import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { MAX_GLOB_ALTERNATIVES, MAX_GLOB_LENGTH, spellingsOf } from "../../base/text/glob.js";
import type { Word } from "../tree.js";
import type { Unit } from "./unit.js";

/** Each spelling of a glob is later compiled, and kept. */
const STEPS_PER_SPELLING = 200;

type Flaw = [code: string, message: string, mended?: string];

/** What is wrong with a glob, if anything. */
export function flawOfGlob(glob: string): Flaw | undefined {
  const body = glob.replace(/^!/, "");
  if (glob.length > MAX_GLOB_LENGTH)
    return ["limit", `this glob is longer than the limit of ${MAX_GLOB_LENGTH} characters`];
  const flaw = flawOfPath(body);
  if (flaw) return [flaw[0], flaw[1], flaw[2] && glob.slice(0, glob.length - body.length) + flaw[2]];
  if (body.endsWith("/")) return ["bad-glob", "a glob matches files, and this one ends in `/`", `${glob}**`];
  let open = 0;
  for (const [mark] of body.matchAll(/\\.|[{}]/gs)) {
    open += Number(mark === "{") - Number(mark === "}");
    if (open < 0) return ["bad-glob", "this glob has a `}` with no `{`"];
  }
  if (open > 0) return ["bad-glob", "this glob has a `{` that is never closed"];
  try {
    if (body.includes("{")) spellingsOf(body);
    return undefined;
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;
    return ["limit", error.message];
  }
}

/** What its braces cost of the work that checking a spec may take. */
export function stepsOfGlob(glob: string): number {
  if (!glob.includes("{") || glob.length > MAX_GLOB_LENGTH) return 0;
  const [code] = flawOfGlob(glob) ?? [];
  let spellings = 1;
  if (code === "limit") spellings = MAX_GLOB_ALTERNATIVES;
  else if (!code) spellings = spellingsOf(glob).length;
  return spellings * (STEPS_PER_SPELLING + glob.length);
}

function flawOfPath(text: string): Flaw | undefined {
  if (text === "") return ["bad-path", "this path is empty"];
  if (/\p{Cc}/u.test(text)) return ["bad-path", "this path has a control character; separate folders with `/`"];
  if (/\\(?![*?{},\\!])|\w\\\*\*/.test(text))
    return ["bad-path", "a path separates folders with `/`", text.replaceAll("\\", "/")];
  if (/^(?:\/|[A-Za-z]:\/)/.test(text))
    return ["bad-path", "a path is relative to the project root", text.replace(/^[^/]*\/+/, "")];
  return undefined;
}

function report(unit: Unit, { at }: Word, flaw: Flaw | undefined): void {
  if (!flaw) return;
  const [code, message, mended] = flaw;
  const replacement = mended ? JSON.stringify(mended) : undefined;
  unit.problems.push({ code, message, at, replacement, help: replacement && `write \`${replacement}\`` });
}

export function plainGlob(glob: string): string {
  return glob.replace(/^(!?)(?:\.\/)+/, "$1");
}

export function checkGlob(unit: Unit, word: Word): string {
  const glob = plainGlob(word.text);
  report(unit, word, flawOfGlob(glob));
  unit.spend(stepsOfGlob(glob), word.at);
  return glob;
}

export function checkPath(unit: Unit, word: Word): string {
  report(unit, word, flawOfPath(word.text));
  return path.posix.normalize(word.text);
}
