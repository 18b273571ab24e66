// Finds cycles among `use`, `refines` and `after` links.

/** The first cycle through each part of a graph, as a path that ends where it began. It does not recurse. */
export function cyclesOf(edges: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  for (const root of edges.keys()) {
    const trail = finished.has(root) ? [] : [{ name: root, next: 0 }];
    const open = new Set([root]);
    let found = false;
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const target = edges.get(top.name)?.[top.next++];
      if (target === undefined) {
        finished.add(top.name);
        open.delete(top.name);
        trail.pop();
      } else if (open.has(target) && !found) {
        const names = trail.map(({ name }) => name);
        cycles.push([...names.slice(names.indexOf(target)), target]);
        found = true;
      } else if (!open.has(target) && !finished.has(target)) {
        trail.push({ name: target, next: 0 });
        open.add(target);
      }
    }
  }
  return cycles;
}

const MAX_SHOWN = 8;

export function cycleText(cycle: string[]): string {
  return (cycle.length > MAX_SHOWN ? [...cycle.slice(0, MAX_SHOWN - 2), "…", cycle.at(-1)] : cycle).join(" → ");
}
