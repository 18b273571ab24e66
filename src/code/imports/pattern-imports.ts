// Resolves an import whose specifier is a pattern to the files that match it.
//
// `import.meta.glob(["./jobs/*.ts", "!./jobs/draft.ts"])` leads to each job but the draft. A glob is split into its fixed
// folder, `./jobs/`, which is resolved as any specifier is, and the rest, `*.ts`, which is matched in that folder.
import { ProvisoError } from "../../base/findings/finding.js";
import { globMatcher } from "../../base/text/glob.js";
import type { TemplateImport } from "../resolve/bundled.js";
import type { Target } from "../resolve/lookup.js";
import { globsOfTemplate, PLACEHOLDER, splitGlob, VARIABLE, widenedGlob } from "../resolve/patterns.js";
import type { Resolution, Resolver } from "../resolve/resolver.js";

interface SplitGlob {
  folder: string;
  rest: string;
}

/** Returns nothing if the pattern does not bound what may be loaded. A pattern that matches no file has no targets. */
export function resolvePattern(
  resolver: Resolver,
  importer: string,
  { patterns, isRequire }: { patterns: string[]; isRequire: boolean },
  stems: Set<string>,
): Resolution | undefined {
  try {
    const [template = ""] = patterns;
    const globs = template.includes(VARIABLE)
      ? templateGlobs(resolver, { importer, template, isRequire }, stems)
      : usableGlobs(patterns);
    return globs && resolveGlobs(resolver, importer, globs, stems);
  } catch (error) {
    if (error instanceof ProvisoError && error.diagnostic.code === "glob-too-large") return undefined;
    throw error;
  }
}

function resolveGlobs(
  resolver: Resolver,
  importer: string,
  globs: string[],
  stems: Set<string>,
): Resolution | undefined {
  const resolve = ({ folder, rest }: SplitGlob): Resolution => {
    const resolution = resolver.resolve(importer, folder + PLACEHOLDER, "dynamic", rest);
    for (const stem of resolution.stems) stems.add(stem);
    return resolution;
  };
  const included = globs.filter((glob) => !isExclusion(glob)).flatMap((glob) => splitGlob(glob));
  if (included.some(isUnbounded)) return undefined;
  const resolutions = included.map(resolve);
  // A workspace package's `exports` may lead to files that lie elsewhere than the pattern says.
  if (resolutions.some(({ workspace, targets }) => workspace !== undefined && targets.length === 0)) return undefined;
  const failed = resolutions.find(({ problem }) => problem !== undefined);
  if (failed) return failed;

  const exclusions = globs.filter(isExclusion).flatMap((glob) => splitGlob(glob.slice(1)));
  const withoutFolder = exclusions.filter(({ folder }) => folder === "");
  const withFolder = exclusions.filter(({ folder }) => folder !== "");
  const isExcludedAnywhere = globMatcher(withoutFolder.map(({ rest }) => rest));
  const excluded = withFolder.flatMap((exclusion) => resolve(exclusion).targets);
  const skipped = new Set([importer, ...excluded.map(({ name }) => name)]);
  const targets: Target[] = [];
  for (const { kind, name } of resolutions.flatMap((resolution) => resolution.targets)) {
    if (skipped.has(name) || isExcludedAnywhere(name)) continue;
    skipped.add(name);
    targets.push({ kind, name: kind === "package" ? name.replace(`/${PLACEHOLDER}`, "") : name });
  }
  return { ...resolutions[0], targets, stems };
}

const isExclusion = (glob: string): boolean => glob.startsWith("!");

/** Whether a glob has no fixed folder, or climbs out of it with `../`. */
const isUnbounded = ({ folder, rest }: SplitGlob): boolean => folder === "" || /(?:^|\/)\.\.\//.test(rest);

function templateGlobs(resolver: Resolver, site: TemplateImport, stems: Set<string>): string[] | undefined {
  const reach = resolver.variableReach(site, stems);
  return reach && globsOfTemplate(site.template, reach);
}

/** To widen an exclusion would hide files, so one that cannot be read exactly is dropped. */
function usableGlobs(patterns: string[]): string[] {
  return patterns.filter((glob) => !isExclusion(glob) || widenedGlob(glob) === glob).map(widenedGlob);
}
