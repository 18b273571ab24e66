// Reads an action's inputs from a request, or refuses them.

import {
  describeType,
  firstIllTyped,
  isExact,
  mismatch,
  ownValue,
  type State,
  withDeclaredProperties,
} from "../../engines/model-checker/index.js";
import { isPlainObject } from "../../ir/membership.js";
import { printValue } from "../../ir/print.js";
import type { Param, Type } from "../../ir/type.js";

const MAX_BODY_BYTES: number = 1024 * 1024;
const MAX_BODY_DEPTH = 64;
const MAX_QUOTED_LENGTH = 80;

export type RefusalStatus = 400 | 404 | 409 | 413 | 500 | 507;

/** A request that is not carried out. `error` is a stable code, and `facts` join it in the response. */
export class Refusal extends Error {
  readonly status: RefusalStatus;
  readonly body: State;

  constructor(status: RefusalStatus, error: string, message: string, facts: State = {}) {
    super(message);
    this.status = status;
    this.body = { error, message, ...facts };
  }
}

/** A JSON object; an empty body counts as `{}`. */
export async function readBody(request: Request): Promise<State> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES)
      throw new Refusal(413, "body-too-large", `the body is larger than ${MAX_BODY_BYTES} bytes`);
    chunks.push(chunk);
  }
  let body: unknown;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
    body = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal(400, "malformed-body", `the body is not JSON in UTF-8: ${(error as Error).message}`);
  }
  if (!isPlainObject(body)) throw new Refusal(400, "malformed-body", "the body is not a JSON object");
  if (isDeeperThan(MAX_BODY_DEPTH, body)) {
    throw new Refusal(400, "malformed-body", `the body is nested more than ${MAX_BODY_DEPTH} levels deep`);
  }
  return body;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

export function decodeSegment(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Refusal(400, "malformed-path", `\`${text}\` in the path is not percent-encoded UTF-8`);
  }
}

/** A path or a query holds only text, so `7` is a number wherever the type takes no string. */
export function fromText(type: Type, text: string): unknown {
  if (!mismatch(type, text, "shape") || !/^(true|false|null|-?\d+(\.\d+)?)$/.test(text)) return text;
  return /\d/.test(text) ? Number(text) : JSON.parse(text);
}

/** The values of these parameters or fields. Whatever else was sent is ignored, as most services do. */
export function typedValues(params: Param[], sent: State): State {
  const fault = firstIllTyped(params, sent);
  if (fault) {
    const found = fault.value === undefined ? "missing" : `\`${printValue(fault.value).slice(0, MAX_QUOTED_LENGTH)}\``;
    const message = `\`${fault.path}\` must be \`${describeType(fault.expected)}\`, and is ${found}`;
    throw new Refusal(400, "invalid-input", message, { field: fault.path });
  }
  const values = params.map(({ name, type }) => [name, withDeclaredProperties(type, ownValue(sent, name))] as const);
  const [field] = values.find(([, value]) => !isExact(value)) ?? [];
  if (field !== undefined) {
    throw new Refusal(400, "invalid-input", `\`${field}\` holds a whole number beyond 2^53`, { field });
  }
  return Object.fromEntries(values);
}
