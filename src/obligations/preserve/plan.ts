// Plans the obligations of `preserve`: if a commit calls itself a refactor, each exported function that it changes is
// compared with its old version.

import { type Notes, notesOn, type Witness } from "../../base/findings/behaviour.js";
import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { globMatcher } from "../../base/text/glob.js";
import type { Preserve } from "../../dsl/spec.js";
import type { Planner, Task } from "../plan.js";
import type { ChangedFunction } from "./changed.js";
import type { Comparison } from "./compare.js";

const MAY_BE_READ = /\.(?:[cm]?[jt]s|[jt]sx|json)$|pnpm-workspace\.yaml$/;

export const plan: Planner = async ({ spec, head, diff, services, focus }) => {
  if (!diff) return [];
  const { base, baseSpec, change } = diff;
  const { commits } = change;
  const declared = spec.preserves.filter(({ key }) => focus?.declarations?.has(key) !== false);
  const applicable = declared.filter((each) => commits?.some(({ type }) => each.commits.includes(type)) ?? true);
  if (
    applicable.length === 0 ||
    !change.files.some(({ path, oldPath }) => MAY_BE_READ.test(path) || MAY_BE_READ.test(oldPath))
  )
    return [];
  if (!commits) return applicable.map((preserve) => ({ key: preserve.key, discharge: () => [deferred(preserve)] }));

  const [{ changedFunctions, contractNameOf }, { compareVersions }] = await Promise.all([
    import("./changed.js"),
    import("./compare.js"),
  ]);
  const scopes = applicable.map((preserve) => ({ preserve, covers: globMatcher(preserve.files) }));
  const inScope = (file: string): boolean => scopes.some(({ covers }) => covers(file));
  const functions = await changedFunctions({ base, head, files: change.files }, services.cache, inScope);
  const assumptions = baseSpec.assumes;
  // Of the callers, those that reach least come first: they are nearest to the change, and likeliest to be decided.
  const nearestFirst = functions.toSorted((a, b) => (a.reach ?? 0) - (b.reach ?? 0));
  return nearestFirst.flatMap((changed): Task | [] => {
    const { name, file, oldFile, exported } = changed;
    const covering = scopes.filter(({ covers }) => covers(file) || covers(oldFile)).map(({ preserve }) => preserve);
    const preserve = covering.find(({ sealed }) => sealed) ?? covering[0];
    if (!exported || !preserve) return [];
    // The domain comes from the base's contract. A contract added by this commit could narrow it to hide a difference.
    const domain = baseSpec.contracts.find(
      (contract) => contract.name === contractNameOf(changed) && contract.file === oldFile,
    );
    const discharge = async (): Promise<Finding[]> => [
      findingOf(preserve, changed, await compareVersions({ base, head, changed, domain, assumptions }, services)),
    ];
    const subject = { ...declaredBy(preserve), name, location: placeOf(changed.after?.at ?? changed.at) };
    return { key: `preserve:${oldFile}#${name}`, proof: { name, file, subject }, discharge };
  });
};

function declaredBy({
  key,
  at,
  because,
  commits,
}: Preserve): Pick<Finding, "kind" | "declaration" | "declaredAt" | "because" | "clause"> {
  const clause = `commits ${commits.map((type) => JSON.stringify(type)).join(", ")}`;
  return {
    kind: "preserve",
    declaration: key,
    declaredAt: { file: at.file, line: at.line, column: at.column },
    because,
    clause,
  };
}

function deferred(preserve: Preserve): Finding {
  const message = "whether behaviour must be preserved depends on the commit message";
  return {
    ...declaredBy(preserve),
    id: preserve.key,
    name: preserve.name,
    status: "deferred",
    engine: "fold",
    message,
  };
}

/** `returns 1; before, it returns 0`. */
function outcomeOf({ before, after, when }: Witness): string {
  return `${after}${when.length > 0 ? ` when ${when.join(" and ")}` : ""}; before, it ${before}`;
}

function detailsOf(notes: Notes): string[] | undefined {
  const details = notesOn(notes);
  return details.length > 0 ? details : undefined;
}

function findingOf(preserve: Preserve, { name, oldFile }: ChangedFunction, comparison: Comparison): Finding {
  const { location, cached } = comparison;
  const common = { ...declaredBy(preserve), id: `preserve:${oldFile}#${name}`, name, location, cached };
  switch (comparison.status) {
    case "same":
      return {
        ...common,
        status: "proved",
        engine: comparison.engine,
        message: `\`${name}\` behaves as before`,
        details: detailsOf(comparison),
      };
    case "removed":
      return {
        ...common,
        status: "skipped",
        engine: "fold",
        message: `\`${name}\` was removed or renamed, so there is nothing to compare`,
      };
    case "unknown": {
      const { reason, witness, transient, broken } = comparison;
      const details = witness ? [`${witness.call} ${outcomeOf(witness)}`] : detailsOf(comparison);
      return {
        ...common,
        status: broken ? "unknown" : "skipped",
        engine: broken ? "fold" : "z3",
        help: broken ? "Mend the file, so that it can be read." : undefined,
        message: `cannot compare \`${name}\`: ${reason}`,
        details,
        transient,
      };
    }
    case "different": {
      const { inputs, call, summary } = comparison.witness;
      return {
        ...common,
        status: "refuted",
        engine: comparison.engine,
        message: `\`${name}\` no longer behaves as it did`,
        details: [summary],
        counterexample: {
          inputs,
          call,
          outcome: outcomeOf(comparison.witness),
          replayed: comparison.engine !== "fold",
        },
        help: "Restore the old behaviour on this input. A change that is meant belongs in a commit that says so.",
      };
    }
  }
}
