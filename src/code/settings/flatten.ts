// A settings file as a flat table: `{ jest: { bail: true } }` gives `jest.bail` the text `true`. Nothing is run to read it.
import type * as oxc from "oxc-parser";

export type Settings = Map<string, string>;
/** A text that cannot be read has no settings. */
export type SettingsReader = (text: string) => Settings;

/** Longer files are not parsed. No person keeps settings that long, and they could exhaust a parser. */
const MAX_SETTINGS_LENGTH = 1_000_000;
const MAX_DEPTH = 32;

const FORMATS: [file: RegExp, load: () => Promise<SettingsReader>][] = [
  [/\.jsonc?$/, jsonReader],
  [/\.ya?ml$/, yamlReader],
  [/\.config\.[cm]?[jt]s$/, scriptReader],
];

/** Loads the parser that this file needs. Returns nothing for a lockfile, or a file of another format. */
export async function settingsReader(file: string): Promise<SettingsReader | undefined> {
  const load = /[.-]lock\.\w+$/.test(file) ? undefined : FORMATS.find(([name]) => name.test(file))?.[1];
  const read = await load?.();
  return read && ((text) => (text.length > MAX_SETTINGS_LENGTH ? new Map() : read(text)));
}

function flattened(data: unknown, path: string[] = [], settings: Settings = new Map()): Settings {
  if (typeof data !== "object" || data === null)
    return path.length > 0 ? settings.set(path.join("."), String(data)) : settings;
  if (Array.isArray(data) || path.length > MAX_DEPTH) return settings.set(path.join("."), JSON.stringify(data));
  for (const [key, value] of Object.entries(data)) flattened(value, [...path, key], settings);
  return settings;
}

function unlessMalformed(read: () => unknown): Settings {
  try {
    return flattened(read());
  } catch {
    return new Map();
  }
}

async function jsonReader(): Promise<SettingsReader> {
  const { parse } = await import("jsonc-parser");
  return (text) => unlessMalformed(() => parse(text));
}

async function yamlReader(): Promise<SettingsReader> {
  const { parse } = await import("yaml");
  return (text) => unlessMalformed(() => parse(text, { merge: true, uniqueKeys: false, logLevel: "silent" }));
}

async function scriptReader(): Promise<SettingsReader> {
  const { parser, treeOf } = await import("../imports/native.js");
  const { mayOverloadParser } = await import("../imports/parser-limits.js");
  return (text) => {
    const program = mayOverloadParser(Buffer.from(text))
      ? undefined
      : treeOf(parser().parseSync("settings.ts", text, {}));
    return program ? objectsIn(program, text) : new Map();
  };
}

/** The properties of a script's object literals. A top-level variable counts where it is used, and not where it is set. */
function objectsIn(program: oxc.Program, text: string): Settings {
  const settings: Settings = new Map();
  const variables = new Map<string, oxc.Node>();
  const sourceOf = ({ start, end }: oxc.Node): string =>
    text
      .slice(start, end)
      .replace(/\s+|,(?=\s*[\]}])/g, "")
      .replaceAll("'", '"');
  const childrenOf = (node: oxc.Node): oxc.Node[] =>
    Object.values(node)
      .flat()
      .filter((child) => typeof child?.type === "string");

  const visit = (node: oxc.Node, path: string[], using: string[]): void => {
    const value = node.type === "Identifier" && !using.includes(node.name) && variables.get(node.name);
    if (path.length + using.length > MAX_DEPTH || settings.size > MAX_SETTINGS_LENGTH) return;
    if (value) visit(value, path, [...using, node.name]);
    else if (node.type === "Property") {
      const key = node.key.type === "Literal" ? String(node.key.value) : sourceOf(node.key);
      visit(node.value, [...path, key], using);
    } else if (path.length === 0 || /^(ObjectExpression|SpreadElement|TS(As|Satisfies)Expression)$/.test(node.type)) {
      for (const child of childrenOf(node)) if (!child.type.startsWith("TSType")) visit(child, path, using);
    } else {
      const key = path.join(".");
      const written = node.type === "Literal" ? String(node.value) : sourceOf(node);
      settings.set(key, settings.has(key) ? `${settings.get(key)}, ${written}` : written);
    }
  };
  for (const statement of program.body) {
    if (statement.type !== "VariableDeclaration") visit(statement, [], []);
    else
      for (const { id, init } of statement.declarations)
        if (id.type === "Identifier" && init) variables.set(id.name, init);
  }
  return settings;
}
