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
  /** For each Boolean that says that two strings are equal, those two strings. */
  readonly #equations = new Map<Term, [Term, Term]>();
  /** Strings that should differ from each other in a witness where possible, such as the paths of files. */
  readonly distinct: Set<Term> = new Set();
  /** For each language of exactly one string, that string. */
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
    const languageName = this.#context.key("language", `${language.id}`);
    const atom = this.#context.variable(`${text.name ?? text.id} in ${languageName}`);
    this.#questionsAbout(text).tests.set(language, atom);
    return atom;
  }

  equal(a: Term, b: Term): Term {
    if (a === b || (a.value !== undefined && b.value !== undefined)) return smt.eq(a, b);
    // One order for both `a === b` and `b === a`, so that they share a variable.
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
    const lemmas: Term[] = [];
    for (const { tests } of this.#known.values()) {
      for (const [language, equalsConstant] of tests) {
        const constant = this.#constants.get(language);
        if (constant === undefined) continue;
        const outcomes = [...tests].map(([other, test]) => (accepts(other, constant) ? test : smt.not(test)));
        lemmas.push(smt.implies(equalsConstant, smt.allOf(outcomes)));
      }
    }
    return lemmas;
  }

  /** Returns lemmas that rule the model out. If there are none, `values` holds strings that agree with the model. */
  check(model: Model): { lemmas: Term[]; values: Map<Term, string> } {
    const lemmas: Term[] = [];
    const values = new Map<Term, string>();
    const falseEquations = [...this.#equations].filter(([atom]) => !model(atom));
    for (const start of this.#known.keys()) {
      if (values.has(start)) continue;
      const { group, links } = this.#equalStrings(start, model);
      const isInGroup = (text: Term): boolean => group.has(text);
      const linked = smt.allOf([...links]);
      const unequal = falseEquations.filter(([, sides]) => sides.some(isInGroup));
      // Equality is transitive, so two members of the group cannot differ.
      for (const [atom, sides] of unequal) if (sides.every(isInGroup)) lemmas.push(smt.implies(linked, atom));

      const mustDiffer = unequal.flatMap(([, sides]) => sides);
      if (this.distinct.has(start)) mustDiffer.push(...this.distinct);
      const taken = mustDiffer.flatMap((other) => values.get(other) ?? []);
      const found = this.#example([...group], linked, taken, model);
      if (typeof found !== "string") lemmas.push(...found);
      for (const member of group) values.set(member, typeof found === "string" ? found : "");
    }
    this.#fillConcatenations(values, model);
    return { lemmas, values };
  }

  /** A string that the model makes equal to a concatenation takes its value from the parts. */
  #fillConcatenations(values: Map<Term, string>, model: Model): void {
    for (const [atom, [left, right]] of this.#equations) {
      const concatenation = [left, right].find(({ op }) => op === "str.++");
      if (!concatenation || !model(atom)) continue;
      const parts = concatenation.args.map((part) => part.value ?? values.get(part) ?? "");
      values.set(concatenation === left ? right : left, parts.join(""));
    }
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
    const premise = smt.and(linked, ...tests.map(({ literal }) => literal));

    // Equal strings have one length.
    const [length, ...otherLengths] = known.flatMap(({ length }) => length ?? []);
    const differing = length && otherLengths.find((other) => model(other) !== model(length));
    if (differing) return [smt.implies(linked, smt.eq(length, differing))];

    const untaken = intersection(language, ...taken.map((text) => complement(exactly(text))));
    const ofAnyLength = (): string => exampleOf(untaken) ?? shortest;
    if (!length) return ofAnyLength();
    const wanted = Number(model(length));
    if (wanted > MAX_EXAMPLE_LENGTH) return ofAnyLength();
    if (wanted < shortest.length) return [smt.implies(premise, smt.ge(length, smt.int(shortest.length)))];
    const ofWantedLength = exampleOf(untaken, wanted) ?? exampleOf(language, wanted);
    return ofWantedLength ?? [smt.implies(premise, smt.not(smt.eq(length, smt.int(wanted))))];
  }

  /**
   * Shrinks the tests to a set that no string passes, and forbids that combination for every string that has those
   * tests.
   */
  #refutations(tests: Test[], linked: Term): Term[] {
    let core = tests;
    for (const test of tests) {
      const rest = core.filter((other) => other !== test);
      const isStillImpossible = exampleOf(languageOf(rest)) === undefined;
      if (isStillImpossible) core = rest;
    }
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
