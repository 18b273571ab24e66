// Removes the bodies of the functions and methods that a policy's proof does not follow.

import type { Class, ClassMember, Fn } from "../../ir/syntax.js";
import { functionOf, local, run, target, unsupported } from "./nodes.js";
import { replaceable } from "./replaced-methods.js";

export const withoutDecorators = ({ decorators: _, ...member }: ClassMember): ClassMember => member as ClassMember;

/** What runs when a class is declared, and when an instance is made. */
export function initializationOf({ parent, construct, members }: Class): unknown {
  const dataFields = members.filter((member) => !functionOf(member));
  return [parent, construct, dataFields.map(withoutDecorators)];
}

/** A function that may do anything with its arguments and its `this`. */
export function withoutBody(fn: Fn): Fn {
  const { at, name } = fn;
  const args = local("args", at);
  const what = `\`${name ?? "a function"}\`, which lies too deep to follow,`;
  return { ...fn, params: [], rest: target(args), body: [run(unsupported(what, at, [args, { kind: "this", at }]))] };
}

/**
 * A class in which only the `kept` members have bodies. Decorators are dropped, since a decorated method is checked
 * separately.
 */
export function withOnly(
  { decorators: _, ...node }: Class,
  kept: ReadonlySet<ClassMember>,
  isReplaced: (member: ClassMember) => boolean = () => false,
): Class {
  const members = node.members.map((whole): ClassMember => {
    const member = withoutDecorators(whole);
    const fn = functionOf(member);
    if (!fn || (kept.has(whole) && !isReplaced(whole))) return member;
    const standIn = kept.has(whole) ? replaceable(fn) : withoutBody(fn);
    if (member.kind !== "field") return { ...member, fn: standIn };
    return { ...member, value: { kind: "function", fn: standIn, at: fn.at } };
  });
  return { ...node, members };
}
