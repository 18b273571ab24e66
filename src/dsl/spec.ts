// A checked spec. It is plain JSON data and fully resolved, so that the gate can cache it and skip the parser.
import type { Assumption, CallRule } from "../ir/calls.js";
import type { Span } from "../ir/span.js";
import type { Behaviour, Clause, Param, Type } from "../ir/type.js";

export interface Declared {
  /** Unique in a spec, and the same wherever the declaration is moved: `component:web`, `contract:src/a.ts#fee`. */
  key: string;
  name: string;
  title?: string;
  because?: string;
  sealed?: boolean;
  /** The whole declaration; `Spec.sources` has its text. */
  at: Span;
  /**
   * A hash of its meaning. It leaves out layout, comments, `because`, `help`, `sealed`, and the title unless it is a
   * feature's.
   */
  fingerprint: string;
  /** Keys of the types, defines and values that it uses, directly or not. */
  refers: string[];
}

/** Where each kind of clause first stands, and its words with the keyword: `clauses.uses`, `clauses["never reaches"]`. */
export type ClauseSources = Record<string, { text: string; at: Span }>;

export interface Use extends Declared {
  /** `proviso:baseline`, or the used file's path from the root. */
  source: string;
}

export interface Owner extends Declared {
  /** Logins and `@org/team`. */
  github: string[];
  keys: string[];
  /** Absent: every file. */
  scope?: string[];
  approvesOwn: boolean;
}

export interface Requirement extends Declared {
  text: string;
  refines: string[];
  /** Only from Markdown: its other names, OpenSpec's scenarios, and whether it is one of spec-kit's success criteria. */
  aliases?: string[];
  scenarios?: string[];
  outcome?: boolean;
}

export interface Component extends Declared {
  /** The globs of `for each`. Each folder that they match is a member, which is foreign to the others. */
  each?: string[];
  files: string[];
  uses: string[];
  types: string[];
  /** Absent: all of it. */
  exposes?: string[];
  /** Absent: any. Empty: `none`. */
  packages?: string[];
  neverReaches: string[];
  acyclic: boolean;
  compiled: boolean;
  satisfies: string[];
  clauses: ClauseSources;
}

/** `name` is the waived declaration's. */
export interface Waiver extends Declared {
  /** Keys of the declarations of that name. */
  targets: string[];
  files: string[];
  /** `YYYY-MM-DD`. */
  until?: string;
}

/** `name` is a function, `Class.method` or `default`. */
export interface Contract extends Declared, Behaviour {
  file: string;
  byTesting: boolean;
  /** `checks callers`: every call has to be proved to meet the types and `requires`. */
  checksCallers?: boolean;
  satisfies: string[];
}

/** `name` is its pattern. */
export interface Assume extends Declared, Assumption {}

export interface Policy extends Declared {
  files: string[];
  rule: CallRule;
  level: "block" | "review" | "warn";
  help?: string;
  satisfies: string[];
}

export interface Value extends Declared {
  type: Type;
  /** A constant's name or a dotted path, as its segments. */
  path: string[];
  file: string;
}

export type Fact =
  "change" | "files" | "imports" | "functions" | "calls" | "components" | "requirements" | "features" | "evidence";

export interface Rule extends Declared {
  /** Several `for`s nest. */
  subjects: { variable: string; source: Clause }[];
  when: Clause[];
  must: Clause[];
  level: "block" | "review" | "warn";
  help?: string;
  satisfies: string[];
  /** The facts and the names of the values that it reads. */
  facts: Fact[];
  values: string[];
}

/** `pipeline NAME { files "…" }`: the CI workflows in these files cannot be hijacked. */
export interface Pipeline extends Declared {
  files: string[];
}

export interface Feature extends Declared {
  delivers: string[];
  code: string[];
  tests: string[];
  status: "open" | "delivered";
  /** The features that it waits for. It is absent without the clause, which keeps it out of the fingerprint. */
  after?: string[];
}

export interface Evidence extends Declared {
  run: string;
  setup?: string;
  report?: "junit" | "json" | "sarif";
  /** Absent: every file. */
  inputs?: string[];
  tests: string[];
  reproduces: string[];
  /** The files in whose changed lines faults are planted. */
  mutates?: string[];
  env: string[];
  /** Over the local `report`, of any shape. Inside `old`, it is the base's. */
  must: Clause[];
  after: string[];
  repeatable: boolean;
  /** Seconds. */
  timeout?: number;
  stage: "commit" | "push";
}

export interface Preserve extends Declared {
  commits: string[];
  files: string[];
}

export interface Action {
  name: string;
  params: Param[];
  when: Clause[];
  set: { field: string; value: Clause }[];
  by?: { name: string; file: string; at: Span };
  /** `route "POST /orders/{id}/refunds"`. */
  route?: { method: string; path: string };
  /** The HTTP status of a step that is taken. */
  responds?: number;
  at: Span;
}

export interface Workflow extends Declared {
  state: Param[];
  init: Clause[];
  actions: Action[];
  invariants: Clause[];
  reaches: Clause[];
  satisfies: string[];
}

export interface Spec {
  /** A hash of every source that it was read from. */
  id: string;
  /** The text of each spec file and guidebook, by the name that spans give it. */
  sources: Record<string, string>;
  uses: Use[];
  owners: Owner[];
  /** The globs of `requirements from`; what they hold is in `requirements`. */
  requirementSources: (Declared & { files: string[] })[];
  requirements: Requirement[];
  components: Component[];
  waivers: Waiver[];
  /** Already inlined wherever they are used. */
  types: (Declared & { type: Type })[];
  defines: Declared[];
  contracts: Contract[];
  assumes: Assume[];
  policies: Policy[];
  values: Value[];
  rules: Rule[];
  pipelines: Pipeline[];
  features: Feature[];
  evidence: Evidence[];
  preserves: Preserve[];
  workflows: Workflow[];
}

export function emptySpec(): Spec {
  return {
    id: "empty",
    sources: {},
    uses: [],
    owners: [],
    requirementSources: [],
    requirements: [],
    components: [],
    waivers: [],
    types: [],
    defines: [],
    contracts: [],
    assumes: [],
    policies: [],
    values: [],
    rules: [],
    pipelines: [],
    features: [],
    evidence: [],
    preserves: [],
    workflows: [],
  };
}

export function declarationsOf(spec: Spec): Declared[] {
  const { id: _id, sources: _sources, ...lists } = spec;
  return Object.values<Declared[]>(lists).flat();
}
