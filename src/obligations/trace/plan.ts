// A delivered feature needs, for each of its requirements, a passing test or a proof.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { decodeText } from "../../base/text/decode.js";
import type { Feature, Spec } from "../../dsl/spec.js";
import { newlyDelivered } from "../evidence/raised.js";
import { abridged } from "../evidence/wording.js";
import type { Job, Planner } from "../plan.js";
import { type Backings, withBackings } from "./backing.js";
import { namesOf, proofsOf } from "./links.js";

export const plan: Planner = (job) => {
  const atRisk = riskOf(job);
  return job.spec.features
    .filter(({ key, status }) => status === "delivered" && (job.focus?.declarations?.has(key) ?? true))
    .map((feature) => ({
      key: feature.key,
      discharge: () =>
        withBackings(job, async (backings) => {
          const fresh = job.diff ? newlyDelivered(feature, job.diff.baseSpec) : [];
          const findings: Finding[] = [];
          for (const id of new Set(feature.delivers)) {
            const old = !fresh.includes(id);
            if (!old || (await atRisk(id, backings)))
              findings.push(await judgeDelivery(job, backings, feature, id, old));
          }
          return findings;
        }),
    }));
};

/**
 * Returns a test of whether the change can take away what backs an earlier delivery. A broken proof has its own
 * finding.
 */
function riskOf({ spec, diff }: Job): (id: string, backings: Backings) => Promise<boolean> {
  let oldTexts: string[] | undefined;
  return async (id, backings) => {
    if (!diff || backersIn(spec, id) !== backersIn(diff.baseSpec, id)) return true;
    if (backings.raised.length === 0) return false;
    for (const evidence of backings.raised) if ((await backings.tagged(id, evidence)).length > 0) return true;
    oldTexts ??= diff.base
      .readMany(diff.change.files.map(({ oldPath }) => oldPath).filter((file) => !file.startsWith("spec/")))
      .flatMap((bytes) => (bytes ? decodeText(bytes) : []));
    return namesOf(spec, id).some((name) => oldTexts?.some((text) => text.includes(name)));
  };
}

function backersIn(spec: Spec, id: string): string {
  const suites = spec.evidence.filter(({ report }) => report === "junit");
  const backers = [...proofsOf(spec, id).map(({ declaration }) => declaration), ...suites];
  return JSON.stringify(backers.map(({ key, fingerprint }) => key + fingerprint).sort());
}

async function judgeDelivery(
  job: Job,
  backings: Backings,
  feature: Feature,
  id: string,
  old: boolean,
): Promise<Finding> {
  const { name, key, because } = feature;
  const place = placeOf(feature.at);
  const common = {
    id: `trace:${name}:${id}`,
    kind: "trace",
    name,
    declaration: key,
    declaredAt: place,
    because,
  } as const;
  const shortfalls: string[] = [];
  const backer = await backings.find(feature, id, shortfalls);
  if (backer) {
    const { status, engine, what, location = place } = backer;
    return { ...common, status, engine, location, message: `\`${id}\` is backed by ${what}` };
  }
  if (backings.postponed) {
    const message = `whether a test backs \`${id}\` is known once the evidence has run`;
    return { ...common, status: "deferred", engine: "fold", location: place, message };
  }
  const text = job.spec.requirements.find((requirement) => requirement.name === id)?.text;
  const tested = job.spec.evidence.some(({ report }) => report === "junit");
  const how = tested ? "Add" : "Declare `evidence` with `report junit` and add";
  return {
    ...common,
    status: "refuted",
    engine: tested ? "run" : "fold",
    location: place,
    message: `\`${name}\` is delivered, but no passing test and no proof backs \`${id}\``,
    help: `${how} a test with \`[${id}]\` in its name, or prove a contract, policy, rule or workflow that \`satisfies ${id}\`.`,
    details: [`${id}: ${text}`, ...abridged(shortfalls)],
    // The base is judged by the head's spec, in which a new delivery would look like old debt.
    debt: old && (!job.diff || keepsProofs(job.spec, job.diff.baseSpec, id)) ? { subject: id, files: [] } : undefined,
  };
}

/**
 * Whether the spec still has every proof and all evidence that could back a requirement. If not, the loss is not old
 * debt.
 */
function keepsProofs(spec: Spec, baseSpec: Spec, id: string): boolean {
  const keysIn = (of: Spec): string[] =>
    [...proofsOf(of, id).map(({ declaration }) => declaration), ...of.evidence].map(({ key }) => key);
  const now = keysIn(spec);
  return keysIn(baseSpec).every((key) => now.includes(key));
}
