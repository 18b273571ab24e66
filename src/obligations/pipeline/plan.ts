// Plans one obligation for each GitHub workflow file: that no outsider can hijack it.

import { areRepeatable, type Diagnostic, type Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Pipeline } from "../../dsl/spec.js";
import { memoise } from "../../repo/cache.js";
import { stillHolds } from "../../repo/reads.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Job, Planner } from "../plan.js";

const YAML = /\.ya?ml$/;
/** No step runs a file of these kinds. */
const NEVER_RUN = /\.(md|mdx|txt|rst|proviso|lock|snap|s?css|html|svg|png|jpe?g|gif|webp|ico|woff2?|pdf|[jt]sx|vue)$/i;

export const plan: Planner = async (job) => {
  const { spec, head, diff, focus } = job;
  // Once a script is gone from the repository, an artifact may supply it.
  const touched = [...(diff?.change.touched ?? [])].filter((file) => !NEVER_RUN.test(file) || !head.entry(file));
  const tasks = [];
  for (const pipeline of spec.pipelines) {
    if (focus?.declarations && !focus.declarations.has(pipeline.key)) continue;
    const before = diff?.baseSpec.pipelines.find(({ key }) => key === pipeline.key);
    const whole = before?.fingerprint !== pipeline.fingerprint;
    if (!whole && touched.length === 0) continue;
    const files = workflowsOf(head, pipeline);
    if (whole && files.length === 0 && !pipeline.at.file.startsWith("proviso:")) job.note(matchesNothing(pipeline));
    for (const file of files) {
      if (!whole && !(await dependsOn(job, file, touched))) continue;
      tasks.push({ key: `${pipeline.name}:${file}`, discharge: () => discharge(job, pipeline, file) });
    }
  }
  return tasks;
};

/** GitHub runs only the workflows at the repository's top, so a glob for those also starts there in a nested root. */
function workflowsOf(head: Snapshot, { files }: Pipeline): string[] {
  const up = "../".repeat(head.prefix.split("/").filter(Boolean).length);
  const fromTop =
    up === ""
      ? []
      : head
          .at("")
          .match(files)
          .filter((file) => file.startsWith(".github/workflows/"));
  return [...new Set([...head.match(files), ...fromTop.map((file) => up + file)])].filter((file) => YAML.test(file));
}

function matchesNothing({ name, at }: Pipeline): Diagnostic {
  return {
    severity: "warning",
    code: "glob-matches-nothing",
    message: `the \`files\` of \`${name}\` match no workflow`,
    help: "GitHub runs those that `.github/workflows/*.{yml,yaml}` matches.",
    location: placeOf(at),
  };
}

/** A workflow is raised by an edit to itself, to what it calls or follows, and to a script that it runs. */
async function dependsOn({ head, diff, services }: Job, file: string, touched: string[]): Promise<boolean> {
  if (!diff || touched.includes(file)) return true;
  const { reads } = await memoise(services.cache, "pipeline-reads", file, head, async (snapshot) => {
    (await import("./prove.js")).readWorkflow(snapshot, file);
    return true;
  });
  return !stillHolds(reads, diff.base);
}

async function discharge({ head, services, settings }: Job, pipeline: Pipeline, file: string): Promise<Finding[]> {
  const { value, cached } = await memoise(
    services.cache,
    "pipeline",
    `${settings.z3} ${file}`,
    head,
    async (snapshot) => (await import("./prove.js")).proveWorkflow(snapshot, file, services.solver, settings.z3),
    areRepeatable,
  );
  const { name, key, because, at } = pipeline;
  const declaredAt = placeOf(at);
  return value.map((result) => ({
    ...result,
    id: `pipeline:${name}:${file}${result.id}`,
    kind: "pipeline",
    name,
    declaration: key,
    declaredAt,
    because,
    cached,
  }));
}
