// Finds the component tags and the free names in a Vue template, for Nuxt's automatic imports.
//
// `<RowCard v-for="row in rows" :title="format(row)" />` uses the tag `RowCard` and the values `rows` and `format`.
import type { FoundUse } from "./names.js";

const NOT_TEMPLATE = /<!--[\s\S]*?-->|<style[\s>][\s\S]*?<\/style>/g;
/** A tag, an interpolation, or a directive with its value. */
const PART = /<([A-Za-z][\w-]*)|\{\{([\s\S]*?)\}\}|(?<=[\s(])((?:v-|[:@#])[^\s=<>"']*)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
/** A string, which is skipped, or a name that is neither a member nor an object's key. */
const WORD = /'[^']*'|"[^"]*"|(?<![\w$]|[^.]\.)(?!(?<=[{,]\s*)[\w$]+\s*:)([A-Za-z_$][\w$]*)/g;
const PUG = /<template[^>]*\slang=["']?(?:pug|jade)/;
/** In Pug a tag is the first word of its line. Its directives and interpolations are written as in HTML. */
const PUG_TAG = /(?<=^[ \t]*|: )[A-Za-z][\w-]*/gm;
/** `defineProps({ … })`, `defineProps<{ … }>` or `interface Props { … }`. */
const PROPS_DECLARATION = /(?:defineProps\s*[<(]|\b(?:interface|type) \w*Props\b)[\s\S]*?(?:\}>|[}\]]\)|\n\})/g;
/** The `title` of `title?: string` and of `["title"]`. */
const PROP_NAME = /[\w$]+(?=\??\s*:|["']\s*[,\]])/g;
/** The `RowCard` of `resolveComponent("RowCard")` and of `is="RowCard"`. */
const DYNAMIC_TAG = /(?<=resolveComponent\(\s*["'`]|\sis=["'](?:vue:)?)[\w-]+/g;
/** The elements of HTML and SVG that a component might be named after. Vue takes them for elements in lower case. */
const ELEMENTS = new Set(
  `a address article aside audio button canvas caption circle code col data details dialog div ellipse embed fieldset figure
  filter footer form header iframe image img input label legend line link main map mark marker mask menu meta meter nav object
  option output p path pattern picture polygon pre progress rect search section select slot source span stop style summary svg
  switch symbol table template text textarea time title track use video view`.split(/\s+/),
);

export function isComponentTag(tag: string): boolean {
  return !ELEMENTS.has(tag);
}

export function templateUses(text: string, scripts: { start: number; end: number }[]): FoundUse[] {
  const blank = (part: string): string => " ".repeat(part.length);
  let markup = text;
  for (const { start, end } of scripts)
    markup = markup.slice(0, start) + blank(markup.slice(start, end)) + markup.slice(end);
  const uses: FoundUse[] = [];
  const locals = new Set(scripts.flatMap(({ start, end }) => propsIn(text.slice(start, end))));
  markup = markup.replace(NOT_TEMPLATE, blank);
  const pugTags = PUG.test(markup) ? markup.matchAll(PUG_TAG) : [];
  for (const { 0: name, index } of [...pugTags, ...markup.matchAll(DYNAMIC_TAG)]) {
    if (isComponentTag(name)) uses.push({ name, as: "tag", start: index, end: index + name.length });
  }
  for (const match of markup.matchAll(PART)) {
    const { 0: whole, 1: tag, 2: interpolated, 3: directive = "", 4: doubleQuoted, 5: singleQuoted, index } = match;
    if (tag !== undefined) {
      if (isComponentTag(tag)) uses.push({ name: tag, as: "tag", start: index + 1, end: index + whole.length });
      continue;
    }
    const code = interpolated ?? doubleQuoted ?? singleQuoted ?? "";
    const offset = index + whole.lastIndexOf(code);
    const declarationsEnd = endOfDeclarations(directive, code);
    for (const { 1: name, index: at } of withoutTemplateText(code).matchAll(WORD)) {
      if (name === undefined) continue;
      if (at < declarationsEnd) locals.add(name);
      else uses.push({ name, as: "value", start: offset + at, end: offset + at + name.length });
    }
  }
  return uses.filter(({ name, as }) => as === "tag" || !locals.has(name));
}

/** A slot's value declares names, and so does what stands before the `in` of a `v-for`. */
function endOfDeclarations(directive: string, code: string): number {
  if (/^(?:#|v-slot)/.test(directive)) return code.length;
  return directive === "v-for" ? code.search(/\s(?:in|of)\s/) : 0;
}

/** Blanks the text of template literals, and keeps their expressions. */
function withoutTemplateText(code: string): string {
  return code.replace(/`[^`]*`/g, (literal) =>
    literal.replace(/\$\{([^}]*)\}|./gs, (part, inner) => (inner ? `  ${inner} ` : " ".repeat(part.length))),
  );
}

/** A template sees the component's props without any declaration of a variable. */
function propsIn(script: string): string[] {
  const declarations = script.match(PROPS_DECLARATION) ?? [];
  return declarations.flatMap((declaration) => declaration.match(PROP_NAME) ?? []);
}
