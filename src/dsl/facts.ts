// The types of what rules see. `obligations/rule` computes the values, and has one entry for each field here.
import type { Type } from "../ir/type.js";
import {
  arrayOf,
  BOOLEAN,
  COMPONENT_NAME,
  functionOf,
  INT,
  NULL,
  objectOf,
  oneOf,
  optional,
  REGEX,
  STRING,
  unionOf,
} from "./check/shapes.js";
import type { Fact } from "./spec.js";

const named = (name: string, fields: Record<string, Type>): Type => ({ kind: "named", name, type: objectOf(fields) });
const orNull = (type: Type): Type => unionOf([type, NULL]);
const STRINGS = arrayOf(STRING);
const matches = functionOf({ "...globs": unionOf([STRING, STRINGS]) }, BOOLEAN);

export const FILE: Type = named("File", {
  path: STRING,
  lines: INT,
  component: orNull(COMPONENT_NAME),
  matches,
  exports: STRINGS,
  contains: functionOf({ pattern: REGEX }, BOOLEAN),
});

export const DECORATORS: Type = arrayOf(named("Decorator", { name: STRING, args: STRINGS }));

const matchesPatterns = functionOf({ "...patterns": unionOf([STRING, STRINGS]) }, BOOLEAN);

export const FUNCTION: Type = named("Function", {
  name: STRING,
  file: FILE,
  exported: BOOLEAN,
  lines: INT,
  decorators: DECORATORS,
  classDecorators: DECORATORS,
  wrappers: STRINGS,
  options: STRINGS,
  calls: matchesPatterns,
});

export const CALL: Type = named("Call", {
  name: STRING,
  file: FILE,
  matches: matchesPatterns,
  mentions: STRINGS,
  passes: STRINGS,
  ignored: BOOLEAN,
});

export const SETTING: Type = named("Setting", { key: STRING, before: orNull(STRING), after: orNull(STRING) });

const CHANGED_FILE = named("ChangedFile", {
  path: STRING,
  oldPath: STRING,
  status: oneOf("added", "modified", "deleted", "renamed"),
  added: INT,
  removed: INT,
  component: orNull(COMPONENT_NAME),
  matches,
  addedLines: STRINGS,
  removedLines: STRINGS,
  adds: functionOf({ pattern: REGEX }, BOOLEAN),
  removes: functionOf({ pattern: REGEX }, BOOLEAN),
  settings: arrayOf(SETTING),
  calledBy: STRINGS,
  overrides: functionOf({ settings: STRINGS, files: STRING }, BOOLEAN),
});

const COMMIT = named("Commit", {
  subject: STRING,
  type: STRING,
  scope: STRING,
  author: STRING,
  byAgent: BOOLEAN,
  merge: BOOLEAN,
  trailer: functionOf({ name: STRING }, optional(STRING)),
});

const CHANGE = named("Change", {
  files: arrayOf(CHANGED_FILE),
  commits: arrayOf(COMMIT),
  added: INT,
  removed: INT,
  byAgent: BOOLEAN,
  features: STRINGS,
  tier: oneOf("trusted", "standard", "restricted"),
});

const IMPORT = named("Import", {
  from: FILE,
  to: orNull(FILE),
  package: orNull(STRING),
  typeOnly: BOOLEAN,
  dynamic: BOOLEAN,
});

const EVIDENCE = named("Evidence", {
  name: STRING,
  run: STRING,
  report: orNull(oneOf("junit", "json", "sarif")),
  repeatable: BOOLEAN,
  stage: oneOf("commit", "push"),
  env: STRINGS,
  must: STRINGS,
});

const REACHED = named("Reached", { kind: oneOf("package", "global", "unreadable"), name: STRING, file: STRING });

const COMPONENT = named("Component", {
  name: COMPONENT_NAME,
  uses: arrayOf(COMPONENT_NAME),
  types: arrayOf(COMPONENT_NAME),
  satisfies: STRINGS,
  because: STRING,
  files: arrayOf(FILE),
  compiled: BOOLEAN,
  packages: STRINGS,
  globals: STRINGS,
  reached: orNull(arrayOf(REACHED)),
  evidence: arrayOf(EVIDENCE),
});

const REQUIREMENT = named("Requirement", {
  id: STRING,
  text: STRING,
  refines: STRINGS,
  refinedBy: STRINGS,
  satisfiedBy: STRINGS,
  deliveredBy: STRINGS,
  outcome: BOOLEAN,
});

const FEATURE = named("Feature", {
  name: STRING,
  status: oneOf("open", "delivered"),
  delivers: STRINGS,
  code: arrayOf(FILE),
  tests: arrayOf(FILE),
});

export const FACT_TYPES: Readonly<Record<Fact, Type>> = {
  change: CHANGE,
  files: arrayOf(FILE),
  imports: arrayOf(IMPORT),
  functions: arrayOf(FUNCTION),
  calls: arrayOf(CALL),
  components: arrayOf(COMPONENT),
  requirements: arrayOf(REQUIREMENT),
  features: arrayOf(FEATURE),
  evidence: arrayOf(EVIDENCE),
};

/** A spec may give these facts' names to a `define`, a `value` or a component, which then hides the fact. */
export const UNRESERVED_FACTS: ReadonlySet<string> = new Set<Fact>(["functions", "calls"]);

export function isFact(name: string): name is Fact {
  return Object.hasOwn(FACT_TYPES, name);
}
