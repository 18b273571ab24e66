// Runs scripts in Z3's WebAssembly build, one at a time, each in a context of its own.
import { parentPort, workerData } from "node:worker_threads";
import { loadDependency } from "../base/platform/install.js";
import type { WasmInstance, WasmMembers } from "../base/platform/wasm.js";
import type { Reply, Request } from "./pool.js";
import { instantiateZ3 } from "./z3-exceptions.js";

interface Z3 {
  ccall(name: string, result: string, types: string[], args: unknown[]): string;
  _Z3_mk_config(): number;
  _Z3_del_config(config: number): void;
  _Z3_mk_context_rc(config: number): number;
  _Z3_del_context(context: number): void;
  _set_noop_error_handler(context: number): void;
  _Z3_global_param_reset_all(): void;
  _Z3_get_estimated_alloc_size(): number | bigint;
}

/** A query may use this much. The heap never shrinks, so a worker that has used a good part of it is replaced. */
const MEMORY_LIMIT_MB = 900;
const RETIRE_ABOVE_MB = 200;

function answer(z3: Z3, { script, ifSat, rlimit }: Request): Reply {
  // Options set by a script are global, and would leak into the next context.
  z3._Z3_global_param_reset_all();
  const config = z3._Z3_mk_config();
  const context = z3._Z3_mk_context_rc(config);
  z3._Z3_del_config(config);
  // An error stands in the output. Z3's own handler would also end the worker.
  z3._set_noop_error_handler(context);
  // Only this synchronous call is safe: the package's asynchronous one corrupts its input.
  const run = (text: string): string =>
    z3.ccall("Z3_eval_smtlib2_string", "string", ["number", "string"], [context, text]);
  const output = run(`(set-option :memory_max_size ${MEMORY_LIMIT_MB})(set-option :rlimit ${rlimit})\n${script}`);
  const used = Number(/:rlimit (\d+)/.exec(run("(get-info :rlimit)"))?.[1] ?? rlimit);
  const model = ifSat && /^sat$/m.test(output) ? run(`(set-option :rlimit 0)${ifSat}`) : "";
  const retire = Number(z3._Z3_get_estimated_alloc_size()) > RETIRE_ABOVE_MB * 2 ** 20 || /memory/.test(output);
  z3._Z3_del_context(context);
  return { output, model, used, retire };
}

const options = {
  print: () => {},
  printErr: () => {},
  instantiateWasm(
    imports: Record<string, WasmMembers>,
    receive: (instance: WasmInstance, module: object) => unknown,
  ): unknown {
    // Z3 hands the module to the threads that it starts for its timers.
    return receive(instantiateZ3(workerData, imports), workerData);
  },
};
void loadDependency<(options: object) => Promise<Z3>>("z3-solver/build/z3-built.js")(options).then((z3) => {
  // Code is compiled when it first runs: a first query spends that time while the main thread is still busy.
  const script = "(declare-const x Int)(assert (< (* 2 x) x 3))(check-sat-using (then simplify solve-eqs smt))";
  answer(z3, { script, ifSat: "(get-value (x))", rlimit: 0 });
  parentPort?.on("message", (request: Request) => parentPort?.postMessage(answer(z3, request)));
  parentPort?.postMessage("ready");
});
