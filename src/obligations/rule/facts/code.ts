// The facts `functions` and `calls`. The scanner is loaded only by the rules that read them.
import { once } from "../../../base/once.js";
import { hashOf } from "../../../base/text/hash.js";
import type { CodeIndex } from "../../../code/facts/code-index.js";
import type { CodeFacts, FunctionFact } from "../../../code/facts/facts.js";
import { MalformedPattern, matchesEnd } from "../../../ir/call-pattern.js";
import type { Job } from "../../plan.js";
import { componentsMoved, fileEntry, mayExportOtherNames } from "./files.js";
import { type About, described, type FactSource, searching, Unknowable, unknowable } from "./item.js";

/** The method `matches(...patterns)` of a call that goes by these names, and `calls` of a function that makes them. */
export function matchingNames(names: () => string[]): (...patterns: unknown[]) => boolean {
  return (...patterns) => {
    try {
      return patterns.flat().some((pattern) => names().some((name) => matchesEnd(String(pattern), name.split("."))));
    } catch (error) {
      throw error instanceof MalformedPattern ? new SyntaxError(`a pattern is malformed: ${error.message}`) : error;
    }
  };
}

function functionsIn(job: Job, index: CodeIndex, file: string): object[] {
  return index.functionsIn(file).flatMap((fact) => {
    const { name, exported, lines, decorators, classDecorators, wrappers, options, line, column, endColumn } = fact;
    if (name === undefined) return [];
    const called = once(() => {
      const made = index.callsMadeBy(file, fact);
      if (!made) throw new Unknowable(`the body of \`${name}\` is not in \`${file}\``);
      return made.map((call) => index.link(file, call).names);
    });
    const calls = searching(
      matchingNames(() => called().flat()),
      (...patterns) => called().flatMap((names) => (matchingNames(() => names)(...patterns) ? (names[0] ?? "") : [])),
    );
    const entry = {
      name,
      file: fileEntry(job, file),
      exported,
      lines,
      decorators,
      classDecorators,
      wrappers,
      options,
      calls,
    };
    return described(entry, () => ({
      name,
      files: [file],
      words: `\`${name}\` in \`${file}\``,
      location: { file, line, column, endColumn },
      variant: hashOf(decorators, wrappers, options, lines),
    }));
  });
}

/** The nearest function around a place that has a name. */
function ownerOf(functions: FunctionFact[], within: number | undefined): string | undefined {
  let owner = functions[within ?? -1];
  while (owner && owner.name === undefined) owner = functions[owner.within ?? -1];
  return owner?.name;
}

function callsIn(job: Job, index: CodeIndex, file: string): object[] {
  const { calls, functions } = index.factsOf(file);
  return calls.map((call) => {
    const { mentions, passes, args, line, column, endColumn } = call;
    const linked = once(() => index.link(file, call));
    const name = (): string => linked().names[0] as string;
    const matches = matchingNames(() => linked().names);
    const entry = {
      get name() {
        return name();
      },
      file: fileEntry(job, file),
      mentions,
      passes,
      ignored: call.dropped === true && !call.awaited,
      matches(...patterns: unknown[]): boolean {
        if (matches(...patterns)) return true;
        if (!linked().incomplete) return false;
        throw new Unknowable(`not every name of \`${name()}\` in \`${file}\` is known`);
      },
    };
    return described(entry, (): About => {
      const owner = ownerOf(functions, call.within);
      return {
        // The name of the function around it is left out, so that renaming that leaves old debt as it is.
        name: name(),
        files: [file],
        words: `the call of \`${name()}\` in ${owner ? `\`${owner}\` of ` : ""}\`${file}\``,
        location: { file, line, column, endColumn },
        variant: hashOf(owner, args, mentions),
      };
    });
  });
}

/**
 * A placeholder for the contents of a file that does not parse. Only its `file` can be read, and any edit makes it a
 * new failure.
 */
function hiddenIn(job: Job, file: string, fault: NonNullable<CodeFacts["fault"]>, fields: string[]): object {
  const entry = unknowable({ file: fileEntry(job, file) }, fields, `\`${file}\` ${fault.reason}`);
  return described(entry, () => ({
    name: `unparsed-${job.head.entry(file)?.id.slice(0, 10)}`,
    files: [file],
    words: `\`${file}\``,
    location: { file, line: fault.line, column: fault.column },
  }));
}

function sourceOf(entriesIn: typeof callsIn, fields: string[]): FactSource {
  const within = async (job: Job, files?: readonly string[]): Promise<object[]> => {
    const { codeIndexOf } = await import("../../../code/facts/code-index.js");
    const { sourceFilesOf } = await import("../../../code/imports/graph.js");
    const index = codeIndexOf(job.head, job.services.cache);
    const sources = files?.filter((file) => !/(?:^|\/)node_modules\/|^\.\.\//.test(file)) ?? sourceFilesOf(job.head);
    index.load(sources);
    return sources.flatMap((file) => {
      const { fault } = index.factsOf(file);
      return fault ? [hiddenIn(job, file, fault, fields)] : entriesIn(job, index, file);
    });
  };
  return {
    load: (job) => within(job),
    within,
    differs: ({ diff }) => diff.change.touched.size > 0,
    async affected(job, read) {
      if (read.has("component") && componentsMoved(job)) return undefined;
      if (read.has("exports") && (await mayExportOtherNames(job))) return undefined;
      const { filesWithOtherFacts } = await import("../../../code/facts/affected.js");
      return filesWithOtherFacts(job.diff.base, job.head, job.services.cache);
    },
  };
}

const FUNCTION_FIELDS = ["name", "exported", "lines", "decorators", "classDecorators", "wrappers", "options", "calls"];

export const FUNCTIONS: FactSource = sourceOf(functionsIn, FUNCTION_FIELDS);
export const CALLS: FactSource = sourceOf(callsIn, ["name", "matches", "mentions", "passes", "ignored"]);
