// `proviso doctor`: checks a set-up. An error means that the gate does not work as it should. A warning means that it
// is weaker than it could be.
import fs from "node:fs";
import path from "node:path";
import type { Diagnostic } from "../../base/findings/finding.js";
import { failureReport } from "../../base/findings/report.js";
import { bareKey, hasKeygen } from "../../base/platform/ssh.js";
import type { Declared, Spec } from "../../dsl/spec.js";
import { openProject, type Project } from "../../gate/project.js";
import type { Session } from "../../gate/session.js";
import { inRepository } from "../../gate/stages/present.js";
import { hasLapsed } from "../../gate/verdict/waive.js";
import { DEEPEN, Repository } from "../../repo/repository.js";
import { workTreeOf, workTreeState } from "../../repo/states.js";
import { verifyLedger } from "../replay/ledger.js";
import { hookProblems } from "./hooks/probe.js";
import { setupRoot } from "./root.js";

export const NO_OWNER: Diagnostic = {
  severity: "warning",
  code: "no-owner",
  message: "the spec names no owner, so nobody can approve a change that needs approval",
  help: 'Add `owner NAME { key "ssh-ed25519 …"  github "LOGIN" }` to the spec.',
};

export async function diagnose(session: Session): Promise<Diagnostic[]> {
  const { repo } = session;
  const state = workTreeState(repo);
  const { prefix, folder, hasSpec } = setupRoot(repo, state);
  const ofSpec = await openProject(session, state).then(
    (project) => [
      ...project.warnings,
      ...specProblems(repo, project).map((found) => inRepository(found, project.state.prefix)),
    ],
    (error) =>
      (!hasSpec && fs.existsSync(path.join(folder, "spec")) && ignoredSpec(repo, folder)) ||
      failureReport(error).diagnostics,
  );
  const ledger = verifyLedger(session)
    .breaks.slice(0, 1)
    .map(
      (message): Diagnostic => ({
        severity: "warning",
        code: "broken-ledger",
        message: `the ledger is broken: ${message}`,
        help: "Run `proviso ledger --verify`.",
      }),
    );
  const all = [...gitProblems(repo), ...ofSpec, ...(await hooksEverywhere(repo, prefix)), ...ledger];
  return [...new Map(all.map((found) => [`${found.code} ${found.message}`, found])).values()];
}

/** The problems with the hooks of every worktree. One that several share is reported once. */
async function hooksEverywhere(repo: Repository, prefix: string): Promise<Diagnostic[]> {
  const here = await hookProblems(repo, path.resolve(workTreeOf(repo), prefix));
  const found = [...here];
  const records = repo.git.run(["worktree", "list", "--porcelain", "-z"]).split("\0\0");
  for (const fields of records.map((record) => record.split("\0"))) {
    const top = path.resolve(fields[0]?.slice("worktree ".length) ?? "");
    if (fields.length < 2 || fields.includes("bare") || top === repo.workTree || !fs.existsSync(path.join(top, ".git")))
      continue;
    const other = new Repository(top);
    const problems = await hookProblems(other, path.resolve(top, prefix)).finally(() => other.close());
    for (const problem of problems.filter(({ message }) => !here.some((known) => known.message === message)))
      found.push({ ...problem, message: `in the worktree \`${top}\`, ${problem.message}` });
  }
  return found;
}

function gitProblems(repo: Repository): Diagnostic[] {
  const found: Diagnostic[] = [];
  const [major = 0, minor = 0] = repo.git.run(["version"]).match(/\d+/g)?.map(Number) ?? [];
  if (major * 1000 + minor < 2038)
    found.push({
      severity: "error",
      code: "old-git",
      message: `git ${major}.${minor} cannot compute a pull request's merge`,
      help: "Install git 2.38 or later.",
    });
  if (repo.shallow)
    found.push({
      severity: "error",
      code: "shallow-clone",
      message: "this clone is shallow, so `--base`, `--range` and pushes may lack their base",
      help: DEEPEN,
    });
  return found;
}

export function ignoredSpec(repo: Repository, folder: string): Diagnostic[] | undefined {
  const rule = repo.git.attempt(["check-ignore", "-v", path.join(folder, "spec", "project.proviso")], {
    env: { GIT_LITERAL_PATHSPECS: "0" },
  });
  if (rule.status !== 0) return undefined;
  const message = `git ignores the spec, by \`${rule.stdout.split("\t")[0]}\`, and only what can be committed is judged`;
  return [{ severity: "error", code: "spec-ignored", message, help: "Remove that rule, or run `git add -f spec`." }];
}

function globsOf(spec: Spec): [Declared, string[]][] {
  const globs: [Declared, string[]][] = [];
  for (const each of spec.components) globs.push([each, [...each.files, ...(each.exposes ?? [])]]);
  for (const each of [...spec.waivers, ...spec.preserves, ...spec.requirementSources]) globs.push([each, each.files]);
  for (const each of spec.evidence) globs.push([each, [...each.tests, ...(each.inputs ?? [])]]);
  // An open feature's files may not be written yet.
  for (const each of spec.features) if (each.status === "delivered") globs.push([each, [...each.code, ...each.tests]]);
  return globs;
}

function specProblems(repo: Repository, { spec, state }: Project): Diagnostic[] {
  const at = ({ at: { file, line, column } }: Declared): Diagnostic["location"] => ({ file, line, column });
  const found: Diagnostic[] = globsOf(spec).flatMap(([declaration, globs]) =>
    globs
      .filter(
        (glob) =>
          !glob.startsWith("!") && !declaration.at.file.startsWith("proviso:") && state.match([glob]).length === 0,
      )
      .map((glob) => ({
        severity: "error",
        code: "glob-matches-nothing",
        message: `\`${glob}\` in \`${declaration.name}\` matches no file`,
        help: "Mend or remove it. Globs start at the folder that holds `spec/`, and a folder is written `src/ui/**`.",
        location: at(declaration),
      })),
  );
  for (const waiver of spec.waivers.filter(({ until }) => hasLapsed(until, repo.findCommit("HEAD")?.time)))
    found.push({
      severity: "warning",
      code: "lapsed-waiver",
      message: `the waiver of \`${waiver.name}\` lapsed after ${waiver.until}`,
      help: "Remove it.",
      location: at(waiver),
    });
  for (const owner of spec.owners.filter(({ keys }) => keys.some((key) => bareKey(key) === undefined)))
    found.push({
      severity: "error",
      code: "bad-key",
      message: `a key of \`${owner.name}\` is not an SSH public key`,
      help: "Paste the line of the `.pub` file.",
      location: at(owner),
    });
  if (spec.owners.length === 0) found.push(NO_OWNER);
  if (spec.owners.some(({ keys }) => keys.length > 0) && !hasKeygen())
    found.push({
      severity: "error",
      code: "no-ssh-keygen",
      message: "owners sign with `ssh-keygen`, which is not on the PATH",
      help: "Install OpenSSH 8.2 or later, such as with `apt install openssh-client`.",
    });
  return found;
}
