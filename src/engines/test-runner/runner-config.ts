// What a test runner loads before the tests, and what it puts in place of the code, read from its configuration.
// Either can make broken code pass while every test stays as it was.
import path from "node:path";
import type { Node } from "oxc-parser";
import { descend, keyOf, stringOf } from "../../code/nodes.js";
import { isJson, parseSettings } from "../../code/resolve/files.js";
import { parseSource } from "../../code/syntax.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { namedFiles, runsTests } from "./inputs.js";
import { SCRIPT } from "./locate.js";

export interface RunnerConfig {
  /** The set-up files, with the mocks that they and the aliases lead to. */
  files: Set<string>;
  /** By configuration file, the text of the settings that name set-up files and aliases. */
  settings: Map<string, string>;
}

const CONFIGS = {
  vitest: ["**/{vitest,vite}{,.*}.{config,workspace,projects}.*"],
  jest: ["**/jest{,.*,-*}.config.*", "**/package.json"],
  mocha: ["**/.mocharc*", "**/package.json"],
  ava: ["**/ava.config.*", "**/package.json"],
  playwright: ["**/playwright{,.*,-*}.config.*"],
  bun: ["**/bunfig.toml"],
  pytest: ["**/conftest.py"],
  "--test": [],
};
const ELSEWHERE = "!**/{node_modules,fixtures,__fixtures__}/**";
const LOADS = /^(?:setupFiles(?:AfterEnv)?|global(?:Setup|Teardown)|preload)$/;
/** In a bundler's configuration these words mean other things. */
const LOADS_IN_MOCHA = /^(?:require|file|import|loader)$/;
const REDIRECTS = /^(?:alias|moduleNameMapper|resolveId)$/;
/** These usually name a package, and matter only where they name a tracked file. */
const PLUGS_IN = /^(?:(?:testE|e)nvironment|(?:testR|r)unner|resolver|transform|snapshotSerializers|reporters)$/;
const FLAG =
  /(?:^|[\s"'=])(--(?:import|require|preload|file|loader|setupFiles\w*|globalSetup|config)|-[rc])[= ]["']?([^\s"';&|]+)/g;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.[^"'\n]*)["']/g;
/** Only files that are named like mocks count. Most aliases and imports lead to the product's own code. */
const STAND_IN = /(?:^|[/._-])(?:mock|stub|fake|test|shim)s?(?:[/._-])/i;
const MOCKS = /\b(?:(?:vi|jest)\.(?:mock|doMock|spyOn|stub\w+)|mock\.(?:module|method)|expect\.(?:extend|add\w+))\(/;
const ENDINGS = ["", ".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs", "/index.ts", "/index.js"];

const known = new WeakMap<Snapshot, Map<string, RunnerConfig>>();

export function runnerConfigOf(evidence: Evidence, state: Snapshot): RunnerConfig {
  if (!runsTests(evidence)) return { files: new Set(), settings: new Map() };
  const byCommand = known.get(state) ?? new Map<string, RunnerConfig>();
  const config = byCommand.get(evidence.run) ?? readConfig(evidence.run, state);
  known.set(state, byCommand.set(evidence.run, config));
  return config;
}

function readConfig(run: string, state: Snapshot): RunnerConfig {
  const config: RunnerConfig = { files: new Set(), settings: new Map() };
  const command = withScripts(run, state);
  const words = namedFiles(command).map((word) => path.posix.basename(word).replace(/\.[cm]?js$/, ""));
  const named = Object.entries(CONFIGS).filter(([runner]) => words.includes(runner));
  const globs = (named.length > 0 ? named : Object.entries(CONFIGS)).flatMap(([, globs]) => globs);
  const sources = new Set(globs.length > 0 ? state.match([...globs, ELSEWHERE]) : []);
  for (const [, flag, name = ""] of command.matchAll(FLAG)) {
    const into = flag === "--config" || flag === "-c" ? sources : config.files;
    for (const file of filesNamed(name, "", state)) into.add(file);
  }
  for (const source of sources) {
    if (source.endsWith(".py")) config.files.add(source);
    else readSource(source, state, config);
    // A configuration may take its settings from a shared one.
    for (const imported of importsIn(source, state)) if (/config|vite|jest/i.test(imported)) sources.add(imported);
  }
  for (const file of config.files) {
    for (const imported of importsIn(file, state))
      if (STAND_IN.test(imported) || MOCKS.test(state.text(imported) ?? "")) config.files.add(imported);
  }
  return config;
}

/** The command, followed by the scripts of the manifest that it may start. */
function withScripts(run: string, state: Snapshot): string {
  const { scripts } = parseSettings(state.text("package.json") ?? "") ?? {};
  const commands = new Set([run]);
  for (const command of commands) {
    for (const [, name = ""] of command.matchAll(/\b(?:npm|pnpm|yarn|bun)\s+(?:(?:run|-\S+)\s+)*([\w:.-]+)/g))
      if (isJson(scripts) && typeof scripts[name] === "string") commands.add(scripts[name]);
  }
  return [...commands].join("\n");
}

function readSource(source: string, state: Snapshot, { files, settings }: RunnerConfig): void {
  const isMocha = /mocha|ava\.|package\.json$/.test(source);
  const texts: string[] = [];
  for (const { key, text, strings } of settingsIn(source, state.text(source) ?? "")) {
    const loads = LOADS.test(key) || (isMocha && LOADS_IN_MOCHA.test(key));
    if (loads || REDIRECTS.test(key)) texts.push(`${key}=${text.replace(/[\s"'`]+|,(?=\s*[\]})])/g, "")}`);
    else if (!PLUGS_IN.test(key)) continue;
    for (const file of strings.flatMap((name) => filesNamed(name, source, state)))
      if (!REDIRECTS.test(key) || STAND_IN.test(file)) files.add(file);
  }
  if (texts.length > 0) settings.set(source, texts.sort().join("\n"));
}

interface Setting {
  key: string;
  /** Its value's source, and that of the variables which the value names. */
  text: string;
  strings: string[];
}

function settingsIn(file: string, text: string): Setting[] {
  if (SCRIPT.test(file)) return settingsInScript(file, text);
  if (/\.(?:toml|ya?ml)$/.test(file)) return settingsInLines(text);
  const json = parseSettings(text) ?? {};
  const own = file.endsWith("package.json") ? [json.jest, json.mocha, json.ava] : json;
  return settingsInScript("settings.js", `(${JSON.stringify(own)})`);
}

function settingsInScript(file: string, text: string): Setting[] {
  const program = parseSource(file, text);
  if ("reason" in program) return [];
  const variables = new Map<string, Node>();
  const properties: [key: string, value: Node][] = [];
  descend(program, true, (node) => {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init)
      variables.set(node.id.name, node.init);
    if (node.type === "Property") properties.push([keyOf(node.key, node.computed) ?? "", node.value]);
    if (node.type === "AssignmentExpression" && node.left.type === "MemberExpression")
      properties.push([keyOf(node.left.property, node.left.computed) ?? "", node.right]);
    return true;
  });
  return properties.map(([key, value]) => {
    const parts = new Set([value]);
    const strings: string[] = [];
    for (const part of parts) {
      descend(part, true, (node) => {
        const variable = node.type === "Identifier" && variables.get(node.name);
        if (variable) parts.add(variable);
        const string = node.type === "TemplateElement" ? node.value.raw : stringOf(node);
        if (string) strings.push(string);
        return true;
      });
    }
    return { key, strings, text: [...parts].map(({ start, end }) => text.slice(start, end)).join() };
  });
}

/** In YAML and TOML, a setting's value runs up to the next key or table. */
function settingsInLines(text: string): Setting[] {
  const entries = text.replace(/#.*/g, "").split(/^[ \t]*(?=[\w-]+[ \t]*[:=]|\[\w)/m);
  return entries.map((entry) => {
    const [, key = "", value = ""] = /^([\w-]+)\s*[:=](.*)/s.exec(entry) ?? [];
    return { key, text: value, strings: value.match(/[^\s"',[\]]+/g) ?? [] };
  });
}

function importsIn(file: string, state: Snapshot): string[] {
  const text = SCRIPT.test(file) ? (state.text(file) ?? "") : "";
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, name = ""]) => filesNamed(name, file, state));
}

/** The tracked files that a name may mean, seen from the file that holds it or from the root. */
function filesNamed(name: string, holder: string, state: Snapshot): string[] {
  const relative = name.replace(/^<rootDir>/, "").replace(/^\//, "");
  if (relative.includes("*")) return /^[\w.]/.test(relative) ? state.match([path.posix.normalize(relative)]) : [];
  const stems = [path.posix.dirname(holder), "."].map((folder) => path.posix.join(folder, relative));
  const candidates = stems.flatMap((stem) => [...ENDINGS.map((end) => stem + end), stem.replace(/js(x?)$/, "ts$1")]);
  return candidates.filter((file) => !file.includes("node_modules/") && state.entry(file)?.kind === "file").slice(0, 1);
}
