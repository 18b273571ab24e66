// Keeps the texts and the lowered modules of recent files in memory, by their blob ids.

import type { Snapshot } from "../../repo/snapshot.js";
import type { Module } from "./module.js";
import { lowerModule } from "./top-level.js";

const LOWERED_CHARACTERS_KEPT = 6 * 2 ** 20;
const lowered = new Map<string, Module>();
let loweredCharacters = 0;

/** Many contracts read the same files, and both sides of a diff share most. */
export function lowerOnce(file: string, id: string, read: () => string): Module {
  const key = `${id} ${file}`;
  const known = lowered.get(key);
  if (known) return known;
  if (loweredCharacters > LOWERED_CHARACTERS_KEPT) {
    lowered.clear();
    loweredCharacters = 0;
  }
  const text = read();
  const module = lowerModule(file, text);
  lowered.set(key, module);
  loweredCharacters += text.length;
  return module;
}

const TEXTS_KEPT = 2000;
const MAX_KEPT_TEXT_LENGTH = 50_000;
const texts = new Map<string, string>();

/** Caches texts. Each look-up through a barrel file reads all of its sources, and each read is a round trip to git. */
export function readOnce(snapshot: Snapshot, file: string): string {
  const id = snapshot.entry(file)?.id;
  const text = texts.get(id ?? "") ?? snapshot.text(file) ?? "";
  if (texts.size > TEXTS_KEPT) texts.clear();
  if (id && text.length <= MAX_KEPT_TEXT_LENGTH) texts.set(id, text);
  return text;
}
