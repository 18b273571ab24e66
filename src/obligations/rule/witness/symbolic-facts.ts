// Any change to any repository, as symbols for the facts that rules read. The ratchet compares two rules in this world.
//
// A `Maker` builds an arbitrary value of one field, and can read that value back from Z3's model. For example, a
// changed file's `added` is any whole number from 0, and is 0 if the file is deleted. Only what is true of every real
// change may be assumed here, or a loosened rule could be proved strict. The values that are read back form a `Sketch`,
// from which `concrete-facts.ts` builds a witness.
import { CALL, DECORATORS, FACT_TYPES, FILE, FUNCTION, isFact, SETTING } from "../../../dsl/facts.js";
import type { Component, Value } from "../../../dsl/spec.js";
import {
  ANY_PATHS,
  Arbitraries,
  type Arbitrary,
  boolean,
  constantText,
  Encoder,
  finds,
  globLanguage,
  type Language,
  LINES,
  literal,
  type Maker,
  type Model,
  type Of,
  PATHS,
  type Scope,
  type Sym,
} from "../../../engines/rule-logic/index.js";
import { endExpression } from "../../../ir/call-pattern.js";
import type { Type } from "../../../ir/type.js";
import * as smt from "../../../solver/index.js";
import { sourceOf } from "../shape.js";

/** More lines than a string can hold characters, and than any change has. */
const MAX_LINES = 2 ** 29;
const MAX_CHANGED_LINES = 2 ** 40;
const COMPONENTS_WISHED = 12;

/** Facts by name, and figures by `sourceOf` their value. A changed file has `addedLines`, and a commit `trailers`. */
export type Sketch = Record<string, unknown>;

const fieldOf = <Kind extends Sym["kind"]>(object: Sym, name: string): Of<Kind> =>
  (object as Of<"object">).field(name) as Of<Kind>;

export class World {
  readonly encoder: Encoder = new Encoder();
  readonly #any: Arbitraries = new Arbitraries(this.encoder, (type) => this.#makerOf(type));
  readonly #strings = this.encoder.context.strings;
  readonly #roots = new Map<string, Arbitrary>();
  readonly #components: Component[];

  /** A witness's files fall into these components. */
  constructor(components: Component[]) {
    this.#components = components.slice(0, COMPONENTS_WISHED);
  }

  /** The first type that a figure is asked for under is the one that it has. */
  scope(values: Value[]): Scope {
    return (name) => {
      const value = values.find((candidate) => candidate.name === name);
      const key = value ? sourceOf(value) : name;
      const root = this.#roots.get(key) ?? (value ? this.#any.of(value.type) : this.#fact(name))(key, smt.TRUE);
      this.#roots.set(key, root);
      return root.sym;
    };
  }

  /** The repository has a file, and the change touches one. */
  hasFiles(): smt.Term {
    const scope = this.scope([]);
    const lists = [scope("files") as Of<"list">, fieldOf<"list">(scope("change"), "files")];
    return smt.allOf(lists.map((list) => this.encoder.lists.exists(list, "any", () => smt.TRUE)));
  }

  sketch(model: Model): Sketch {
    return Object.fromEntries([...this.#roots].map(([key, root]) => [key, root.read(model)]));
  }

  #fact(name: string): Maker {
    if (name === "change") return this.#change;
    return isFact(name) ? this.#any.of(FACT_TYPES[name]) : this.#any.anything;
  }

  #makerOf(type: Type): Maker | undefined {
    if (type === CALL) return this.#call;
    if (type === FUNCTION) return this.#function;
    return type === FILE ? this.#file : undefined;
  }

  #word(...words: string[]): Maker {
    return this.#any.oneOf(...words.map((word) => this.#any.constant(word)));
  }

  #assume(real: smt.Term, fact: smt.Term): void {
    this.encoder.context.assumptions.push(smt.implies(real, fact));
  }

  #textIn(language: Language): Maker {
    return (key, real) => {
      const text = this.#any.text(key, real);
      if (real !== smt.FALSE) this.#assume(smt.TRUE, this.#strings.matches((text.sym as Of<"string">).term, language));
      return text;
    };
  }

  readonly #path: Maker = (key, real) => {
    const path = this.#textIn(PATHS)(key, real);
    if (real !== smt.FALSE) this.#strings.distinct.add((path.sym as Of<"string">).term);
    return path;
  };

  #inGlobs(path: Sym, globs: string[]): smt.Term {
    return this.#strings.matches((path as Of<"string">).term, globLanguage(globs));
  }

  #method(apply: (args: Sym[]) => Sym | undefined): Maker {
    const { context } = this.encoder;
    return (key) => ({
      sym: {
        kind: "function",
        key,
        arity: 1,
        apply: (args) => apply(args) ?? context.opaque(key, ...args.map((arg) => arg.key)),
      },
      read: () => undefined,
    });
  }

  #matches(path: () => Sym, oldPath: () => Sym = path): Maker {
    return this.#method((args) => {
      const globs = args.flatMap((arg) => (arg.kind === "tuple" ? arg.items : [arg])).map(constantText);
      if (!globs.every((glob) => glob !== undefined)) return undefined;
      const { context } = this.encoder;
      const test = (either: Sym): smt.Term =>
        context.truthy(context.split(either, (plain) => boolean(this.#inGlobs(plain, globs))));
      return boolean(smt.or(test(path()), test(oldPath())));
    });
  }

  /** Components move, so a proof assumes nothing of it; a witness takes it from the path. */
  #component(path: () => Sym): Maker {
    return (key, real) => {
      const { sym } = this.#any.oneOf(this.#any.text, this.#any.constant(null))(key, real);
      const { test, yes } = sym as Of<"choice">;
      const named = (name: string): smt.Term =>
        smt.and(test, this.#strings.equal((yes as Of<"string">).term, smt.text(name)));
      const wish = this.#components.reduceRight(
        (rest, { name, files }) => smt.ite(this.#inGlobs(path(), files), named(name), rest),
        smt.not(test),
      );
      if (real !== smt.FALSE) this.encoder.context.witnessHints.push(wish);
      return { sym, read: () => undefined };
    };
  }

  readonly #file: Maker = (key, real) => {
    const path = (): Sym => fieldOf(file.sym, "path");
    const fields = {
      path: key.startsWith("imports") && key.includes(".to") ? this.#textIn(ANY_PATHS) : this.#path,
      lines: this.#any.whole(0, MAX_LINES),
      component: this.#component(path),
      matches: this.#matches(path),
      exports: this.#any.list(this.#any.text),
      // Rules cannot read this field. It is what `contains` searches.
      text: this.#any.text,
      contains: this.#method(([regex]) =>
        regex?.kind === "regex" ? boolean(finds(this.encoder.context, regex, fieldOf(file.sym, "text"))) : undefined,
      ),
    };
    const file: Arbitrary = this.#any.record(fields)(key, real);
    return file;
  };

  /** The method that asks whether any of some patterns matches the end of any of these names. */
  #matchesPatterns(lists: () => (Of<"list"> | Of<"tuple">)[]): Maker {
    const { context } = this.encoder;
    const matchesOne = (pattern: string): smt.Term => {
      const regex = { kind: "regex", pattern, flags: "", key: context.key("pattern", pattern) } as const;
      const isMatch = (name: Sym): smt.Term => finds(context, regex, name as Of<"string">);
      return smt.anyOf(lists().map((names) => this.encoder.lists.exists(names, regex.key, isMatch)));
    };
    return this.#method((args) => {
      const texts = args.flatMap((arg) => (arg.kind === "tuple" ? arg.items : [arg])).map(constantText);
      const patterns = texts.map((text) => text && endExpression(text));
      return patterns.every(Boolean) ? boolean(smt.anyOf((patterns as string[]).map(matchesOne))) : undefined;
    });
  }

  /** A call matches a pattern by its `name` or by one of its `otherNames`, which rules cannot read. */
  readonly #call: Maker = (key, real) => {
    const { text, flag: ignored } = this.#any;
    const texts = this.#any.list(text);
    const matches = this.#matchesPatterns(() => [
      { kind: "tuple", key: `${key}.names`, items: [fieldOf(call.sym, "name")] },
      fieldOf<"list">(call.sym, "otherNames"),
    ]);
    const fields = {
      name: text,
      otherNames: texts,
      file: this.#file,
      mentions: texts,
      passes: texts,
      ignored,
      matches,
    };
    const call: Arbitrary = this.#any.record(fields)(key, real);
    return call;
  };

  /** `calls` searches the field `called`, which rules cannot read. */
  readonly #function: Maker = (key, real) => {
    const any = this.#any;
    const fn: Arbitrary = any.record({
      name: any.text,
      file: this.#file,
      exported: any.flag,
      lines: any.whole(1, MAX_LINES),
      decorators: any.of(DECORATORS),
      classDecorators: any.of(DECORATORS),
      wrappers: any.list(any.text),
      options: any.list(any.text),
      called: any.list(any.text),
      calls: this.#matchesPatterns(() => [fieldOf<"list">(fn.sym, "called")]),
    })(key, real);
    return fn;
  };

  readonly #changedFile: Maker = (key, real) => {
    const { context, lists } = this.encoder;
    const own = <Kind extends Sym["kind"]>(name: string): Of<Kind> => fieldOf<Kind>(file.sym, name);
    const is = (status: string): smt.Term =>
      context.truthy(context.split(own("status"), (word) => literal(constantText(word) === status)));
    const count =
      (never: string): Maker =>
      (countKey) => {
        const lines = this.#any.whole(0, MAX_LINES)(countKey, real);
        this.#assume(is(never), smt.eq((lines.sym as Of<"number">).term, smt.int(0)));
        return lines;
      };
    const finder = (side: "added" | "removed"): Maker =>
      this.#method(([regex]) => {
        if (regex?.kind !== "regex") return undefined;
        const found = lists.exists(own<"list">(`${side}Lines`), regex.key, (line) =>
          finds(context, regex, line as Of<"string">),
        );
        return boolean(smt.and(found, smt.gt(own<"number">(side).term, smt.int(0))));
      });
    const oldPath: Maker = (oldKey) => {
      const former = this.#path(oldKey, real);
      const test = is("renamed");
      if (real !== smt.FALSE) context.preferences.ordinary.push(smt.not(test));
      this.#assume(
        smt.TRUE,
        smt.not(this.#strings.equal((former.sym as Of<"string">).term, own<"string">("path").term)),
      );
      return { sym: { kind: "choice", key: oldKey, test, yes: former.sym, no: own("path") }, read: former.read };
    };
    const file: Arbitrary = this.#any.record({
      path: this.#path,
      oldPath,
      status: this.#word("modified", "added", "deleted", "renamed"),
      added: count("deleted"),
      removed: count("added"),
      addedLines: this.#any.list(this.#textIn(LINES)),
      removedLines: this.#any.list(this.#textIn(LINES)),
      component: this.#component(() => own("path")),
      matches: this.#matches(
        () => own("path"),
        () => own("oldPath"),
      ),
      adds: finder("added"),
      removes: finder("removed"),
      settings: this.#any.list(this.#any.of(SETTING)),
      calledBy: this.#any.list(this.#any.text),
      overrides: this.#method(() => undefined),
    })(key, real);
    return file;
  };

  readonly #change: Maker = (key, real) => {
    const any = this.#any;
    const { text, flag } = any;
    const total =
      (side: string): Maker =>
      (totalKey) => {
        const { pool } = fieldOf<"list">(change.sym, "files");
        const sum = this.encoder.pools.sum(
          pool,
          totalKey,
          MAX_CHANGED_LINES / 2 ** 24,
          (file) => fieldOf<"number">(file, side).term,
        );
        return { sym: sum, read: () => undefined };
      };
    const commit: Maker = (commitKey, present) => {
      const trailers = new Map<string, Arbitrary>();
      const trailer = this.#method(([name]) => {
        const lower = constantText(name)?.toLowerCase();
        if (lower === undefined) return undefined;
        if (!trailers.has(lower))
          trailers.set(lower, any.oneOf(text, any.constant(undefined))(`${commitKey}.trailer ${lower}`, present));
        return trailers.get(lower)?.sym;
      });
      const byAgent: Maker = (flagKey) => {
        const own = flag(flagKey, present);
        this.#assume(smt.and(present, (own.sym as Of<"boolean">).term), fieldOf<"boolean">(change.sym, "byAgent").term);
        return own;
      };
      const { sym, read } = any.record({
        subject: text,
        type: text,
        scope: text,
        author: text,
        byAgent,
        merge: flag,
        trailer,
      })(commitKey, present);
      const given = (model: Model): object =>
        Object.fromEntries([...trailers].map(([name, value]) => [name, value.read(model)]));
      return {
        sym,
        read: (model) => ({ ...(read(model) as object), ...(trailers.size > 0 && { trailers: given(model) }) }),
      };
    };
    const change: Arbitrary = any.record({
      files: any.list(this.#changedFile),
      commits: any.list(commit),
      added: total("added"),
      removed: total("removed"),
      byAgent: flag,
      features: any.list(text),
      tier: this.#word("standard", "trusted", "restricted"),
    })(key, real);
    return change;
  };
}
