// Where a habit holds: everywhere, or else in the largest folders whose places nearly all keep it. A folder inside
// that plainly goes another way, as `api/webhooks` does among routes that need a session, is left out.
import { globMatcher } from "../../base/text/glob.js";
import { either, GLOB_SPECIAL, isHabit, MIN_SUPPORT } from "./habit.js";
import { groupedBy } from "./survey.js";

/** A habit that needs more folders than this is a list of files, and no habit. */
const MAX_FOLDERS = 20;
const MAX_LEFT_OUT = 8;
const MIN_FILES = 2;
const MAX_FILES = 60;
/** Among many small folders, one keeps almost anything by chance. So together they need more places than the whole. */
const MIN_SUPPORT_IN_FOLDERS = 8;
/** With fewer places than this, those that break a habit are its exceptions, and not another way of doing things. */
const MIN_PLACES_LEFT_OUT = 4;

export interface Extent<Site> {
  /** Globs. */
  scope: string[];
  sites: Site[];
}

type Located = { file: string };

/** `folder` is `""` or ends in `/`. */
interface Folder<Site> {
  folder: string;
  sites: Site[];
}

function childrenOf<Site extends Located>({ folder, sites }: Folder<Site>): Folder<Site>[] {
  return groupedBy(sites, ({ file }) => /^[^/]+\//.exec(file.slice(folder.length))?.[0] ?? [])
    .filter(([child]) => !GLOB_SPECIAL.test(child))
    .map(([child, inside]) => ({ folder: folder + child, sites: inside }));
}

export function extentOf<Site extends Located>(all: Site[], keeps: (site: Site) => boolean): Extent<Site> | undefined {
  const keeping = new Set(all.filter(keeps));
  const keptIn = (sites: Site[]): number => sites.filter((site) => keeping.has(site)).length;
  const foreignIn = (parent: Folder<Site>): Folder<Site>[] =>
    childrenOf(parent)
      .filter(({ sites }) => sites.length >= MIN_PLACES_LEFT_OUT)
      .flatMap((child) => (keptIn(child.sites) <= child.sites.length / 4 ? child : foreignIn(child)));
  const search = (parent: Folder<Site>): (Folder<Site> & { leftOut: Folder<Site>[] })[] => {
    if (keptIn(parent.sites) < MIN_SUPPORT) return [];
    const leftOut = foreignIn(parent);
    const foreign = new Set(leftOut.flatMap(({ sites }) => sites));
    const sites = parent.sites.filter((site) => !foreign.has(site));
    const isMost = leftOut.length <= MAX_LEFT_OUT && sites.length > parent.sites.length / 2;
    return isMost && isHabit(keptIn(sites), sites.length)
      ? [{ ...parent, sites, leftOut }]
      : childrenOf(parent).flatMap(search);
  };
  const found = search({ folder: "", sites: all })
    .sort((a, b) => b.sites.length - a.sites.length)
    .slice(0, MAX_FOLDERS);
  const sites = found.flatMap((one) => one.sites);
  if (found[0]?.folder !== "" && keptIn(sites) < MIN_SUPPORT_IN_FOLDERS) return undefined;
  const excluded = globsOf(found.flatMap(({ leftOut }) => leftOut)).map((glob) => `!${glob}`);
  return { scope: [...globsOf(found), ...excluded], sites };
}

/**
 * The same, together with the single files elsewhere that keep the habit throughout. A guard that only some features
 * need has no folder of its own, but no one writes it by chance, and losing it is the usual way to open a hole.
 */
export function extentWithFilesOf<Site extends Located>(
  all: Site[],
  keeps: (site: Site) => boolean,
): Extent<Site> | undefined {
  const folders = extentOf(all, keeps);
  const isInFolders = globMatcher(folders?.scope.filter((glob) => !glob.startsWith("!")) ?? []);
  const files = groupedBy(all, ({ file }) => file)
    .filter(([file, sites]) => !isInFolders(file) && !GLOB_SPECIAL.test(file) && sites.every(keeps))
    .slice(0, MAX_FILES);
  const sites = [...(folders?.sites ?? []), ...files.flatMap(([, inside]) => inside)];
  if (files.length < MIN_FILES || sites.length < MIN_SUPPORT) return folders;
  const globs = groupedBy(files, ([file]) => file.replace(/[^/]*$/, "")).map(
    ([folder, siblings]) => folder + either(siblings.map(([file]) => file.slice(folder.length))),
  );
  return { scope: [...globs.sort(), ...(folders?.scope ?? [])], sites };
}

/** Folders that lie side by side share a glob. */
function globsOf(folders: Folder<unknown>[]): string[] {
  const parentOf = ({ folder }: Folder<unknown>): string => folder.replace(/[^/]*\/$/, "");
  return groupedBy(folders, parentOf)
    .map(([parent, siblings]) => {
      const names = siblings.map(({ folder }) => folder.slice(parent.length, -1));
      return names[0] === "" ? "**" : `${parent}${either(names)}/**`;
    })
    .sort();
}

/** Goes after the noun of a title: " in `api/admin`", or nothing for the whole project. */
export function whereIn({ scope }: Extent<unknown>): string {
  const [only = "", ...others] = scope;
  if (scope.some((glob) => !glob.endsWith("**"))) return " in these files";
  if (only === "**" && others.length > 0) return " outside the excluded folders";
  if (others.length > 0 || only.includes("{")) return " in these folders";
  return only === "**" ? "" : ` in \`${only.split("/").slice(-3, -1).join("/")}\``;
}
