// Loads a workflow from the project's spec, finds its initial state, and serves it.
import { ProvisoError } from "../../base/findings/finding.js";
import { openProject } from "../../gate/project.js";
import { withSession } from "../../gate/session.js";
import { requireInitialState, workflowNamed } from "../report/workflows.js";
import type { SimulateOptions, Simulator } from "./index.js";
import { serve } from "./server.js";

export async function start(name: string, { cwd, port = 0 }: SimulateOptions): Promise<Simulator> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new ProvisoError(
      "usage",
      `\`${port}\` is not a port`,
      "Give a whole number up to 65535; 0 takes any free port.",
    );
  }
  const { workflow, initial } = await withSession({ cwd }, async (session) => {
    const workflow = workflowNamed((await openProject(session)).spec, name);
    return { workflow, initial: await requireInitialState(session.services.solver, workflow) };
  });
  return serve(workflow, initial, port);
}
