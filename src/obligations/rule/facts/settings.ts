// The fields of a changed file that are about settings: `settings`, `calledBy` and `overrides`.
import path from "node:path";
import { once } from "../../../base/once.js";
import { globMatcher } from "../../../base/text/glob.js";
import { type Settings, type SettingsReader, settingsReader } from "../../../code/settings/flatten.js";
import { foldersAbove, ScriptCalls, scriptsIn } from "../../../code/settings/scripts.js";
import type { ChangedFile } from "../../../repo/change.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { aboutFile, type DiffJob, described, type Fields } from "./item.js";

/** The files in which another tool's settings may stand under a key. */
const HOSTS = ["package.json", "vite.config.ts"];

export class SettingsFacts {
  private readonly readers = new Map<string, SettingsReader | undefined>();
  private readonly calls: ScriptCalls;

  constructor(private readonly job: DiffJob) {
    this.calls = new ScriptCalls(job.diff.base);
  }

  /** Loads the parsers that the change's files need, since a rule reads its facts without waiting. */
  async load(fields: Fields): Promise<this> {
    const { files } = this.job.diff.change;
    const edited = fields.has("settings") ? files.flatMap(({ path, oldPath }) => [path, oldPath]) : [];
    const addsSettings = files.some(({ path, status }) => status !== "modified" && /rc\b|\.config\./.test(path));
    for (const file of [...edited, ...(addsSettings && fields.has("overrides") ? HOSTS : [])])
      if (!this.readers.has(formatOf(file))) this.readers.set(formatOf(file), await settingsReader(file));
    return this;
  }

  /** The fields of a changed file. They are costly, so a rule that lists all of a file's properties does not get them. */
  fieldsOf(file: ChangedFile): PropertyDescriptorMap {
    return {
      settings: { get: once(() => this.settingsOf(file)) },
      calledBy: { get: once(() => this.callersOf(file)) },
      overrides: { value: (settings: string[], files: string) => this.overrides(file, settings, files) },
    };
  }

  private read(state: Snapshot, file: string): Settings {
    return this.readers.get(formatOf(file))?.(state.text(file) ?? "") ?? new Map();
  }

  private settingsOf(file: ChangedFile): object[] {
    const before = this.read(this.job.diff.base, file.oldPath);
    const after = this.read(this.job.head, file.path);
    return [...new Set([...before.keys(), ...after.keys()])].map((key) => {
      const setting = { key, before: before.get(key) ?? null, after: after.get(key) ?? null };
      return described(setting, () => ({ ...aboutFile(file.path), name: key, words: `\`${key}\`` }));
    });
  }

  private callersOf({ path: file, oldPath, status }: ChangedFile): string[] {
    if (status === "added") return [];
    if (path.posix.basename(oldPath) !== "package.json")
      return this.calls.toFile(oldPath).map((chain) => chain.join(" > "));
    const now = scriptsIn(this.job.head, file);
    const edited = [...scriptsIn(this.job.diff.base, oldPath)].filter(([name, command]) => now.get(name) !== command);
    return edited.flatMap(([name]) => this.calls.toScript(oldPath, name)).map((chain) => chain.join(" > "));
  }

  /** Settings that lie further up are only overridden if they governed some of this folder's files. */
  private overrides({ path: file, status }: ChangedFile, settings: string[], governed: string): boolean {
    if (status !== "added" && status !== "renamed") return false;
    const { base, change } = this.job.diff;
    const [folder = ".", ...above] = foldersAbove(file);
    const isGoverned = globMatcher([governed]);
    const moved = change.files.filter((other) => other.status === "renamed" && other.path !== file);
    const oldFiles = [...base.paths(folder === "." ? "" : folder), ...moved.map((other) => other.path)];
    // A folder such as `.github` holds settings for the one above it.
    const takesFiles =
      path.posix.basename(folder).startsWith(".") ||
      oldFiles.some((old) => old.startsWith(`${folder}/`) && isGoverned(old));
    return [folder, ...(takesFiles ? above : [])].some((place) =>
      settings.some((name) => this.hasSettings(place, name)),
    );
  }

  /** `name` is a glob, or a glob and a key, as in `package.json#jest`. */
  private hasSettings(folder: string, name: string): boolean {
    const { base } = this.job.diff;
    const [glob = "", key] = name.split("#");
    const inFolder = folder === "." ? base : base.at(`${base.prefix}${folder}/`);
    const hasKey = (file: string): boolean =>
      key === undefined || [...this.read(inFolder, file).keys()].some((own) => `${own}.`.startsWith(`${key}.`));
    return inFolder.match([glob]).some(hasKey);
  }
}

/** Files of one format share a reader. */
function formatOf(file: string): string {
  return /\.config\.[cm]?[jt]s$/.test(file) ? "config" : (/([.-]lock)?\.\w+$/.exec(file)?.[0] ?? "");
}
