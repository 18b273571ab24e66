// `proviso explain`: says what a declaration, an obligation, a diagnostic code or a file demands, and how it stands
// now. The subject is tried as each of those in turn.

import path from "node:path";
import { type Finding, ProvisoError } from "../../base/findings/finding.js";
import { assumptionsOf, countByStatus, isSettled, type Obligation } from "../../base/findings/report.js";
import { closest } from "../../base/text/suggest.js";
import { type Declared, declarationsOf } from "../../dsl/spec.js";
import { judgeIn } from "../../gate/judge.js";
import { openProject, type Project } from "../../gate/project.js";
import type { Session } from "../../gate/session.js";
import { discharge, jobOf } from "../../gate/stages/discharge.js";
import { present } from "../../gate/stages/present.js";
import { raised } from "../../gate/verdict/judged.js";
import { KINDS } from "../../obligations/kinds.js";
import { fromTop } from "../../repo/given-path.js";
import { filesRead, type Reads, tracking } from "../../repo/reads.js";
import type { AgentContext } from "./budget.js";
import { type CodeAccount, diagnosticCodes } from "./codes.js";
import { contextIn } from "./context.js";
import { DEMANDS } from "./demands.js";
import { type Quote, quoteOf } from "./quote.js";
import { supportOf } from "./slice.js";

export interface DeclarationAccount extends Quote {
  demands: string;
  because?: string;
  toSatisfy?: string;
  refersTo: Quote[];
  /** What judging it reads, from the repository's top. */
  reads: string[];
  /** The `assume`s that its proofs rest on. */
  assumptions: string[];
  /** How many of its obligations have each status in the work tree. */
  standing: Record<string, number>;
}

export type Explanation =
  | ({ about: "code" } & CodeAccount)
  | { about: "file"; file: string; context: AgentContext; obligations: Obligation[] }
  | { about: "declaration" | "obligation"; declarations: DeclarationAccount[]; obligations: Obligation[] };

export function explainCode(code: string): Explanation | undefined {
  const found = diagnosticCodes().find((account) => account.code === code);
  return found && { about: "code", ...found };
}

const isOpen = (obligation: Obligation): boolean => !isSettled(obligation);

export async function explainIn(session: Session, subject: string): Promise<Explanation> {
  const project = await openProject(session);
  const all = declarationsOf(project.spec);
  const named = all.filter(({ key, name }) => [name, key, `${key.split(":")[0]} ${name}`].includes(subject));
  const code = explainCode(subject);
  if (code && named.length === 0) return code;

  const changeObligations = (await judgeIn(session, { evidence: false })).obligations;
  const accountsOf = async (declarations: Declared[]): Promise<[DeclarationAccount[], Obligation[]]> => {
    const accounts = await Promise.all(
      declarations.map((declaration) => accountOf(session, project, declaration, changeObligations)),
    );
    return [accounts.map(([account]) => account), accounts.flatMap(([, obligations]) => obligations)];
  };
  if (named.length > 0) {
    const [declarations, obligations] = await accountsOf(named);
    return { about: "declaration", declarations, obligations: obligations.filter(isOpen) };
  }

  const isWanted = ({ id, digest }: Obligation): boolean => id === subject || digest === subject;
  const hasIdForm = KINDS.some(({ kind }) => subject.startsWith(`${kind}:`)) || /^(spec|claim):/.test(subject);
  let pool = changeObligations;
  if (hasIdForm && !pool.some(isWanted))
    pool = [...pool, ...(await judgeIn(session, { all: true, evidence: false })).obligations];
  const obligations = pool.filter(isWanted).slice(0, 1);
  if (obligations[0]) {
    const { declaration, name } = obligations[0];
    const [declarations] = await accountsOf(
      all.filter((each) => (declaration ? each.key === declaration : each.name === name)),
    );
    return { about: "obligation", declarations, obligations };
  }

  const file = hasIdForm ? undefined : fromTop(session.repo, subject);
  if (file !== undefined && (project.state.at("").entry(file) || /\/|\.\w+$/.test(subject))) {
    const within = ({ location }: Obligation): boolean =>
      `${location?.file}/`.startsWith(file === "" ? "" : `${file}/`);
    return {
      about: "file",
      file,
      context: await contextIn(session, { paths: [subject] }),
      obligations: changeObligations.filter(within).filter(isOpen),
    };
  }
  const near = closest(subject, [
    ...all.map(({ name }) => name),
    ...pool.map(({ id }) => id),
    ...diagnosticCodes().map((account) => account.code),
  ]);
  const hint = hasIdForm
    ? "An id is known only while the work tree raises it; name its declaration instead."
    : "`proviso check` prints each obligation's id, and `proviso context PATH` the declarations that bind a file.";
  throw new ProvisoError(
    "unknown-subject",
    `\`${subject}\` is no obligation, declaration, diagnostic code or file`,
    near ? `Did you mean \`${near}\`?` : hint,
  );
}

async function accountOf(
  session: Session,
  project: Project,
  declaration: Declared,
  changeObligations: Obligation[],
): Promise<[DeclarationAccount, Obligation[]]> {
  const { spec, state } = project;
  const quote = quoteOf(spec, state.prefix, declaration);
  const { findings, reads } = await judgedAlone(session, project, declaration, quote.kind);
  // The change's own verdict comes last and wins, since it knows what is inherited or approved.
  const own = [
    ...findings.map((finding) => present(raised(finding), state)),
    ...changeObligations.filter((item) => item.declaration === declaration.key),
  ];
  const obligations = [...new Map(own.map((item) => [item.id, item])).values()];
  const standing = Object.fromEntries(countByStatus(obligations));
  const [demands = "", toSatisfy] = DEMANDS[quote.kind] ?? [];
  const refersTo = supportOf(spec)(declaration).map((each) => quoteOf(spec, state.prefix, each));
  const help = (declaration as { help?: string }).help;
  const advice = { demands, because: declaration.because, toSatisfy: help ?? toSatisfy };
  return [{ ...quote, ...advice, refersTo, reads, assumptions: assumptionsOf(obligations), standing }, obligations];
}

/** Judges one declaration on the whole work tree, and lists the files that doing so reads. */
async function judgedAlone(
  session: Session,
  { spec, state }: Project,
  declaration: Declared,
  kind: string,
): Promise<{ findings: Finding[]; reads: string[] }> {
  const obligationKind = { component: "import", feature: "trace", value: "rule" }[kind] ?? kind;
  const reads: Reads = {};
  const traced = kind === "contract" || kind === "workflow" || kind === "pipeline";
  const job = jobOf({
    head: traced ? tracking(state, reads) : state,
    spec,
    focus: { declarations: new Set([declaration.key]) },
    settings: { z3: false, evidence: "none", tier: "standard" },
    services: session.services,
    note: () => {},
  });
  const found = await discharge(
    job,
    KINDS.filter((entry) => entry.kind === obligationKind),
  );
  const findings = found.filter((finding) => finding.declaration === declaration.key);
  const {
    values = [],
    files = [],
    inputs = [],
    tests = [],
    code = [],
  } = declaration as Record<"values" | "files" | "inputs" | "tests" | "code", string[] | undefined> & Declared;
  const valueFiles = spec.values
    .filter(({ name, key }) => values.includes(name) || key === declaration.key)
    .map(({ file }) => file);
  const listed = [...valueFiles, ...[files, inputs, tests, code].flatMap((globs) => state.match(globs))];
  return {
    findings,
    reads: [...new Set([...filesRead(reads), ...listed.map((file) => path.posix.join(state.prefix, file))])]
      .filter(Boolean)
      .sort(),
  };
}
