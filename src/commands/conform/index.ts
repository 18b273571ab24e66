// The public entry of `proviso conform`, which tests a running service against a workflow. The work is loaded only when
// called.

export interface ConformOptions {
  /** Where the service listens, with any prefix of its routes. */
  url: string;
  /** Where to look for the project; by default the current folder. */
  cwd?: string;
  /** The scenarios write to the service, so an address that is not loopback is refused without this. */
  allowRemote?: boolean;
  /** Sent with every request, as for authorization. */
  headers?: Record<string, string>;
  /** Seconds to wait for each answer; by default 10. */
  timeout?: number;
}

/** One request, and what the workflow and the service made of it. */
export interface Exchange {
  action: string;
  method: string;
  path: string;
  body?: Record<string, unknown>;
  expected: { status: number; body: unknown };
  actual: { status: number; body?: unknown };
}

export interface Disagreement {
  /** The action at whose request it showed. */
  action: string;
  message: string;
  /** The shortest run that was found. Only its last exchange disagrees. */
  run: Exchange[];
}

export interface Conformance {
  format: 1;
  workflow: string;
  url: string;
  conforms: boolean;
  scenarios: number;
  requests: number;
  /** For each action, how many of its requests were taken and refused by both. */
  actions: { name: string; taken: number; refused: number }[];
  /** The fields of the state that some answer had. */
  comparedFields: string[];
  /** At most one for each action, the shortest first. */
  disagreements: Disagreement[];
}

/** Rejects with a `ProvisoError` if the service is down, too slow, or answers with something other than JSON. */
export async function conform(workflow: string, options: ConformOptions): Promise<Conformance> {
  return (await import("./conform.js")).conformTo(workflow, options);
}
