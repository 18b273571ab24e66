// The table of facts that rules can read.
import type { Fact } from "../../../dsl/spec.js";
import { CHANGE } from "./change.js";
import { CALLS, FUNCTIONS } from "./code.js";
import { COMPONENTS, EVIDENCE, FEATURES, REQUIREMENTS } from "./declared.js";
import { FILES } from "./files.js";
import { IMPORTS } from "./imports.js";
import type { FactSource } from "./item.js";

/** Where each fact comes from. `dsl/facts.ts` gives their types. */
export const SOURCES: Record<Fact, FactSource> = {
  change: CHANGE,
  files: FILES,
  imports: IMPORTS,
  functions: FUNCTIONS,
  calls: CALLS,
  components: COMPONENTS,
  requirements: REQUIREMENTS,
  features: FEATURES,
  evidence: EVIDENCE,
};
