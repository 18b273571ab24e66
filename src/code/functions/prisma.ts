// Finds the Prisma schema behind an import of a generated client, which is seldom tracked itself.
import type { Snapshot } from "../../repo/snapshot.js";
import { remembered } from "../resolve/files.js";
import { ancestors, below, folderOf, join } from "../resolve/paths.js";
import { readSchema, type Schema } from "./prisma-schema.js";

const CLIENT_PACKAGE = /^[@.]prisma\/client(?:\/(?!runtime|sql|extension)[^/]+)?$/;

/** A generator, with the schema files that it reads. */
interface Client {
  folder: string;
  /** Absent if it is generated into `node_modules`. */
  output?: string;
  schemas: Schema[];
}

export class Prisma {
  readonly #snapshot: Snapshot;
  readonly #findSchemas: () => string[];
  readonly #schemas = new Map<string, Schema>();
  #found: Client[] | undefined;

  constructor(snapshot: Snapshot, findSchemas: () => string[]) {
    this.#snapshot = snapshot;
    this.#findSchemas = findSchemas;
  }

  schema(file: string): Schema {
    return remembered(this.#schemas, file, () => readSchema(file, this.#snapshot.text(file) ?? ""));
  }

  /** The schema files behind an import, or none if it is not of a client. `path` is where a relative import leads. */
  schemasFor(importer: string, specifier: string, path: string | undefined): Schema[] {
    if (CLIENT_PACKAGE.test(specifier)) {
      const installed = this.#clients().filter(({ output }) => output === undefined);
      // In a workspace with several clients, take the one nearest to the importer.
      const near = ancestors(folderOf(importer))
        .map((above) => installed.filter(({ folder }) => below(above, folder) !== undefined))
        .find((clients) => clients.length > 0);
      const [only, ...others] = near ?? installed;
      return only && others.length === 0 ? only.schemas : [];
    }
    if (path === undefined) return [];
    return (
      this.#clients().find(({ output }) => output !== undefined && below(output, path) !== undefined)?.schemas ?? []
    );
  }

  /** Whether a client has a model under this property, as in `prisma.apiToken`. */
  hasModel(property: string): boolean {
    const models = this.#clients().flatMap(({ schemas }) => schemas.flatMap((schema) => schema.models));
    return models.some((model) => model.charAt(0).toLowerCase() + model.slice(1) === property);
  }

  #clients(): Client[] {
    this.#found ??= clientsOf(this.#findSchemas().map((file) => this.schema(file)));
    return this.#found;
  }
}

/** A file with no generator belongs to the nearest that has one, in its folder or above. */
function clientsOf(schemas: Schema[]): Client[] {
  const folderFor = ({ module }: Schema): string => folderOf(module.file);
  const generating = schemas.filter(({ clients }) => clients.length > 0);
  const homeOf = (schema: Schema): string | undefined =>
    ancestors(folderFor(schema)).find((folder) => generating.some((each) => folderFor(each) === folder));
  // A schema that is broken before its generator still has to be reported.
  const unclaimed = schemas.filter((schema) => schema.module.problem && homeOf(schema) === undefined);
  return [
    ...unclaimed.map((schema) => ({ folder: folderFor(schema), schemas: [schema] })),
    ...generating.flatMap((schema) => {
      const folder = folderFor(schema);
      const parts = schemas.filter((each) => each === schema || (each.clients.length === 0 && homeOf(each) === folder));
      return schema.clients.map(({ output }) => ({
        folder,
        output: output === undefined || output.includes("node_modules") ? undefined : join(folder, output),
        schemas: parts,
      }));
    }),
  ];
}
