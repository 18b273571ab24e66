// Helpers for decorators during linking: which kind they are, and which members they may define.
import { decoratorsIn, partsOf } from "../../ir/decorators.js";
import type { Class, Decorator, Expr } from "../../ir/syntax.js";
import { parametersOf, rewrite, targetsOf, walk } from "../../ir/walk.js";
import { resolverFor } from "../resolve/resolver.js";
import { type Modules, NO_READING } from "./modules.js";
import { keyOf, unsupported } from "./nodes.js";

/** Whether a class's decorators are compiled as `experimentalDecorators`. Only that kind can decorate a parameter. */
export function isLegacy(modules: Modules, node: Class): boolean {
  const onParameter = decoratorsIn(node).some(({ parameter }) => parameter !== undefined);
  return onParameter || resolverFor(modules.snapshot).hasLegacyDecorators(node.at.file);
}

/** Marks the legacy decorators in a program's own copy of some code. */
export function markLegacy(modules: Modules, code: unknown): void {
  walk(code, (expr) => {
    const decorators = expr.kind === "class" ? decoratorsIn(expr) : [];
    if (decorators.length > 0 && isLegacy(modules, expr as Class)) for (const each of decorators) each.legacy = true;
  });
}

/** What an argument such as `() => Customer` names. */
export function referenceIn(expr: Expr): Expr | undefined {
  const [only] = expr.kind === "function" && expr.fn.arrow ? expr.fn.body : [];
  return only?.kind === "return" ? only.value : undefined;
}

/** The decorators without arguments such as `() => Customer`. Following those would link every entity of an ORM. */
export function withoutReferences(decorators: Decorator[] | undefined): unknown {
  return rewrite(decorators, (expr) =>
    referenceIn(expr)?.kind === "binding" ? unsupported("a reference", expr.at) : undefined,
  );
}

/**
 * The names of the other members that a tracked decorator may define on the class that it is given, as in
 * `target[alias] = descriptor.value`. `undefined` stands for any name.
 */
export function membersDefinedBy(modules: Modules, { expr }: Decorator, mayRead: boolean): (string | undefined)[] {
  const meaning = modules.meaningOf(partsOf(expr).root, mayRead);
  if (meaning?.kind !== "binding") return [];
  const constantOf = (key: Expr): string | undefined => {
    const named = modules.meaningOf(key, NO_READING);
    return keyOf(named?.kind === "binding" ? modules.definition(named.id).value : key);
  };
  const names: (string | undefined)[] = [];
  walk(modules.definition(meaning.id).value, (inner) => {
    if (inner.kind !== "function") return;
    const [target, ownKey] = parametersOf(inner.fn);
    const isTarget = (object: Expr): boolean => {
      const { root, members } = partsOf(object);
      return (
        root.kind === "local" && root.name === target && members.every((each) => /^(constructor|prototype)$/.test(each))
      );
    };
    const note = (key: Expr | undefined): void => {
      if (key?.kind !== "local" || key.name !== ownKey) names.push(key && constantOf(key));
    };
    walk(inner.fn.body, (part) => {
      for (const place of part.kind === "assign" ? targetsOf(part.target) : [])
        if (place.kind === "member" && isTarget(place.object)) note(place.key);
      const { root, members, args } = partsOf(part);
      const [object, key] = args;
      if (root.kind !== "global" || !object || !isTarget(object)) return;
      if (/^(defineProperty|set)$/.test(members.join())) note(key);
      if (/^(assign|defineProperties|setPrototypeOf)$/.test(members.join())) note(undefined);
    });
  });
  return names;
}
