// Detects a project's test runner, and writes the `evidence` declaration that runs it.
import { parseScript, type Script, TooDeep } from "../../../base/text/shell.js";
import { isJson, type Json, parseSettings } from "../../../code/resolve/files.js";
import type { Snapshot } from "../../../repo/snapshot.js";

/** Where tests and their helpers usually lie. Only the globs that match something are offered. */
const TEST_GLOBS = ["test/**", "tests/**", "**/__tests__/**", "**/__snapshots__/**", "**/*.test.*", "**/*.spec.*"];
const NODE_REPORTERS =
  "--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=$PROVISO_REPORT";
const JEST_REPORTER =
  "JEST_JUNIT_OUTPUT_FILE=$PROVISO_REPORT JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true";

interface Suggestion {
  run: string;
  junit: boolean;
  advice?: string;
}

/** The text of an `evidence` declaration for vitest, jest, mocha, Bun or `node --test`, if the project uses one. */
export function suggestEvidence(snapshot: Snapshot): string | undefined {
  const suggestion = suggestionFor(parseSettings(snapshot.text("package.json") ?? "") ?? {});
  if (!suggestion) return undefined;
  const { run, junit, advice } = suggestion;
  const globs = globsIn(snapshot);
  return [
    "// The gate runs these tests itself, before a push and on a pull request.",
    ...(advice ? [`// ${advice}`] : []),
    "evidence unit {",
    `  run ${JSON.stringify(run)}`,
    ...(junit ? ["  report junit"] : []),
    `  tests ${globs.map((glob) => JSON.stringify(glob)).join(", ")}`,
    '  reproduces "fix"',
    `  mutates ${JSON.stringify(snapshot.entry("src")?.kind === "directory" ? "src/**" : "**")}`,
    "}",
    "",
  ].join("\n");
}

function suggestionFor(manifest: Json): Suggestion | undefined {
  const scripts = isJson(manifest.scripts) ? manifest.scripts : {};
  const commands = [scripts.test, scripts["test:unit"], ...Object.values(scripts)]
    .filter((script) => typeof script === "string")
    .flatMap(commandsIn);
  const installed = (name: string): boolean =>
    [manifest.devDependencies, manifest.dependencies].some((list) => isJson(list) && Object.hasOwn(list, name));
  const vitest = {
    run: "npx vitest run --reporter=default --reporter=junit --outputFile.junit=$PROVISO_REPORT",
    junit: true,
  };
  for (const command of commands) {
    if (/(?:^|\s)vitest(?:\s|$)/.test(command)) return vitest;
    if (/(?:^|[\s/])jest(?:\.js)?(?:\s|$)/.test(command)) return jest(command, installed("jest-junit"));
    if (/(?:^|\s)(?:node|tsx)\s(?:.*\s)?--test(?:\s|$)/.test(command)) return nodeTest(command);
    if (/(?:^|[\s/])_?mocha(?:\s|$)/.test(command)) return mocha(command);
    if (/(?:^|\s)bun test(?:\s|$)/.test(command)) return bunTest(command);
  }
  if (installed("vitest")) return vitest;
  return installed("jest") ? jest("jest", installed("jest-junit")) : undefined;
}

/** The commands of a `package.json` script, as written. A pipeline such as `find … | xargs mocha` counts as one. */
function commandsIn(script: string): string[] {
  try {
    return pipelinesIn(parseScript(script));
  } catch (error) {
    if (error instanceof TooDeep) return [];
    throw error;
  }
}

function pipelinesIn(script: Script): string[] {
  return script.flatMap(({ commands }) => {
    const body = commands.length === 1 ? commands[0]?.body : undefined;
    return body ? pipelinesIn(body) : commands.map(({ source }) => source).join(" | ");
  });
}

/** The project's own command is kept, since jest is often given its configuration there. */
function jest(command: string, hasReporter: boolean): Suggestion {
  const run = `${command.replace(/\s--(?:watch|watchAll|coverage)(?=\s|$)/g, "").trim()} --ci`;
  if (hasReporter) return { run: `${JEST_REPORTER} ${run} --reporters=default --reporters=jest-junit`, junit: true };
  return { run, junit: false, advice: "Install jest-junit and add `report junit` to judge each test by itself." };
}

function nodeTest(command: string): Suggestion {
  const own = command.replace(/\s--(?:test-reporter(?:-destination)?[= ]\S+|watch(?=\s|$))/g, "").trim();
  return { run: own.replace(/\s--test(?=\s|$)/, () => ` --test ${NODE_REPORTERS}`), junit: true };
}

/** With `--bail`, one old failure would keep all later tests from running. */
function mocha(command: string): Suggestion {
  const own = command.replace(/\s(?:(?:--reporter|-R)[= ]\S+|(?:--bail|-b|--watch|-w)(?=\s|$))/g, "").trim();
  return { run: `${own} --reporter xunit --reporter-option output=$PROVISO_REPORT`, junit: true };
}

function bunTest(command: string): Suggestion {
  const own = command.replace(/\s--(?:reporter(?:-outfile)?[= ]\S+|(?:watch|bail(?:=\d+)?)(?=\s|$))/g, "").trim();
  return { run: `${own} --reporter=junit --reporter-outfile=$PROVISO_REPORT`, junit: true };
}

function globsIn(snapshot: Snapshot): string[] {
  const covered = new Set<string>();
  const globs = TEST_GLOBS.filter((glob) => {
    const before = covered.size;
    for (const file of snapshot.match([glob])) covered.add(file);
    return covered.size > before;
  });
  return globs.length > 0 ? globs : ["test/**", "**/*.test.*"];
}
