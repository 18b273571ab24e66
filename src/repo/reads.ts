// What a computation saw of a snapshot, failed look-ups included, so that its result can be keyed by content.
import path from "node:path";
import { hashOf } from "../base/text/hash.js";
import type { Snapshot } from "./snapshot.js";

/** From a question, `kind:path` with the path from the repository's top, to the answer that it got. */
export type Reads = Record<string, string>;

const QUESTIONS = {
  /** Only what kind of thing is there: looking for a file does not depend on its content. */
  kind: (whole: Snapshot, file: string) => whole.entry(file)?.kind ?? "",
  content: (whole: Snapshot, file: string) => {
    const entry = whole.entry(file);
    return entry ? `${entry.kind} ${entry.id}` : "";
  },
  children: (whole: Snapshot, folder: string) => hashOf(whole.children(folder)),
  childrenLike: (whole: Snapshot, request: string) => {
    const [folder, source, flags] = JSON.parse(request) as [string, string, string];
    return hashOf(whole.children(folder, new RegExp(source, flags)));
  },
  paths: (whole: Snapshot, folder: string) => hashOf(whole.paths(folder)),
  match: (whole: Snapshot, request: string) => {
    const [prefix, globs] = JSON.parse(request) as [string, string[]];
    return hashOf(whole.at(prefix).match(globs));
  },
};
type Question = keyof typeof QUESTIONS;

/** The footprints of a project's contracts share most of their questions, so each is put to a snapshot only once. */
const answersBySnapshot = new WeakMap<Snapshot, Map<string, string>>();

export function stillHolds(reads: Reads, snapshot: Snapshot): boolean {
  const whole = snapshot.at("");
  const answers = answersBySnapshot.get(snapshot) ?? new Map<string, string>();
  answersBySnapshot.set(snapshot, answers);
  for (const question in reads) {
    if (!answers.has(question)) {
      const colon = question.indexOf(":");
      answers.set(question, QUESTIONS[question.slice(0, colon) as Question](whole, question.slice(colon + 1)));
    }
    if (answers.get(question) !== reads[question]) return false;
  }
  return true;
}

/** The files whose content was read, from the repository's top. */
export function filesRead(reads: Reads): string[] {
  return Object.keys(reads).flatMap((question) =>
    question.startsWith("content:") && reads[question] ? [question.slice(8)] : [],
  );
}

/** A view of the snapshot that records into `reads`. Taking an entry's `id` counts as reading its content. */
export function tracking(snapshot: Snapshot, reads: Reads): Snapshot {
  const whole = snapshot.at("");
  const ask = (question: Question, subject: string): void => {
    reads[`${question}:${subject}`] ??= QUESTIONS[question](whole, subject);
  };
  const fromTop = (file: string): string => path.posix.join(snapshot.prefix, file).replace(/^\.$|\/$/, "");
  const seen = <T>(question: Question, file: string, answer: T): T => {
    ask(question, fromTop(file));
    return answer;
  };
  return {
    prefix: snapshot.prefix,
    get id() {
      return seen("content", path.posix.relative(`/${snapshot.prefix}`, "/"), snapshot.id);
    },
    entry(file) {
      const entry = seen("kind", file, snapshot.entry(file));
      if (!entry) return undefined;
      return {
        kind: entry.kind,
        executable: entry.executable,
        get id() {
          return seen("content", file, entry.id);
        },
      };
    },
    children(folder, like) {
      if (like) ask("childrenLike", JSON.stringify([fromTop(folder), like.source, like.flags]));
      else ask("children", fromTop(folder));
      return snapshot.children(folder, like);
    },
    paths: (folder = "") => seen("paths", folder, snapshot.paths(folder)),
    match(globs) {
      ask("match", JSON.stringify([snapshot.prefix, globs]));
      return snapshot.match(globs);
    },
    bytes: (file) => seen("content", file, snapshot.bytes(file)),
    text: (file) => seen("content", file, snapshot.text(file)),
    size: (file) => seen("content", file, snapshot.size(file)),
    readMany(files, next) {
      for (const file of files) ask("content", fromTop(file));
      return snapshot.readMany(files, next);
    },
    at: (prefix) => tracking(snapshot.at(prefix), reads),
    ofTree: (id) => snapshot.ofTree(id),
    with() {
      throw new Error("a tracked snapshot cannot be edited");
    },
    differences() {
      throw new Error("a tracked snapshot cannot be compared");
    },
  };
}
