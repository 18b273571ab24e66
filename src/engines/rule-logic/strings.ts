// Decides what a formula says about strings, without Z3's theory of strings.
//
// Z3 only sees a Boolean variable for each test, such as "`path` matches `src/**`". `check` then looks for strings that
// pass and fail the tests as a model says. If `path` is to match `src/**` and also `test/**`, there is none. It then
// gives a lemma that forbids this combination, and the caller asks Z3 again.
import * as smt from "../../solver/index.js";
import { accepts, complement, exactly, exampleOf, intersection, type Language } from "./automata.js";
import type { Context, Model } from "./symbols.js";

type Term = smt.Term;

const MAX_EXAMPLE_LENGTH = 5000;

/** What the formula asks about one string: a Boolean for each language that it is tested against, and its length. */
interface StringQuestions {
  tests: Map<Language, Term>;
  length?: Term;
}

interface Test {
  /** True in the model. */
  literal: Term;
  language: Language;
  holds: boolean;
}

const languageOf = (tests: Test[]): Language =>
  intersection(...tests.map(({ language, holds }) => (holds ? language : complement(language))));

export class Strings {
  readonly #context: Context;
  readonly #known = new Map<Term, StringQuestions>();
  readonly #equations = new Map<Term, [Term, Term]>();
  /** Strings that should differ from each other in a witness where possible, such as the paths of files. */
  readonly distinct: Set<Term> = new Set();
  readonly #constants = new Map<Language, string>();

  constructor(context: Context) {
    this.#context = context;
  }

  #questionsAbout(text: Term): StringQuestions {
    const known = this.#known.get(text) ?? { tests: new Map() };
    this.#known.set(text, known);
    return known;
  }

  matches(text: Term, language: Language): Term {
    if (typeof text.value === "string") return smt.bool(accepts(language, text.value));
    const atom = this.#context.variable(
      `${text.name ?? text.id} in ${this.#context.key("language", `${language.id}`)}`,
    );
    this.#questionsAbout(text).tests.set(language, atom);
    return atom;
  }

  equal(a: Term, b: Term): Term {
    if (a === b || (a.value !== undefined && b.value !== undefined)) return smt.eq(a, b);
    if (a.id < b.id) return this.equal(b, a);
    if (typeof b.value === "string") {
      this.#constants.set(exactly(b.value), b.value);
      return this.matches(a, exactly(b.value));
    }
    const atom = this.#context.variable(`${a.name ?? a.id} is ${b.name ?? b.id}`);
    this.#equations.set(atom, [a, b]);
    for (const side of [a, b]) this.#questionsAbout(side);
    return atom;
  }

  length(text: Term): Term {
    if (typeof text.value === "string") return smt.int(text.value.length);
    if (text.op === "str.++") return text.args.map((part) => this.length(part)).reduce(smt.add);
    const known = this.#questionsAbout(text);
    if (!known.length) {
      known.length = this.#context.variable(`length of ${text.name}`, smt.INT);
      const isEmpty = smt.eq(this.equal(text, smt.text("")), smt.eq(known.length, smt.int(0)));
      this.#context.assumptions.push(smt.ge(known.length, smt.int(0)), isEmpty);
    }
    return known.length;
  }

  /** Lemmas that need no model: a string that equals a constant passes exactly the tests that the constant passes. */
  plainLemmas(): Term[] {
    return [...this.#known.values()].flatMap(({ tests }) =>
      [...tests].flatMap(([language, atom]) => {
        const value = this.#constants.get(language);
        if (value === undefined) return [];
        return smt.implies(
          atom,
          smt.allOf([...tests].map(([other, test]) => (accepts(other, value) ? test : smt.not(test)))),
        );
      }),
    );
  }

  /** Returns lemmas that rule the model out. If there are none, `values` holds strings that agree with the model. */
  check(model: Model): { lemmas: Term[]; values: Map<Term, string> } {
    const lemmas: Term[] = [];
    const values = new Map<Term, string>();
    const equations = [...this.#equations];
    for (const start of this.#known.keys()) {
      if (values.has(start)) continue;
      const { group, links } = this.#equalStrings(start, model);
      const unequal = equations.filter(([atom, sides]) => !model(atom) && sides.some((side) => group.has(side)));
      for (const [atom, sides] of unequal)
        if (sides.every((side) => group.has(side))) lemmas.push(smt.implies(smt.allOf([...links]), atom));
      const mustDiffer = [...unequal.flatMap(([, sides]) => sides), ...(this.distinct.has(start) ? this.distinct : [])];
      const taken = mustDiffer.flatMap((other) => values.get(other) ?? []);
      const found = this.#example([...group], smt.allOf([...links]), taken, model);
      if (typeof found !== "string") lemmas.push(...found);
      for (const member of group) values.set(member, typeof found === "string" ? found : "");
    }
    for (const [atom, sides] of equations) {
      const index = sides.findIndex(({ op }) => op === "str.++");
      const joined = sides[index];
      if (!joined || !model(atom)) continue;
      values.set(sides[1 - index] as Term, joined.args.map((part) => part.value ?? values.get(part) ?? "").join(""));
    }
    return { lemmas, values };
  }

  /** The strings that the model makes equal to one, and the equations that link them. */
  #equalStrings(start: Term, model: Model): { group: Set<Term>; links: Set<Term> } {
    const group = new Set([start]);
    const links = new Set<Term>();
    for (const member of group) {
      for (const [atom, sides] of this.#equations) {
        if (!model(atom) || !sides.includes(member)) continue;
        links.add(atom);
        for (const side of sides) group.add(side);
      }
    }
    return { group, links };
  }

  /** A value for a group of equal strings, and not one that is `taken` if possible. If there is none, the lemmas that say why. */
  #example(group: Term[], linked: Term, taken: string[], model: Model): string | Term[] {
    const known = group.map((text) => this.#questionsAbout(text));
    const tests = known.flatMap(({ tests }) =>
      [...tests].map(([language, atom]) => ({
        language,
        holds: model(atom) === true,
        literal: model(atom) ? atom : smt.not(atom),
      })),
    );
    const language = languageOf(tests);
    const shortest = exampleOf(language);
    if (shortest === undefined) return this.#refutations(tests, linked);
    const given = smt.and(linked, ...tests.map(({ literal }) => literal));
    const [length, ...others] = known.flatMap(({ length }) => length ?? []);
    const differing = length && others.find((other) => model(other) !== model(length));
    if (differing) return [smt.implies(linked, smt.eq(length, differing))];
    const wanted = length && Number(model(length));
    const fresh = intersection(language, ...taken.map((text) => complement(exactly(text))));
    if (!length || wanted === undefined || wanted > MAX_EXAMPLE_LENGTH) return exampleOf(fresh) ?? shortest;
    if (wanted < shortest.length) return [smt.implies(given, smt.ge(length, smt.int(shortest.length)))];
    const longer = exampleOf(fresh, wanted) ?? exampleOf(language, wanted);
    return longer ?? [smt.implies(given, smt.not(smt.eq(length, smt.int(wanted))))];
  }

  /**
   * Shrinks the tests to a set that no string passes, and forbids that combination for every string that has those
   * tests.
   */
  #refutations(tests: Test[], linked: Term): Term[] {
    const core = tests.reduce((needed, test) => {
      const rest = needed.filter((other) => other !== test);
      return exampleOf(languageOf(rest)) === undefined ? rest : needed;
    }, tests);
    const elsewhere = [...this.#known.values()].flatMap(({ tests: atoms }) => {
      if (!core.every(({ language }) => atoms.has(language))) return [];
      const denials = core.map(({ language, holds }) => {
        const atom = atoms.get(language) as Term;
        return holds ? smt.not(atom) : atom;
      });
      return smt.anyOf(denials);
    });
    return [smt.not(smt.and(linked, ...core.map(({ literal }) => literal))), ...elsewhere];
  }
}
