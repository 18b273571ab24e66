// `proviso init`: sets a project up. Whatever exists already is kept, so a second run changes nothing.

import path from "node:path";
import { type Diagnostic, ProvisoError } from "../../base/findings/finding.js";
import { failureReport, type Report } from "../../base/findings/report.js";
import { readText, requireEditable, writeAtomically } from "../../base/platform/files.js";
import type { Agent } from "../../base/platform/hook-names.js";
import { withLineEndsOf } from "../../base/text/decode.js";
import { plural } from "../../base/text/plain.js";
import { judgeIn } from "../../gate/judge.js";
import { openProject } from "../../gate/project.js";
import type { Session } from "../../gate/session.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { workTreeOf, workTreeState } from "../../repo/states.js";
import { ignoredSpec, NO_OWNER } from "./doctor.js";
import { setUpHooks } from "./hooks/set-up.js";
import { launchOf, writeLauncher } from "./launcher.js";
import { type SetupRoot, setupRoot } from "./root.js";
import { type FirstOwner, firstSpec, laidOut, ownerText } from "./spec/first-spec.js";

export interface InitChoices {
  hooks: boolean;
  github: boolean;
  agents: Agent[];
  /** Named on the command line. */
  owner?: FirstOwner;
  /** These are asked only for a new spec. */
  askOwner(): Promise<FirstOwner | undefined>;
  askEvidence(declaration: string): Promise<boolean>;
  askSuggestions(declarations: string): Promise<boolean>;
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

/** A project that is being set up. Each step adds to `files` or to `result`. */
interface InitPlan extends SetupRoot {
  session: Session;
  state: Snapshot;
  choices: InitChoices;
  /** What is to be written, by path from the top. */
  files: Map<string, string>;
  result: InitResult;
  textOf(file: string): string | undefined;
}

export async function initialise(session: Session, choices: InitChoices): Promise<InitResult> {
  const { repo } = session;
  const top = workTreeOf(repo);
  const state = workTreeState(repo);
  const result: InitResult = { written: [], offeredEvidence: false, hooksOn: false, diagnostics: [], advice: [] };
  // A sparse checkout may have a file in git and not on disk.
  const textOf = (file: string): string | undefined => readText(path.join(top, file)) ?? state.text(file);
  const plan: InitPlan = { ...setupRoot(repo, state), session, state, choices, files: new Map(), result, textOf };

  // Everything that can fail on a bad file is worked out before anything is written.
  if (choices.agents.length > 0) await planAgents(plan);
  if (choices.github) await planGithub(plan);
  await (plan.hasSpec ? planOwner(plan) : planSpec(plan));
  for (const file of plan.files.keys()) requireEditable(path.join(top, file));
  for (const [file, text] of plan.files) {
    writeAtomically(path.join(top, file), text);
    result.written.push(file);
  }

  if (choices.agents.length > 0) await writeLauncher(repo, plan.folder);
  if (choices.hooks) {
    const hooks = await setUpHooks(repo, plan.folder);
    result.hooksOn = hooks.on;
    result.written.push(...hooks.written);
    result.advice.push(...hooks.advice);
    result.diagnostics.push(...hooks.diagnostics);
  }
  if (!plan.hasSpec) {
    result.report = await judgeIn(session, { all: true, evidence: false }).catch(failureReport);
    result.diagnostics.push(...result.report.diagnostics);
  }
  const project = await openProject(session).catch(() => undefined);
  if (project?.spec.owners.length === 0) result.diagnostics.push(NO_OWNER);
  return result;
}

async function planAgents({ session: { repo }, folder, choices, files, textOf }: InitPlan): Promise<void> {
  const { agentSetup } = await import("./agents.js");
  const launch = await launchOf(repo, folder);
  for (const [file, text] of agentSetup(choices.agents, launch, textOf)) files.set(file, text);
}

async function planGithub({ session: { repo }, folder, state, files, result, textOf }: InitPlan): Promise<void> {
  const { githubSetup } = await import("./github/plan.js");
  const setup = await githubSetup(repo, state, folder);
  for (const [file, text] of setup.files) if (textOf(file) === undefined) files.set(file, text);
  result.advice.push(...setup.advice);
  result.diagnostics.push(...setup.diagnostics);
}

async function planSpec({ session, state, prefix, folder, choices, files, result }: InitPlan): Promise<void> {
  const [ignored] = ignoredSpec(session.repo, folder) ?? [];
  if (ignored) throw new ProvisoError(ignored.code, ignored.message, "Remove that rule, and run `proviso init` again.");
  const [{ deriveComponents }, { suggestEvidence }] = await Promise.all([
    import("./spec/derive.js"),
    import("./spec/test-runner.js"),
  ]);
  const owner = choices.owner ?? (await choices.askOwner());
  if (owner && !choices.owner)
    result.advice.push(`\`${owner.name}\` is the spec's owner. Keep their key and login where no agent can use them.`);
  const text = suggestEvidence(state.at(prefix));
  const evidence = text === undefined ? undefined : { text, accepted: await choices.askEvidence(text) };
  result.offeredEvidence = evidence?.accepted === false;
  const components = await deriveComponents(state.at(prefix), session.services.cache);
  const { habitsOf, SUGGESTED_FILE } = await import("./spec/habits.js");
  const { assumes, offer, hasMore } = await habitsOf(state.at(prefix), session.services);
  const { usesConventionalCommits } = await import("./spec/history.js");
  const preserves = usesConventionalCommits(session.repo);
  files.set(`${prefix}spec/project.proviso`, laidOut(firstSpec({ preserves, components, owner, evidence, assumes })));
  if (offer && (await choices.askSuggestions(offer.shown))) files.set(prefix + SUGGESTED_FILE, offer.saved);
  else if (offer)
    result.advice.push(
      `The code keeps ${plural(offer.count, "habit")} that the spec could enforce. \`proviso suggest\` shows each, and \`--write\` adds it.`,
    );
  if (hasMore) result.advice.push("Some policies take longer to check. `proviso suggest` tries those too.");
}

async function planOwner({
  session,
  state,
  prefix,
  choices: { owner },
  files,
  result,
  textOf,
}: InitPlan): Promise<void> {
  if (!owner) return;
  if ((await openProject(session, state)).spec.owners.some(({ name }) => name === owner.name)) {
    result.advice.push(`The spec names \`${owner.name}\` already. To change their key or login, edit it.`);
    return;
  }
  const file = `${prefix}spec/owners.proviso`;
  const earlier = textOf(file) ?? "";
  files.set(file, withLineEndsOf(earlier, [earlier, laidOut(ownerText(owner))].filter(Boolean).join("\n")));
  result.advice.push("A new owner needs approval: put `Needs-Approval: <the reason>` in the commit message.");
}
