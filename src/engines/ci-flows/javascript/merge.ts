// Joins two values that a name of a script may hold.
import { union } from "../taint.js";
import { memberOf, object, unknown, type Value } from "../value.js";

const MAX_BRANCHES = 32;
const joined = new WeakMap<Value, Value[]>();

/** The members of objects stay apart, so that a pull request's number is not taken for its title. */
export function either(a: Value, b: Value): Value {
  if (a.marks.length === 0 || b.marks.length === 0) return a.marks.length === 0 ? b : a;
  const marks = union(a.marks, b.marks);
  const branches = [...new Set([a, b].flatMap((value) => joined.get(value) ?? value))];
  if (branches.length > MAX_BRANCHES || branches.every(({ type }) => type !== "object")) return unknown(marks);
  const value = object(
    (key) => branches.map((branch) => memberOf(branch, key)).reduce(either),
    () => marks,
  );
  joined.set(value, branches);
  return value;
}
