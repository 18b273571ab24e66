// Most lines lack the words that a pattern needs, and for those no engine has to be loaded.
import type { Regex } from "./syntax.js";

/** What a text has to contain for the pattern to match: a literal, or all or any of several needs. */
type Need = string | { all: Need[] } | { any: Need[] };

/** A test that is true of every text in which the pattern matches, and false of most others. */
export function prefilter(tree: Regex, ignoreCase: boolean): (text: string) => boolean {
  const need = needOf(tree, ignoreCase);
  return (text) => meets(ignoreCase ? text.toLowerCase() : text, need);
}

function meets(text: string, need: Need): boolean {
  if (typeof need === "string") return text.includes(need);
  return "all" in need ? need.all.every((part) => meets(text, part)) : need.any.some((part) => meets(text, part));
}

function needOf(tree: Regex, ignoreCase: boolean): Need {
  if (tree.kind === "choice") return { any: tree.items.map((item) => needOf(item, ignoreCase)) };
  if (tree.kind === "capture" || (tree.kind === "repeat" && tree.min > 0)) return needOf(tree.item, ignoreCase);
  if (tree.kind !== "sequence") return characterOf(tree, ignoreCase);
  const all: Need[] = [];
  let run = "";
  for (const item of tree.items) {
    const character = characterOf(item, ignoreCase);
    if (character === "") all.push(run, needOf(item, ignoreCase));
    run = character === "" ? "" : run + character;
  }
  return { all: [...all, run].filter((need) => need !== "") };
}

/** The one character that the node matches, or `""`. */
function characterOf(tree: Regex, ignoreCase: boolean): string {
  if (tree.kind !== "set" || tree.ranges.some(([low, high]) => low !== high)) return "";
  const characters = tree.ranges.map(([code]) => String.fromCharCode(code));
  const distinct = new Set(ignoreCase ? characters.map((character) => character.toLowerCase()) : characters);
  return distinct.size === 1 ? [...distinct].join("") : "";
}
