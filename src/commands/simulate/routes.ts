// Maps a request to the action that it calls, and to the instance of the workflow that it is about.
import type { Action, Workflow } from "../../dsl/spec.js";

export interface Route {
  action: Action;
  method: string;
  path: string;
  /** The names between braces, in order. */
  variables: string[];
  /** The variables that pick one of many states: `id`, and any that is not a parameter of the action. */
  keys: string[];
  pattern: RegExp;
}

const VARIABLE = /\{([^{}/]+)\}/g;

/** A route with fewer variables comes first, so that `/orders/all` is not taken for `/orders/{id}`. */
export function routesOf(workflow: Workflow): Route[] {
  const routes = workflow.actions.map((action): Route => {
    const { method, path } = action.route ?? { method: "POST", path: `/actions/${action.name}` };
    const variables = [...path.matchAll(VARIABLE)].map(([, name]) => name ?? "");
    const literals = path.split(VARIABLE).filter((_, i) => i % 2 === 0);
    const quoted = literals.map((text) => percentEncode(text).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return {
      action,
      method: method.toUpperCase(),
      path,
      variables,
      keys: variables.filter((name) => name === "id" || !action.params.some((param) => param.name === name)),
      pattern: new RegExp(`^${quoted.join("([^/]+)")}$`),
    };
  });
  return routes.sort((a, b) => a.variables.length - b.variables.length);
}

function percentEncode(text: string): string {
  return text.replace(/[^!-~]+/g, encodeURIComponent);
}

export interface Match {
  /** Several actions may share a route. */
  routes: [Route, ...Route[]];
  /** Still percent-encoded. */
  variables: [name: string, text: string][];
}

export function matchRoute(routes: Route[], method: string, path: string): Match | undefined {
  const [first, ...others] = routes.filter((route) => route.method === method && route.pattern.test(path));
  if (!first) return undefined;
  const texts = first.pattern.exec(path)?.slice(1) ?? [];
  return {
    routes: [first, ...others.filter((route) => route.path === first.path)],
    variables: first.variables.map((name, i) => [name, texts[i] ?? ""]),
  };
}

/** The names that pick a state anywhere in the workflow. */
export function keysOf(routes: Route[]): string[] {
  return [...new Set(routes.flatMap((route) => route.keys))].sort();
}

export function carriesBody(method: string): boolean {
  return !["GET", "HEAD", "DELETE"].includes(method);
}

export function hasBody(status: number): boolean {
  return status !== 204 && status !== 205;
}
