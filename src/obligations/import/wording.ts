// Words the findings about imports: checks that fail, and imports that cannot be resolved.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { type FileImports, type Import, packageName } from "../../code/imports/graph.js";
import type { Position } from "../../code/imports/scan.js";
import { nameOf } from "../../code/resolve/paths.js";
import type { Component } from "../../dsl/spec.js";
import { type Check, isAtRunTime } from "./checks.js";
import { memberOf } from "./owners.js";
import type { Reach } from "./reach.js";

const MAX_CHAIN_SHOWN = 24;
const MAX_NAMES_SHOWN = 6;
const TOP: Position = { line: 1, column: 1, endColumn: 1 };

interface Words {
  /** What is wrong, without paths or lines. Together with the files, it identifies the finding. */
  subject: string;
  other?: string;
  /** The keyword of the clause to quote. */
  clause?: string;
  message: string;
  help: string;
  details?: string[];
  /** An import at run time is worse than one of types alone, so an old import of types does not excuse it. */
  isAtRunTime?: boolean;
  /** How many forbidden files it leads to. One more than the base has is no old debt either. */
  entries?: number;
}

function findingOf(file: string, component: Component, status: Finding["status"], at: Position, words: Words): Finding {
  const { subject, other, message, help, details } = words;
  const entries = Array.from({ length: words.entries ?? 0 }, (_, index) => `entry ${index + 1}`);
  const stakes = words.isAtRunTime ? ["run time", ...entries] : entries;
  const clause = words.clause === undefined ? undefined : component.clauses[words.clause];
  return {
    id: `import:${file}:${component.name}:${subject}${other === undefined ? "" : `:${other}`}`,
    kind: "import",
    name: component.name,
    status,
    engine: "fold",
    message,
    help,
    details,
    location: { file, line: at.line, column: at.column, endLine: at.line, endColumn: at.endColumn },
    declaredAt: placeOf(clause?.at ?? component.at),
    clause: clause?.text,
    because: component.because,
    declaration: component.key,
    debt: {
      // Importing only the types of a file is the milder form of using it.
      subject: subject.replace(/^types:/, "uses:"),
      files: other === undefined ? [file] : [file, other],
      exposures: stakes.length > 0 ? [{ stakes, guards: [] }] : [],
    },
  };
}

export function provedFinding(file: string, component: Component): Finding {
  return {
    id: `import:${file}`,
    kind: "import",
    name: component.name,
    status: "proved",
    engine: "fold",
    message: `the imports of \`${file}\` keep to \`${component.name}\``,
    location: { file, line: 1, column: 1 },
    declaredAt: placeOf(component.at),
    declaration: component.key,
  };
}

export function refutedFinding(file: string, check: Check, reach: Reach | undefined): Finding {
  const words = wordsFor(file, check, reach);
  if (!("site" in check)) return findingOf(file, check.component, "refuted", TOP, words);
  const { automatic, specifier } = check.site;
  const details = automatic
    ? [`Nuxt imports \`${specifier}\` automatically.`, ...(words.details ?? [])]
    : words.details;
  return findingOf(file, check.component, "refuted", check.site, {
    ...words,
    details,
    isAtRunTime: isAtRunTime(check),
  });
}

function wordsFor(file: string, check: Check, reach: Reach | undefined): Words {
  const name = `\`${check.component.name}\``;
  switch (check.clause) {
    case "files":
      return {
        subject: `overlap:${check.owners.map((owner) => owner.name).join(",")}`,
        clause: "files",
        message: `\`${file}\` belongs to more than one component: ${listed(check.owners.map((owner) => owner.name))}`,
        help: "Move the file, or narrow the `files` of one component with a `!` glob.",
      };
    case "owned":
      return {
        subject: "unowned",
        other: check.target,
        message: `${name} imports \`${check.target}\`, which is in no component`,
        help: "Move that file into a component, or add it to the `files` of the one that it belongs to. A new folder needs a `component` of its own in the spec.",
      };
    case "uses":
      return check.owner === check.component ? siblingWords(file, check) : usesWords(check);
    case "exposes":
      return {
        subject: "exposes",
        other: check.target,
        clause: "exposes",
        message: `${name} does not expose \`${check.target}\``,
        help: `Import from what ${name} exposes: ${listed(check.component.exposes ?? []) || "nothing"}.`,
      };
    case "packages": {
      const allowed = listed(check.component.packages ?? []);
      return {
        subject: `packages:${packageName(check.target)}`,
        clause: "packages",
        message: `${name} may not import the package \`${packageName(check.target)}\``,
        help: `Move this code to a component that may use it; ${name} is limited to ${allowed || "its own code and what it uses"}.`,
      };
    }
    case "never reaches":
      return {
        subject: `never-reaches:${check.forbidden}`,
        other: check.target,
        clause: "never reaches",
        entries: reach?.entriesFrom(reach.outline.numbering.of(check.target), check.forbidden),
        message: `${name} reaches \`${check.forbidden}\` through \`${check.target}\``,
        help: "Remove one import of this chain, or write it as `import type` if only types are needed.",
        details: chainLines([file, ...(reach?.chainInto(check.target, check.forbidden) ?? [])]),
      };
    case "acyclic":
      return {
        subject: "acyclic",
        other: check.target,
        clause: "acyclic",
        message: `importing \`${check.target}\` puts \`${nameOf(file)}\` on a cycle, and ${name} is acyclic`,
        help: "Move what these files share into one that imports none of them, or use `import type` where only types are needed.",
        details: chainLines([file, ...(reach?.chainBack(check.target, file) ?? [])]),
      };
  }
}

function siblingWords(file: string, { component, target, typeOnly }: Extract<Check, { clause: "uses" }>): Words {
  const { name, types, uses } = component;
  const mayTakeTypes = types.includes(name);
  const forbidden = mayTakeTypes ? "may import only types from" : "may not import";
  const shared = uses.length > 0 ? `what \`${name}\` uses: ${listed(uses)}` : "a component that both may use";
  return {
    subject: `${typeOnly ? "types" : "uses"}:${name}`,
    other: target,
    clause: mayTakeTypes ? "types" : "for each",
    message: `\`${memberOf(component, file)}\` ${forbidden} its sibling \`${memberOf(component, target)}\`, but imports \`${target}\``,
    help: `Move what these folders share into ${shared}.`,
  };
}

function usesWords({ component, owner, target, typeOnly }: Extract<Check, { clause: "uses" }>): Words {
  const name = `\`${component.name}\``;
  const other = `\`${owner.name}\``;
  const subject = `${typeOnly ? "types" : "uses"}:${owner.name}`;
  if (component.types.includes(owner.name)) {
    const message = `${name} may import only types from ${other}, but loads \`${target}\` at run time`;
    const help = `Write \`import type\`, or move the code that needs the value out of ${name}.`;
    return { subject, other: target, clause: "types", message, help };
  }
  const usable = component.uses.length > 0 ? `, or go through what ${name} uses: ${listed(component.uses)}` : "";
  return {
    subject,
    other: target,
    clause: "uses",
    message: `${name} does not use ${other}, but imports ${typeOnly ? "types from " : ""}\`${target}\``,
    help: `Move this code to a component that may import ${other}${usable}.`,
  };
}

/** What keeps the imports of a component's file from being known. `content` identifies the file's text. */
export function doubtsOf(
  { file, imports, fault }: FileImports,
  component: Component,
  content: () => string,
): Finding[] {
  const doubts: Finding[] = [];
  const repeats = new Map<string, number>();
  if (fault) {
    const words = {
      // Any edit to a file that could not be read may have added an import. So the content is part of the finding's id.
      subject: fault.unread ? `unread:${content()}` : "unparsed",
      message: `\`${file}\` ${fault.reason}`,
      help: `${fault.reason.includes("limit of") ? "Split" : "Mend"} the file, so that its imports can be read.`,
    };
    doubts.push(findingOf(file, component, "unknown", fault, words));
  }
  for (const site of imports) {
    // A component that lists its packages has settled the name: it is one of them, or it is refuted.
    const isInDoubt = site.doubt !== undefined && component.packages === undefined;
    if (site.targets.length > 0 && !isInDoubt) continue;
    const words = doubtWords(site);
    const count = (repeats.get(words.subject) ?? 0) + 1;
    repeats.set(words.subject, count);
    doubts.push(
      findingOf(file, component, "unknown", site, {
        ...words,
        subject: words.subject + (count > 1 ? `:${count}` : ""),
        isAtRunTime: !site.typeOnly,
      }),
    );
  }
  return doubts;
}

function doubtWords({ specifier, computed, problem, doubt, automatic, runBy }: Import): Words {
  if (computed) {
    return {
      subject: `computed:${specifier.replace(/\s/g, "")}`,
      message: `\`${specifier}\` could import anything${runBy ? ` when Node runs \`${runBy}\`` : ""}`,
      help: 'Name each module in a literal, as in `{ a: () => import("./a.js") }[name]`. In code that only a bundler loads, a template that starts with a fixed folder is followed too.',
    };
  }
  const shown = specifier.slice(0, 200).replace(/\s+/g, " ");
  return {
    subject: `unresolved:${shown.replace(/^(?:\.\.?\/)+/, "")}`,
    message: `\`${shown}\` ${problem ?? doubt}`,
    help: automatic ? "Write that setting out in plain strings." : helpWithImport(shown, problem),
  };
}

function helpWithImport(specifier: string, problem: string | undefined): string {
  if (problem?.startsWith("depends on ")) return "Mend that file; the import itself may be right.";
  const [first = ""] = specifier.split("/");
  const entry = specifier.includes("/") ? `"${first}/*": ["./FOLDER/*"]` : `"${first}": ["./FILE"]`;
  const asAlias = `add \`${entry}\` to the \`paths\` of tsconfig.json or jsconfig.json, with the place that it stands for.`;
  if (problem === undefined)
    return `If it is a package, add \`${packageName(specifier)}\` to package.json. If it is an alias, ${asAlias}`;
  if (problem.endsWith("without running it")) return `Write its target as a plain path there, or ${asAlias}`;
  const correction = "Correct the import, or `git add` the file that it names.";
  return specifier.startsWith(".") ? correction : `${correction} If it is an alias, ${asAlias}`;
}

function listed(names: string[]): string {
  const shown = names.slice(0, MAX_NAMES_SHOWN).map((name) => `\`${name}\``);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

function chainLines(chain: string[]): string[] {
  const lines = chain.map((file, index) => (index === 0 ? file : `→ ${file}`));
  const hidden = lines.length - MAX_CHAIN_SHOWN;
  if (hidden > 1) lines.splice(MAX_CHAIN_SHOWN / 2, hidden, `→ … ${hidden} more files`);
  return lines;
}
