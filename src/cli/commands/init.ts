import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Command } from "commander";
import { ProvisoError } from "../../base/findings/finding.js";
import { AGENTS, type Agent, isAgentName } from "../../base/platform/hook-names.js";
import { publicKeyOf } from "../../base/platform/ssh.js";
import { plural } from "../../base/text/plain.js";
import { type InitResult, initialise } from "../../commands/setup/init.js";
import { currentUser } from "../../commands/setup/spec/current-user.js";
import { type FirstOwner, ownerText } from "../../commands/setup/spec/first-spec.js";
import { withSession } from "../../gate/session.js";
import { ask, canAsk, confirm } from "../ask.js";
import { printDiagnostics, printLines } from "../output.js";

interface Options {
  yes?: boolean;
  hooks: boolean;
  github?: boolean;
  agent?: Agent[];
  /** False under `--no-owner`. */
  owner?: string | false;
  ownerKey?: string;
  ownerGithub?: string;
  evidence?: boolean;
  suggested?: boolean;
}

const MAX_DEBTS = 5;

export function define(command: Command): void {
  command
    .option("--yes", "ask nothing")
    .option("--no-hooks", "leave the git hooks alone")
    .option("--github", "write the workflows of the pull-request check")
    .option("--agent <name>", `set up ${AGENTS.join(", ")}; may be repeated`, addAgents)
    .option("--owner <name>", "name the first owner; by default, you")
    .option("--no-owner", "name no owner")
    .option("--owner-key <file>", "the owner's SSH key")
    .option("--owner-github <login>", "the owner's GitHub login")
    .option("--evidence", "have the gate run the project's tests")
    .option("--suggested", "add the rules and policies that the code already keeps")
    .action(init);
}

function addAgents(names: string, earlier: Agent[] = []): Agent[] {
  const unknown = names.split(",").find((name) => !isAgentName(name));
  if (unknown !== undefined)
    throw new ProvisoError(
      "usage",
      `\`${unknown}\` is not an agent that Proviso knows`,
      `Choose from ${AGENTS.join(", ")}.`,
    );
  return [...earlier, ...names.split(",").filter(isAgentName)];
}

async function init(options: Options): Promise<void> {
  const { ownerKey, ownerGithub: github } = options;
  const name = options.owner || undefined;
  if (name === undefined && (ownerKey ?? github) !== undefined)
    throw new ProvisoError("usage", "the owner needs a name", "Add `--owner NAME`.");
  const asks = !options.yes && canAsk();
  const result = await withSession({}, (session) =>
    initialise(session, {
      hooks: options.hooks,
      github: options.github === true,
      agents: options.agent ?? [],
      owner: name === undefined ? undefined : { name, github, key: ownerKey && publicKeyOf(ownerKey) },
      async askOwner() {
        if (options.owner === false) return undefined;
        const user = currentUser(session.repo);
        return asks ? askOwner(user) : user;
      },
      async askEvidence(declaration) {
        if (options.evidence || !asks) return options.evidence === true;
        printLines(["", ...declaration.split("\n")]);
        return confirm("Add this to the spec?", true);
      },
      async askSuggestions(declarations) {
        if (options.suggested || !asks) return options.suggested === true;
        printLines(["", ...declarations.split("\n")]);
        return confirm("The code already keeps these. Add them to the spec?", true);
      },
    }),
  );
  printLines([
    ...(result.written.length > 0
      ? result.written.map((file) => `wrote ${file}`)
      : ["Everything is in place already."]),
    "",
  ]);
  await printDiagnostics(result.diagnostics);
  printLines(closingLines(result, options.evidence === true));
  process.exitCode = result.diagnostics.some(({ severity }) => severity === "error") ? 2 : 0;
}

async function askOwner(user: FirstOwner | undefined): Promise<FirstOwner | undefined> {
  if (user) {
    printLines(["An owner approves what loosens the spec.", "", ...ownerText(user).split("\n")]);
    if (await confirm("Name yourself as the first one?", true)) return user;
  }
  const name = await ask("An owner approves what loosens the spec. A short name for the first one (Enter for none):");
  if (name === "") return undefined;
  const usual = ["id_ed25519.pub", "id_ecdsa.pub", "id_rsa.pub"]
    .map((file) => path.join(os.homedir(), ".ssh", file))
    .find(fs.existsSync);
  const answer = await ask(
    `Their SSH key, best one that no agent can use (${usual ? `Enter for ${usual}, ` : ""}- for none):`,
  );
  const file = answer === "-" ? undefined : answer.replace(/^~(?=[\\/])/, os.homedir()) || usual;
  const github = (await ask("Their GitHub login (Enter for none):")) || undefined;
  return { name, key: file && publicKeyOf(file), github };
}

function closingLines(
  { written, report, offeredEvidence, hooksOn, advice }: InitResult,
  wantedEvidence: boolean,
): string[] {
  const debts = report?.obligations.filter(({ blocking }) => blocking) ?? [];
  const standing =
    debts.length === 0
      ? [`The spec holds today (${plural(report?.obligations.length ?? 0, "obligation")}).`]
      : [
          `The spec has ${plural(debts.length, "finding")} today. Old debt blocks no commit; \`proviso check --all\` shows it:`,
          ...debts
            .slice(0, MAX_DEBTS)
            .map(({ message, location }) => `  ${location ? `${location.file}: ` : ""}${message}`),
        ];
  const lines: string[] = [];
  if (report && report.verdict !== "error") lines.push(...standing);
  if (hooksOn) lines.push("The git hooks are on.");
  if (offeredEvidence) lines.push("To have the gate run your tests, uncomment the `evidence` in the spec.");
  if (wantedEvidence && !report) lines.push("The spec was there already, so no `evidence` was added to it.");
  lines.push(...advice);
  if (report) lines.push("Next: read the spec, and commit it.");
  else if (written.length > 0) lines.push("Next: commit these files.");
  return lines;
}
