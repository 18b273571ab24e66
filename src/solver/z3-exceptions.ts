// Catches Z3's C++ exceptions in WebAssembly, which makes Z3 about twice as fast as it is published.
//
// The published build catches them in JavaScript. So each call that has a destructor to run afterwards, which is nearly
// every call, leaves WebAssembly through an import such as this, and enters it again:
//
//     function invoke_vii(index, a, b) {
//       const top = stackSave();
//       try { table.get(index)(a, b); } catch { stackRestore(top); setThrew(1, 0); }
//     }
//
// This file gives Z3 the same functions written in WebAssembly. They need Z3's table, which exists only once Z3 has its
// imports. So Z3 imports *stubs*, which call through a table of their own, and that table is filled afterwards.
// Z3's own code is unchanged, and so are its answers and its counts of work.
import { type WasmInstance, type WasmMembers, wasm } from "../base/platform/wasm.js";
import { type Bytes, functionBody, functionType, KINDS, leb, moduleOf, name, OPS, TYPES } from "./wasm-binary.js";

/** An import, and the type of the functions that it calls. */
interface Invoker {
  name: string;
  params: Bytes;
  results: Bytes;
}

/** The letters of an invoker's name give the result's type and then each parameter's. `v` is no result. */
const LETTERS: Record<string, Bytes> = { v: [], i: [TYPES.i32], j: [TYPES.i64], f: [TYPES.f32], d: [TYPES.f64] };
const THROWERS = ["__cxa_throw", "__cxa_rethrow", "__resumeException"];
const HELPERS = [
  { name: "emscripten_stack_get_current", type: functionType([], [TYPES.i32]) },
  { name: "_emscripten_stack_restore", type: functionType([TYPES.i32], []) },
  { name: "setThrew", type: functionType([TYPES.i32, TYPES.i32], []) },
];
// The positions of those helpers.
const STACK_SAVE = 0;
const STACK_RESTORE = 1;
const SET_THREW = 2;

function invokersOf(z3: object): Invoker[] {
  return wasm.Module.imports(z3).flatMap((imported) => {
    const letters = /^invoke_([vijfd]+)$/.exec(imported.name)?.[1] ?? "";
    // The first letter gives the type of the result, and the others those of the parameters.
    const types = [...letters].map((letter) => LETTERS[letter] as Bytes);
    const results = types[0];
    const params = types.slice(1).flat();
    return results ? [{ name: imported.name, params, results }] : [];
  });
}

const ownType = ({ params, results }: Invoker): Bytes => functionType([TYPES.i32, ...params], results);
const calleeType = ({ params, results }: Invoker): Bytes => functionType(params, results);
const argumentsOf = ({ params }: Invoker): Bytes => params.flatMap((_, index) => [OPS.localGet, index + 1]);
const exported = (invokers: Invoker[], first: number): Bytes[] =>
  invokers.map((invoker, index) => [...name(invoker.name), KINDS.function, ...leb(first + index)]);

/** Each stub passes its arguments to the function in its own slot of `table`. */
function stubsModule(invokers: Invoker[]): Uint8Array {
  const body = (invoker: Invoker, slot: number): Bytes =>
    functionBody(
      [],
      [[OPS.localGet, 0], argumentsOf(invoker), [OPS.i32Const, ...leb(slot)], [OPS.callIndirect, ...leb(slot), 0]],
    );
  return moduleOf({
    types: invokers.map(ownType),
    functions: invokers.map((_, index) => leb(index)),
    tables: [[TYPES.funcref, 0, ...leb(invokers.length)]],
    exports: [...exported(invokers, 0), [...name("table"), KINDS.table, 0]],
    code: invokers.map(body),
  });
}

function invokerBody(invoker: Invoker, calleeTypeIndex: number): Bytes {
  const top = invoker.params.length + 1;
  // A variable that is never set holds the zero to return after an exception.
  const zero = invoker.results.flatMap(() => [OPS.localGet, top + 1]);
  return functionBody(
    [TYPES.i32, ...invoker.results],
    [
      [OPS.call, STACK_SAVE, OPS.localSet, top],
      [OPS.try, TYPES.none],
      [...argumentsOf(invoker), OPS.localGet, 0, OPS.callIndirect, ...leb(calleeTypeIndex), 0, OPS.return],
      [OPS.catch, 0],
      [OPS.localGet, top, OPS.call, STACK_RESTORE],
      [OPS.i32Const, 1, OPS.i32Const, 0, OPS.call, SET_THREW],
      [OPS.end],
      zero,
    ],
  );
}

function invokersModule(invokers: Invoker[]): Uint8Array {
  const firstCalleeType = invokers.length;
  const firstHelperType = 2 * invokers.length;
  const tagType = firstHelperType + HELPERS.length;
  const fromZ3 = (member: string, description: Bytes): Bytes => [...name("z3"), ...name(member), ...description];
  return moduleOf({
    types: [
      ...invokers.map(ownType),
      ...invokers.map(calleeType),
      ...HELPERS.map(({ type }) => type),
      functionType([], []),
    ],
    imports: [
      ...HELPERS.map((helper, index) => fromZ3(helper.name, [KINDS.function, ...leb(firstHelperType + index)])),
      fromZ3("__indirect_function_table", [KINDS.table, TYPES.funcref, 0, 0]),
      [...name("host"), ...name("tag"), KINDS.tag, 0, ...leb(tagType)],
    ],
    functions: invokers.map((_, index) => leb(index)),
    exports: exported(invokers, HELPERS.length),
    code: invokers.map((invoker, index) => invokerBody(invoker, firstCalleeType + index)),
  });
}

/** Only a C++ exception gets the tag, so an abort still ends the query. */
function tagging(thrower: unknown, tag: object): (...args: number[]) => void {
  return (...args) => {
    try {
      (thrower as (...args: number[]) => void)(...args);
    } catch (error) {
      throw Object.hasOwn(Object(error), "excPtr") ? new wasm.Exception(tag, []) : error;
    }
  };
}

/** `imports` are those that Z3's own loader would give it. */
export function instantiateZ3(z3: object, imports: Record<string, WasmMembers>): WasmInstance {
  const invokers = invokersOf(z3);
  const invokersBinary = invokersModule(invokers);
  // `try` is the older of WebAssembly's two ways to catch, and the only one in Node 20. A later Node may drop it.
  if (!wasm.validate(invokersBinary)) return new wasm.Instance(z3, imports);

  const tag = new wasm.Tag({ parameters: [] });
  const { table, ...stubs } = new wasm.Instance(new wasm.Module(stubsModule(invokers))).exports;
  const throwers = Object.fromEntries(THROWERS.map((thrower) => [thrower, tagging(imports.env?.[thrower], tag)]));
  const instance = new wasm.Instance(z3, { ...imports, env: { ...imports.env, ...stubs, ...throwers } });
  const { exports } = new wasm.Instance(new wasm.Module(invokersBinary), {
    z3: instance.exports,
    host: { tag },
  });
  for (const [slot, invoker] of invokers.entries())
    (table as { set(slot: number, value: unknown): void }).set(slot, exports[invoker.name]);
  return instance;
}
