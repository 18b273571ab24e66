// Checks the declarations that are mostly lists of names, globs and settings: `owner`, `requirement`, `component`,
// `waive`, `pipeline`, `feature`, `evidence` and `preserve`.
import { numberValue } from "../parser/literals.js";
import { quote } from "../problems.js";
import type {
  ClauseSources,
  Component,
  Evidence,
  Feature,
  Owner,
  Pipeline,
  Preserve,
  Requirement,
  Waiver,
} from "../spec.js";
import type { ClauseNode, Word } from "../tree.js";
import type { DeclarationKind } from "../vocabulary.js";
import type { Own } from "./behaviour.js";
import type { Body } from "./body.js";
import { keyOf } from "./declaration-key.js";
import { checkGlob } from "./globs.js";
import { UNKNOWN } from "./shapes.js";

export function checkOwner(body: Body): Own<Owner> {
  const { unit } = body;
  if (!body.has("key")) body.need("github", '"login"` or `key "ssh-ed25519 …"');
  for (const { text, at } of body.words("github"))
    if (!/^(?:@?[\w-]+(?:\[bot\])?|@[\w-]+\/[\w.-]+)$/.test(text))
      unit.error("bad-owner", `${quote(text)} is no GitHub login`, at, 'write `"login"` or `"@org/team"`');
  for (const { text, at } of body.words("key"))
    if (!/^(?:ssh|ecdsa|sk)-[\w@.-]+ +\S[^\r\n]*$/.test(text.trim()))
      unit.error("bad-owner", "this is no public SSH key", at, "paste the line of a `.pub` file");
  const scoped = body.has("for") || unit.node.words !== undefined;
  return {
    github: body.texts("github"),
    keys: body.texts("key").map((key) => key.trim()),
    scope: scoped ? body.globs("for", unit.node.words) : undefined,
    approvesOwn: body.has("approves own"),
  };
}

export function checkRequirement(body: Body): Own<Requirement> {
  const { name, title, broken } = body.unit.node;
  if (!title?.text.trim() && !broken)
    body.unit.error(
      "missing-clause",
      `${quote(name.text)} does not say what is required`,
      name.at,
      "add its text, as a string after the name",
    );
  return { text: title?.text ?? "", refines: body.requirements("refines") };
}

export function checkRequirementSource(body: Body): { files: string[] } {
  return { files: body.globs("from", body.unit.node.words) };
}

function sourceOf({ keyword, words }: ClauseNode, isList: boolean): string {
  const items = words.map(({ text, quoted }) => (quoted ? JSON.stringify(text) : text));
  return isList ? `${keyword.text} ${items.join(", ") || "none"}` : keyword.text;
}

/** A component `for each` folder holds all that is in those folders, and its `files` can only take some away. */
function filesOfFolders(body: Body, folders: Word[]): Pick<Component, "each" | "files"> {
  const { unit } = body;
  for (const { text, at } of folders.filter((word) => /\*\*|\/$/.test(word.text))) {
    const help = `write \`"${text.replace(/\/$/, "").replace(/\*\*.*/, "*")}"\``;
    unit.error("bad-glob", "`for each` takes the folders themselves, with no `**` and no final `/`", at, help);
  }
  const exclusions = body.words("files");
  for (const { at } of exclusions.filter(({ text }) => !text.startsWith("!"))) {
    const help = 'keep only globs that exclude, such as `"!**/*.test.ts"`';
    unit.error("bad-glob", "`for each` already says which files this component has", at, help);
  }
  const each = body.globs(
    "for each",
    folders.filter(({ text }) => !text.endsWith("/")),
  );
  return { each, files: [...each.map((glob) => `${glob}/**`), ...exclusions.map((word) => checkGlob(unit, word))] };
}

export function checkComponent(body: Body): Own<Component> {
  const folders = body.unit.node.words;
  if (!folders) body.need("files", '"src/…/**"');
  const clauses: ClauseSources = {};
  for (const clause of body.unit.node.clauses) {
    const { text } = clause.keyword;
    clauses[text] ??= {
      text: sourceOf({ ...clause, words: body.words(text) }, text !== "acyclic" && text !== "compiled"),
      at: clause.at,
    };
  }
  if (folders?.[0]) {
    const keyword = { text: "for each", at: folders[0].at };
    clauses["for each"] = { text: sourceOf({ keyword, words: folders, at: keyword.at }, true), at: keyword.at };
  }
  return {
    ...(folders ? filesOfFolders(body, folders) : { files: body.globs("files") }),
    uses: body.links("uses", "component"),
    types: body.links("types", "component"),
    exposes: body.has("exposes") ? body.globs("exposes") : undefined,
    packages: body.has("packages") ? body.texts("packages") : undefined,
    neverReaches: body.links("never reaches", "component"),
    acyclic: body.has("acyclic"),
    compiled: body.has("compiled"),
    satisfies: body.requirements("satisfies"),
    clauses,
  };
}

const WAIVABLE: DeclarationKind[] = [
  "component",
  "contract",
  "policy",
  "rule",
  "value",
  "pipeline",
  "requirement",
  "feature",
  "evidence",
  "preserve",
  "workflow",
];

export function checkWaiver(body: Body): Own<Waiver> {
  const { unit } = body;
  const { name, words } = unit.node;
  const { declarations, requirements, named } = unit.around.symbols;
  unit.spend(named("contract").size, name.at);
  const targets = WAIVABLE.flatMap((kind) =>
    kind === "contract" ? [...named(kind).values()] : (unit.find(kind, name.text) ?? []),
  ).filter((node) => node.name.text === name.text && node.kind !== "define");
  const keys = new Set(targets.map(keyOf));
  if (requirements.get(name.text)?.some(({ id }) => id === name.text)) keys.add(`requirement:${name.text}`);
  for (const declaration of targets) unit.mention({ at: name.at, target: declaration.name.at, declaration });
  if (keys.size === 0)
    body.unknown(
      "declaration",
      name,
      declarations.filter(({ kind }) => WAIVABLE.includes(kind)).map((node) => node.name.text),
    );
  if (!words) body.need("for", '"glob"');
  if (body.has("because") && !body.prose("because"))
    unit.error("missing-clause", "a waiver's `because` gives a reason", name.at);
  body.need("because", '"the reason"');
  const until = body.one("until");
  if (until && !isDate(until.text))
    unit.error("bad-date", `${quote(until.text)} is no date`, until.at, "write `YYYY-MM-DD`");
  return { targets: [...keys].sort(), files: body.globs("for", words), until: until?.text };
}

function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

export function checkPipeline(body: Body): Own<Pipeline> {
  body.need("files", '".github/workflows/**"');
  return { files: body.globs("files") };
}

export function checkFeature(body: Body): Own<Feature> {
  return {
    delivers: body.requirements("delivers"),
    code: body.globs("code"),
    tests: body.globs("tests"),
    status: body.choice("status", ["open", "delivered"]) ?? "open",
    ...(body.has("after") && { after: body.links("after", "feature") }),
  };
}

export function checkEvidence(body: Body): Own<Evidence> {
  const { unit } = body;
  body.need("run", '"command"');
  const run = body.one("run");
  if (run?.text.trim() === "") unit.error("missing-clause", "this command is empty", run.at);
  const report = body.choice("report", ["junit", "json", "sarif"]);
  const [must] = body.all("must");
  if (must && !unit.node.broken && !body.has("report"))
    unit.error("missing-clause", "`must` reads the figures of a report", must.keyword.at, "add `report json`");
  for (const { text, at } of body.words("env"))
    if (!/^[A-Za-z_]\w*$/.test(text))
      unit.error("bad-name", `${quote(text)} is no variable's name`, at, "name the variable only, with no value");
  const limit = body.one("timeout");
  const timeout = limit && Number(numberValue(limit.text));
  if (limit && !(Number(timeout) > 0 && Number.isFinite(timeout)))
    unit.error("bad-number", "a timeout is a positive number of seconds", limit.at);
  return {
    run: run?.text ?? "",
    setup: body.one("setup")?.text,
    report,
    inputs: body.has("inputs") ? body.globs("inputs") : undefined,
    tests: body.globs("tests"),
    reproduces: body.texts("reproduces"),
    // Approvals sign a fingerprint of every key, so a declaration without this clause has none for it.
    ...(body.has("mutates") && { mutates: body.globs("mutates") }),
    env: body.texts("env"),
    must: body.conditions("must", { locals: new Map([["report", { type: UNKNOWN }]]), old: true }),
    after: body.links("after", "evidence"),
    repeatable: body.has("repeatable"),
    timeout,
    stage: body.choice("stage", ["commit", "push"]) ?? "push",
  };
}

export function checkPreserve(body: Body): Own<Preserve> {
  body.need("commits", '"refactor"');
  return { commits: body.texts("commits"), files: body.has("files") ? body.globs("files") : ["**"] };
}
