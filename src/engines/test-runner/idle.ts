// Finds tests whose own text shows that they cannot fail, because they assert nothing and call nothing.
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { checksOf, Definitions } from "./assertions.js";
import { declaredTests } from "./declared.js";
import { declarationOf, syntaxesOf, testScriptsOf } from "./locate.js";
import type { TestResult } from "./result.js";

/** Returns a test for such tests in this state. A test whose source is not found is taken to be able to fail. */
export function idleTestsIn(state: Snapshot, evidence: Evidence): (test: TestResult) => boolean {
  const syntaxes = syntaxesOf(state, testScriptsOf(state, evidence));
  const definitions = new Definitions(syntaxes);
  return (test) => {
    const syntax = syntaxes.get(test.file ?? "");
    const source = syntax && declarationOf(test, declaredTests(test.file ?? "", syntax));
    if (!syntax || !source) return false;
    const { assertions, calls } = checksOf(source.call, source.file, syntax.text, definitions);
    return assertions.length === 0 && !calls;
  };
}
