// The strings in which a JavaScript regular expression finds a match, as one of the solver's regular languages.
// For example, `/^a+/` becomes "one or more `a`, and then anything". Contracts and workflows both use this.
//
// Look-around, back-references, word boundaries, inner anchors and the flags `m`, `u`, `v` and `y` are not translated.
// Rules translate the same parser's tree in `engines/regex`, because their matcher steps by code point and not by code unit.
// `index.ts` does not export this file, so that only those who need the parser load it.
import { type AST, RegExpParser, RegExpSyntaxError } from "@eslint-community/regexpp";
import { re } from "./strings.js";
import type { Term } from "./term.js";

const MAX_REPEAT = 300;
const MAX_SOURCE_LENGTH = 2_000;

class Untranslatable extends Error {}

/** Returns nothing for an expression that is not translated. */
export function languageOf({ source, flags }: { source: string; flags: string }): Term | undefined {
  if (/[muvy]/.test(flags) || source.length > MAX_SOURCE_LENGTH) return undefined;
  try {
    const { alternatives } = new RegExpParser().parsePattern(source);
    return re.union(...alternatives.map((alternative) => searchLanguage(alternative, flags.replace(/[gd]/g, ""))));
  } catch (error) {
    if (error instanceof Untranslatable || error instanceof RegExpSyntaxError) return undefined;
    throw error;
  }
}

/** A match may have any text before and after it, unless the alternative is anchored on that side. */
function searchLanguage({ elements }: AST.Alternative, flags: string): Term {
  const isAnchor = (node: AST.Element | undefined, kind: string): boolean =>
    node?.type === "Assertion" && node.kind === kind;
  const hasStart = isAnchor(elements[0], "start");
  const hasEnd = isAnchor(elements.at(-1), "end");
  const inner = elements.slice(hasStart ? 1 : 0, hasEnd ? -1 : undefined);
  return re.concat(
    ...(hasStart ? [] : [re.all()]),
    ...inner.map((element) => elementLanguage(element, flags)),
    ...(hasEnd ? [] : [re.all()]),
  );
}

function elementLanguage(node: AST.Element, flags: string): Term {
  switch (node.type) {
    case "Quantifier":
      return repeated(elementLanguage(node.element, flags), node.min, node.max);
    case "Group":
    case "CapturingGroup": {
      if (node.type === "Group" && node.modifiers) throw new Untranslatable();
      const sequenceOf = ({ elements }: AST.Alternative): Term =>
        re.concat(...elements.map((element) => elementLanguage(element, flags)));
      return re.union(...node.alternatives.map(sequenceOf));
    }
    case "Character":
      if (!flags.includes("i")) return re.literal(String.fromCharCode(node.value));
      return codeUnitsMatching(`\\u${node.value.toString(16).padStart(4, "0")}`, flags);
    case "CharacterClass":
    case "CharacterSet":
      return codeUnitsMatching(node.raw, flags);
    default:
      throw new Untranslatable();
  }
}

function repeated(item: Term, min: number, max: number): Term {
  if (min === 0 && max === 1) return re.optional(item);
  if (max === Infinity && min <= 1) return min === 0 ? re.star(item) : re.plus(item);
  if ((max === Infinity ? min : max) > MAX_REPEAT) throw new Untranslatable();
  return max === Infinity ? re.concat(re.repeat(item, min, min), re.star(item)) : re.repeat(item, min, max);
}

const knownClasses = new Map<string, Term>();

/** Asks Node's own matcher about every code unit, so that classes and case folding mean just what they do at run time. */
function codeUnitsMatching(source: string, flags: string): Term {
  const key = `${flags}/${source}`;
  const known = knownClasses.get(key);
  if (known) return known;
  const everyUnit = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).join("");
  const runs = [...everyUnit.matchAll(new RegExp(`(?:${source})+`, `g${flags}`))];
  const language = re.union(...runs.map(([run]) => re.range(run.charAt(0), run.charAt(run.length - 1))));
  knownClasses.set(key, language);
  return language;
}
