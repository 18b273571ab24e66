// Warns of globs in components that match no file, and so protect nothing.

import type { Diagnostic } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { globMatcher } from "../../base/text/glob.js";
import type { Component } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";

export function emptyGlobs(snapshot: Snapshot, component: Component): Diagnostic[] {
  const isOwn = globMatcher(component.files);
  return (["files", "exposes"] as const).flatMap((keyword) => {
    const location = placeOf(component.clauses[keyword]?.at ?? component.clauses["for each"]?.at ?? component.at);
    const isEmpty = (glob: string): boolean =>
      !snapshot.match([glob]).some((path) => keyword === "files" || isOwn(path));
    return (component[keyword] ?? [])
      .filter((glob) => !glob.startsWith("!") && isEmpty(glob))
      .map((glob) => ({
        severity: "warning",
        code: "glob-matches-nothing",
        message: `\`${glob}\` matches no file ${keyword === "files" ? "for" : "of"} \`${component.name}\``,
        help:
          snapshot.entry(glob.replace(/\/$/, ""))?.kind === "directory"
            ? `For all that is in the folder, write \`${glob.replace(/\/$/, "")}/**\`.`
            : "Globs are relative to the folder that holds `spec/`. Correct this one if the files have moved.",
        location,
      }));
  });
}
