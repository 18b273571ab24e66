// Reads the `Feature:` trailers of commits.
import type { Commit } from "../../repo/change.js";

/** The names in the `Feature:` trailers of these commits. A line may hold several. */
export function featuresNamedBy(commits: Commit[]): string[] {
  const lines = commits.flatMap(({ trailers }) => trailers.feature ?? []);
  return [...new Set(lines.flatMap((line) => line.split(/[\s,]+/)).filter(Boolean))];
}
