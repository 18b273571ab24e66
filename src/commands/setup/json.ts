// Edits to a project's JSON files that keep their comments and layout.
import {
  applyEdits,
  type FormattingOptions,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  printParseErrorCode,
} from "jsonc-parser";
import { ProvisoError } from "../../base/findings/finding.js";

export type Edit = (text: string, file: string) => string;

/** The indentation and line ends that a JSON file has, so that an edit matches them. */
export function layoutOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: text.includes("\r\n") ? "\r\n" : "\n" };
}

function read(text: string, file: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const data = text.trim() === "" ? {} : parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error && typeof data === "object" && data !== null && !Array.isArray(data)) return data;
  const line = text.slice(0, error?.offset ?? 0).split("\n").length;
  const cause = error
    ? `it is not JSON (${printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase()})`
    : "it is not an object";
  throw new ProvisoError(
    "bad-settings",
    `\`${file}\` cannot be read: ${cause}`,
    "Mend it, and run `proviso init` again.",
    { file, line, column: 1 },
  );
}

export function valueAt(place: JSONPath, text: string, file: string): unknown {
  return place.reduce<unknown>((value, key) => (value as Record<string, unknown> | null)?.[key], read(text, file));
}

/** Sets a value, or adds it to a list, unless `present` finds it there. Comments and layout are kept. */
export function merge(place: JSONPath, value: unknown, present: (existing: unknown) => boolean): Edit {
  return (text, file) => {
    const appends = place.at(-1) === -1;
    let existing: unknown = read(text, file);
    for (const [depth, key] of (appends ? place.slice(0, -1) : place).entries()) {
      existing = (existing as Record<string, unknown> | undefined)?.[key];
      const isList = typeof place[depth + 1] === "number";
      const isContainer = typeof existing === "object" && existing !== null && Array.isArray(existing) === isList;
      if (existing !== undefined && depth < place.length - 1 && !isContainer)
        throw new ProvisoError(
          "bad-settings",
          `\`${key}\` in \`${file}\` is not ${isList ? "a list" : "an object"}`,
          "Mend it, and run `proviso init` again.",
        );
    }
    if (present(existing)) return text;
    const source = text.trim() === "" ? "{}\n" : text;
    return applyEdits(source, modify(source, place, value, { formattingOptions: layoutOf(source) }));
  };
}
