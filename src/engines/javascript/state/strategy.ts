// How one run encodes numbers, and how far it follows loops and calls. The prover tries several in turn.

export interface Strategy {
  /** `exact` is Int and Real with rounding errors; `float` is Float64 and bit-vectors. */
  encoding: "exact" | "float";
  /** How often a loop or a recursion may branch before it is summarised or cut. */
  unroll: number;
  /** Past that, use invariants and contracts; otherwise leave a gap. */
  summarise: boolean;
  /** Also try invariants that are made from the claim. */
  guess?: boolean;
  /** The arguments are constants, so a loop that does not branch is followed for as long as the steps last. */
  concrete?: boolean;
  /** Take what cannot be followed for an outside call, even before the run has met a real one. */
  recover?: boolean;
  /** Tracked functions that lie more calls deep than this are taken for outside calls. */
  depth?: number;
  /** So is one that meets the outside itself and builds more terms than this. */
  maxHelperTerms?: number;
  /** A lower limit than the usual one on the terms that the run builds. */
  maxTerms?: number;
}
