// Tells which definitions are the same in two snapshots.
//
// A definition is unchanged if its own hash is the same in both, and so is that of everything which it reaches.
import { hashOf } from "../../base/text/hash.js";
import { DEFAULT, fileOf, nameOf } from "../../code/functions/module.js";
import { Modules } from "../../code/functions/modules.js";
import type { ExportPath, Expr, Statement } from "../../ir/syntax.js";
import { walk, withoutSpans } from "../../ir/walk.js";
import type { Snapshot } from "../../repo/snapshot.js";

/** A hash of a piece of code, and what the code refers to. */
export interface Digest {
  hash: string;
  /** The definitions that it names, once for each time. */
  needs: string[];
  /** It names a package or a part of the host. */
  namesOutside: boolean;
}

const HOST_NAME = /^(fetch|window|document|crypto|localStorage|navigator|setTimeout)$/;

function idsIn(code: unknown): string[] {
  const ids: string[] = [];
  walk(code, (expr) => void (expr.kind === "binding" && ids.push(expr.id)));
  return ids;
}

export class Version {
  readonly modules: Modules;
  readonly #digests = new Map<string, Digest>();
  readonly #effects = new Map<string, Map<string, Statement[]>>();

  constructor(snapshot: Snapshot) {
    this.modules = new Modules(snapshot);
  }

  has(file: string): boolean {
    return this.modules.snapshot.entry(file)?.kind === "file";
  }

  defines(id: string): boolean {
    return this.has(fileOf(id)) && this.modules.get(fileOf(id)).definitions.has(nameOf(id));
  }

  digestOf(code: unknown): Digest {
    const { modules } = this;
    const linked = modules.linked(code);
    const needs = idsIn(linked);
    const texts: unknown[] = [];
    let namesOutside = false;
    walk(linked, (expr) => {
      // The IR does not keep the contents of unsupported syntax, so its source text is hashed instead.
      if (expr.kind === "unsupported")
        texts.push(modules.snapshot.text(expr.at.file)?.slice(expr.at.start, expr.at.end));
      if (expr.kind === "outside" && expr.skipped) {
        needs.push(...this.exportedBy(expr));
        if (expr.path.length > 0 || modules.exportNames(expr.module).length === 0)
          texts.push(this.#contentOf(expr.module));
      }
      namesOutside ||= expr.kind === "outside" || (expr.kind === "global" && HOST_NAME.test(expr.name));
    });
    return { hash: hashOf(withoutSpans(linked), texts), needs, namesOutside };
  }

  #contentOf(file: string): string | undefined {
    return this.modules.snapshot.entry(file)?.id;
  }

  /** The definitions behind an export of a tracked file, or behind all of them. */
  exportedBy({ module, path }: ExportPath): string[] {
    if (!this.has(module)) return [];
    const { modules } = this;
    const [name] = path;
    const names = name === undefined ? modules.exportNames(module) : [name];
    const own = this.defines(`${module}#${name ?? DEFAULT}`) ? [`${module}#${name ?? DEFAULT}`] : [];
    const meanings = names.map((each) => modules.exported(module, each));
    return [...own, ...meanings.flatMap((meaning) => (meaning?.kind === "binding" ? [meaning.id] : []))];
  }

  definition(id: string): Digest {
    const known = this.#digests.get(id);
    if (known) return known;
    const digest = this.digestOf([this.modules.definition(id).value, this.effectsOn(id)]);
    this.#digests.set(id, digest);
    return digest;
  }

  /** The top-level statements that may fill or replace a definition, by themselves or through the file's functions. */
  effectsOn(id: string): Statement[] {
    const file = fileOf(id);
    const known = this.#effects.get(file);
    if (known) return known.get(id) ?? [];
    const { definitions, units } = this.modules.get(file);
    const effects = new Map<string, Statement[]>();
    for (const statement of units.flatMap((unit) => unit.effects)) {
      const reached = new Set(idsIn(statement));
      for (const next of reached) for (const each of idsIn(definitions.get(nameOf(next))?.value)) reached.add(each);
      for (const each of reached) {
        const isCode = /^(function|class|literal)$/.test(definitions.get(nameOf(each))?.value.kind ?? "");
        if (!isCode || writesTo(statement, each)) effects.set(each, [...(effects.get(each) ?? []), statement]);
      }
    }
    this.#effects.set(file, effects);
    return effects.get(id) ?? [];
  }

  /** Yields the given definitions and all that they reach. It does not look inside those that `skips` accepts. */
  *reachOf(ids: Iterable<string>, skips: (id: string) => boolean = () => false): Generator<string> {
    const reached = new Set(ids);
    for (const id of reached) {
      yield id;
      if (!skips(id)) for (const needed of this.definition(id).needs) reached.add(needed);
    }
  }
}

/** Whether a statement may change a function, a class or a variable, and does not just call it or hand it on. */
function writesTo(statement: Statement, id: string): boolean {
  let writes = false;
  const names = (code: unknown): boolean => idsIn(code).includes(id);
  walk(statement, (expr: Expr) => {
    if (expr.kind === "assign" || expr.kind === "update") writes ||= names(expr.target);
    if (expr.kind === "unsupported") writes ||= names(expr) || expr.what === "a second declaration";
    const isReflective = expr.kind === "call" && expr.callee.kind === "member" && expr.callee.object.kind === "global";
    if (isReflective) writes ||= expr.args.some((arg) => arg.kind !== "function" && names(arg));
  });
  // A statement that does not name the variable reaches it through a helper, which may assign it.
  return writes || !names(statement);
}

export class Versions {
  readonly before: Version;
  readonly after: Version;
  readonly #verdicts = new Map<string, boolean>();

  constructor(base: Snapshot, head: Snapshot) {
    this.before = new Version(base);
    this.after = new Version(head);
  }

  /** Whether a definition, and all that it reaches, is the same in both. */
  isUnchanged(id: string): boolean {
    const { before, after } = this;
    const known = this.#verdicts.get(id);
    if (known !== undefined) return known;
    const reached: string[] = [];
    for (const each of before.reachOf([id], (other) => this.#verdicts.has(other))) {
      const isSame =
        this.#verdicts.get(each) ??
        (before.defines(each) && after.defines(each) && before.definition(each).hash === after.definition(each).hash);
      if (!isSame) {
        this.#verdicts.set(id, false).set(each, false);
        return false;
      }
      reached.push(each);
    }
    for (const each of reached) this.#verdicts.set(each, true);
    return true;
  }

  isSameCode(old: unknown, now: unknown): boolean {
    const { hash, needs } = this.before.digestOf(old);
    return hash === this.after.digestOf(now).hash && needs.every((id) => this.isUnchanged(id));
  }

  /** Whether tracked code that linking left out is the same in both. */
  isUnchangedExport(exported: ExportPath): boolean {
    const ids = this.before.exportedBy(exported);
    if (ids.join() !== this.after.exportedBy(exported).join()) return false;
    const contentIn = ({ modules }: Version): unknown => modules.snapshot.entry(exported.module)?.id;
    return ids.length > 0 ? ids.every((id) => this.isUnchanged(id)) : contentIn(this.before) === contentIn(this.after);
  }
}

const known = new WeakMap<Snapshot, WeakMap<Snapshot, Versions>>();

export function versionsOf(base: Snapshot, head: Snapshot): Versions {
  const byHead = known.get(base) ?? new WeakMap<Snapshot, Versions>();
  const versions = byHead.get(head) ?? new Versions(base, head);
  known.set(base, byHead.set(head, versions));
  return versions;
}
