// Chooses the parameters on which to compare two versions of a function, when the new one takes more than the old.
import type { Param, Type } from "../../ir/type.js";

const isOptional = (type: Type): boolean =>
  type.kind === "union" ? type.members.some(isOptional) : /^(undefined|void|unknown)$/.test(type.kind);

export interface Inputs {
  params: Param[];
  /** The parameters were reordered or restructured, so a run on the old arguments says little. */
  isReshaped: boolean;
}

/**
 * Every caller of the new version passes what it newly requires, and the old version ignores that. So both are given
 * the old parameters and the new ones that are not optional.
 */
export function inputsFor(old: Param[], now: Param[] | undefined): Inputs {
  if (!now || (old[0]?.name === "this") !== (now[0]?.name === "this")) return { params: old, isReshaped: false };
  const isMoved = ({ name }: Param, index: number): boolean =>
    now.some((other, position) => other.name === name && position !== index);
  let isReshaped = old.length !== now.length && old.some(isMoved);
  const params = old.map((param, index): Param => {
    const { type } = param;
    const next = now[index]?.type;
    isReshaped ||= next?.kind === "object" && /^(string|number|boolean|array)$/.test(type.kind);
    if (type.kind !== "object" || next?.kind !== "object") return param;
    const isNew = (name: string): boolean => !type.properties.some((each) => each.name === name);
    const gained = next.properties.filter(({ name, optional }) => !optional && isNew(name));
    const hasLost = type.properties.some(({ name }) => !next.properties.some((each) => each.name === name));
    isReshaped ||= hasLost && gained.length > 0;
    return { ...param, type: { ...type, properties: [...type.properties, ...gained] } };
  });
  const addedParams = old.at(-1)?.rest ? [] : now.slice(old.length);
  const required = addedParams.slice(0, addedParams.findLastIndex(({ type, rest }) => !rest && !isOptional(type)) + 1);
  const isClashing = required.some(({ name }) => old.some((param) => param.name === name));
  return { params: isClashing ? params : [...params, ...required], isReshaped };
}
