// Sets a project up. Whatever is there already is kept, so a second run changes nothing.
import fs from "node:fs";
import path from "node:path";
import { type Diagnostic, ProvisoError } from "../findings/finding.js";
import { type Report, reportOf } from "../findings/report.js";
import { comparisonsFor } from "../gate/comparison.js";
import { openProject } from "../gate/project.js";
import type { Session } from "../gate/session.js";
import { judgeRoot } from "../gate/stages/root.js";
import { readText } from "../platform/files.js";
import type { Agent } from "../platform/hook-names.js";
import { workTreeOf, workTreeState } from "../repo/states.js";
import { ignoredSpec, NO_OWNER } from "./doctor.js";
import { type FirstOwner, firstSpec, ownerText } from "./first-spec.js";
import { installHooks, switchHooksOn } from "./hooks/install.js";
import { activeFolder, hooksIn, managerOf } from "./hooks/manager.js";
import { hookProblems } from "./hooks/probe.js";
import { installedIn, launcherOf, mcpLauncherOf } from "./launcher.js";
import { addPrepareScript } from "./prepare.js";
import { setupRoot } from "./root.js";

export interface InitChoices {
  hooks: boolean;
  github: boolean;
  agents: Agent[];
  /** Named on the command line. */
  owner?: FirstOwner;
  /** Both are asked only for a new spec. */
  askOwner(): Promise<FirstOwner | undefined>;
  askEvidence(declaration: string): Promise<boolean>;
}

export interface InitResult {
  /** From the repository's top. */
  written: string[];
  /** How the project stands under a spec that was just written. */
  report?: Report;
  /** Evidence was suggested, and is commented out. */
  offeredEvidence: boolean;
  hooksOn: boolean;
  diagnostics: Diagnostic[];
  advice: string[];
}

export async function initialise(session: Session, choices: InitChoices): Promise<InitResult> {
  const { repo } = session;
  const top = workTreeOf(repo);
  const state = workTreeState(repo);
  const { prefix, folder, hasSpec } = setupRoot(repo, state);
  const result: InitResult = { written: [], offeredEvidence: false, hooksOn: false, diagnostics: [], advice: [] };
  const wrote = (files: string[]): unknown =>
    result.written.push(...files.map((file) => path.relative(top, file).replaceAll(path.sep, "/")));
  const textOf = (file: string): string | undefined => readText(path.join(top, file));

  // Everything that can fail on a bad file is worked out before anything is written.
  const files = new Map<string, string>();
  if (choices.agents.length > 0) {
    const launch = { command: launcherOf(repo, folder), mcp: mcpLauncherOf(repo, folder) };
    for (const [file, text] of (await import("./agents.js")).agentSetup(choices.agents, launch, textOf))
      files.set(file, text);
  }
  if (choices.github) {
    const has = (file: string): boolean => fs.existsSync(path.join(top, file));
    const defaultBranch = repo.git
      .ask(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])
      ?.replace(/^origin\//, "");
    const setup = (await import("./github.js")).githubSetup({
      root: prefix,
      files: { has, text: textOf },
      defaultBranch,
    });
    for (const [file, text] of setup.files) files.set(file, text);
    result.advice.push(...setup.branchRule);
  }
  if (!hasSpec) {
    const [ignored] = ignoredSpec(repo, folder) ?? [];
    if (ignored)
      throw new ProvisoError(ignored.code, ignored.message, "Remove that rule, and run `proviso init` again.");
    const [{ deriveComponents }, { suggestEvidence }] = await Promise.all([
      import("./derive.js"),
      import("./test-runner.js"),
    ]);
    const owner = choices.owner ?? (await choices.askOwner());
    const text = suggestEvidence(state.at(prefix));
    const evidence = text === undefined ? undefined : { text, accepted: await choices.askEvidence(text) };
    result.offeredEvidence = evidence?.accepted === false;
    const components = await deriveComponents(state.at(prefix), session.services.cache);
    files.set(`${prefix}spec/project.proviso`, firstSpec({ components, owner, evidence }));
  } else if (
    choices.owner &&
    !(await openProject(session, state)).spec.owners.some(({ name }) => name === choices.owner?.name)
  ) {
    const file = `${prefix}spec/owners.proviso`;
    files.set(file, [textOf(file), ownerText(choices.owner)].filter(Boolean).join("\n"));
  }
  for (const [file, text] of files) {
    fs.mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    fs.writeFileSync(path.join(top, file), text);
    result.written.push(file);
  }

  if (choices.hooks) {
    try {
      wrote(await installHooks(repo, folder));
      const before = activeFolder(repo);
      switchHooksOn(repo, folder);
      const silenced = activeFolder(repo) === before ? [] : hooksIn(before);
      if (silenced.length > 0)
        result.advice.push(
          `The project's husky folder is now in use, so git no longer runs ${silenced.join(", ")} in \`${path.relative(top, before)}\`. Call them from there to keep them.`,
        );
      const installed = installedIn(repo, folder);
      if (installed !== undefined && managerOf(repo, folder).kind === "husky") wrote(addPrepareScript(installed));
      if (installed === undefined)
        result.advice.push("So that other clones find Proviso, add it: `npm install --save-dev proviso-gate`.");
      const problems = await hookProblems(repo, folder);
      result.hooksOn = problems.length === 0;
      result.diagnostics.push(...problems);
    } catch (error) {
      if (!(error instanceof ProvisoError)) throw error;
      result.diagnostics.push(error.diagnostic);
    }
  }

  if (!hasSpec) {
    const options = { all: true, evidence: false };
    const judged = await Promise.all(
      comparisonsFor(repo, options).map((comparison) => judgeRoot({ session, comparison, options, prefix })),
    );
    result.report = reportOf(
      judged.flatMap(({ obligations }) => obligations),
      judged.flatMap(({ diagnostics }) => diagnostics),
    );
    result.diagnostics.push(...result.report.diagnostics);
  }
  const project = await openProject(session).catch(() => undefined);
  if (project?.spec.owners.length === 0) result.diagnostics.push(NO_OWNER);
  return result;
}
