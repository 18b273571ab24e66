// The part of a loop's shape (see `shape.ts`) that stands for outside values.
//
// In `for (…) query = query.where(…)`, `query` holds a new outside value in each iteration. This class collects the
// kinds, names and origins that those may have, and makes one arbitrary outside value that covers them all.
import * as t from "../../../solver/index.js";
import { newRoot, outsideAt } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import { always, COMPUTED, Name, Place, type Root } from "../state/trail.js";
import type { Atom, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import type { Naming } from "./shape.js";

const kindOf = (atom: Atom): string => (v.isCallable(atom) ? "function" : atom.kind);

const startsWith = (whole: readonly string[] = [], start: readonly string[] = []): boolean =>
  start.length < whole.length && start.every((segment, i) => whole[i] === segment);

export class OutsideShape {
  private readonly m: Machine;
  /** Roots up to this serial were there before the loop. */
  private readonly before: number;
  private readonly kinds = new Set<string>();
  private readonly names = new Map<string, Name>();
  private readonly root: Root & Required<Pick<Root, "related" | "borrowed" | "code">>;
  private readonly place: Place;
  private isAwaited = true;

  constructor(m: Machine, before: number) {
    this.m = m;
    this.before = before;
    const root = newRoot(m, { kind: "answer", label: "a value from a loop" });
    this.root = { ...root, serial: before, related: [], borrowed: [], code: [] };
    this.place = new Place(this.root);
  }

  /** Adds an outside value, and returns whether the shape grew. `value` shows which kinds it may still be. */
  add(outside: Outside, value: Value): boolean {
    const size = this.size;
    if (outside.prototype || outside.past)
      this.m.giveUp("keeping this object from one iteration of a loop to the next");
    for (const { atom } of value) if (v.isCaseOf(atom, outside)) this.kinds.add(kindOf(atom));
    for (const name of outside.trail.names.keys()) this.addName(name);
    for (const place of outside.trail.places.keys()) this.addPlace(place);
    this.isAwaited &&= outside.isAwaited === true;
    return this.size !== size;
  }

  private get size(): number {
    const { related, borrowed, code, changedBy, isUnreadable } = this.root;
    const flags = [changedBy, isUnreadable, !this.isAwaited].filter(Boolean).length;
    return this.kinds.size + this.names.size + related.length + borrowed.length + code.length + flags;
  }

  /** `q = q.where(…)` makes a longer name in every iteration, so a name that grows is cut down to its last segment. */
  private addName(name: Name): void {
    const { segments, exported, isResult, isBuiltIn } = name;
    const grows = [...this.names.values()].some(
      (earlier) => startsWith(segments, earlier.segments) || startsWith(exported?.path, earlier.exported?.path),
    );
    const ending = (path: readonly string[]): string[] => [COMPUTED, ...path.slice(-1)];
    const kept = grows
      ? new Name(
          segments && ending(segments),
          exported && { ...exported, path: ending(exported.path) },
          isResult,
          isBuiltIn,
        )
      : name;
    const key = `${kept.segments} ${kept.exported?.module} ${kept.exported?.path} ${kept.isResult}`;
    if (!this.names.has(key)) this.names.set(key, kept);
  }

  private addPlace(place: Place): void {
    const { root } = this;
    const from = place.root;
    const include = <T>(list: T[], items: readonly T[] = []): void => {
      list.push(...items.filter((item) => !list.includes(item)));
    };
    root.isUnreadable ||= from.isUnreadable;
    include(root.code, from.code);
    if (from.serial <= this.before && from !== root) {
      root.changedBy ??= from.changedBy;
      if (!root.related.some((known) => place.holders.includes(known))) root.related.push(place);
      return;
    }
    // A place made in one iteration does not exist in the next. If any part of it was handed on, the whole may change.
    const handedOn = [...place.holders, ...place.descendants].find(({ exposure }) => exposure);
    root.changedBy ??= from.changedBy ?? handedOn?.exposure?.by;
    if (from === root) return;
    for (const other of from.related ?? []) this.addPlace(other);
    const borrowed = from.borrowed ?? [];
    include(
      root.borrowed,
      borrowed.filter(({ serial }) => serial <= this.before),
    );
    if (borrowed.some(({ serial }) => serial > this.before)) root.changedBy ??= "a call in a loop";
  }

  /** An arbitrary outside value of this shape. */
  any({ name, args }: Naming): Value {
    const { m } = this;
    const all = [...this.names.values()];
    const guarded = new Map(all.map((each, i) => [each, m.symbol(`${name}.named${i}`, t.BOOL, args)]));
    const trail = { names: all.length === 1 ? always(all) : guarded, places: always([this.place]) };
    const { id, cases } = outsideAt(m, m.symbol(name, t.INT, args), trail, { isAwaited: this.isAwaited });
    const possible = cases.filter(({ atom }) => this.kinds.has(kindOf(atom)));
    m.facts.about(id, t.anyOf(possible.map(({ guard }) => guard)));
    return v.pruned(possible);
  }
}
