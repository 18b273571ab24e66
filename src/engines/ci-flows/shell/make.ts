// Turns a Makefile and its goals into the shell script that `make` would run. Make pastes a variable's value into a
// recipe before the shell parses it, so each variable that it expands is a sink.

const REFERENCE = /\$\$|\$[({]([A-Za-z_][\w-]*)[)}]/g;
/** A reference to a variable, also as an argument of one of make's functions. */
const NAME = /(?<!\$)\$[({]([A-Za-z_][\w-]*)[:)}]/g;
const ASSIGNMENT = /^(?:(?:export|override)\s+)*([A-Za-z_][\w-]*)\s*(:{1,3}|[?+!])?=\s*(.*)$/;
const RULE = /^([^\s:=#][^:=]*)::?(?!=)([^;]*)(?:;(.*))?$/;
const MAX_EXPANSIONS = 8;
const MAX_RECIPE_LENGTH = 100_000;

export interface MakeRun {
  /** The recipes of the goals and of all that they depend on, as a shell script. */
  script: string;
  /** The variables of the environment that make itself expands. */
  expanded: string[];
  /** It includes other files, or has rules that are not spelled out, so more may run. */
  incomplete: boolean;
}

interface Rule {
  prerequisites: string[];
  recipe: string[];
}

export function runOfMake(makefile: string, goals: string[]): MakeRun {
  const variables = new Map<string, string>();
  /** Variables that the Makefile sets outright, so that the environment's value is not used. */
  const fixed = new Set<string>();
  const rules = new Map<string, Rule>();
  const immediate: string[] = [];
  let current: Rule[] = [];
  for (const line of makefile.replace(/\\\n\s*/g, " ").split("\n")) {
    const assignment = ASSIGNMENT.exec(line.trim());
    const rule = RULE.exec(line);
    if (line.startsWith("\t")) for (const { recipe } of current) recipe.push(line.replace(/^[\s@+-]+/, ""));
    else if (assignment) {
      const [, name = "", operator = "", value = ""] = assignment;
      if (!/[?+]/.test(operator) && !value.includes(name)) fixed.add(name);
      if (/[:!]/.test(operator)) immediate.push(value);
      variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value);
    } else if (rule) {
      const [, targets = "", prerequisites = "", command] = rule;
      current = wordsOf(targets).map((target) => rules.get(target) ?? { prerequisites: [], recipe: [] });
      for (const [index, target] of wordsOf(targets).entries()) rules.set(target, current[index] as Rule);
      for (const each of current) each.prerequisites.push(...wordsOf(prerequisites));
      for (const { recipe } of command ? current : []) recipe.push(command as string);
    } else if (!line.trimStart().startsWith("#")) immediate.push(line);
  }

  const first = wordsOf(
    variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((target) => !/^\.|%/.test(target)) ?? "",
  );
  const reached = new Set(goals.length > 0 ? goals : first);
  for (const target of reached) for (const needed of rules.get(target)?.prerequisites ?? []) reached.add(needed);
  const lines = [...reached].reverse().flatMap((target) => rules.get(target)?.recipe ?? []);
  const names = new Set([...lines, ...immediate].flatMap(namesIn));
  for (const name of names) for (const inner of namesIn(variables.get(name) ?? "")) names.add(inner);
  const loadsMore = /^\s*-?s?include\s|\$[({](shell|eval|call)\s/m.test(makefile);
  const isUnknownTarget = (target: string): boolean =>
    target.includes("$") || (goals.includes(target) && !rules.has(target));
  const hasPatternRule = [...rules.keys()].some((target) => /[%$]/.test(target));
  return {
    script: lines.map((line) => `( ${withValues(line, variables)}\n)`).join("\n"),
    expanded: [...names].filter((name) => !fixed.has(name)),
    incomplete: loadsMore || [...reached].some(isUnknownTarget) || hasPatternRule,
  };
}

const wordsOf = (text: string): string[] => text.replace(/#.*/, "").split(/\s+/).filter(Boolean);
const namesIn = (text: string): string[] =>
  [...text.replaceAll("$$", "").matchAll(NAME)].map(([, name]) => name as string);

/** The line as the shell gets it. `$$` is the shell's own `$`. */
function withValues(line: string, variables: Map<string, string>): string {
  let text = line;
  for (let round = 0; round < MAX_EXPANSIONS && text.length < MAX_RECIPE_LENGTH; round++)
    text = text.replace(REFERENCE, (whole, name?: string) =>
      name ? (variables.get(name) ?? name.toLowerCase()) : whole,
    );
  return text.replaceAll("$$", "$");
}
