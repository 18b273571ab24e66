// Just enough of WebAssembly's binary format to write the two small modules of `z3-exceptions.ts`.
// https://webassembly.github.io/spec/core/binary/

export type Bytes = number[];

export const TYPES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, funcref: 0x70, function: 0x60, none: 0x40 } as const;
export const KINDS = { function: 0, table: 1, tag: 4 } as const;
export const OPS = {
  try: 0x06,
  catch: 0x07,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  localGet: 0x20,
  localSet: 0x21,
  i32Const: 0x41,
} as const;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** In the order in which they must stand. */
const SECTIONS = { types: 1, imports: 2, functions: 3, tables: 4, exports: 7, code: 10 } as const;

/** A whole number that is not negative, as LEB128. It reads the same whether a signed or an unsigned one is expected. */
export function leb(value: number): Bytes {
  return value < 0x40 ? [value] : [(value & 0x7f) | 0x80, ...leb(value >> 7)];
}

export function vector(items: readonly (Bytes | number)[]): Bytes {
  return [...leb(items.length), ...items.flat()];
}

export function name(text: string): Bytes {
  return vector([...Buffer.from(text)]);
}

export function functionType(params: Bytes, results: Bytes): Bytes {
  return [TYPES.function, ...vector(params), ...vector(results)];
}

/** `locals` holds the type of each variable after the parameters. */
export function functionBody(locals: Bytes, instructions: Bytes[]): Bytes {
  return vector([...vector(locals.map((type) => [1, type])), ...instructions.flat(), OPS.end]);
}

export function moduleOf(sections: { [Section in keyof typeof SECTIONS]?: Bytes[] }): Uint8Array {
  const encoded = Object.entries(SECTIONS).flatMap(([section, id]) => {
    const entries = sections[section as keyof typeof SECTIONS];
    return entries ? [id, ...vector(vector(entries))] : [];
  });
  return Uint8Array.from([...HEADER, ...encoded]);
}
