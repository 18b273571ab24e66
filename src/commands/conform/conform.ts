// Sends each scenario both to the simulator and to the real service, and compares their answers.

import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Hono } from "hono";
import { ProvisoError, SpecError } from "../../base/findings/finding.js";
import { DiskReader } from "../../dsl/disk-reader.js";
import { rootAbove } from "../../dsl/folder.js";
import { loadSpec } from "../../dsl/load.js";
import type { Workflow } from "../../dsl/spec.js";
import { ownValue, type State, withDeclaredProperties } from "../../engines/model-checker/index.js";
import { isPlainObject } from "../../ir/membership.js";
import { createSolver } from "../../solver/runner.js";
import { requireInitialState, workflowNamed } from "../report/workflows.js";
import { createApp } from "../simulate/app.js";
import { SCENARIO_HEADER } from "../simulate/openapi.js";
import { keysOf, routesOf } from "../simulate/routes.js";
import type { Conformance, ConformOptions, Disagreement, Exchange } from "./index.js";
import { type Move, Moves } from "./moves.js";
import { scenariosOf, walkOf } from "./scenarios.js";
import { callOf, requestOf, Service } from "./service.js";

/** A service without an `{id}` has one state, so it gets a single scenario of this length. */
const SINGLE_WALK_LENGTH = 100;
/** Ids are numbers that fit a 32-bit column, far above those of a test database's own rows. */
const LOWEST_ID = 1e8;
const ID_RANGE = 2e9;

export async function conformTo(name: string, options: ConformOptions): Promise<Conformance> {
  const service = new Service(options);
  const workflow = workflowIn(options.cwd ?? ".", name);
  const solver = createSolver({});
  const initial = await requireInitialState(solver, workflow).finally(() => solver.close());
  const routes = routesOf(workflow);
  const moves = new Moves(workflow, routes);
  const hasIds = keysOf(routes).length > 0;
  const scenarios = hasIds ? scenariosOf(moves, initial) : [walkOf(moves, initial, 0, SINGLE_WALK_LENGTH)];
  const player = new Player(workflow, initial, service);
  const shortest = new Map<string, Disagreement>();
  for (const scenario of scenarios) {
    const found = await player.play(scenario);
    if (!found || (shortest.get(found.action)?.run.length ?? Number.POSITIVE_INFINITY) <= found.run.length) continue;
    shortest.set(found.action, hasIds ? await shrunk(player, scenario, found) : found);
  }
  if (shortest.size === 0 && player.actions.every(({ taken }) => taken === 0))
    throw new ProvisoError(
      "usage",
      `\`${name}\` refuses every request that was generated, so nothing was compared`,
      "It needs an action whose inputs are JSON, and that takes a number as its `{id}`.",
    );
  return {
    format: 1,
    workflow: name,
    url: service.url,
    conforms: shortest.size === 0,
    scenarios: scenarios.length,
    requests: player.requests,
    actions: player.actions,
    comparedFields: [...player.comparedFields],
    disagreements: [...shortest.values()].sort((a, b) => a.run.length - b.run.length),
  };
}

/** The spec is read from disk, since a scratch copy in which evidence runs has no git directory. */
function workflowIn(cwd: string, name: string): Workflow {
  const root = rootAbove(path.resolve(cwd));
  if (root === undefined)
    throw new ProvisoError(
      "no-spec",
      "there is no `spec/` folder here or above",
      "Run `proviso init`, and declare a workflow.",
    );
  const { spec, diagnostics } = loadSpec(new DiskReader(root));
  if (!spec) throw new SpecError(diagnostics);
  return workflowNamed(spec, name);
}

/** Shortens a failing scenario, by leaving out each step without which the same action still disagrees. */
async function shrunk(player: Player, scenario: Move[], disagreement: Disagreement): Promise<Disagreement> {
  let best = disagreement;
  let steps = scenario.slice(0, best.run.length);
  for (let index = steps.length - 2; index >= 0; index--) {
    const fewer = steps.toSpliced(index, 1);
    const found = await player.play(fewer);
    if (found?.action !== best.action) continue;
    best = found;
    steps = fewer.slice(0, found.run.length);
    index = Math.min(index, steps.length - 1);
  }
  return best;
}

/** Plays scenarios against both sides, and counts what was compared. */
class Player {
  requests = 0;
  readonly actions: Conformance["actions"];
  readonly comparedFields = new Set<string>();
  readonly #workflow: Workflow;
  readonly #simulator: Hono;
  readonly #service: Service;
  readonly #keys: string[];
  #id = LOWEST_ID + Math.floor(Math.random() * ID_RANGE);

  constructor(workflow: Workflow, initial: State, service: Service) {
    this.actions = workflow.actions.map(({ name }) => ({ name, taken: 0, refused: 0 }));
    this.#workflow = workflow;
    this.#simulator = createApp(workflow, initial);
    this.#service = service;
    this.#keys = keysOf(routesOf(workflow));
  }

  /** Plays a scenario under a fresh id, up to its first disagreement. */
  async play(scenario: Move[]): Promise<Disagreement | undefined> {
    const id = this.#id++;
    const headers = { [SCENARIO_HEADER]: String(id) };
    const run: Exchange[] = [];
    for (const { route, inputs } of scenario) {
      const call = callOf(route, inputs, this.#keys, id);
      const simulated = await this.#simulator.request(call.path, requestOf(call, headers));
      // Leaving steps out can lead to one on which the workflow itself is broken.
      if (simulated.status >= 500) return undefined;
      const text = await simulated.text();
      const expected = { status: simulated.status, body: text === "" ? undefined : JSON.parse(text) };
      const action = route.action.name;
      const exchange = { action, ...call, expected, actual: await this.#service.send(call, headers) };
      this.requests++;
      run.push(exchange);
      const message = this.#difference(exchange, route.action.responds !== undefined);
      if (message) return { action, message, run };
      const counts = this.actions.find(({ name }) => name === action);
      if (counts) counts[simulated.ok ? "taken" : "refused"]++;
    }
    return undefined;
  }

  #difference({ action, expected, actual }: Exchange, isStatusDeclared: boolean): string | undefined {
    const family = Math.floor(actual.status / 100);
    if (family !== 2 && family !== 4)
      return `the service answers \`${action}\` with ${actual.status}, which neither takes nor refuses it`;
    if (expected.status >= 400) {
      const reason = (expected.body as State).message;
      return family === 4 ? undefined : `the service takes a step that the workflow refuses: ${reason}`;
    }
    if (family === 4) return `the service refuses \`${action}\` with ${actual.status}, and the workflow takes it`;
    if (isStatusDeclared && actual.status !== expected.status)
      return `the service takes \`${action}\` with ${actual.status}, and the workflow says ${expected.status}`;
    if (!isPlainObject(actual.body) || !isPlainObject(expected.body)) return undefined;
    for (const { name, type } of this.#workflow.state) {
      if (!Object.hasOwn(actual.body, name)) continue;
      this.comparedFields.add(name);
      // JSON has no `undefined`, and a service may add properties of its own.
      const given = JSON.stringify(withDeclaredProperties(type, actual.body[name]));
      const wanted = ownValue(expected.body, name) ?? null;
      if (!isDeepStrictEqual(JSON.parse(given), wanted))
        return `after \`${action}\` the service has \`${name}\` = ${given}, and the workflow has ${JSON.stringify(wanted)}`;
    }
    return undefined;
  }
}
