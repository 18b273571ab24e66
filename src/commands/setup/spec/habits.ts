// Runs `suggest` for `init`. The suggested `assume`s go into the first spec, and the rules and policies are offered to
// the user.
import { emptySpec } from "../../../dsl/spec.js";
import type { Services } from "../../../obligations/plan.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { savedTextOf, shownTextOf, suggestionsFor } from "../../suggest/suggest.js";

export { SUGGESTED_FILE } from "../../suggest/suggest.js";

/** Setting up should not take minutes, so the policies that cover more calls are left to `proviso suggest`. */
const MAX_PROVED_CALLS = 40;
const ASSUMES = "// Proofs take these on trust. A new or wider one needs an owner's approval.\n";

export interface Habits {
  /** The `assume`s for the first spec, or `""`. */
  assumes: string;
  /** The rest, as it is shown to the user and as it is saved. */
  offer?: { count: number; shown: string; saved: string };
  /** Some policies were not tried. */
  hasMore: boolean;
}

export async function habitsOf(state: Snapshot, services: Services): Promise<Habits> {
  const { suggestions, untried } = await suggestionsFor(state, emptySpec(), services, MAX_PROVED_CALLS);
  const assumes = suggestions.filter(({ kind }) => kind === "assume");
  const rest = suggestions.filter(({ kind }) => kind !== "assume");
  const offer = {
    count: rest.length,
    shown: rest.map(shownTextOf).join("\n"),
    saved: rest.map(savedTextOf).join("\n"),
  };
  return {
    assumes: assumes.length > 0 ? ASSUMES + assumes.map(savedTextOf).join("") : "",
    offer: rest.length > 0 ? offer : undefined,
    hasMore: untried.length > 0,
  };
}
