// Reads the meaning of each diagnostic code from the manual, for `proviso explain`.
import fs from "node:fs";
import { packagePath } from "../../base/platform/install.js";

export interface CodeAccount {
  code: string;
  meaning: string;
  remedy: string;
}

/** The rows of the reference page, which ships with the package so that the two cannot differ. */
export function diagnosticCodes(): CodeAccount[] {
  const page = fs.readFileSync(packagePath("docs/reference/diagnostics.md"), "utf8");
  const rows = [...page.matchAll(/^\| `([a-z-]+)` +\| (.+?) +\| (.+?) +\|\r?$/gm)];
  return rows.map(([, code = "", meaning = "", remedy = ""]) => ({ code, meaning, remedy }));
}
