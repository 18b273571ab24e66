// Names an export in a message.
import type { ExportPath } from "./syntax.js";

/** How messages name an export: "`lt` from `semver`", or "`semver`" for the module itself. */
export function describeExport({ module, path }: ExportPath): string {
  return path.length === 0 ? `\`${module}\`` : `\`${path.join(".")}\` from \`${module}\``;
}
