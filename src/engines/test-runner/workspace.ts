// A scratch copy with its dependencies, in which evidence runs.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { decodeText } from "../../base/text/decode.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Ending, runCommand } from "./command.js";
import { type Scratch, scratchFolder, writeTree } from "./copy.js";
import { folderAndParents, installedFolders, linkDependencies, packageFolders } from "./dependencies.js";
import { environmentFor } from "./environment.js";
import { extensionOf } from "./inputs.js";
import { readJsonReport } from "./json-report.js";
import { readJunit } from "./junit.js";
import type { Mirror } from "./mirror.js";
import { Overlay } from "./overlay.js";
import { type Run, UnreadableReport } from "./result.js";
import { readSarif } from "./sarif.js";
import type { Mask } from "./secrets.js";
import { findInstall, keepInstall } from "./setup.js";

export const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_REPORT_BYTES = 64 * 2 ** 20;
const NOT_FOUND = 127;

export type Progress = (text: string) => void;

export class Workspace {
  readonly state: Snapshot;
  /** The names of the evidence that has run here, in order. */
  readonly history: string[] = [];
  readonly #scratch: Scratch = scratchFolder();
  readonly #top = path.join(this.#scratch.folder, "tree");
  readonly #temporary = path.join(this.#scratch.folder, "tmp");
  readonly #mask: Mask;
  readonly #mirror: () => Mirror;
  #overlay: Overlay | undefined;

  constructor(state: Snapshot, mask: Mask, mirror: () => Mirror) {
    this.state = state;
    this.#mask = mask;
    this.#mirror = mirror;
  }

  write(): void {
    fs.mkdirSync(this.#temporary);
    writeTree(this.state.at(""), this.#top);
    fs.mkdirSync(path.join(this.#top, this.state.prefix), { recursive: true });
  }

  /**
   * Links the packages of `origin` into the copy, behind an overlay or a mirror, so that a command cannot change them.
   */
  link(origin: string | undefined): void {
    const folders = packageFolders(this.state);
    const installed = origin === undefined ? [] : installedFolders(origin, folders);
    let source = origin;
    if (origin !== undefined && installed.length > 0) {
      this.#overlay = Overlay.over(installed, path.join(this.#scratch.folder, "layers"));
      if (!this.#overlay) source = this.#mirror().of(origin, folders);
    }
    linkDependencies(this.state, source, this.#top);
  }

  /** Links what this `setup` left before, or runs it. Returns a broken run if it fails. */
  async install(evidence: Evidence, store: string, key: string, progress: Progress): Promise<Run | undefined> {
    const kept = findInstall(store, key);
    if (kept) return void this.link(kept);
    const since = fs.statSync(fs.mkdtempSync(path.join(this.#temporary, "start-"))).mtimeMs;
    const { exit, stopped, output } = await this.#command(evidence.setup ?? "", evidence, {}, (text) =>
      progress(`setup, ${text}`),
    );
    if (stopped || exit !== 0)
      return { exit, output, broken: `could not be set up: its \`setup\` ${stopped ?? `exited with ${exit}`}` };
    keepInstall(store, key, this.state, this.#top, since);
    return void this.link(undefined);
  }

  async run(evidence: Evidence, progress: Progress): Promise<Run> {
    // The report lies outside the tree, under a fresh name, so that no tracked file can be taken for it.
    const folder = fs.mkdtempSync(path.join(this.#scratch.folder, "report-"));
    const file = path.join(folder, `report.${extensionOf(evidence)}`);
    const probes = path.join(folder, "probes");
    // Without `npm_config_yes`, npx would download a runner that is not installed.
    const variables = { PROVISO_REPORT: file, PROVISO_PROBES: probes, npm_config_yes: "false" };
    const started = performance.now();
    const { exit, stopped, output } = await this.#command(evidence.run, evidence, variables, progress);
    this.history.push(evidence.name);
    const run: Run = { exit, output, seconds: (performance.now() - started) / 1000 };
    if (fs.existsSync(probes)) run.probes = [...new Set(fs.readFileSync(probes, "utf8").split("\n"))];
    if (stopped) return { ...run, broken: stopped };
    const found = fs.statSync(file, { throwIfNoEntry: false });
    if (exit === NOT_FOUND && !found) return { ...run, broken: "could not start: its command was not found" };
    if (!evidence.report) return run;
    if (!found?.isFile() || found.size === 0) return { ...run, broken: `exited with ${exit} and left no report` };
    try {
      if (found.size > MAX_REPORT_BYTES)
        throw new UnreadableReport(`is larger than the limit of ${MAX_REPORT_BYTES / 2 ** 20} MiB`);
      const text = this.#withoutCopyPath(decodeText(fs.readFileSync(file)));
      if (evidence.report === "junit") return { ...run, tests: readJunit(text) };
      const report = readJsonReport(text);
      return evidence.report === "json" ? { ...run, report } : { ...run, results: readSarif(report, this.#mask) };
    } catch (error) {
      if (!(error instanceof UnreadableReport)) throw error;
      return { ...run, broken: `exited with ${exit} and left a report that ${this.#mask(error.message)}` };
    }
  }

  remove(): void {
    this.#scratch.remove();
  }

  async #command(line: string, evidence: Evidence, variables: NodeJS.ProcessEnv, progress: Progress): Promise<Ending> {
    const folders = folderAndParents(this.state.prefix).map((folder) => path.join(this.#top, folder));
    const ending = await runCommand({
      line,
      cwd: folders[0] ?? this.#top,
      env: { ...environmentFor(evidence.env, folders, this.#temporary), ...variables },
      seconds: evidence.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      prefix: this.#overlay?.prefix(),
      mask: this.#mask,
      tick: (last) => progress(this.#withoutCopyPath(last).trim().slice(0, 60) || "running"),
    });
    return { ...ending, output: ending.output.map((text) => this.#withoutCopyPath(text)) };
  }

  /** Takes the copy's path out of a text. It differs from run to run, and means nothing to the user. */
  #withoutCopyPath(text: string): string {
    const root = path.join(this.#top, this.state.prefix, path.sep);
    return text
      .replaceAll(pathToFileURL(root).href, "")
      .replaceAll(`file://${root}`, "")
      .replaceAll(root, "")
      .replaceAll(root.slice(0, -1), ".")
      .replaceAll(this.#scratch.folder, "$SCRATCH");
  }
}
