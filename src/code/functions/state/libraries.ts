// Summarises calls of React, Zod and Prisma that are known not to change their arguments.
import type { Expr } from "../../../ir/syntax.js";
import { type Modules, NO_READING } from "../modules.js";
import { keyOf } from "../nodes.js";
import { type Call, callValue } from "./calls.js";
import { type Heap, NONE, type Places, union } from "./places.js";

const PRISMA_QUERY =
  /^(?:find(?:Many|(?:First|Unique)(?:OrThrow)?)|(?:create|update)(?:Many(?:AndReturn)?)?|delete(?:Many)?|upsert|count|aggregate|groupBy)$/;
/** What these are given may come back out of `parse`. */
const ZOD_HANDS_BACK = /^(?:default|prefault|catch|\w*[pP]arse\w*)$/;

/** The objects that such a call may return. It gives `undefined` for any other call. */
export function callLibrary(heap: Heap, modules: Modules, callee: Expr, call: Call): Places | undefined {
  if (call.args.every(({ size }) => size === 0)) return undefined;
  const { module, name } = packageCallOf(modules, callee);
  const [first = NONE] = call.args;
  if (module === "react" && !call.spread) {
    if (/^(?:memo|useCallback)$/.test(name)) return first;
    if (name === "useMemo") return callValue(heap, first, { ...call, args: [] });
  }
  const isEffect = module === "react" && /^use(?:Layout)?Effect$/.test(name);
  const isSchema = /^zod(?:\/|$)/.test(module) && !ZOD_HANDS_BACK.test(name);
  if (!isEffect && !isSchema && !isPrismaQuery(modules, callee)) return undefined;
  heap.publish(union(...call.args), call.at);
  return heap.unknown;
}

/** `db.apiToken.findMany`, where the schema has such a model. */
function isPrismaQuery(modules: Modules, callee: Expr): boolean {
  if (callee.kind !== "member" || callee.object.kind !== "member") return false;
  return PRISMA_QUERY.test(keyOf(callee.key) ?? "") && modules.prisma.hasModel(keyOf(callee.object.key) ?? "");
}

/** The package at the root of `z.string().min`, if there is one, and the last name. */
function packageCallOf(modules: Modules, callee: Expr): { module: string; name: string } {
  let root = callee;
  while (root.kind === "member" || root.kind === "call") root = root.kind === "member" ? root.object : root.callee;
  const meaning = modules.meaningOf(root, NO_READING);
  const origin = meaning?.kind === "outside" && !meaning.skipped ? meaning.origin : undefined;
  const name = callee.kind === "member" ? keyOf(callee.key) : origin?.path.at(-1);
  return { module: origin?.module ?? "", name: name ?? "" };
}
