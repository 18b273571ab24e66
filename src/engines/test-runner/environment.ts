// The environment variables that an evidence command gets: a fixed few, and those that its declaration names.
import path from "node:path";

/** What programs need in order to start, and to find their own toolchains. */
const PASSED = ["HOME", "USER", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SystemRoot", "ComSpec", "PATHEXT"];
const FIXED = { CI: "true", TZ: "UTC", LANG: "C.UTF-8", NO_COLOR: "1" };
const BIN = path.join("node_modules", ".bin");

/** The gate's own values of the variables that a declaration names. */
export function namedVariables(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (name in process.env ? [[name, process.env[name] ?? ""]] : [])));
}

/** `folders` are the copy's, from the project root up to the repository's top. */
export function environmentFor(names: readonly string[], folders: string[], temporary: string): NodeJS.ProcessEnv {
  // npm and hook managers add the work tree's programs to the path; the copy's take their place.
  const outer = (process.env.PATH ?? "").split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  const programs = [
    ...folders.map((folder) => path.join(folder, BIN)),
    ...outer.filter((entry) => !entry.endsWith(BIN)),
    path.dirname(process.execPath),
    ...outer.filter((entry) => entry.endsWith(BIN)),
  ];
  return {
    ...namedVariables(PASSED),
    ...FIXED,
    TMPDIR: temporary,
    TEMP: temporary,
    TMP: temporary,
    ...namedVariables(names),
    PATH: programs.join(path.delimiter),
  };
}
