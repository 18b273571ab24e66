// Links installed packages into a scratch copy. Each `node_modules` there is a real folder of links, so that the
// caches which tools keep in it stay in the copy, and so that workspace packages can point at the judged code.
import fs from "node:fs";
import path from "node:path";
import { decodeText } from "../../base/text/decode.js";
import { Files, UnreadableSettings } from "../../code/resolve/files.js";
import { Workspaces } from "../../code/resolve/workspaces.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { isInside } from "./copy.js";

export const CACHES: RegExp = /^\.(?:cache|tmp|temp|vite.*)$/;
const PNPM_STORE = ".pnpm";
/** Package managers rewrite one of these at every install. */
const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];

/** The folders, from the repository's top, that may have a `node_modules`: the root's chain and every package's. */
export function packageFolders(state: Snapshot): string[] {
  const manifests = state.at("").match(["**/package.json", "!**/node_modules/**"]);
  return [
    ...new Set([...folderAndParents(state.prefix), ...manifests.map((file) => file.slice(0, -"package.json".length))]),
  ];
}

/** A folder and those above it. For `a/b/` these are `a/b/`, `a/` and `""`. */
export function folderAndParents(prefix: string): string[] {
  return prefix === "" ? [""] : [prefix, ...folderAndParents(prefix.replace(/[^/]+\/$/, ""))];
}

/** Changes when packages are installed or removed. */
export function installedState(origin: string, folders: string[]): unknown {
  return folders.flatMap((folder) => {
    const modules = path.join(origin, folder, "node_modules");
    const names = namesIn(modules);
    const times = INSTALL_RECORDS.filter((name) => names.includes(name)).map(
      (name) => fs.statSync(path.join(modules, name)).mtimeMs,
    );
    return names.length === 0 ? [] : [[folder, names, times]];
  });
}

/** The real `node_modules` folders behind an origin, each once. */
export function installedFolders(origin: string, folders: string[]): string[] {
  const present = folders.map((folder) => path.join(origin, folder, "node_modules")).filter(fs.existsSync);
  return [...new Set(present.map((modules) => fs.realpathSync(modules)))];
}

/**
 * Links packages into the copy at `top`. They come from `origin`, which is the work tree or what a `setup` installed.
 */
export function linkDependencies(state: Snapshot, origin: string | undefined, top: string): void {
  const members = workspaceLinks(state);
  for (const [link, folder] of members) linkOrCopy(path.join(top, link), path.join(top, folder), top);
  if (origin === undefined) return;
  const whole = state.at("");
  for (const folder of packageFolders(state)) {
    const modules = path.join(origin, folder, "node_modules");
    if (members.length > 0) linkPnpmStore(path.join(modules, PNPM_STORE), origin, top);
    const wanted = packagesIn(modules).filter((name) => !whole.entry(`${folder}node_modules/${name}`));
    const targets = new Map(wanted.map((name) => [name, targetOf(path.join(modules, name), origin, top)]));
    const own = wanted.filter((name) => !name.startsWith(".") && isJudgedCode(targets.get(name) ?? "", top));
    const copied = dependantsOf(own, modules, wanted);
    for (const [name, target] of targets) {
      const link = path.join(top, folder, "node_modules", name);
      linkOrCopy(link, target, top, copied.has(name) && !fs.lstatSync(path.join(modules, name)).isSymbolicLink());
    }
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).filter((name) => !CACHES.test(name));
  } catch {
    return [];
  }
}

/** The packages and programs of a `node_modules`, by their paths in it. */
function packagesIn(modules: string): string[] {
  return namesIn(modules).flatMap((name) =>
    name.startsWith("@") || name === ".bin" ? namesIn(path.join(modules, name)).map((own) => `${name}/${own}`) : name,
  );
}

/** Whether a link's target is judged code, and not an installed package. */
function isJudgedCode(target: string, top: string): boolean {
  return isInside(top, target) && !path.relative(top, target).split(path.sep).includes("node_modules");
}

/**
 * pnpm keeps each package in an entry of its store, beside links to what it needs. An entry that leads to a workspace
 * package, directly or not, is copied, so that its links lead into the copy. The others stay links.
 */
function linkPnpmStore(store: string, origin: string, top: string): void {
  const inCopy = (file: string): string => path.join(top, path.relative(origin, file));
  const entries = namesIn(store).map((name) => {
    const folder = path.join(store, name);
    // The entry `node_modules` holds the hoisted links.
    const modules = name === "node_modules" ? folder : path.join(folder, "node_modules");
    const files = packagesIn(modules).map((own) => path.join(modules, own));
    return { name, folder, targets: new Map(files.map((file) => [file, targetOf(file, origin, top)])) };
  });
  const copied = new Set<string>();
  const leadsToJudgedCode = (target: string): boolean =>
    isJudgedCode(target, top) || copied.has(path.relative(inCopy(store), target).split(path.sep)[0] ?? "");
  for (let size = -1; size < copied.size; ) {
    size = copied.size;
    for (const { name, targets } of entries) if ([...targets.values()].some(leadsToJudgedCode)) copied.add(name);
  }
  if (copied.size === 0) return;
  for (const { name, folder, targets } of entries) {
    if (!copied.has(name)) linkOrCopy(inCopy(folder), folder, top);
    else for (const [file, target] of targets) linkOrCopy(inCopy(file), target, top, target === file);
  }
}

/** An installed link that leads back into the repository is made to lead into the copy. */
function targetOf(installed: string, origin: string, top: string): string {
  if (!fs.lstatSync(installed).isSymbolicLink()) return installed;
  const target = path.resolve(path.dirname(installed), fs.readlinkSync(installed));
  return isInside(origin, target) ? path.join(top, path.relative(origin, target)) : installed;
}

/**
 * The installed packages that depend on a workspace package. They are copied, because Node resolves from a link's
 * target, and a linked one would import the work tree's code instead of the judged code.
 */
function dependantsOf(own: string[], modules: string, installed: string[]): Set<string> {
  const found = new Set<string>();
  if (own.length === 0) return found;
  const others = installed.filter((name) => !name.startsWith(".") && !own.includes(name));
  const needs = new Map(others.map((name) => [name, dependenciesOf(path.join(modules, name, "package.json"))]));
  for (let wave = own; wave.length > 0; ) {
    const reached = wave;
    wave = others.filter((name) => !found.has(name) && needs.get(name)?.some((needed) => reached.includes(needed)));
    for (const name of wave) found.add(name);
  }
  return found;
}

function dependenciesOf(manifest: string): string[] {
  try {
    const { dependencies, peerDependencies } = JSON.parse(decodeText(fs.readFileSync(manifest)));
    return Object.keys({ ...dependencies, ...peerDependencies });
  } catch {
    return [];
  }
}

/** The judged tree's own packages, installed or not: the change may add or move one. */
function workspaceLinks(state: Snapshot): [link: string, folder: string][] {
  const workspaces = new Workspaces(new Files(state));
  return folderAndParents(state.prefix).flatMap((root) => {
    try {
      return [...workspaces.membersOf(root.slice(0, -1)).folders]
        .filter(([name]) => /^(?:@[\w.~-]+\/)?[\w~-][\w.~-]*$/.test(name))
        .map(([name, folder]): [string, string] => [`${root}node_modules/${name}`, folder]);
    } catch (error) {
      // The command will say what is wrong with the manifest.
      if (error instanceof UnreadableSettings) return [];
      throw error;
    }
  });
}

/** Makes a link or a copy, unless something is there already. It never writes through a link, which could lead out. */
function linkOrCopy(link: string, target: string, top: string, asCopy = false): void {
  const statOf = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });
  let folder = top;
  for (const name of path.relative(top, path.dirname(link)).split(path.sep)) {
    folder = path.join(folder, name);
    const found = statOf(folder);
    if (!found) fs.mkdirSync(folder);
    else if (!found.isDirectory()) return;
  }
  if (statOf(link)) return;
  const windowsFile = process.platform === "win32" && statOf(target)?.isFile();
  if (asCopy || windowsFile) fs.cpSync(target, link, { recursive: true, verbatimSymlinks: true });
  else fs.symlinkSync(target, link, "junction");
}
