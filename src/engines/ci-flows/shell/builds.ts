// Reports a command that runs a fork's files: a script by its path, an interpreter, or a build tool in a fork's
// checkout.

import { mayRunFork } from "../fork-files.js";
import { reach } from "../run.js";
import * as programs from "../tables/programs.js";
import { type Mark, union } from "../taint.js";
import { resolve } from "../workspace.js";
import { programOf } from "./evaluation.js";
import type { Invocation } from "./invocation.js";

export function reportForkCode({ step, program, args, folder, at }: Invocation, name: string, isAgent: boolean): void {
  const { workspace } = step.runner;
  const line = [name, ...args.map(({ text }) => text)].join(" ");
  const interpreted = programOf(name, args);
  const isCheckedOut = (place: string): boolean =>
    [...workspace.checkouts.keys()].some((top) => `${resolve(folder, place)}/`.startsWith(`${top}/`));
  const given = args.map(({ text }) => text.replace(/^-[\w-]*=?/, "")).filter((text) => text && isCheckedOut(text));
  // A build tool reads its configuration from the current folder, or from one that its arguments name.
  const codeInProject = (): Mark[] => {
    const elsewhere = /\s(?:-C|--prefix|--cwd|--dir|--directory)[ =](\S+)/.exec(line)?.[1];
    return union(
      ...[elsewhere ?? ".", ...given].flatMap((place) =>
        [".", ...programs.MANIFESTS].map((file) => workspace.codeAt(resolve(resolve(folder, place), file))),
      ),
    );
  };
  const report = (kind: "code" | "unread", marks: Mark[], shown = name): void => {
    if (marks.length > 0)
      reach(
        step,
        { kind, what: kind === "code" ? `\`${shown}\`` : `\`${shown}\`, which may run what it finds there`, at: at() },
        marks,
      );
  };
  const codeInFile = (file: string): Mark[] => {
    const place = resolve(folder, file);
    const ofArtifact = step.runner.trace.snapshot.entry(place) ? [] : workspace.unpackedAt(place);
    return union(
      workspace.codeAt(place),
      ofArtifact.map((each) => ({ ...(each.origin ?? each), when: each.when, kind: "code" })),
    );
  };

  if (program.text.includes("/") && (!program.text.startsWith("/") || codeInFile(program.text).length > 0))
    report("code", codeInFile(program.text), program.text);
  else if (interpreted) {
    const { inline, module, file } = interpreted;
    if (inline) report("unread", codeInProject());
    else if (module) report("code", codeInProject());
    else if (file) report("code", codeInFile(file.text), `${name} ${file.text}`);
  } else if (isAgent || programs.BUILD_TOOLS.has(name) || /^docker (build|buildx b|compose|run)/.test(line)) {
    if (!programs.INERT_BUILD_COMMANDS.some((inert) => inert.test(line)))
      report("code", codeInProject(), line.split(" ").slice(0, 2).join(" "));
  } else if (!programs.INERT_PROGRAMS.has(name)) {
    report("unread", workspace.codeAt(folder));
    const named = union(...given.map((place) => workspace.codeAt(resolve(folder, place))));
    if (named.length > 0) mayRunFork(step, `\`${name}\`, whose code is not read`, at(), named);
  }
}
