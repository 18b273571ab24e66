// Narrows marks by the name of a field. If an issue from GitHub's API carries an outsider's text, then its `title` does
// too, but its `number` does not. Expressions, JavaScript and `jq` all share this.

import { CODE_FIELD, LINE_FIELD, NUMBER_FIELD, PLAIN_FIELD, TEXT_FIELD } from "./tables/api.js";
import { type Mark, union } from "./taint.js";

const normalised = (key: string): string => key.toLowerCase().replaceAll("_", "");

/** The one kind of mark that a field of this name can hold, or `none`. Returns nothing if it can hold any. */
function kindIn(name: string): Mark["kind"] | "none" | undefined {
  if (TEXT_FIELD.test(name) || LINE_FIELD.test(name)) return "text";
  if (NUMBER_FIELD.test(name)) return "number";
  if (CODE_FIELD.test(name)) return "code";
  return PLAIN_FIELD.test(name) ? "none" : undefined;
}

/**
 * The marks of one field of a value. Only GitHub's own records are narrowed, since an outsider's JSON can be anything.
 */
export function inField(all: Mark[], key: string): Mark[] {
  const name = normalised(key);
  const kind = kindIn(name);
  const marks = all
    .filter(({ inRecord, notIn }) => !(inRecord && notIn?.test(name)))
    // The `content` of a file's record is the file itself.
    .map((each) => (each.origin && name === "content" ? { ...each, inRecord: false } : each));
  if (kind === undefined || !marks.some(({ inRecord }) => inRecord)) return marks;
  return union(
    marks.flatMap((each) => {
      if (!each.inRecord) return each;
      return each.kind === kind ? { ...each, inRecord: false, multiline: each.multiline && TEXT_FIELD.test(name) } : [];
    }),
  );
}

/** The marks of a record that holds these under `key`. */
export function asField(marks: Mark[], key: string): Mark[] {
  const name = normalised(key);
  const kind = kindIn(name);
  if (kind === undefined) return marks;
  const fits = (each: Mark): boolean => each.kind === kind && (!each.multiline || TEXT_FIELD.test(name));
  return marks.map((each) => ({ ...each, inRecord: fits(each) }));
}
