// Turns a ranking into records that a model can be trained on.
import type { Ranking } from "./rank.js";
import { compareMerits } from "./scores.js";

/** A record for each candidate, then one for each pair of which one is strictly better. */
export function trainingRecords({ base, candidates }: Ranking): object[] {
  const singles = candidates.map(({ name, rank, standing, report, rewards, scores }) => ({
    type: "candidate",
    base,
    name,
    rank,
    standing,
    verdict: report.verdict,
    rewards,
    scores,
  }));
  // What loosens the spec or cannot be judged is never held up as the better example.
  const pairs = candidates
    .filter(({ standing }) => standing === "passes" || standing === "blocked")
    .flatMap((chosen) =>
      candidates
        .filter(({ rank }) => rank > chosen.rank)
        .map((rejected) => ({
          type: "pair",
          base,
          chosen: chosen.name,
          rejected: rejected.name,
          reason: compareMerits(chosen, rejected).reason,
        })),
    );
  return [...singles, ...pairs];
}
