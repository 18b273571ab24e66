// What the commit hooks cost on a repository's history.
//
// Each commit is staged on its parent, with a spec added to both. The cache is kept from one commit to the next, as a
// developer's is, and the first commit starts with none.
import fs from "node:fs";
import path from "node:path";
import { type Cost, coldContract, costOf, median, show, Workbench } from "./measure.js";

/** One commit in so many is also judged with no budget and no cache, if the hooks deferred nothing of it. */
const RECHECK_EVERY = 10;
const MAX_MEGABYTES = 1500;

export interface Measured {
  commit: string;
  /** Of the slower of `pre-commit` and `commit-msg`. */
  seconds: number;
  megabytes: number;
  verdict: string;
  deferred: number;
  isRechecked: boolean;
  /** A cold contract, which is measured now and then along the way. */
  unit?: number;
}

const decidedIn = ({ report }: Cost): string =>
  String(report.obligations.map(({ id, status }) => `${id} ${status}`).sort());

export class History {
  readonly #repo = new Workbench();
  readonly #source: string;
  readonly #measureUnit = coldContract();

  constructor(source: string, spec: string) {
    this.#source = path.resolve(source);
    const objects = path.join(this.#inSource("rev-parse", "--path-format=absolute", "--git-common-dir"), "objects");
    this.#repo.write({ ".git/objects/info/alternates": `${objects}\n` });
    fs.cpSync(spec, path.join(this.#repo.dir, "spec"), { recursive: true });
  }

  /** Holds the cache, and the trees that it speaks of. */
  get gitDir(): string {
    return path.join(this.#repo.dir, ".git");
  }

  /** The last first-parent commits whose subjects match, oldest first. */
  commits(count: number, subject = ""): string[] {
    return this.#inSource("log", "--first-parent", "--format=%H %s")
      .split("\n")
      .filter((line) => new RegExp(subject).test(line.replace(/^\S+ /, "")))
      .slice(0, count)
      .map((line) => line.replace(/ .*/, ""))
      .reverse();
  }

  measure(commit: string, position: number): Measured {
    const repo = this.#repo;
    this.#stage(`${commit}^`);
    repo.git("update-ref", "HEAD", repo.git("commit-tree", repo.git("write-tree", "--missing-ok"), "-m", "parent"));
    this.#stage(commit);
    const message = this.#inSource("log", "-1", "--format=%s", commit);
    repo.write({ ".git/COMMIT_EDITMSG": message });
    const before = costOf(["hook", "pre-commit"], repo.dir);
    const after = costOf(["hook", "commit-msg", ".git/COMMIT_EDITMSG"], repo.dir);
    const { verdict, obligations } = after.report;
    const deferred = obligations.filter(({ overBudget }) => overBudget).length;
    const times = `${before.seconds.toFixed(1)} s + ${after.seconds.toFixed(1)} s`;
    console.log(
      `  ${commit.slice(0, 10)} ${times}, ${verdict}, ${obligations.length} obligations, ${deferred} deferred`,
    );

    const isSampled = position % RECHECK_EVERY === 0;
    const isRechecked = isSampled && deferred === 0;
    const whole = isRechecked ? costOf(["check", "--staged", "--no-cache", "--message", message], repo.dir) : after;
    if (decidedIn(whole) !== decidedIn(after)) throw new Error(`the hook and \`check\` disagree on ${commit}`);
    return {
      commit,
      seconds: Math.max(before.seconds, after.seconds),
      megabytes: Math.max(before.megabytes, after.megabytes),
      verdict,
      deferred,
      isRechecked,
      unit: isSampled ? this.#measureUnit() : undefined,
    };
  }

  summarise(all: Measured[]): void {
    const unit = median([...all.flatMap((each) => each.unit ?? []), this.#measureUnit(), this.#measureUnit()]);
    const count = (holds: (each: Measured) => boolean): number => all.filter(holds).length;
    const counts = [
      `${all.length} commits`,
      `${count(({ verdict }) => verdict === "blocked")} blocked`,
      `${count(({ deferred }) => deferred > 0)} with something deferred`,
      `${count(({ isRechecked }) => isRechecked)} rechecked`,
    ];
    console.log(`  ${counts.join(", ")}; one cold contract takes ${unit.toFixed(2)} s of CPU time`);
    const ratios = all.map(({ seconds }) => seconds / unit);
    show("the slowest hook, in cold contracts", Math.max(...ratios), { atMost: 10 });
    show("the median of each commit's slower hook", median(ratios), { atMost: 2 });
    show("peak megabytes", Math.max(...all.map(({ megabytes }) => megabytes)), { atMost: MAX_MEGABYTES });
  }

  #inSource(...args: string[]): string {
    return this.#repo.git("-C", this.#source, ...args);
  }

  #stage(commit: string): void {
    this.#repo.git("read-tree", commit);
    this.#repo.git("add", "--force", "spec");
  }
}
