// Asks TypeScript's checker for a function's types.
//
// It is slow, so it is used only for what the annotations alone do not say: inferred results, `z.infer`, and the types
// of installed packages.
import type * as Morph from "ts-morph";
import { loadDependency } from "../../../base/platform/install.js";
import { typesIn } from "../../../ir/bare-type.js";
import type { Span } from "../../../ir/span.js";
import type { Program } from "../../../ir/syntax.js";
import type { Param, Type } from "../../../ir/type.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { type TS, ts } from "../compiler.js";
import { UNDEFINED, UNKNOWN, unionOf } from "./algebra.js";
import { usageIn } from "./signature.js";

const MAX_DEPTH = 4;
const MAX_UNION_MEMBERS = 40;
/** If an object has more properties than this, only those that the code names are written. */
const MAX_PROPERTIES = 6;

const Flags = ts.TypeFlags;
const PRIMITIVES: [TS.TypeFlags, Type][] = [
  [Flags.StringLike, { kind: "string" }],
  [Flags.NumberLike, { kind: "number" }],
  [Flags.BigIntLike, { kind: "bigint" }],
  [Flags.Boolean, { kind: "boolean" }],
  [Flags.Null, { kind: "null" }],
  [Flags.Undefined, UNDEFINED],
  [Flags.Void, { kind: "void" }],
];

export interface CheckedSignature {
  /** Without `this`. */
  params: Type[];
  result: Type;
}

export const isVague = (type: Type): boolean => typesIn(type).some(({ kind }) => kind === "unknown");

/** The parameters, with the checker's type wherever the annotations leave something open. */
export function completedParams(params: Param[], checked: CheckedSignature | undefined): Param[] {
  const offset = params[0]?.name === "this" ? 1 : 0;
  return params.map((param, index) => {
    const type = checked?.params[index - offset];
    return isVague(param.type) && type && type.kind !== "unknown" ? { ...param, type } : param;
  });
}

/**
 * Reads the tracked files of a snapshot, and the installed packages and generated files of the work tree beside them.
 * The settings are those of the nearest `tsconfig.json`. It gives up on a file that leads to more than `maxCharacters`.
 */
export class CheckedTypes {
  readonly #programs = new Map<string, TS.Program | undefined>();
  /** The repository's top, with a slash at its end. */
  readonly #top: string;

  constructor(
    readonly snapshot: Snapshot,
    workTree: string,
    readonly maxCharacters: number = Number.POSITIVE_INFINITY,
  ) {
    this.#top = `${workTree.replaceAll("\\", "/")}/`;
  }

  /** Of a large object it keeps the properties that the programs name. */
  signatureAt(at: Span, programs: Program[]): CheckedSignature | undefined {
    const { mentioned } = usageIn(programs);
    const file = this.#top + this.snapshot.prefix + at.file;
    if (!this.#programs.has(file)) this.#programs.set(file, this.#programOf(file));
    const program = this.#programs.get(file);
    if (!program) return undefined;
    const source = program.getSourceFile(file);
    const find = (node: TS.Node): TS.SignatureDeclaration | undefined =>
      ts.isFunctionLike(node) && node.getStart() === at.start ? node : ts.forEachChild(node, find);
    const node = source && find(source);
    const checker = program.getTypeChecker();
    const signature = node && checker.getSignatureFromDeclaration(node);
    if (!node || !signature) return undefined;
    const convert = (type: TS.Type): Type => new Converter(checker, mentioned).type(type, 0);
    const params = node.parameters.filter(({ name }) => name.getText() !== "this");
    return {
      params: params.map((param) => {
        const type = convert(checker.getTypeAtLocation(param));
        return param.initializer || param.questionToken ? unionOf([type, UNDEFINED]) : type;
      }),
      result: convert(signature.getReturnType()),
    };
  }

  #programOf(file: string): TS.Program | undefined {
    const { Project } = loadDependency<typeof Morph>("ts-morph");
    const tracked = this.snapshot.at("");
    const inside = (path: string): string => (path.startsWith(this.#top) ? path.slice(this.#top.length) : "");
    const kindOf = (path: string): string | undefined => inside(path) && tracked.entry(inside(path))?.kind;
    const disk = new Project().getFileSystem();
    let charactersLeft = this.maxCharacters;
    const overlay: Partial<Morph.FileSystemHost> = {
      fileExistsSync: (path) => kindOf(path) === "file" || disk.fileExistsSync(path),
      directoryExistsSync: (path) => kindOf(path) === "directory" || disk.directoryExistsSync(path),
      realpathSync: (path) => (disk.fileExistsSync(path) && !kindOf(path) ? disk.realpathSync(path) : path),
      // The settings' own list of files is not used, and finding them would walk the whole tree.
      readDirSync: () => [],
      readFileSync(path) {
        if (charactersLeft < 0) throw new RangeError("there is too much to read");
        const text = kindOf(path) === "file" ? (tracked.text(inside(path)) ?? "") : disk.readFileSync(path);
        charactersLeft -= text.length;
        return text;
      },
    };
    const fileSystem: Morph.FileSystemHost = new Proxy(disk, {
      get: (_, name: keyof Morph.FileSystemHost) => overlay[name] ?? disk[name].bind(disk),
    });
    try {
      const project = new Project({
        fileSystem,
        tsConfigFilePath: ts.findConfigFile(file.replace(/\/[^/]*$/, ""), (path) => kindOf(path) === "file"),
        skipAddingFilesFromTsConfig: true,
        // Without `strictNullChecks`, a type would not say that it may be null.
        compilerOptions: { strictNullChecks: true, allowJs: true },
      });
      project.addSourceFileAtPath(file);
      const program = project.getProgram().compilerObject;
      return charactersLeft < 0 ? undefined : program;
    } catch {
      // Too much to read, or settings that do not parse, leave the types as the annotations give them.
      return undefined;
    }
  }
}

class Converter {
  constructor(
    readonly checker: TS.TypeChecker,
    readonly mentioned: ReadonlySet<unknown>,
  ) {}

  type(given: TS.Type, depth: number): Type {
    const type = given.isTypeParameter() ? (given.getConstraint() ?? given) : given;
    if (type.isStringLiteral() || type.isNumberLiteral()) return { kind: "literal", value: type.value };
    if (type.flags & Flags.BooleanLiteral) return { kind: "literal", value: type === this.checker.getTrueType() };
    const primitive = PRIMITIVES.find(([flags]) => type.flags & flags)?.[1];
    if (primitive && (!type.isUnion() || primitive.kind === "boolean")) return primitive;
    if (type.isUnion()) return this.#union(type.types, depth);
    // A brand, as in `string & { __brand: "id" }`, is not there when the code runs.
    const branded = type.isIntersection() && type.types.find((part) => !(part.flags & Flags.Object));
    if (branded) return this.type(branded, depth);
    return depth < MAX_DEPTH && type.flags & (Flags.Object | Flags.Intersection) ? this.#object(type, depth) : UNKNOWN;
  }

  #union(members: readonly TS.Type[], depth: number): Type {
    const isLong = members.length > MAX_UNION_MEMBERS;
    const types = members.map((each) => this.type(isLong ? this.checker.getBaseTypeOfLiteralType(each) : each, depth));
    const truths = types.filter((type) => type.kind === "literal" && typeof type.value === "boolean");
    return unionOf(
      truths.length < 2 ? types : [{ kind: "boolean" }, ...types.filter((type) => !truths.includes(type))],
    );
  }

  #object(type: TS.Type, depth: number): Type {
    const { checker } = this;
    const inner = (part: TS.Type | undefined): Type => (part ? this.type(part, depth + 1) : UNKNOWN);
    const args = checker.getTypeArguments(type as TS.TypeReference) ?? [];
    const name = type.getSymbol()?.name.replace(/^Readonly/, "");
    if (checker.isTupleType(type)) return { kind: "tuple", elements: args.map(inner) };
    if (name === "Array" || name === "Set") return { kind: name === "Set" ? "set" : "array", element: inner(args[0]) };
    if (name === "Map") return { kind: "map", key: inner(args[0]), value: inner(args[1]) };
    if (name === "Promise") return { kind: "promise", value: args[0] ? this.type(args[0], depth) : UNKNOWN };
    if (name === "Date") return { kind: "date" };
    const all = type.getProperties();
    const indexed = type.getStringIndexType();
    if (all.length === 0) return indexed ? { kind: "record", value: inner(indexed) } : UNKNOWN;
    const kept = all.length > MAX_PROPERTIES ? all.filter((property) => this.mentioned.has(property.name)) : all;
    // An object whose methods the code calls is a service, which is an outside value.
    const isData = kept.every(({ flags }) => !(flags & (ts.SymbolFlags.Method | ts.SymbolFlags.Accessor)));
    if (!isData || kept.length === 0) return UNKNOWN;
    const properties = kept.map((property) => ({
      name: property.name,
      type: inner(checker.getTypeOfSymbol(property)),
      ...(property.flags & ts.SymbolFlags.Optional ? { optional: true } : {}),
    }));
    return { kind: "object", properties };
  }
}
