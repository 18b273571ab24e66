// Finds cycles and shortest chains in a graph of numbered files. Nothing here recurses, since a chain can be as long as
// the graph.

export type Edges = readonly (readonly number[] | null | undefined)[];

const UNSEEN = 0;

/** Strongly connected components (Tarjan, 1972), found only as far as they are asked about. */
export class Cycles {
  readonly #edges: Edges;
  /** For each node, when the search first came to it. */
  readonly #order: Int32Array;
  /** For each node, the earliest node without a group that it is known to reach. */
  readonly #low: Int32Array;
  readonly #group: Int32Array;
  #visited = 0;

  constructor(edges: Edges, size: number) {
    this.#edges = edges;
    this.#order = new Int32Array(size);
    this.#low = new Int32Array(size);
    this.#group = new Int32Array(size);
  }

  /** Equal for two files exactly when each reaches the other. An edge lies on a cycle when its ends share a group. */
  groupOf(node: number): number {
    if (node >= this.#group.length) return -node;
    if (this.#group[node] === UNSEEN) this.#explore(node);
    return this.#group[node] as number;
  }

  #explore(start: number): void {
    const order = this.#order;
    const low = this.#low;
    const group = this.#group;
    const path = [start];
    // For each node of the path, how many of its edges have been followed.
    const cursors = [0];
    // The nodes that have been visited but have no group yet.
    const open = [start];
    order[start] = low[start] = ++this.#visited;
    while (path.length > 0) {
      const top = path.length - 1;
      const node = path[top] as number;
      const next = this.#edges[node]?.[(cursors[top] as number)++];
      if (next === undefined) {
        path.pop();
        cursors.pop();
        if (low[node] === order[node]) while (group[node] === UNSEEN) group[open.pop() as number] = node + 1;
        const parent = path[top - 1];
        if (parent !== undefined) low[parent] = Math.min(low[parent] as number, low[node] as number);
      } else if (order[next] === UNSEEN) {
        order[next] = low[next] = ++this.#visited;
        path.push(next);
        cursors.push(0);
        open.push(next);
      } else if (group[next] === UNSEEN) low[node] = Math.min(low[node] as number, order[next] as number);
    }
  }
}

/** Every node that leads to one of the goals, with its distance. */
export function distancesTo(edges: Edges, goals: readonly number[]): Map<number, number> {
  const importers: number[][] = [];
  for (const [from, targets] of edges.entries()) {
    for (const to of targets ?? []) {
      importers[to] ??= [];
      importers[to].push(from);
    }
  }
  const distances = new Map(goals.map((goal) => [goal, 0]));
  for (const [node, distance] of distances) {
    for (const from of importers[node] ?? []) if (!distances.has(from)) distances.set(from, distance + 1);
  }
  return distances;
}

/** A shortest chain with both its ends, through nodes that `passes` allows. Ties go to the earlier import. */
export function shortestChain(
  edges: Edges,
  start: number,
  isGoal: (node: number) => boolean,
  passes: (node: number, from: number) => boolean,
): number[] {
  const parents = new Map<number, number | undefined>([[start, undefined]]);
  for (const node of parents.keys()) {
    if (isGoal(node)) {
      const chain: number[] = [];
      for (let at: number | undefined = node; at !== undefined; at = parents.get(at)) chain.push(at);
      return chain.reverse();
    }
    for (const next of edges[node] ?? []) if (!parents.has(next) && passes(next, node)) parents.set(next, node);
  }
  return [];
}
