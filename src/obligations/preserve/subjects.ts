// Lists the "subjects" of a file: everything in it that can be compared between two versions.
//
// These are its functions, methods and handlers, its exported data, and its top-level statements.
import { dataMembersOf, exportNamesOf, functionsIn, type Listed } from "../../code/functions/listing.js";
import { DEFAULT, idOf, nameOf } from "../../code/functions/module.js";
import { keyOf, thunk } from "../../code/functions/nodes.js";
import {
  type Decoration,
  decorationOf,
  objectOf,
  type Part,
  partsOf,
  statementName,
} from "../../code/functions/parts.js";
import type { Span } from "../../ir/span.js";
import type { Class, ClassMember, Expr, Statement } from "../../ir/syntax.js";
import { mentionsThis, walk } from "../../ir/walk.js";
import { classTraits, handlerTraits, IMPLICIT_MEMBER, keyOrderTraits, memberTraits } from "./traits.js";
import type { Version } from "./versions.js";

export const TEST_FILE: RegExp = /\.(test|spec)\.\w+$|(^|\/)(__tests__|e2e)\//;
const PRIVATE_FIELD = /\bprivate\s[\w\s]*$/;
const UNCALLABLE = "it holds code that cannot be called alone, such as a setter or a static block";

/** A name that `link` finds, or code that is linked as a part. */
export type Entry = string | Part;

export interface Subject {
  /** As messages show it. */
  name: string;
  /** How other files reach it, which tells it from all others of its file. Absent if they cannot. */
  exportedAs?: string;
  at: Span;
  /** What to call in order to run it. It is absent if there are only wrappers or decorators to compare. */
  entry?: Entry;
  /** The wrappers or the decorators around it. */
  frame?: Part | Decoration;
  /** The syntax that its behaviour depends on, without the frame. */
  code?: unknown;
  /** How it is reached, such as `a static method` or `a getter`. */
  way?: string;
  /** What a framework may notice of it, although no call does. Each is a phrase such as `takes 4 parameters`. */
  traits?: string[];
  /** It is an exported value that holds no code. */
  isData?: boolean;
  obstacle?: string;
  inherited?: Listed["inherited"];
}

const holdsCode = (member: ClassMember): boolean => member.kind !== "field" || member.value?.kind === "function";
const isStaticBlock = ({ key }: ClassMember): boolean => keyOf(key)?.startsWith("#static ") === true;
const withoutDecorators = ({ decorators: _, ...member }: ClassMember): unknown => member;

/**
 * The parts of a class that a call of one member may run. Instance fields are left out, since their values are inputs.
 */
export function memberCode(node: Class, name: string): unknown {
  if (node.parent) return { ...node, decorators: undefined, members: node.members.map(withoutDecorators) };
  const mayAlwaysRun = (member: ClassMember): boolean =>
    keyOf(member.key) === undefined ||
    IMPLICIT_MEMBER.test(keyOf(member.key) ?? "") ||
    (!holdsCode(member) && (member.static || name === "constructor"));
  const own = node.members.filter((member) => mayAlwaysRun(member) || keyOf(member.key) === name);
  const construct = name === "constructor" ? node.construct : undefined;
  const used = new Set(own);
  const visit = (code: unknown): void =>
    walk(code, (expr) => {
      if (expr.kind !== "member") return;
      const key = keyOf(expr.key);
      const isNamed = (member: ClassMember): boolean =>
        key === undefined ? expr.object.kind === "this" : keyOf(member.key) === key;
      for (const member of node.members) if (holdsCode(member) && isNamed(member)) used.add(member);
    });
  visit(construct);
  for (const member of used) visit(withoutDecorators(member));
  // The member's own decorators are compared separately. Those of the members that it calls are part of its behaviour.
  return [construct, [...used].map((member) => (own.includes(member) ? withoutDecorators(member) : member))];
}

function wayOf({ static: isStatic, kind }: ClassMember): string {
  return `a ${isStatic ? "static " : ""}${kind === "get" ? "getter" : "method"}`;
}

/** The decorators of a class, of its constructor's parameters and of its fields. */
function classDecoration(version: Version, node: Class): Decoration {
  const ofFields = node.members.flatMap((member) =>
    holdsCode(member) ? [] : (member.decorators ?? []).map((each) => ({ ...each, member: keyOf(member.key) })),
  );
  return decorationOf(version.modules, [...(node.decorators ?? []), ...ofFields], node.at);
}

function classSubjects(version: Version, id: string, node: Class, listed: Listed[], owner: Subject): Subject[] {
  const effects = version.effectsOn(id);
  const methods = listed.flatMap(({ name: linked, fn, at, inherited }): Subject[] => {
    const method = linked.slice(linked.indexOf(".") + 1);
    const member = node.members.findLast((each) => keyOf(each.key) === method && each.kind !== "set");
    if (!fn) return [];
    const frame = decorationOf(version.modules, member?.decorators ?? [], at);
    const code = [memberCode(node, method), effects];
    const way = member && wayOf(member);
    const traits = member && memberTraits(version, member);
    return [{ ...memberOf(owner, `.${method}`), at, entry: linked, code, frame, way, traits, inherited }];
  });
  const isListed = (member: ClassMember): boolean =>
    (member.private === true && !isStaticBlock(member)) ||
    (member.kind !== "set" && listed.some(({ name }) => name.endsWith(`.${keyOf(member.key)}`)));
  const rest = node.members.filter((member) => !isListed(member) && (holdsCode(member) || member.static));
  const hasRest = listed.some(({ fn }) => !fn) || node.members.some(isStaticBlock);
  // The behaviour inherited from a package's class cannot be compared, but the name of that class can.
  const parent = node.parent && version.modules.meaningOf(node.parent);
  const way = parent?.kind === "outside" && !parent.skipped ? `a subclass of ${parent.what}` : undefined;
  const hasUntrackedParent = node.parent !== undefined && parent?.kind !== "binding";
  const ownCode = hasRest ? rest.map((member) => [member, memberCode(node, keyOf(member.key) ?? "")]) : undefined;
  const code = hasUntrackedParent ? [ownCode, node.parent] : ownCode;
  const traits = classTraits(version, node, hasUntrackedParent);
  const obstacle = hasRest ? UNCALLABLE : "it extends a class that is made in another way";
  const constants = owner.exportedAs && !hasRest ? staticSubjects(version, node, listed, owner) : [];
  return [...methods, ...constants, { ...owner, frame: classDecoration(version, node), way, traits, code, obstacle }];
}

/** The static fields that other files can read, such as `Limits.MAX`. */
function staticSubjects({ modules }: Version, node: Class, listed: Listed[], owner: Subject): Subject[] {
  const text = modules.snapshot.text(node.at.file) ?? "";
  return node.members.flatMap((member): Subject[] => {
    if (member.kind !== "field" || !member.static || member.private || !member.value) return [];
    const { key, value } = member;
    const suffix = `.${keyOf(key)}`;
    const modifiers = text.slice(text.lastIndexOf("\n", key.at.start) + 1, key.at.start);
    if (PRIVATE_FIELD.test(modifiers) || listed.some(({ name }) => name.endsWith(suffix))) return [];
    const named = { ...memberOf(owner, suffix), at: key.at };
    if (mentionsThis(value)) return [{ ...named, code: [value, memberCode(node, "")], obstacle: "it reads `this`" }];
    return [{ ...named, frame: partsOf(modules, value).frame, isData: true, traits: keyOrderTraits(value) }];
  });
}

function memberOf({ name, exportedAs }: Subject, suffix: string): Pick<Subject, "name" | "exportedAs"> {
  return { name: name + suffix, exportedAs: exportedAs && exportedAs + suffix };
}

function partSubjects(version: Version, code: Expr | Statement[], owner: Subject): Subject[] {
  const { held, frame } = partsOf(version.modules, code);
  const subjects = held.map((part): Subject => {
    const named = memberOf(owner, part.suffix);
    const name = owner.name === "default" && part.declared ? part.declared : named.name;
    return {
      ...named,
      name,
      at: part.at,
      entry: part,
      code: part.value,
      traits: handlerTraits(version, part.value),
      frame: part.suffix === "" ? frame : undefined,
    };
  });
  return subjects.some((subject) => subject.frame) ? subjects : [...subjects, { ...owner, frame }];
}

function definitionSubjects(version: Version, id: string, exportedAs: string | undefined): Subject[] {
  const { modules } = version;
  const { value, at } = modules.definition(id);
  const local = nameOf(id);
  const linked = exportedAs ?? local;
  const owner = { name: exportedAs === "default" && local !== DEFAULT ? local : linked, exportedAs, at };
  const listed = functionsIn(modules, id, linked, exportedAs !== undefined);
  if (value.kind === "class") return classSubjects(version, id, value, listed, owner);
  const isWrapped = value.kind === "call" && partsOf(modules, value).held.length > 0 && !freezes(value);
  const areAllCallable = listed.every(({ fn }) => fn);
  if (isWrapped || !areAllCallable) return partSubjects(version, value, owner);
  if (listed.length === 0 && exportedAs)
    return [{ ...owner, frame: getterOf(id, at), isData: true, traits: keyOrderTraits(value) }];
  const methods = value.kind === "object" ? value.members : [];
  const functions = listed.map(({ name, at: place, inherited }) => {
    const suffix = name.slice(linked.length);
    const member = methods.find((each) => each.kind !== "spread" && `.${keyOf(each.key)}` === suffix);
    const way = member && (member.kind === "get" ? "a getter" : "a method");
    return { ...memberOf(owner, suffix), at: place, entry: name, code: [value, version.effectsOn(id)], way, inherited };
  });
  return exportedAs ? [...functions, ...dataSubjects(version, value, owner)] : functions;
}

/** The data that an exported object holds beside its functions, such as a server's port. */
function dataSubjects({ modules }: Version, value: Expr, owner: Subject): Subject[] {
  const members = dataMembersOf(modules, value);
  if (members.length === 0) return [];
  // What a factory puts into the object may depend on its arguments, so the whole call is compared.
  const isLiteral = value.kind === "object" || (value.kind === "call" && freezes(value));
  const frame = isLiteral ? objectOf(modules, members, value.at) : partsOf(modules, value).frame;
  return [{ ...owner, frame, isData: true, traits: keyOrderTraits(frame.value) }];
}

function getterOf(id: string, at: Span): Part {
  return {
    value: thunk([{ kind: "return", value: { kind: "binding", id, at }, at }], at),
    source: `() => ${nameOf(id)}`,
  };
}

const freezes = ({ callee }: Expr & { kind: "call" }): boolean =>
  callee.kind === "member" && callee.object.kind === "global" && keyOf(callee.key) === "freeze";

/**
 * Top-level statements run for everyone who imports the file, so they count as exported. Those of tests are left out.
 */
function statementSubjects(version: Version, file: string): Subject[] {
  const counts = new Map<string, number>();
  const units = TEST_FILE.test(file) ? [] : version.modules.get(file).units;
  return units.flatMap(({ names, effects }) => {
    const [first] = effects;
    if (!first || names.length > 0 || (first.kind === "expression" && first.expr.kind === "literal")) return [];
    const stem = statementName(version.modules, effects);
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
    const name = counts.get(stem) === 1 ? stem : `${stem}[${counts.get(stem)}]`;
    return partSubjects(version, effects, { name, exportedAs: name, at: first.at });
  });
}

export function subjectsOf(version: Version, file: string): Subject[] {
  if (!version.has(file)) return [];
  const { modules } = version;
  const names = exportNamesOf(modules, file);
  const defined = [...modules.get(file).definitions.keys()].flatMap((local) => {
    // `module.exports = { a, b }` only lists names.
    if (local === DEFAULT && modules.exported(file, "default", false)?.kind === "namespace") return [];
    const id = idOf(file, local);
    return definitionSubjects(version, id, names.get(id) ?? (local === DEFAULT ? "default" : undefined));
  });
  // `export default memo(Row)` stands for `Row` too.
  const isWrapped = ({ name, exportedAs }: Subject): boolean =>
    !exportedAs && defined.some((other) => other.name === name && other.exportedAs);
  return [...defined.filter((subject) => !isWrapped(subject)), ...statementSubjects(version, file)];
}

/** The functions behind an export that is defined in another file. */
export function reexportedSubjects(version: Version, id: string, name: string): Subject[] {
  return functionsIn(version.modules, id, name, true).map(({ name: linked, fn, at }) => ({
    name: linked,
    exportedAs: linked,
    at,
    entry: linked,
    obstacle: fn ? undefined : UNCALLABLE,
  }));
}
