// Lets a spec come before its code.
//
// A contract, a `value` or a `by` is deferred while its target lies in the `code` of an open feature and exists in
// neither the base nor the head. A target that the change deletes exists in the base, so it is never deferred.
import type { Finding } from "../base/findings/finding.js";
import { placeOf } from "../base/findings/location.js";
import { globMatcher } from "../base/text/glob.js";
import type { Contract, Declared, Feature, Spec, Value } from "../dsl/spec.js";
import { backThrough } from "../repo/renames.js";
import type { Snapshot } from "../repo/snapshot.js";
import type { Job } from "./plan.js";

/** Something in a file that a declaration is about. */
export interface Target {
  file: string;
  /** True only if it is certainly not there: a file that cannot be read may hold it. */
  isMissing(state: Snapshot, file: string): Promise<boolean>;
}

export function functionTarget({ services }: Job, { file, name }: Contract): Target {
  return {
    file,
    async isMissing(state, path) {
      const [{ link }, { readerOf }] = await services.timed("load compiler", () =>
        Promise.all([import("../code/functions/link.js"), import("../code/functions/footprint.js")]),
      );
      const { snapshot, mentioning } = readerOf(state, services.cache);
      return link(snapshot, path, name, mentioning).status === "missing";
    },
  };
}

export function valueTarget({ services }: Job, value: Value): Target {
  return {
    file: value.file,
    async isMissing(state, file) {
      const { readValue } = await import("../code/values/read.js");
      const figure = await readValue(services.cache, state, file, value.path);
      // Something that is missing from another file is a broken import, in a constant that has been written.
      return "fault" in figure && figure.missing === true && figure.location.file === file;
    },
  };
}

function openFeatureOver({ features }: Spec, file: string): Feature | undefined {
  return features.find(({ status, code }) => status === "open" && globMatcher(code)(file));
}

/** The open feature that is still to write the target. */
export async function featureAwaited({ spec, head, diff }: Job, target: Target): Promise<Feature | undefined> {
  const feature = openFeatureOver(spec, target.file);
  if (!feature || !(await target.isMissing(head, target.file))) return undefined;
  if (!diff) return feature;
  for (const file of new Set([target.file, backThrough(diff.change.files)(target.file)]))
    if (!(await target.isMissing(diff.base, file))) return undefined;
  return feature;
}

/** Whether the change ends the wait for a target that is still missing, as by delivering its feature. */
export async function isNowDemanded({ spec, head, diff }: Job, target: Target): Promise<boolean> {
  if (!diff || diff.baseSpec === spec) return false;
  const wasReleased = openFeatureOver(diff.baseSpec, target.file) && !openFeatureOver(spec, target.file);
  return wasReleased ? target.isMissing(head, target.file) : false;
}

/** `what` is the target in the user's words: "`fee` in `src/fee.ts`". */
export function waitingFinding(kind: Finding["kind"], declared: Declared, what: string, feature: Feature): Finding {
  const { key, name, at } = declared;
  return {
    id: key,
    kind,
    name,
    status: "deferred",
    engine: "fold",
    message: `${what} is not written yet, and is demanded once \`${feature.name}\` is delivered`,
    declaration: key,
    declaredAt: placeOf(at),
  };
}

/** The finding of a contract whose function is still to be written. */
export async function waitingContract(job: Job, contract: Contract): Promise<Finding[] | undefined> {
  const feature = await featureAwaited(job, functionTarget(job, contract));
  return feature && [waitingFinding("contract", contract, `\`${contract.name}\` in \`${contract.file}\``, feature)];
}
