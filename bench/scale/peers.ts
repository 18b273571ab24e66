// dependency-cruiser and rev-dep, installed on demand and given the same two rules.
import { execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Usage, usageOf, type Workbench } from "../measure.js";

/** Imports, as `from → to`. */
export interface Violations {
  layering: Set<string>;
  cycles: Set<string>;
}

const TYPES_ALONE = ["type-only", "type-import"];
const HOME = path.join(os.tmpdir(), "proviso-bench-peers");
const MODULES = path.join(HOME, "node_modules");

export function installPeers(): void {
  if (fs.existsSync(path.join(MODULES, "rev-dep"))) return;
  fs.mkdirSync(HOME, { recursive: true });
  fs.writeFileSync(path.join(HOME, "package.json"), "{}");
  execSync("npm install --no-audit --no-fund dependency-cruiser@17 rev-dep@2 typescript@5", {
    cwd: HOME,
    stdio: ["ignore", 2, 2],
  });
}

/** The rules for both peers, with a tsconfig that maps each workspace package's build output back to its source. */
export function peerSettings(repo: Workbench): Record<string, string> {
  const paths: Record<string, string[]> = {};
  for (const file of repo.git("ls-files", ":(glob)*packages/*/package.json").split("\n")) {
    const { name, main = "lib/index.js" } = JSON.parse(fs.readFileSync(path.join(repo.dir, file), "utf8"));
    const home = path.posix.dirname(file);
    paths[name] = [path.posix.join(home, main.replace(/^(?:\.\/)?lib\//, "src/").replace(/\.js$/, ""))];
    paths[`${name}/lib/*`] = [`${home}/src/*`];
    paths[`${name}/*`] = [`${home}/*`];
  }
  const atRunTime = { dependencyTypesNot: TYPES_ALONE };
  const cruiser = {
    forbidden: [
      {
        name: "layering",
        from: { path: "^packages/[^/]+/src/common/" },
        to: { path: "^packages/[^/]+/src/(browser|node)/" },
      },
      { name: "cycles", from: {}, to: { circular: true, ...atRunTime, viaOnly: atRunTime } },
    ],
    options: {
      tsPreCompilationDeps: true,
      tsConfig: { fileName: "tsconfig.peers.json" },
      doNotFollow: "node_modules",
      skipAnalysisNotInRules: true,
    },
  };
  const boundary = {
    name: "layering",
    pattern: "packages/*/src/common/**",
    deny: ["packages/*/src/browser/**", "packages/*/src/node/**"],
  };
  const rule = {
    path: ".",
    followMonorepoPackages: true,
    moduleBoundaries: [boundary],
    circularImportsDetection: { enabled: true, ignoreTypeImports: true },
  };
  return {
    "tsconfig.peers.json": JSON.stringify({
      compilerOptions: { baseUrl: ".", paths, jsx: "preserve" },
      include: ["packages"],
    }),
    ".dependency-cruiser.json": JSON.stringify(cruiser),
    "rev-dep.config.json": JSON.stringify({ configVersion: "1.10", rules: [rule] }),
  };
}

export function dependencyCruiser(repo: Workbench): Usage {
  const folders = ["packages", "dev-packages"].filter((folder) => fs.existsSync(path.join(repo.dir, folder)));
  const bin = path.join(MODULES, "dependency-cruiser/bin/dependency-cruise.mjs");
  return usageOf([bin, ...folders, "--output-type", "json"], repo.dir);
}

interface Cruise {
  summary: { violations: { rule: { name: string }; from: string; to: string }[] };
  modules: { source: string; dependencies: { resolved: string; dependencyTypes: string[] }[] }[];
}

/** It reports a choice of cycles, so every import that lies on one is read from its graph, by plain search. */
export function cruiserViolations(output: string): Violations {
  const { summary, modules } = JSON.parse(output) as Cruise;
  const layering = summary.violations.filter(({ rule }) => rule.name === "layering");
  const found: Violations = { layering: new Set(layering.map(({ from, to }) => `${from} → ${to}`)), cycles: new Set() };
  const loads = new Map(
    modules.map(({ source, dependencies }) => [
      source,
      dependencies.flatMap(({ resolved, dependencyTypes }) =>
        dependencyTypes.some((type) => TYPES_ALONE.includes(type)) ? [] : resolved,
      ),
    ]),
  );
  for (const start of loads.keys()) {
    const reached = new Set([start]);
    for (const file of reached) {
      for (const next of loads.get(file) ?? []) {
        if (next === start) found.cycles.add(`${file} → ${start}`);
        reached.add(next);
      }
    }
  }
  return found;
}

/** Its native program is run directly, which spares it the start of the Node script that npm puts before it. */
export function revDep(repo: Workbench): Violations {
  const [platform = ""] = fs.readdirSync(path.join(MODULES, "@rev-dep"));
  const args = ["config", "run", "--format", "json", "--tsconfig-json", "tsconfig.peers.json"];
  const { stdout, stderr } = spawnSync(path.join(MODULES, "@rev-dep", platform, "bin/rev-dep"), args, {
    cwd: repo.dir,
    env: { ...process.env, REV_DEP_TELEMETRY_OFF: "true" },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (!stdout.startsWith("{")) throw new Error(`rev-dep failed:\n${stdout}${stderr}`);
  const { moduleBoundaries, circularDependencies } = JSON.parse(stdout).rules[0].checks;
  const found: Violations = { layering: new Set(), cycles: new Set() };
  for (const { filePath, importPath } of moduleBoundaries.issues) found.layering.add(`${filePath} → ${importPath}`);
  // rev-dep reads the whole repository, while the rule, and the other two tools, keep to the packages.
  for (const { cycle } of circularDependencies.issues.filter((issue: { cycle: string[] }) =>
    /^[^/]*packages\//.test(issue.cycle[0] ?? ""),
  ))
    for (const [index, to] of cycle.slice(1).entries()) found.cycles.add(`${cycle[index]} → ${to}`);
  return found;
}
