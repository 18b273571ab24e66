// Proviso beside its peers on a monorepo of `packages/*/src/{common,browser,node}`, as eclipse-theia/theia is.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { type Bench, BIN, median, node, race, show, type Usage, usageOf, Workbench } from "./measure.js";
import { COLD, checkEdit, editor, forget, STAGED } from "./scale/edits.js";
import { CODE_RULES, generated, largeSpec, RULES } from "./scale/generate.js";
import {
  cruiserViolations,
  dependencyCruiser,
  installPeers,
  peerSettings,
  revDep,
  type Violations,
} from "./scale/peers.js";

const seconds = (...times: number[]): string => times.map((time) => `${(time / 1000).toFixed(2)} s`).join(" and ");

/** In milliseconds, as the times of a race are. */
const cpuTimeOf = (runs: Usage[]): number => median(runs.map((run) => run.seconds)) * 1000;

function copyOf(source: string): Workbench {
  const repo = new Workbench();
  const ask = (...args: string[]): string =>
    execFileSync("git", ["rev-parse", ...args], { cwd: source, encoding: "utf8" }).trim();
  fs.writeFileSync(
    path.join(repo.dir, ".git/objects/info/alternates"),
    ask("--path-format=absolute", "--git-path", "objects"),
  );
  repo.git("reset", "-q", "--hard", ask("HEAD"));
  if (repo.git("ls-files", "packages/*/src/browser/*") === "")
    throw new Error(`the rules of this benchmark need packages/*/src/{common,browser,node}, which ${source} lacks`);
  return repo;
}

function provisoViolations(output: string): Violations {
  const found: Violations = { layering: new Set(), cycles: new Set() };
  for (const { id } of JSON.parse(output).obligations) {
    const [, from, clause, to] = /^import:(.*?):\w+:(uses:sided|types:sided|acyclic):(.*)/.exec(id) ?? [];
    if (clause) found[clause === "acyclic" ? "cycles" : "layering"].add(`${from} → ${to}`);
  }
  return found;
}

const without = (some: Set<string>, others: Set<string>): string[] => [...some].filter((edge) => !others.has(edge));

function compare(ours: Violations, cruiser: Violations, native: Violations): void {
  for (const rule of ["layering", "cycles"] as const) {
    const disputed = [
      ...without(ours[rule], cruiser[rule]),
      ...without(cruiser[rule], ours[rule]),
      ...without(native[rule], ours[rule]),
    ];
    const counts = `Proviso finds ${ours[rule].size}, dependency-cruiser ${cruiser[rule].size}, rev-dep ${native[rule].size}`;
    const label = `${rule}: imports that differ from dependency-cruiser's, or that rev-dep adds`;
    show(label, disputed.length, { atMost: 0 }, [counts, ...disputed.slice(0, 3)].join("; "));
  }
}

const bench: Bench = async ({ repo: source }) => {
  installPeers();
  const repo = source ? copyOf(source) : generated(3000, 100);
  const history = `${repo.git("rev-parse", "HEAD~100")}..${repo.git("rev-parse", "HEAD")}`;
  repo.commit({ ...peerSettings(repo), "spec/main.proviso": RULES });

  const ours: Usage[] = [];
  const theirs: Usage[] = [];
  const cold = await race(
    3,
    {
      proviso: () => ours.push(usageOf([BIN, ...COLD], repo.dir, [0, 1])),
      cruiser: () => theirs.push(dependencyCruiser(repo)),
      range: () => repo.proviso(["check", "--spec", "spec", "--range", history], [0, 1]),
    },
    () => forget(repo),
  );
  show(
    "cold `check --all`, times as fast as dependency-cruiser",
    cold.cruiser / cold.proviso,
    { atLeast: 8 },
    seconds(cold.proviso, cold.cruiser),
  );
  const showCpuTime = (runs: Usage[], atLeast: number): void =>
    show(
      "  in CPU time",
      cpuTimeOf(theirs) / cpuTimeOf(runs),
      { atLeast },
      seconds(cpuTimeOf(runs), cpuTimeOf(theirs)),
    );
  showCpuTime(ours, 8);
  compare(provisoViolations(ours[0]?.stdout ?? ""), cruiserViolations(theirs[0]?.stdout ?? ""), revDep(repo));
  show("100 commits, in cold checks", cold.range / cold.proviso, { atMost: 10 }, seconds(cold.range));
  show("peak memory of a cold check, MB", Math.max(...ours.map(({ megabytes }) => megabytes)), { atMost: 1024 });

  const large = copyOf(repo.dir).commit(largeSpec(1));
  const guarded = copyOf(repo.dir).commit({ "spec/code.proviso": CODE_RULES });
  const stage: Record<string, () => void> = { proviso: editor(repo), large: editor(large), guarded: editor(guarded) };
  const edit = await race(
    15,
    {
      proviso: () => checkEdit(repo),
      large: () => checkEdit(large),
      guarded: () => checkEdit(guarded),
      revDep: () => revDep(repo),
      node: () => node(["-e", "0"]),
    },
    (name) => stage[name]?.(),
  );
  const usagesOfEdits = (name: string, { dir }: Workbench): Usage[] =>
    Array.from({ length: 7 }, () => {
      stage[name]?.();
      return usageOf([BIN, ...STAGED], dir);
    });
  show(
    "one edit, times as fast as dependency-cruiser",
    cold.cruiser / edit.proviso,
    { atLeast: 77 },
    seconds(edit.proviso),
  );
  showCpuTime(usagesOfEdits("proviso", repo), 77);
  show("the same with policies and code facts", cold.cruiser / edit.guarded, { atLeast: 77 }, seconds(edit.guarded));
  showCpuTime(usagesOfEdits("guarded", guarded), 77);
  show("one edit, in runs of rev-dep", edit.proviso / edit.revDep, { atMost: 1 }, seconds(edit.revDep));
  show("one edit, in runs of `node -e 0`", edit.proviso / edit.node, { atMost: 4 }, seconds(edit.node));
  show(
    "one edit under 1,600 declarations, in edits under three",
    edit.large / edit.proviso,
    { atMost: 2 },
    seconds(edit.large),
  );
};

export default bench;
