// A commit with a `Feature:` trailer stays within that feature's files.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { globMatcher } from "../../base/text/glob.js";
import { closest } from "../../base/text/suggest.js";
import type { Feature } from "../../dsl/spec.js";
import type { Commit } from "../../repo/change.js";
import type { Job, Planner } from "../plan.js";
import { featuresNamedBy } from "./trailer.js";

export const plan: Planner = (job) =>
  (job.diff?.change.commits ?? [])
    .filter(({ trailers }) => trailers.feature !== undefined)
    .map((commit) => ({ key: `scope:${commit.id ?? ""}`, discharge: () => judgeScope(job, commit) }));

function judgeScope({ spec, diff, note }: Job, commit: Commit): Finding[] {
  const names = featuresNamedBy([commit]);
  if (names.length === 0) return [];
  if (spec.features.length === 0) {
    const message = `the commit says \`Feature: ${names[0]}\`, but the spec declares no feature`;
    note({ severity: "warning", code: "no-features", message });
    return [];
  }
  const unknownNames = names.filter((name) => !spec.features.some((feature) => feature.name === name));
  if (unknownNames.length > 0) return unknownNames.map((name) => unknownFeature(name, spec.features));

  const features = spec.features.filter(({ name }) => names.includes(name));
  const scopes = features.flatMap(({ code, tests }) => [code, tests]).map(globMatcher);
  const allowed = (file: string): boolean =>
    file.startsWith("spec/") || (!file.startsWith("../") && scopes.some((covers) => covers(file)));
  const outside = [...(diff?.change.touched ?? [])].filter((file) => !allowed(file));
  const first = features[0] as Feature;
  const whose = features.map(({ name }) => `\`${name}\``).join(" and ");
  const common = {
    kind: "trace",
    name: first.name,
    engine: "fold",
    declaration: first.key,
    declaredAt: placeOf(first.at),
  } as const;
  if (outside.length === 0)
    return [
      { ...common, id: `trace:${first.name}:scope`, status: "proved", message: `the commit stays within ${whose}` },
    ];
  const globs = features.flatMap(({ code, tests }) => [...code, ...tests]);
  return outside.map((file) => ({
    ...common,
    id: `trace:${first.name}:scope:${file}`,
    status: "refuted",
    message: `\`${file}\` is outside the scope of ${whose}`,
    help: "Move the edit to a commit for the feature that the file belongs to.",
    location: { file, line: 1, column: 1 },
    because: first.because,
    details: [`In scope: ${[...globs, "spec/**"].join(", ")}`],
  }));
}

function unknownFeature(name: string, features: Feature[]): Finding {
  const known = features.map((feature) => feature.name);
  const likely = closest(name, known);
  return {
    id: `trace:${name}:scope`,
    kind: "trace",
    name,
    status: "refuted",
    engine: "fold",
    message: `the commit names the feature \`${name}\`, which the spec does not declare`,
    help: likely ? `Did you mean \`Feature: ${likely}\`?` : `Name one of ${known.slice(0, 10).join(", ")}.`,
  };
}
