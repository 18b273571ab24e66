// A bundle is the JavaScript that the sandbox loads to run one function: only the top-level statements that the
// function depends on.
import type { ExportPath } from "./syntax.js";

/** A part of `node:assert`: `*` is its namespace, `default` the function that holds the checks, and any other name a member. */
export interface Assertion {
  strict: boolean;
  name: string;
}

/** What a top-level name stands for. */
export type Link = { id: string; path: string[] } | { members: Record<string, Link> } | OutsideLink;

/** A value whose code is not in the bundle. `module` and `path` are those of its `outside` node, if it has one. */
export interface OutsideLink extends Partial<ExportPath> {
  /** How messages name it. */
  outside: string;
  assertion?: Assertion;
  /** The real value, where packages are run. */
  provided?: { value: unknown };
}

/** One top-level statement. */
export interface BundledUnit {
  file: string;
  /** A function body that calls `$define` with accessors for the names that it declares. */
  code: string;
  /**
   * The ids that it declares (`defines`), and those whose state it may set up (`affects`). If it throws, none can be
   * trusted.
   */
  defines: string[];
  affects: string[];
}

/** A block of code that is instrumented for coverage. */
export interface Probe {
  id: number;
  /** The probes directly inside it. */
  inner: number[];
}

export interface Bundle {
  /** In the order in which they run. */
  units: BundledUnit[];
  /** By file, the top-level names that its units mention. */
  scopes: Record<string, Record<string, Link>>;
  /** The globals that they mention. */
  globals: string[];
  entry: Link;
  method?: { name: string; static: boolean };
  /** The names whose initial state is unknown, by id, each with the reason. A run that reads one is inconclusive. */
  unknown?: Record<string, string>;
  /** A call may leave module state behind, so each one gets freshly loaded modules. */
  stateful: boolean;
  /** Some code is known to write to that state, so a second call may behave differently from the first. */
  isWritten?: boolean;
  probes?: Probe[];
}
