// The local variables of the code under analysis, each with the heap places that it may hold. Lowering has already told
// locals from top-level names, so this only has to follow the nesting of the IR's blocks.
import type { Pattern, Statement } from "../../../ir/syntax.js";
import { namesOf } from "../../../ir/walk.js";
import { remembered } from "../../resolve/files.js";
import type { CallContext, Place } from "./places.js";

export class Variables {
  readonly #own: Map<string, Set<Place>>;
  readonly #outer: Variables | undefined;

  private constructor(own: Map<string, Set<Place>>, outer: Variables | undefined) {
    this.#own = own;
    this.#outer = outer;
  }

  /** The scope that a piece of syntax opens, with what its patterns and statements declare. */
  static open(
    context: CallContext,
    syntax: unknown,
    outer: Variables | undefined,
    declaring: (Pattern | Statement | undefined)[] = [],
  ): Variables {
    const own = remembered(context.scopes, syntax, () => {
      const names = declaring.flatMap((each) => {
        if (each && "at" in each) return each.kind === "declare" ? namesOf(each.pattern) : [];
        return namesOf(each);
      });
      return new Map(names.map((name) => [name, new Set<Place>()]));
    });
    return new Variables(own, outer);
  }

  get(name: string): Set<Place> {
    return this.#own.get(name) ?? this.#outer?.get(name) ?? remembered(this.#own, name, () => new Set());
  }
}
