// Sorts files by their role for one piece of evidence (test, input, source), and computes the keys under which its runs
// are cached.
import path from "node:path";
import { globMatcher, type PathTest } from "../../base/text/glob.js";
import { hashOf } from "../../base/text/hash.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";

export const LOCKFILE: RegExp = /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[^/]+\.lockb?)$/;
/** Files that decide what is installed or generated before the tests run. */
const MANIFEST =
  /(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(?:\.yml)?|requirements[^/]*\.txt|[^/]+\.(?:patch|prisma))$/;
/** Files that configure a test runner, a compiler or the environment. */
const SETTINGS =
  /(?:^|\/)(?:[^/]+\.(?:config|workspace|setup)\.[^/]+|[jt]sconfig[^/]*\.json|conftest\.py|Makefile|\.[^/]*rc(?:\.[^/]+)?|\.env[^/]*|(?:pytest|tox)\.ini|pyproject\.toml|setup\.cfg)$/;
const PROSE = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|CODEOWNERS)(?:\.txt)?$|^docs\//i;
/** Where the common runners look for tests. */
export const USUAL_TESTS: string[] = [
  "**/*{.,_,-}{test,spec}.*",
  "**/test{.,_,-}*",
  "**/{test,tests,__tests__}/**",
  "!**/node_modules/**",
];
const APPROVALS = "spec/approvals";

export interface Roles {
  isTest: PathTest;
  /** A change to it calls for a run. Tests are inputs. */
  isInput: PathTest;
  /** It can decide which tests run: a manifest, a configuration, a file that the command names, or a test outside `tests`. */
  selectsTests: PathTest;
  /** The product's own code and data, of which a fix needs a test. */
  isSource: PathTest;
}

export function rolesOf(evidence: Evidence): Roles {
  const inRoot =
    (matches: PathTest): PathTest =>
    (file) =>
      !file.startsWith("../") && matches(file);
  const isTest = inRoot(globMatcher(evidence.tests));
  const listed = evidence.inputs ? globMatcher(evidence.inputs) : () => true;
  const isInput: PathTest = (file) => (isTest(file) || listed(file)) && !file.startsWith(`${APPROVALS}/`);
  const named = new Set(namedFiles(evidence.run));
  const looksLikeTest = globMatcher(USUAL_TESTS);
  const configures: PathTest = (file) => isManifest(file) || SETTINGS.test(file);
  return {
    isTest,
    isInput,
    selectsTests: (file) => named.has(file) || configures(file) || (looksLikeTest(file) && !isTest(file)),
    isSource: (file) => {
      if (!isInput(file) || isTest(file) || configures(file)) return false;
      const isSpecOrHidden = file.startsWith("spec/") || file.startsWith(".");
      return !isSpecOrHidden && !PROSE.test(file);
    },
  };
}

const isManifest: PathTest = (file) => LOCKFILE.test(file) || MANIFEST.test(file);

/** The words of a command that may be paths. */
export function namedFiles(command: string): string[] {
  return (command.match(/[^\s"'=;&|<>()]+/g) ?? []).map((word) => path.posix.normalize(word));
}

function contentOf(state: Snapshot, files: string[]): string {
  const entries = [...new Set(files)].sort().map((file) => [file, state.entry(file)] as const);
  return hashOf(entries.filter(([, entry]) => entry && entry.kind !== "directory"));
}

function manifestsOf(state: Snapshot): string {
  const whole = state.at("");
  return contentOf(whole, whole.paths().filter(isManifest));
}

/** All of a state that a run may depend on. Signing an approval does not run anything again. */
export function inputsKey(evidence: Evidence, state: Snapshot, setUpFiles: () => string[]): string {
  if (!evidence.inputs) return state.with(new Map(state.paths(APPROVALS).map((file) => [file, null]))).id;
  const settings = state.children("").filter((name) => SETTINGS.test(name));
  const files = [...state.match(evidence.inputs), ...state.match(evidence.tests), ...namedFiles(evidence.run)];
  return hashOf(contentOf(state, [...files, ...settings, ...setUpFiles()]), manifestsOf(state));
}

export function setupKey(setup: string, state: Snapshot): string {
  const whole = state.at("");
  // pnpm and yarn install a copy of such a package, which would go stale when its source changes.
  const copiesSource = whole
    .match(["**/package.json"])
    .some((file) => /"file:|"injected"/.test(whole.text(file) ?? ""));
  return hashOf(setup, state.prefix, copiesSource ? state.id : manifestsOf(state), contentOf(state, namedFiles(setup)));
}

/** Whether the evidence runs tests, as opposed to a build or a linter. */
export function runsTests({ report, tests }: Evidence): boolean {
  return report === "junit" || tests.length > 0;
}

export function extensionOf({ report }: Evidence): string {
  return report === "junit" || report === undefined ? "xml" : report;
}
