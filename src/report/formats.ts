// The table of output formats. Each is a module with a `render` function, and is loaded on demand.
import type { Report } from "../base/findings/report.js";

export interface Style {
  colour: boolean;
  /** Never shorten a list. In a CI job's log, the reader cannot run the command again to see the rest. */
  complete?: boolean;
}

export interface FormatModule {
  render(report: Report, style: Style): string;
}

/** The values of `--format`. */
export const FORMATS: Record<string, () => Promise<FormatModule>> = {
  text: () => import("./text.js"),
  json: async () => ({ render: (report) => `${JSON.stringify(report, null, 2)}\n` }),
  sarif: () => import("./sarif.js"),
  github: () => import("./github.js"),
  gitlab: () => import("./gitlab.js"),
  junit: () => import("./junit.js"),
  markdown: () => import("./markdown.js"),
};
