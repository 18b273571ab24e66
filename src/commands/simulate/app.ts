// Serves a workflow as an HTTP API, with a route for each action.
//
// It keeps one state per scenario (chosen by a header, so that tests do not disturb each other) and per instance
// (chosen by a path variable such as `{id}`). A state changes in one synchronous step, after the whole request is read.

import { type Context, Hono } from "hono";
import type { Action, Workflow } from "../../dsl/spec.js";
import {
  describeType,
  firstIllTyped,
  isExact,
  isTrue,
  oneLine,
  ownValue,
  type State,
  takeAction,
} from "../../engines/model-checker/index.js";
import { openApi, SCENARIO_HEADER } from "./openapi.js";
import { decodeSegment, fromText, Refusal, readBody, typedValues } from "./request.js";
import { hasBody, keysOf, type Match, matchRoute, routesOf } from "./routes.js";

const MAX_STATES = 100_000;
/** The simulator's own endpoints are also served under this prefix, in case the workflow uses `/state` or `/reset`. */
const CONTROL_PREFIX = "/_proviso";

/** The states that differ from the initial one, by scenario and then by instance. */
class States {
  private readonly scenarios = new Map<string, Map<string, State>>();
  private count = 0;

  get(scenario: string, instance: string): State | undefined {
    return this.scenarios.get(scenario)?.get(instance);
  }

  set(scenario: string, instance: string, state: State): void {
    if (!this.get(scenario, instance)) {
      if (this.count === MAX_STATES) {
        throw new Refusal(507, "too-many-states", `the simulator holds ${MAX_STATES} states; reset finished scenarios`);
      }
      this.count++;
    }
    this.scenarios.set(scenario, (this.scenarios.get(scenario) ?? new Map<string, State>()).set(instance, state));
  }

  forget(scenario: string, instance?: string): void {
    const states = this.scenarios.get(scenario);
    if (!states) return;
    this.count -= states.size;
    if (instance === undefined) states.clear();
    else states.delete(instance);
    this.count += states.size;
    if (states.size === 0) this.scenarios.delete(scenario);
  }
}

export function createApp(workflow: Workflow, initial: State): Hono {
  const routes = routesOf(workflow);
  const keys = keysOf(routes);
  const states = new States();
  const scenarioOf = (c: Context): string => c.req.header(SCENARIO_HEADER) ?? "";
  const instanceOf = (names: State): string | undefined => {
    const values = keys.map((key) => ownValue(names, key) ?? null);
    return values.some((value) => value !== null) ? JSON.stringify(values) : undefined;
  };

  /** Takes the first action of the route that accepts the request. */
  function act(c: Context, match: Match, body: State): Response {
    const path = Object.fromEntries(match.variables.map(([name, text]) => [name, decodeSegment(text)]));
    const query = c.req.query();
    const instance = instanceOf({ ...query, ...path }) ?? "";
    const before = states.get(scenarioOf(c), instance) ?? initial;
    const refusals: Refusal[] = [];
    for (const { action } of match.routes) {
      const read = (texts: State): State =>
        Object.fromEntries(
          action.params.flatMap(({ name, type }) =>
            ownValue(texts, name) === undefined ? [] : [[name, fromText(type, String(texts[name]))]],
          ),
        );
      try {
        const inputs = typedValues(action.params, { ...read(query), ...body, ...read(path) });
        const after = step(workflow, action, before, inputs);
        states.set(scenarioOf(c), instance, after);
        return answerTo(action, after);
      } catch (error) {
        if (!(error instanceof Refusal) || error.status >= 500) throw error;
        refusals.push(error);
      }
    }
    throw refusals.find(({ status }) => status === 409) ?? refusals[0];
  }

  const app = new Hono();
  app.use(async (c, next) => {
    const match = matchRoute(routes, c.req.method, new URL(c.req.url).pathname);
    return match ? act(c, match, await readBody(c.req.raw)) : next();
  });
  for (const prefix of ["", CONTROL_PREFIX]) {
    app.get(`${prefix}/openapi.json`, (c) => c.json(openApi(workflow, routes, new URL(c.req.url).origin)));
    app.get(`${prefix}/state`, (c) => c.json(states.get(scenarioOf(c), instanceOf(c.req.query()) ?? "") ?? initial));
    app.post(`${prefix}/reset`, async (c) => {
      const body = await readBody(c.req.raw);
      const state = typedValues(workflow.state, { ...initial, ...body });
      const broken = workflow.invariants.find((invariant) => !isTrue(invariant, state));
      if (broken) throw new Refusal(400, "invalid-input", `that state breaks \`${oneLine(broken.text)}\``);
      const instance = instanceOf(c.req.query());
      states.forget(scenarioOf(c), instance);
      if (Object.keys(body).length > 0) states.set(scenarioOf(c), instance ?? "", state);
      return c.json(state);
    });
  }
  app.notFound((c) => {
    const refusal = new Refusal(
      404,
      "unknown-route",
      `\`${workflow.name}\` has no route \`${c.req.method} ${c.req.path}\``,
    );
    return c.json({ ...refusal.body, routes: routes.map(({ method, path }) => `${method} ${path}`) }, 404);
  });
  app.onError((error, c) => {
    const refusal = error instanceof Refusal ? error : new Refusal(500, "internal", error.message);
    // The rest of the body is never read, so the connection cannot carry another request.
    if (refusal.status === 413) c.header("Connection", "close");
    return c.json(refusal.body, refusal.status);
  });
  return app;
}

function answerTo({ responds: status = 200 }: Action, state: State): Response {
  return hasBody(status) ? Response.json(state, { status }) : new Response(null, { status });
}

/** The next state. A step that the gate would refute is refused, so a test never builds on a broken state. */
function step(workflow: Workflow, action: Action, state: State, inputs: State): State {
  const facts = { action: action.name };
  const broken = (problem: string): Refusal =>
    new Refusal(500, "broken-workflow", `\`${action.name}\` ${problem}`, facts);
  const outcome = takeAction(workflow, action, state, inputs);
  if (outcome.kind === "broken") throw broken(outcome.problem);
  if (outcome.kind === "refused") {
    const guard = oneLine(outcome.guard.text);
    throw new Refusal(409, "guard-failed", `\`${action.name}\` needs \`${guard}\``, { ...facts, guard, state });
  }
  const fault = firstIllTyped(workflow.state, outcome.state);
  if (fault) throw broken(`takes \`${fault.path}\` out of \`${describeType(fault.expected)}\``);
  const invariant = workflow.invariants.find((clause) => !isTrue(clause, outcome.state));
  if (invariant) throw broken(`breaks the invariant \`${oneLine(invariant.text)}\``);
  if (!isExact(outcome.state)) throw broken("makes a whole number beyond 2^53, which JSON cannot carry");
  return outcome.state;
}
