// Tests that the hooks really run Proviso. It first reads the hook scripts, and then fires each hook with a probe
// variable set.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Diagnostic } from "../../../base/findings/finding.js";
import { readText } from "../../../base/platform/files.js";
import { LOCAL_HOOKS, type LocalHook, PROBE } from "../../../base/platform/hook-names.js";
import type { Repository } from "../../../repo/repository.js";
import { workTreeOf } from "../../../repo/states.js";
import {
  activeFolder,
  dispatcherFolder,
  managerOf,
  type ScriptManager,
  sparseHooks,
  type ToolManager,
} from "./manager.js";
import { runTool } from "./run.js";
import { callsProviso, callsProvisoFirst } from "./script.js";
import { toolNamed } from "./tools/table.js";
import type { Checkout, Trial } from "./tools/tool.js";

function listed(hooks: LocalHook[]): string {
  return hooks.map((hook) => `\`${hook}\``).join(", ");
}

function problem(code: string, message: string, help: string): Diagnostic[] {
  return [{ severity: "error", code, message, help }];
}

export async function hookProblems(repo: Repository, root: string): Promise<Diagnostic[]> {
  const manager = managerOf(repo, root);
  const active = activeFolder(repo);
  const dispatched = active === dispatcherFolder(repo);
  const sparse = "folder" in manager && !dispatched && sparseHooks(repo, root);
  if (sparse) return [sparse];
  const stubOf = (hook: LocalHook): string => readText(path.join(active, hook)) ?? "";
  const setup = "config" in manager ? await ofTool(manager, stubOf) : ofScripts(manager, active, dispatched, stubOf);
  if (setup.lacking.length > 0) {
    const help = "Run `proviso init`; it keeps your spec and your other hooks.";
    return problem("hooks-missing", `no hook runs Proviso at ${listed(setup.lacking)}`, help);
  }
  const off = LOCAL_HOOKS.filter((hook) => !setup.isOn(hook));
  if (off.length > 0)
    return problem("hooks-off", `the hooks are off in this checkout: git does not run ${listed(off)}`, setup.switchOn);

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "proviso-probe-"));
  try {
    for (const trial of setup.trials(scratch)) {
      const failure = fire(repo, trial, path.join(scratch, trial.hook), setup.unreached);
      if (failure) return failure;
    }
    return setup.warnings;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** What reading the scripts and settings shows. */
interface Setup {
  /** The hooks that are not configured to call Proviso. */
  lacking: LocalHook[];
  isOn(hook: LocalHook): boolean;
  trials(scratch: string): Trial[];
  /** What is wrong although the hooks fire here. */
  warnings: Diagnostic[];
  /** Advice for hooks that are off, and for hooks that run without reaching Proviso. */
  switchOn: string;
  unreached: string;
}

type Stubs = Checkout["stubOf"];

async function ofTool({ kind, config }: ToolManager, stubOf: Stubs): Promise<Setup> {
  const tool = await toolNamed(kind);
  const text = readText(config) ?? "";
  const isStub = (hook: LocalHook): boolean => tool.stubMark.test(stubOf(hook));
  const hasStandby = (hook: LocalHook): boolean => callsProviso(stubOf(hook), hook);
  const lacking = tool.lacking(text);
  const byStandby = LOCAL_HOOKS.filter((hook) => !isStub(hook) || lacking.includes(hook));
  const install = `Install ${kind}, and run \`proviso hook install\`.`;
  const message = `${kind} has not written its hooks in this clone, so Proviso runs and the team's other checks do not`;
  return {
    lacking: lacking.filter((hook) => !hasStandby(hook)),
    isOn: (hook) => isStub(hook) || hasStandby(hook),
    trials: (scratch) => [
      ...byStandby.flatMap((hook) => (callsProvisoFirst(stubOf(hook), hook) ? { hook } : [])),
      ...tool.trials({ config, text, stubOf, scratch }).filter(({ hook }) => !byStandby.includes(hook)),
    ],
    warnings: LOCAL_HOOKS.some(isStub)
      ? []
      : [{ severity: "warning", code: "hook-tool-missing", message, help: install }],
    switchOn: install,
    unreached: tool.unreached,
  };
}

function ofScripts({ kind, folder }: ScriptManager, active: string, dispatched: boolean, stubOf: Stubs): Setup {
  const scriptOf = (hook: LocalHook): string => readText(path.join(folder, hook)) ?? "";
  const lacking = LOCAL_HOOKS.filter((hook) => !callsProviso(scriptOf(hook), hook));
  const switchOn = "Run `proviso hook install`. Every new clone needs it once.";
  const message =
    "the hooks are on in this worktree only: a new worktree would run none, nor would this one after `git clean`";
  return {
    lacking: dispatched ? [] : lacking,
    isOn: (hook) => stubOf(hook) !== "" && (dispatched || kind !== "husky" || active === path.join(folder, "_")),
    // A hook in which other commands come first is not run, since they may format files or run for minutes.
    trials: () =>
      LOCAL_HOOKS.flatMap((hook) =>
        lacking.includes(hook) || callsProvisoFirst(scriptOf(hook), hook) ? { hook } : [],
      ),
    warnings:
      kind === "husky" && !dispatched ? [{ severity: "warning", code: "hooks-fragile", message, help: switchOn }] : [],
    switchOn,
    unreached:
      "Remove `HUSKY=0` from your environment and from `~/.config/husky/init.sh`, and run `proviso hook install`.",
  };
}

/** Runs one hook. If it reaches Proviso, that writes the hook's name to the file `witness`, and fails. */
function fire(
  repo: Repository,
  { hook, command }: Trial,
  witness: string,
  unreached: string,
): Diagnostic[] | undefined {
  const top = workTreeOf(repo);
  const { status, output } = runTool(command ?? ["git", "hook", "run", hook, "--", witness], top, [], {
    [PROBE]: witness,
    LC_ALL: "C",
  });
  if (readText(witness)?.includes(hook)) {
    if (status !== 0) return undefined;
    const help = "End Proviso's line in it with `|| exit $?`.";
    return problem("hook-ignores-verdict", `the \`${hook}\` hook succeeds even when Proviso fails`, help);
  }
  if (status === 0) {
    const cause = process.env.HUSKY === "0" ? "`HUSKY=0` is set" : "something ends it early";
    return problem("hooks-off", `the \`${hook}\` hook does not reach Proviso: ${cause}`, unreached);
  }
  const lines = output.trim().split("\n");
  const errorLine =
    lines.find((line) => /not found|installed in no|no such file|denied|error|cannot/i.test(line)) ?? lines[0];
  const help = /not set as executable/.test(output)
    ? `Run \`chmod +x ${path.relative(top, path.join(activeFolder(repo), hook))}\`.`
    : "Install the project's dependencies and its hook tool here, and run `proviso hook install`.";
  return problem("hook-broken", `the \`${hook}\` hook cannot start Proviso: ${errorLine?.trim()}`, help);
}
