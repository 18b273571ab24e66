// Checks an `assume` declaration itself: that some value can satisfy it, and that it matches something in the code.
import type { Diagnostic, Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { closest } from "../../base/text/suggest.js";
import { codeIndexOf } from "../../code/facts/code-index.js";
import { sourceFilesOf } from "../../code/imports/graph.js";
import type { Assume } from "../../dsl/spec.js";
import { bare, typesIn } from "../../ir/bare-type.js";
import { expandBraces, matchesEnd, matchesWhole } from "../../ir/call-pattern.js";
import type { Expr } from "../../ir/syntax.js";
import type { Param } from "../../ir/type.js";
import type { Job, Task } from "../plan.js";
import { describeAssumption } from "./assumes.js";

/** An assumption that no value satisfies would end every path that meets it, and so prove everything. */
async function unsatisfiable(job: Job, assume: Assume): Promise<Finding[]> {
  const { signature, constant, ensures, key, name, because, at } = assume;
  const declared = constant ?? signature?.result ?? { kind: "unknown" };
  const outer = bare(declared);
  const type = outer.kind === "promise" ? outer.value : declared;
  if (ensures.length === 0 && !typesIn(type).some(({ kind }) => kind === "where")) return [];
  // A bare `ensures false` says on purpose that the call always throws.
  const neverReturns = ensures.some(({ expr }) => expr.kind === "literal" && expr.value === false);
  const saysMore = signature || constant || assume.pure || assume.harmless;
  if (neverReturns && !saysMore) return [];
  const { proveClaim } = await import("../../engines/javascript/index.js");
  const params: Param[] = [...(signature?.params ?? []), { name: "result", type }];
  const goal: Expr = { kind: "literal", value: false, at };
  const statement = { params, assume: ensures.map(({ expr }) => expr), goal };
  const { status } = await proveClaim(statement, { solver: job.services.solver, label: key });
  if (status !== "proved") return [];
  const place = placeOf(at);
  return [
    {
      id: `${key}:satisfiable`,
      kind: "contract",
      name,
      status: "refuted",
      engine: "z3",
      message: `no value satisfies \`${describeAssumption(assume)}\`, so it would prove everything`,
      help: "Look for `ensures` clauses and `where` conditions that contradict each other.",
      location: place,
      declaredAt: place,
      because,
      declaration: key,
    },
  ];
}

const withoutNodePrefix = (module: string): string => module.replace(/^node:/, "");

/** A warning for each assumption that matches no call and no decorator of the project. */
function unmatched({ head, services }: Job, assumes: readonly Assume[]): Diagnostic[] {
  const index = codeIndexOf(head, services.cache);
  const files = sourceFilesOf(head);
  let stillUnmatched = assumes;
  const names = new Set<string>();
  for (const file of files) {
    if (stillUnmatched.length === 0) break;
    const text = head.text(file) ?? "";
    const decorators = [...text.matchAll(/@([\w$.]+)/g)].map(([, name = ""]) => name.split("."));
    const isMatched = ({ pattern, constant }: Assume): boolean => {
      const words = expandBraces(pattern.text).map((each) => each.split(".").findLast((word) => !word.includes("*")));
      if (!words.some((word) => text.includes(word ?? ""))) return false;
      // The index lists only calls. For a constant or a decorator without arguments, finding the word is enough.
      if (constant || decorators.some((name) => matchesEnd(pattern.text, name))) return true;
      const { module } = pattern;
      return index.callsIn(file).some((call) => {
        if (module === undefined) return call.names.some((name) => matchesEnd(pattern.text, name.split(".")));
        const own = call.modules.filter((each) => withoutNodePrefix(each.module) === withoutNodePrefix(module));
        return own.some(({ path }) => matchesWhole(pattern.text, path.length > 0 ? path : ["default"]));
      });
    };
    stillUnmatched = stillUnmatched.filter((assume) => !isMatched(assume));
  }
  if (stillUnmatched.length > 0) index.load(files);
  for (const file of stillUnmatched.length > 0 ? files : [])
    for (const call of index.factsOf(file).calls) for (const name of call.names) names.add(name);
  return stillUnmatched.map((assume) => {
    const { text, at } = assume.pattern;
    const segments = text.split(".");
    // A wildcard stands for whatever the name has there, so it is no difference.
    const inShapeOfPattern = (name: string): string =>
      name
        .split(".")
        .slice(-segments.length)
        .map((segment, i) => (segments[i]?.includes("*") ? segments[i] : segment))
        .join(".");
    const similar = closest(
      text,
      [...new Set([...names].map(inShapeOfPattern))].filter((name) => name !== text),
    );
    return {
      severity: "warning",
      code: "pattern-matches-nothing",
      message: `\`${describeAssumption(assume)}\` matches nothing in the code`,
      help: similar ? `Did you mean \`${similar}\`?` : "Check its name and its module, or remove it.",
      location: placeOf(at),
    };
  });
}

/** The checks to run for assumptions that are new or changed. */
export function planAssumeChecks(job: Job, assumes: readonly Assume[]): Task[] {
  const warn = (): Finding[] => {
    for (const warning of unmatched(job, assumes)) job.note(warning);
    return [];
  };
  const tasks = assumes.map((assume) => ({ key: assume.key, discharge: () => unsatisfiable(job, assume) }));
  return [...tasks, { key: "assume:matches", discharge: warn }];
}
