// Adds the imports that Nuxt makes automatically. A file that uses `useRows` or `<RowTable>` without importing it is
// taken to import the file that defines it.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { remembered } from "../resolve/files.js";
import { AUTOMATIC_STEM, componentKey, type NuxtLayer, nuxtConfigIn, readNuxtLayer } from "../resolve/nuxt.js";
import { ancestors, below, folderOf, isDeclarationFile, nameOf, rootedAt } from "../resolve/paths.js";
import type { Resolver, Target } from "../resolve/resolver.js";
import type { Import } from "./graph.js";
import { type NameUse, namesOf } from "./names.js";

/** From a name to the files that provide it, by their paths from the repository's top. */
type Providers = Map<string, string[]>;

interface Application {
  layers: NuxtLayer[];
  app: Providers;
  server: Providers;
  components: Providers;
}

/** Nuxt does not transform these, so they have no automatic imports. */
const UNTRANSFORMED = /^(?:public|scripts|modules(?!\/(?:.*\/)?runtime\/))\/|^(?!app\.)[^/]*\.config\.\w+$/;

export class AutomaticImports {
  readonly #snapshot: Snapshot;
  readonly #cache: Cache;
  readonly #resolver: Resolver;
  readonly #root: ReturnType<typeof rootedAt>;
  readonly #configs = new Map<string, string | undefined>();
  readonly #applications = new Map<string, Application>();

  constructor(snapshot: Snapshot, cache: Cache, resolver: Resolver) {
    this.#snapshot = snapshot;
    this.#cache = cache;
    this.#resolver = resolver;
    this.#root = rootedAt(snapshot.prefix);
  }

  of(file: string, stems: Set<string>): Import[] {
    const path = this.#root.toTop(file);
    const configs = ancestors(folderOf(path)).flatMap((folder) => this.#configIn(folder) ?? []);
    const [nearest] = configs;
    if (nearest === undefined || UNTRANSFORMED.test(below(folderOf(nearest), path) ?? "")) return [];
    stems.add(AUTOMATIC_STEM);
    const application = remembered(this.#applications, nearest, () => this.#application(configs));
    const isServer = application.layers.some(({ serverFolder }) => below(serverFolder, path) !== undefined);
    const imports = namesOf(this.#snapshot, this.#cache, file).uses.flatMap(({ name, as, ...position }): Import[] => {
      const providers = providersOf(application, { name, as }, isServer).filter((provider) => provider !== path);
      if (providers.length === 0) return [];
      const targets = providers.map(
        (provider): Target => ({
          kind: isDeclarationFile(provider) ? "declaration" : "file",
          name: this.#root.fromTop(provider),
        }),
      );
      const typeOnly = as === "type" || isDeclarationFile(file);
      return [
        { ...position, specifier: name, automatic: true, typeOnly, dynamic: false, computed: false, targets, stems },
      ];
    });
    const unread = application.layers.find((layer) => layer.unread)?.unread;
    if (!unread) return imports;
    const problem = `in \`${this.#root.fromTop(unread.file)}\` cannot be read without running it, so automatic imports are not all known`;
    const position = { line: 1, column: 1, endColumn: 1 };
    const doubt = { specifier: unread.setting, automatic: true, typeOnly: false, dynamic: false, computed: false };
    return [...imports, { ...position, ...doubt, targets: [], problem, stems }];
  }

  #configIn(folder: string): string | undefined {
    const { whole } = this.#resolver.files;
    return remembered(this.#configs, folder, () => nuxtConfigIn((file) => whole.entry(file) !== undefined, folder));
  }

  /**
   * Gathers the names that an application provides. A layer also sees those of an application above it that extends it.
   */
  #application([nearest = "", ...above]: string[]): Application {
    const layersOf = (config: string): Map<string, NuxtLayer> => {
      const layers = new Map([[config, readNuxtLayer(this.#resolver.files, config)]]);
      for (const layer of layers.values()) {
        for (const inner of layer.layers.flatMap((folder) => this.#configIn(folder) ?? []))
          if (!layers.has(inner)) layers.set(inner, readNuxtLayer(this.#resolver.files, inner));
      }
      return layers;
    };
    const around = above.map(layersOf).findLast((found) => found.has(nearest));
    const layers = [...(around ?? layersOf(nearest)).values()];
    const components: Providers = new Map();
    for (const { name, file } of layers.flatMap((layer) => layer.components))
      remembered(components, name, () => []).push(file);
    const app = this.#providers(layers.flatMap(({ modules }) => modules));
    for (const { name, from } of layers.flatMap(({ listed }) => listed)) {
      const files = this.#resolver
        .resolve(this.#root.fromTop(nearest), from)
        .targets.filter(({ kind }) => kind !== "package");
      remembered(app, name, () => []).push(...files.map((file) => this.#root.toTop(file.name)));
    }
    return {
      layers,
      components,
      app,
      server: this.#providers(layers.flatMap(({ serverModules }) => serverModules)),
    };
  }

  #providers(modules: string[]): Providers {
    const providers: Providers = new Map();
    for (const module of new Set(modules)) {
      for (const name of this.#exportsOf(module)) remembered(providers, name, () => []).push(module);
    }
    return providers;
  }

  #exportsOf(module: string): Set<string> {
    const names = new Set<string>();
    const start = this.#root.fromTop(module);
    const files = new Set([start]);
    for (const file of files) {
      const { exports, stars } = namesOf(this.#snapshot, this.#cache, file);
      for (const name of exports) if (name !== "default") names.add(name);
      if (file === start && exports.includes("default")) names.add(nameOfDefault(module));
      for (const { kind, name } of stars.flatMap((star) => this.#resolver.resolve(file, star).targets))
        if (kind !== "package") files.add(name);
    }
    return names;
  }
}

function providersOf({ app, server, components }: Application, { name, as }: NameUse, isServer: boolean): string[] {
  if (as !== "tag") return (isServer ? server : app).get(name) ?? [];
  return components.get(componentKey(name)) ?? components.get(componentKey(name.replace(/^lazy-?/i, ""))) ?? [];
}

/** The default export of `use-rows.ts` or of `use-rows/index.ts` is called `useRows`. */
function nameOfDefault(file: string): string {
  const stem = nameOf(file).replace(/\.\w+$/, "");
  const name = stem === "index" ? nameOf(folderOf(file)) : stem;
  return name.replace(/[-_.](\w)/g, (_, letter: string) => letter.toUpperCase());
}
