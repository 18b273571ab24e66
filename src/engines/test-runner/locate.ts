// Finds the file and line of each test in a report, by matching its name against the titles that the test files
// declare.
import { type Syntax, syntaxOf } from "../../code/syntax.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type DeclaredTest, declaredTests, plainTitle } from "./declared.js";
import { USUAL_TESTS } from "./inputs.js";
import type { ReportedTest, Run, TestResult } from "./result.js";
import type { Mask } from "./secrets.js";

export const SCRIPT: RegExp = /\.[cm]?[jt]sx?$/;
/** What Bun reports in place of the tests of a file that does not load. */
const UNLOADED = "(unhandled error)";
/** What mocha and Bun report in place of the tests behind a hook that fails. */
const HOOK = /(?:^|\s)(?:"(?:before|after) (?:each|all)" hook\b|\(unnamed\)$)/;

export function testScriptsOf(state: Snapshot, evidence: Evidence): string[] {
  return state.match(evidence.tests.length > 0 ? evidence.tests : USUAL_TESTS).filter((file) => SCRIPT.test(file));
}

export async function testsDeclaredIn(state: Snapshot, evidence: Evidence): Promise<DeclaredTest[]> {
  return [...syntaxesOf(state, testScriptsOf(state, evidence))].flatMap(([file, syntax]) =>
    declaredTests(file, syntax),
  );
}

/** The trees of those files that are scripts and parse. */
export function syntaxesOf(state: Snapshot, files: readonly string[]): Map<string, Syntax> {
  const scripts = [...new Set(files)].filter((file) => SCRIPT.test(file) && state.entry(file)?.kind === "file");
  const syntaxes = new Map<string, Syntax>();
  for (const [index, bytes] of state.readMany(scripts).entries()) {
    const file = scripts[index] as string;
    const syntax = bytes && syntaxOf(file, bytes);
    if (syntax) syntaxes.set(file, syntax);
  }
  return syntaxes;
}

/** The declaration that a located test came from. */
export function declarationOf(test: TestResult, declared: readonly DeclaredTest[]): DeclaredTest | undefined {
  return declared.find(
    ({ file, line, body }) => file === test.file && line === test.line && test.body?.startsWith(body),
  );
}

export function locateTests(
  reported: ReportedTest[],
  declared: DeclaredTest[],
  state: Snapshot,
  mask: Mask,
): Pick<Run, "tests" | "gaps"> {
  const sources = new DeclaredTests(declared);
  let unexplainedSkip = false;
  const tests = reported.map((original): TestResult => {
    const { name, scope, message } = original;
    const file = fileNamed(scope, state) ?? moduleNamed(scope, state);
    const test = { ...original, message: message && mask(message) };
    const wholeFile =
      name === UNLOADED ? file : (fileNamed(name, state) ?? (scope ? undefined : moduleNamed(name, state)));
    if (wholeFile) return { ...test, name: wholeFile, scope: "", file: wholeFile, wholeFile: true };
    // Older versions of mocha name no file, and give the titles of the suites as the scope.
    const fullName = file || !scope ? name : `${scope} ${name}`;
    const source = HOOK.test(name) ? undefined : sources.find(plainTitle(fullName), file);
    // A title that the source spells out holds no secret.
    if (source?.title.length !== 1) test.name = mask(name);
    if (!file) test.scope = mask(scope);
    if (source?.expectedFailure) test.expectedFailure = true;
    // jest-junit reports a todo as a pass.
    const isTodo = source?.skipped && source.title.length === 1;
    if (test.outcome === "passed" && (isTodo || test.expectedFailure)) test.outcome = "skipped";
    unexplainedSkip ||= test.outcome === "skipped" && !source?.skipped && !source?.expectedFailure;
    return { ...test, file: source?.file ?? file, line: source?.line, body: source && bodyOf(source, test) };
  });
  return { tests, gaps: unexplainedSkip || sources.unreported() || declared.some(({ computed }) => computed) };
}

/** The rows of a table share their source, so only its title tells one row from another. */
function bodyOf({ title, body }: DeclaredTest, { name }: ReportedTest): string {
  return title.length === 1 ? body : `${body} ${name.split(" > ").at(-1)}`;
}

function fileNamed(name: string, state: Snapshot): string | undefined {
  const file = name.replaceAll("\\", "/").replace(/^\.\//, "");
  return state.entry(file)?.kind === "file" && /[./]/.test(file) ? file : undefined;
}

/** pytest names a test's module and then its class, with dots. */
function moduleNamed(name: string, state: Snapshot): string | undefined {
  const parts = /^[\w.-]+$/.test(name) ? name.split(".") : [];
  return parts
    .map((_, index) => `${parts.slice(0, parts.length - index).join("/")}.py`)
    .find((file) => fileNamed(file, state));
}

/** The declared tests by title. It remembers which of them the report has named. */
class DeclaredTests {
  readonly #fixed = new Map<string, DeclaredTest[]>();
  readonly #patterned: DeclaredTest[] = [];
  readonly #unseen: Set<DeclaredTest>;

  constructor(declared: DeclaredTest[]) {
    this.#unseen = new Set(declared);
    for (const test of declared) {
      const title = test.title[0] ?? "";
      if (test.title.length > 1) this.#patterned.push(test);
      else if (!this.#fixed.get(title)?.push(test)) this.#fixed.set(title, [test]);
    }
    this.#patterned.sort((a, b) => b.title.join("").length - a.title.join("").length);
  }

  /** A reported name is the suites' titles and then the test's own. Tests with the same name are matched in order. */
  find(name: string, file: string | undefined): DeclaredTest | undefined {
    const fits = (test: DeclaredTest): boolean =>
      (file === undefined || test.file === file) && containsInOrder([...test.suites, ...test.title], name);
    let candidates: DeclaredTest[] = [];
    for (let at = 0; at >= 0 && candidates.length === 0; at = name.indexOf(" ", at + 1))
      candidates = this.#fixed.get(name.slice(at).trimStart())?.filter(fits) ?? [];
    if (candidates.length === 0) candidates = this.#patterned.filter(fits);
    const found = candidates.find((test) => this.#unseen.has(test)) ?? candidates[0];
    if (found) this.#unseen.delete(found);
    return found;
  }

  unreported(): boolean {
    return [...this.#unseen].some(({ skipped }) => !skipped);
  }
}

function containsInOrder(parts: string[], text: string): boolean {
  let from = 0;
  return parts.every((part) => {
    const at = text.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}
