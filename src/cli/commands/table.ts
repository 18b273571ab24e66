// The table of subcommands. Each has a file in this folder that defines its flags and prints its result. The work
// itself is in `src/commands` or `src/gate`.
import type { Command } from "commander";

/** A command's module adds its arguments, options and action. An action sets `process.exitCode`, or throws a `ProvisoError`. */
export interface CommandModule {
  define(command: Command): void;
}

/** Only the command that runs is loaded. */
export const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  init: ["write a first spec and install the hooks", () => import("./init.js")],
  check: ["judge a change against the spec", () => import("./check.js")],
  doctor: ["find what is wrong with the set-up", () => import("./doctor.js")],
  explain: ["say what an obligation, declaration, code or file demands", () => import("./explain.js")],
  context: ["print the declarations that bind some files", () => import("./context.js")],
  draft: ["propose proved contracts for a function", () => import("./draft.js")],
  suggest: ["propose rules and policies from the habits of the code", () => import("./suggest.js")],
  diff: ["compare the behaviour of changed functions", () => import("./diff.js")],
  approve: ["sign pending items as an owner", () => import("./approve.js")],
  vendor: ["copy a guidebook into the spec", () => import("./vendor.js")],
  fmt: ["lay out spec files", () => import("./fmt.js")],
  report: ["write a page that shows the spec and its verdict", () => import("./report.js")],
  simulate: ["serve a workflow over HTTP", () => import("./simulate.js")],
  conform: ["hold a real service to its workflow", () => import("./conform.js")],
  next: ["list the open features that nobody holds", () => import("./next.js")],
  claim: ["take a lease on a feature", () => import("./claim.js")],
  release: ["give a lease back", () => import("./release.js")],
  ledger: ["show or verify recorded verdicts", () => import("./ledger.js")],
  replay: ["judge a recorded change or history again", () => import("./replay.js")],
  rank: ["order several attempts at one task", () => import("./rank.js")],
  hook: ["run as a git or agent hook", () => import("./hook.js")],
  ci: ["judge the pull request of this CI run", () => import("./ci.js")],
  mcp: ["serve the gate to an agent", () => import("./mcp.js")],
  lsp: ["serve the language to an editor", () => import("./lsp.js")],
};
