// Compiles the WebAssembly builds of Z3 and QuickJS.
import fs from "node:fs";
import { setFlagsFromString } from "node:v8";
import { dependencyPath } from "./install.js";

export type WasmMembers = Record<string, unknown>;
export interface WasmInstance {
  exports: WasmMembers;
}

interface WasmApi {
  Module: (new (bytes: Uint8Array) => object) & { imports(module: object): { name: string }[] };
  Instance: new (module: object, imports?: Record<string, WasmMembers>) => WasmInstance;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Tag: new (type: { parameters: string[] }) => object;
  Exception: new (tag: object, payload: unknown[]) => object;
  validate(bytes: Uint8Array): boolean;
}

/** Node has WebAssembly, but its types ship only with the DOM's. */
export const wasm: WasmApi = (globalThis as unknown as { WebAssembly: WasmApi }).WebAssembly;

/** Most of a module is never run, and validating it all up front is a sixth of Z3's start-up. */
const FLAGS = [{ tuned: "--wasm-lazy-validation", usual: "--no-wasm-lazy-validation" }];
// Node 20 optimises a function so soon that a short proof spends longer on that than on running it.
if (process.versions.node.startsWith("20."))
  FLAGS.push({ tuned: "--wasm-tiering-budget=500000000", usual: "--wasm-tiering-budget=1800000" });

const compiled = new Map<string, object>();

/**
 * A worker that is handed the module shares its machine code with all the others, and with those that have ended.
 * V8's flags belong to the whole process and are part of the code cache's key, so they are put back at once.
 */
export function compiledWasm(specifier: string): object {
  let module = compiled.get(specifier);
  if (module) return module;
  const binary = fs.readFileSync(dependencyPath(specifier));
  for (const { tuned } of FLAGS) setFlagsFromString(tuned);
  try {
    module = new wasm.Module(binary);
  } finally {
    for (const { usual } of FLAGS) setFlagsFromString(usual);
  }
  compiled.set(specifier, module);
  return module;
}
