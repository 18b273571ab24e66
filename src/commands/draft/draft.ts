// `proviso draft`: proved contracts for a file's functions, ready to paste.

import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import type { Linked } from "../../code/functions/link.js";
import type { Contract } from "../../dsl/spec.js";
import type { CheckOptions } from "../../gate/options.js";
import { openProject } from "../../gate/project.js";
import { nearestRoot } from "../../gate/roots.js";
import { type Session, withSession } from "../../gate/session.js";
import { NO_SPEC } from "../../gate/specs.js";
import { patternsOf } from "../../obligations/contract/assumes.js";
import { workTreeOf, workTreeState } from "../../repo/states.js";
import { appendDeclarations } from "../append-declarations.js";
import { noSuchFunction, targetOf } from "../function-target.js";
import type { Draft } from "./contract.js";

export type { Accident, Draft } from "./contract.js";

const DRAFTS_FILE = "spec/contracts.proviso";

export interface DraftOptions extends Pick<CheckOptions, "cwd" | "onProgress"> {
  /** `FILE`, for each function that it exports, or `FILE#NAME`. */
  target: string;
  /** Append the contracts to the project's `spec/contracts.proviso`. */
  write?: boolean;
}

export interface Drafts {
  format: 1;
  drafts: Draft[];
  /** The file that was appended to, from the repository's top. */
  written?: string;
}

/** Reads the work tree, and needs no spec. Rejects with a `ProvisoError` if there is no such file or function. */
export function draft(options: DraftOptions): Promise<Drafts> {
  return withSession(options, (session) => draftIn(session, options));
}

async function draftIn(session: Session, options: DraftOptions): Promise<Drafts> {
  const { repo, services } = session;
  const whole = workTreeState(repo);
  const target = targetOf(repo, options.target, [whole]);
  const root = nearestRoot([whole], target.path.replace(/[^/]*$/, ""));
  const state = whole.at(root ?? "");
  const file = target.path.slice(root?.length);
  const spec = root === undefined ? NO_SPEC : (await openProject(session, whole, root)).spec;
  await services.solver.warm();
  const [{ link }, { functionsOf }, { Modules }, { readerOf }, { draftContract }, { withProofSlot }] =
    await Promise.all([
      import("../../code/functions/link.js"),
      import("../../code/functions/listing.js"),
      import("../../code/functions/modules.js"),
      import("../../code/functions/footprint.js"),
      import("./contract.js"),
      import("../../obligations/contract/concurrency.js"),
    ]);
  const { CheckedTypes } = await import("../../code/functions/types/checked.js");
  const types = new CheckedTypes(state, workTreeOf(repo));
  const modules = new Modules(state);
  const { problem } = modules.get(file);
  if (problem)
    throw new ProvisoError(
      "unreadable-source",
      `\`${file}\` ${problem.reason}`,
      "Name a TypeScript or JavaScript file that compiles.",
      problem.at,
    );
  const listed = functionsOf(modules, file)
    .filter(({ name, inherited }) => !inherited && !name.endsWith(".constructor"))
    .filter(({ name, exported, fn }) => fn && (target.name ? name.startsWith(`${target.name}.`) : exported));
  const names = listed.length === 0 && target.name ? [target.name] : listed.map(({ name }) => name);
  const drafts = await Promise.all(
    names.map((name) =>
      withProofSlot(async (): Promise<Draft> => {
        if (spec.contracts.some((contract) => contract.file === file && contract.name === name))
          return { name, file, reason: "it has a contract already", accidents: [] };
        const linkFor = (contract?: Contract): Linked => {
          const patterns = contract ? patternsOf(contract, spec.assumes) : spec.assumes.map(({ pattern }) => pattern);
          const linked = link(state, file, name, readerOf(state, services.cache).mentioning, patterns);
          if (linked.status !== "linked") throw noSuchFunction(linked);
          return linked;
        };
        const linked = linkFor();
        services.progress(`drafting ${name}`);
        return draftContract(file, name, linked, { services, assumes: spec.assumes, types, linkFor });
      }),
    ),
  );
  const texts = drafts.flatMap(({ contract }) => contract ?? []);
  if (!options.write || texts.length === 0) return { format: 1, drafts };
  const written = `${root ?? ""}${DRAFTS_FILE}`;
  appendDeclarations(path.join(workTreeOf(repo), written), whole.text(written), texts);
  return { format: 1, drafts, written };
}
