// Which files spell which words. A search starts here, so that only the files and references that can matter are resolved.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { indexFiles } from "../functions/search/file-index.js";
import { remembered } from "../resolve/files.js";
import { folderOf, rootedAt, stemOf } from "../resolve/paths.js";
import { COMPUTED, type Reached } from "./facts.js";

const WORD = /(?:\]\s*\??\.|(?<!\.)\.)?[A-Za-z_$\u0080-\uffff][\w$\u0080-\uffff]*/g;
const ASSIGNED = /[^=!<>]=\s*(?:[\w$]+\??\.)+([\w$]+)\s*(?:[;}]|$|(?:as|satisfies)\b)/gm;
/** A name, with what follows it if it is declared as a member. A comment or a cast may hide a function, and so counts as one. */
const MEMBER =
  /(?<![.\w$\u0080-\uffff])([\w$\u0080-\uffff]+)(?=["'`]?\s*(?:\]\s*)?(?:[?!]\s*)?(?:([(</]|:\s*(?:[(</]|async\b|function\b|[\w$\u0080-\uffff]+\s*(?:=>|\/)))|[:=]))/g;
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*(?:\/\*.*?\*\/\s*)?["'`]([^"'`\n]+)["'`]/g;

/** The names that are taken for a database client, whatever they hold. A `valueFromDb` is data. */
export const CLIENT_NAME: string = String.raw`(?:tx|trx|db|database|prisma|\w+(?<!From|In|To)(?:Db|DB|Database|Prisma)|(?:[pP]risma|db)Client|\$extends)`;
/** The word of a file that may do more with a client than to name one of its members. */
export const HANDLES_CLIENT = "/client/";
const PLAIN_IMPORT = new RegExp(
  String.raw`\bimport\s+(?:type\s+)?(?:\{(?:(?!\bas\b)[^}])*\}|${CLIENT_NAME})\s*from\s*\S+`,
  "g",
);
const WHOLE_CLIENT = new RegExp(String.raw`(?<![\w$])${CLIENT_NAME}(?![\w$/-]|!?\s*\??\.\s*[\w$]|\)?\s*=>)`);
const ODD_TRANSACTION = /transaction\(\s*(?:async\b\s*)?(?:function\s*)?\(?\s*(?:\{|(?!(?:tx|trx|async)\b)\w+\s*[):=])/;

/** The word for an import: a slash, and the last name in its path. */
export function importWord(specifier: string): string {
  const isNameless = /^[./]*(?:index(?:\.\w+)?)?$/.test(specifier);
  return isNameless ? "/" : `/${stemOf(specifier.replace(/^node:|\/$/g, ""))}`;
}

/** The words for the imports that may lead to a file. An `index` file goes by its folder's name, or its package's. */
export function importWordsFor(file: string): string[] {
  const isIndex = /(?:^|\/)index\.[^/]+$/.test(file);
  return isIndex ? [importWord(`/x/${file}`), importWord(folderOf(folderOf(file))), "/"] : [importWord(`/x/${file}`)];
}

/**
 * Each word once, between spaces. A member keeps its dot. A member of something computed is also listed with `]`, and one
 * that is assigned to something, as `token` is in `model = db.token`, with `=`. One that may be declared as a method is listed with `(`.
 */
function wordsIn(text: string): string {
  const words = new Set(text.match(WORD));
  for (const word of words) {
    if (!word.startsWith("]")) continue;
    const member = word.slice(word.indexOf("."));
    words.add(member).add(`]${member}`);
  }
  for (const [, member] of text.matchAll(ASSIGNED)) words.add(`=${member}`);
  const hasClass = words.has("class");
  for (const [, member, isFunction] of text.matchAll(MEMBER)) if (isFunction || hasClass) words.add(`(${member}`);
  for (const [, specifier = ""] of text.matchAll(SPECIFIER)) words.add(importWord(specifier));
  if (WHOLE_CLIENT.test(text.replace(PLAIN_IMPORT, "")) || ODD_TRANSACTION.test(text)) words.add(HANDLES_CLIENT);
  return ` ${[...words].join(" ")} `;
}

/** A `*` in a word stands for any part of a name. */
function sourceOf(word: string): string {
  return word.replace(/[^\w*]/g, "\\$&").replaceAll("*", "[^ ]*");
}

/** Building a table of all the words costs about as much as this many searches through each file's list. */
const MAX_SEARCHES = 150;

/** The words of one snapshot. */
export class Words {
  readonly #byFile: [file: string, words: string][] = [];
  #byWord: Map<string, string[]> | undefined;
  #searches = 0;

  constructor(snapshot: Snapshot, cache: Cache) {
    const { fromTop } = rootedAt(snapshot.prefix);
    for (const [file, words] of indexFiles(snapshot, cache, "words", wordsIn))
      if (file.startsWith(snapshot.prefix)) this.#byFile.push([fromTop(file), words]);
    this.#byFile.sort(([a], [b]) => (a < b ? -1 : 1));
  }

  get fileCount(): number {
    return this.#byFile.length;
  }

  filesSpelling(word: string): string[] {
    if (/[* ]/.test(word) || ++this.#searches <= MAX_SEARCHES) {
      const spaced = new RegExp(` ${sourceOf(word)} `);
      // Looking for a plain part of the word first is several times as fast.
      const [part = ""] = word.split("*").filter(Boolean);
      return this.#byFile.filter(([, words]) => words.includes(part) && spaced.test(words)).map(([file]) => file);
    }
    this.#byWord ??= this.#table();
    return this.#byWord.get(word) ?? [];
  }

  #table(): Map<string, string[]> {
    const table = new Map<string, string[]>();
    for (const [file, words] of this.#byFile)
      for (const word of words.slice(1, -1).split(" ")) remembered(table, word, () => []).push(file);
    return table;
  }
}

/** A test of whether a reference is written with one of some words, or with a computed name that could be one. */
export function spellsAny(words: Iterable<string>): (reached: Reached) => boolean {
  const plain = new Set(words);
  const starred = [...plain].filter((word) => word.includes("*")).map((word) => new RegExp(`^${sourceOf(word)}$`));
  const isSpelt = (segment: string): boolean =>
    segment === COMPUTED || plain.has(segment) || starred.some((word) => word.test(segment));
  return ({ names, origins, incomplete }) =>
    incomplete ||
    names.some((name) => name.split(".").some(isSpelt)) ||
    origins.some(
      ({ specifier, path }) => path.some(isSpelt) || (specifier !== undefined && isSpelt(importWord(specifier))),
    );
}
