// Predicts which files might crash the native parser. It recurses, so nesting a few thousand levels deep ends the
// process. It also copies the whole line into each error, so one long line can use up all memory.

const MAX_SAFE_WORK = 2 ** 28;
const TREE_BYTES_PER_BYTE = 128;

/** The estimated depth that a bracket or an operator adds. Any other character adds 1. */
const UNIT = 16;
const MAX_SAFE_DEPTH = 1500 * UNIT;
const PLAIN = 0;
const OPERATOR = 1;
const OPENER = 2;
const CLOSER = 3;
const SEPARATOR = 4;

const CLASSES = new Uint8Array(128);
for (const [index, characters] of ["", "=?:!~<`", "([{", ")]}", ",;"].entries()) {
  for (const character of characters) CLASSES[character.charCodeAt(0)] = index;
}

/** It only chooses where a file is parsed, so a false alarm costs nothing but time. */
export function mayOverloadParser(bytes: Uint8Array): boolean {
  return mayFillMemory(bytes) || mayNestDeeply(bytes);
}

export function mayFillMemory(bytes: Uint8Array): boolean {
  let work = bytes.length * TREE_BYTES_PER_BYTE;
  if (work + bytes.length ** 2 < MAX_SAFE_WORK) return false;
  let start = 0;
  while (start < bytes.length) {
    const end = bytes.indexOf(10, start) + 1 || bytes.length;
    work += (end - start) ** 2;
    start = end;
  }
  return work >= MAX_SAFE_WORK;
}

/**
 * A rough estimate of nesting that ignores strings and comments. It counts the open brackets, and inside each,
 * everything since the last separator or blank line.
 */
function mayNestDeeply(bytes: Uint8Array): boolean {
  const outer: number[] = [];
  let floor = 0;
  let depth = 0;
  for (let at = 0; at < bytes.length && depth < MAX_SAFE_DEPTH; at++) {
    const byte = bytes[at] as number;
    const kind = byte < 128 ? CLASSES[byte] : PLAIN;
    if (kind === PLAIN) {
      if (byte > 32) depth++;
      else if (byte === 10 && (bytes[at + 1] === 10 || bytes[at + 2] === 10)) depth = floor;
    } else if (kind === OPERATOR) depth += UNIT;
    else if (kind === SEPARATOR) depth = floor;
    else if (kind === OPENER) {
      outer.push(floor, depth);
      depth += UNIT;
      floor = depth;
    } else if (kind === CLOSER && outer.length > 0) {
      depth = (outer.pop() as number) + UNIT / 4;
      floor = outer.pop() as number;
    }
  }
  return depth >= MAX_SAFE_DEPTH;
}
