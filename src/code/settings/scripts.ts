// Works out which scripts of a `package.json` call which others, and which tracked files they start.
//
// This tells a rule that an edit to `scripts/lint.sh` changes what `npm test` does.
import path from "node:path";
import type { Snapshot } from "../../repo/snapshot.js";

const TASK_RUNNER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna|wireit|--run)$/;
/** The command runs its tasks in other packages. */
const ELSEWHERE =
  /^(turbo|nx|lerna|workspaces?|-(r|w|ws|F|C)|--(recursive|filter|workspaces?|prefix|cwd|dir)(=.*)?|cd)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|zx|jiti|(ba|z)?sh|source|\.|python3?)$/;
const MAX_CHAIN = 12;

/** What a command starts. */
interface Callees {
  scripts: RegExp[];
  /** Scripts of the packages below. */
  nested: RegExp[];
  files: string[];
}

/** The names by which a script is reached, from the one that a person runs: `["test", "test:unit"]`. */
type Chain = string[];

interface Calls {
  /** By script's name, and by file's path. */
  scripts: Map<string, Chain[]>;
  files: Map<string, Chain[]>;
  nested: { names: RegExp; chain: Chain }[];
}

export function scriptsIn(state: Snapshot, manifest: string): Map<string, string> {
  try {
    const { scripts } = JSON.parse(state.text(manifest) ?? "{}");
    return new Map(Object.entries(scripts ?? {}).map(([name, command]) => [name, String(command)]));
  } catch {
    // A package manager runs no script of a manifest that it cannot read.
    return new Map();
  }
}

/** `test:*` and `npm:test:*` name several scripts, and so does pnpm's `/^test:/`. */
function namesMatching(word: string): RegExp {
  const glob = /^\/.+\/$/.test(word)
    ? `${word.replace(/^\/\^?|(\.\*)?\$?\/$/g, "")}*`
    : word.replace(/^(npm|pnpm|yarn|bun):/, "");
  return new RegExp(`^${glob.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`);
}

/** It does not use the shell parser, since it must also look inside quotes, as in `concurrently "npm run a"`. */
function calleesOf(command: string, folder: string): Callees {
  const callees: Callees = { scripts: [], nested: [], files: [] };
  let elsewhere = false;
  for (const part of command.replace(/^\s*#.*/gm, "").split(/[;&|()\n]+/)) {
    const words = part.split(/[\s"']+/).filter((word) => word !== "" && !/^\w+=/.test(word));
    elsewhere = words[0] === "cd" || (elsewhere && words.length > 0);
    const runner = words.findIndex((word) => TASK_RUNNER.test(word));
    const tasks = runner < 0 ? [] : words.slice(runner + 1).filter((word) => !word.startsWith("-"));
    callees[elsewhere || words.some((word) => ELSEWHERE.test(word)) ? "nested" : "scripts"].push(
      ...tasks.map(namesMatching),
    );
    // A test runner's arguments are tests, and no part of the check itself.
    if (words.includes("--test")) continue;
    const interpreter = words.findIndex((word) => INTERPRETER.test(word));
    const started =
      interpreter < 0 ? words[0] : words.slice(interpreter + 1).find((word) => /^(?!-).*(\/|\.\w+$)/.test(word));
    if (started !== undefined) callees.files.push(path.posix.join(folder, started));
  }
  return callees;
}

export class ScriptCalls {
  private readonly byFolder = new Map<string, Calls>();

  constructor(private readonly state: Snapshot) {}

  /** The chains that end in this script of this manifest, other than the script by itself. */
  toScript(manifest: string, name: string): Chain[] {
    return (
      this.callsIn(path.posix.dirname(manifest))
        .scripts.get(name)
        ?.filter(({ length }) => length > 1) ?? []
    );
  }

  /** The chains that start this file, from the manifests of its own folder and of those above it. */
  toFile(file: string): Chain[] {
    const withoutExtension = file.replace(/\.[cm]?[jt]s$/, "");
    return foldersAbove(file).flatMap((folder) => {
      const { files } = this.callsIn(folder);
      return files.get(file) ?? files.get(withoutExtension) ?? [];
    });
  }

  private callsIn(folder: string): Calls {
    const known = this.byFolder.get(folder);
    if (known) return known;
    const calls: Calls = { scripts: new Map(), files: new Map(), nested: [] };
    this.byFolder.set(folder, calls);
    const scripts = scriptsIn(this.state, path.posix.join(folder, "package.json"));
    /** Records a chain. It gives false if the chain is too long, or if its first script has led here already. */
    const add = (to: Map<string, Chain[]>, name: string, chain: Chain): boolean => {
      const chains = to.get(name) ?? [];
      if (chain.length > MAX_CHAIN || chains.some((other) => other[0] === chain[0] && other.length > 1)) return false;
      to.set(name, [...chains, chain]);
      return true;
    };
    const follow = (command: string, chain: Chain): void => {
      const callees = calleesOf(command, folder);
      for (const names of callees.scripts) run(names, chain);
      calls.nested.push(...callees.nested.map((names) => ({ names, chain })));
      for (const file of callees.files) {
        const isNew = add(calls.files, file, [...chain, file]);
        if (isNew && file.endsWith(".sh")) follow(this.state.text(file) ?? "", [...chain, file]);
      }
    };
    const enter = (name: string, chain: Chain): void => {
      const command = scripts.get(name);
      if (command === undefined || !add(calls.scripts, name, [...chain, name])) return;
      follow(command, [...chain, name]);
      for (const hook of [`pre${name}`, `post${name}`]) enter(hook, [...chain, name]);
    };
    const run = (names: RegExp, chain: Chain): void => {
      for (const name of scripts.keys()) if (names.test(name)) enter(name, chain);
    };
    for (const name of scripts.keys()) enter(name, []);
    const outer = scripts.size > 0 && folder !== "." ? foldersAbove(folder) : [];
    for (const { names, chain } of outer.flatMap((above) => this.callsIn(above).nested)) run(names, chain);
    return calls;
  }
}

/** From the nearest to the top, which is `.`. */
export function foldersAbove(file: string): string[] {
  const folder = path.posix.dirname(file);
  return folder === "." ? [folder] : [folder, ...foldersAbove(folder)];
}
