// Reads a Nuxt configuration, to find the files that provide its automatic imports.
import { globMatcher } from "../../base/text/glob.js";
import { ConfigScripts, type Expression, TOP } from "./config-script.js";
import { type Files, UnreadableSettings } from "./files.js";
import { ancestors, below, child, folderOf, join, nameOf } from "./paths.js";

/** The stem of every file that may use automatic imports. */
export const AUTOMATIC_STEM = "/automatic";
const CONFIG_NAMES = ["nuxt.config.ts", "nuxt.config.js", "nuxt.config.mjs", "nuxt.config.mts"];
const SCRIPTS = "{ts,js,mjs,cjs,mts,cts,tsx,jsx}";

/** Paths are from the repository's top. */
export interface NuxtLayer {
  /** The files whose exports the application's files may use. */
  modules: string[];
  /** The names that the configuration lists one by one, each with its specifier. */
  listed: { name: string; from: string }[];
  serverFolder: string;
  /** The files whose exports the server's files may use. */
  serverModules: string[];
  components: { name: string; file: string }[];
  /** The folders of the layers that it extends. */
  layers: string[];
  /** A setting that adds automatic imports, and that only running the configuration would give. */
  unread?: { file: string; setting: string };
}

/** The configuration in this very folder. */
export function nuxtConfigIn(exists: (file: string) => boolean, folder: string): string | undefined {
  return CONFIG_NAMES.map((name) => child(folder, name)).find(exists);
}

export function isInNuxtProject(exists: (file: string) => boolean, file: string): boolean {
  return ancestors(folderOf(file)).some((folder) => nuxtConfigIn(exists, folder) !== undefined);
}

export function readNuxtLayer(files: Files, config: string): NuxtLayer {
  const root = folderOf(config);
  const settings = new NuxtSettings(files, config);
  const isFolder = (folder: string): boolean => files.place(folder).kind === "directory";
  const usesAppFolder = ["app.vue", "pages", "components", "composables", "layouts", "utils"].some(
    (name) => files.place(join(root, `app/${name}`)).kind !== "absent",
  );
  const usualSource = usesAppFolder ? "app" : ".";
  const source = pathOf(settings.strings("srcDir")[0] ?? usualSource, root, root, root);
  const inSource = (written: string): string => pathOf(written, source, source, root);
  const [serverSetting] = settings.strings("serverDir");
  const usualServer = join(isFolder(join(source, "server")) ? source : root, "server");
  const serverFolder = serverSetting === undefined ? usualServer : pathOf(serverSetting, root, source, root);
  const shared = ["shared/utils", "shared/types"].map((folder) => join(root, folder));
  const hasPinia = /@pinia\/nuxt/.test(files.text(config) ?? "");
  const stores = [...(hasPinia ? ["stores"] : []), ...settings.strings("pinia.storesDirs")];
  const folders = ["composables", "utils", ...stores, ...settings.strings("imports.dirs")].map(inSource);
  const serverFolders = settings.strings("nitro.imports.dirs").map((name) => pathOf(name, root, source, root));
  const extended = settings.strings("extends").filter((name) => /^[./~]/.test(name));
  const isAutomatic = !settings.isFalse("imports.autoImport");
  const layer = {
    modules: isAutomatic ? modulesIn(files, [...folders, ...shared]) : [],
    listed: listedNames(settings),
    serverFolder,
    serverModules: modulesIn(files, [`${serverFolder}/utils/**`, ...serverFolders, ...shared]),
    components: componentFolders(settings).flatMap((folder) =>
      componentsIn(files, { ...folder, path: inSource(folder.path) }),
    ),
    layers: [
      ...extended.map((name) => pathOf(name, root, source, root)),
      ...files.whole.children(join(root, "layers")).map((name) => join(root, `layers/${name}`)),
    ],
  };
  return { ...layer, unread: settings.unread === undefined ? undefined : { file: config, setting: settings.unread } };
}

/** A path as Nuxt's settings write it, where `~` is the source folder and `~~` the root. */
function pathOf(written: string, base: string, source: string, root: string): string {
  const absolute = below(TOP, written);
  if (absolute !== undefined) return join("", `./${absolute}`);
  const [, prefix, rest = ""] = /^(~~?|@@?)(?:\/|$)(.*)/.exec(written) ?? [];
  if (prefix === undefined) return join(base, written);
  return join(prefix.length === 2 ? root : source, `./${rest}`);
}

/** Each entry is a folder, of which the top level is read, or a glob. */
function modulesIn(files: Files, entries: string[]): string[] {
  const globs = entries.flatMap((entry) => [entry, `${entry}/*.${SCRIPTS}`, `${entry}/*/index.${SCRIPTS}`]);
  return files.whole.match(globs).filter(globMatcher([`**/*.${SCRIPTS}`]));
}

function listedNames(settings: NuxtSettings): NuxtLayer["listed"] {
  const namesOf = (item: Expression): string[] => {
    if (item.node.type !== "ObjectExpression") return settings.strings("", item);
    const renamed = settings.strings("as", item);
    return renamed.length > 0 ? renamed : settings.strings("name", item);
  };
  return [...settings.items("imports.imports"), ...settings.items("imports.presets")].flatMap((entry) => {
    const names = [entry, ...settings.items("imports", entry)].flatMap(namesOf);
    return settings.strings("from", entry).flatMap((from) => names.map((name) => ({ name, from })));
  });
}

interface ComponentFolder {
  path: string;
  prefix: string;
  /** Whether the folders above a component are part of its name. */
  pathPrefix: boolean;
}

function componentFolders(settings: NuxtSettings): ComponentFolder[] {
  const folder = (path: string): ComponentFolder => ({ path, prefix: "", pathPrefix: true });
  const listed = settings.items("components").flatMap((item) => {
    const inner = settings.items("dirs", item);
    return inner.length > 0 ? inner : item;
  });
  const configured = listed.flatMap((item) => {
    const isObject = item.node.type === "ObjectExpression";
    if (item.node.type === "Literal" && typeof item.node.value === "boolean") return [];
    return settings.strings(isObject ? "path" : "", item).map((path) => ({
      path,
      prefix: settings.strings("prefix", item)[0] ?? "",
      pathPrefix: !settings.isFalse("pathPrefix", item),
    }));
  });
  if (configured.length > 0 || settings.isFalse("components")) return configured;
  return ["components", "components/global", "components/islands", "components/content"].map(folder);
}

function componentsIn(files: Files, { path, prefix, pathPrefix }: ComponentFolder): NuxtLayer["components"] {
  return files.whole.match([`${path}/**/*.{vue,ts,js,tsx,jsx}`, "!**/*.{d,test,spec,stories}.*"]).map((file) => {
    const folders = pathPrefix ? folderOf(below(path, file) ?? "") : "";
    const stem = nameOf(file).replace(/(?:\.(?:client|server|global|island))*\.\w+$/, "");
    const own = stem.toLowerCase() === "index" ? nameOf(folderOf(file)) : stem;
    const isFolderItself = stem.toLowerCase() === "index" && folders !== "";
    return { name: componentName([prefix, ...folders.split("/")], isFolderItself ? "" : own), file };
  });
}

/** Words that the file's name repeats from its folders are said once: `base/foo/FooButton.vue` is `BaseFooButton`. */
function componentName(folders: string[], stem: string): string {
  const own = wordsOf(stem).join("/");
  const repeated = folders.findIndex((_, index) => {
    const tail = folders.slice(index).flatMap(wordsOf).join("/");
    return tail !== "" && `${own}/`.startsWith(`${tail}/`);
  });
  const kept = repeated < 0 ? folders : folders.slice(0, repeated);
  return componentKey([...kept, stem].join(""));
}

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+/g) ?? []).map((word) => word.toLowerCase());
}

/** `RowTable` and `row-table` name one component. */
export function componentKey(name: string): string {
  return name.replace(/[^\p{L}\d]/gu, "").toLowerCase();
}

/** The object that a nuxt.config exports, read by dotted paths. */
class NuxtSettings {
  /** The first setting that could not be read. */
  unread: string | undefined;
  readonly #scripts: ConfigScripts;
  readonly #roots: Expression[] = [];

  constructor(files: Files, config: string) {
    this.#scripts = new ConfigScripts(files, folderOf(config));
    try {
      const script = this.#scripts.load(config);
      for (const exported of (script.definitions.get("default") ?? []).flatMap((node) =>
        this.#scripts.follow({ script, node }),
      )) {
        const { node } = exported;
        const parts = node.type === "CallExpression" ? node.arguments : [node];
        for (const part of parts) this.#roots.push({ ...exported, node: part });
      }
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      this.unread = "export default";
    }
  }

  /** The values of a setting, with lists spread out. */
  items(setting: string, within?: Expression): Expression[] {
    let values = within ? [within] : this.#roots;
    for (const name of setting.split(".").filter(Boolean))
      values = values.flatMap((value) => this.#scripts.property(value, name));
    return values
      .flatMap((value) => this.#scripts.follow(value))
      .flatMap((value) => {
        if (value.node.type !== "ArrayExpression") return value;
        return value.node.elements.flatMap((node) => (node ? this.#scripts.follow({ ...value, node }) : []));
      });
  }

  strings(setting: string, within?: Expression): string[] {
    return this.items(setting, within).flatMap((item) => {
      // A layer from elsewhere may be given as a pair of its address and options.
      const strings = item.node.type === "ArrayExpression" ? [] : this.#scripts.strings(item);
      if (!strings) this.unread ??= within ? "imports or components" : setting;
      return strings ?? [];
    });
  }

  isFalse(setting: string, within?: Expression): boolean {
    const values = this.items(setting, within);
    return values.length > 0 && values.every(({ node }) => node.type === "Literal" && node.value === false);
  }
}
