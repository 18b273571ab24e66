// Runs a bundle in a thread of real Node, with its packages and the host's globals. This confines nothing, so only a
// process that is run as evidence may use it.
import { once } from "node:events";
import path from "node:path";
import vm from "node:vm";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";
import type { Bundle, Link, OutsideLink } from "../../ir/bundle.js";
import { Stopped, WATCHDOG_SECONDS } from "./engine.js";
import { createEncoder } from "./guest/encoder.js";
import { createLoader } from "./guest/loader.js";
import { type Command, createRuntime, type Parts } from "./guest/runtime.js";
import { createStandIns } from "./guest/stand-ins.js";
import { type Guest, MAX_VALUE_PARTS } from "./sandbox.js";

/** Shorter than the watchdog, which cannot interrupt a wait. */
const MAX_WAIT_SECONDS = WATCHDOG_SECONDS - 1;

interface ThreadData {
  bundle: Bundle;
  port: MessagePort;
  /** Becomes 1 when a reply is waiting on the port. */
  signal: Int32Array;
}

export class NodeEngine implements Guest {
  stopped = false;

  /** `program` has to call `serveInThread` when it is not the main thread. */
  static async start(program: string, bundle: Bundle): Promise<NodeEngine> {
    const { port1, port2 } = new MessageChannel();
    const data: ThreadData = { bundle, port: port2, signal: new Int32Array(new SharedArrayBuffer(4)) };
    const thread = new Worker(program, { workerData: data, transferList: [port2] });
    await Promise.race([once(port1, "message"), once(thread, "exit")]);
    return new NodeEngine(thread, port1, data.signal);
  }

  private constructor(
    private readonly thread: Worker,
    private readonly port: MessagePort,
    private readonly signal: Int32Array,
  ) {}

  ask(command: string, text: string): string {
    Atomics.store(this.signal, 0, 0);
    this.port.postMessage([command, text]);
    Atomics.wait(this.signal, 0, 0, MAX_WAIT_SECONDS * 1000);
    const reply = receiveMessageOnPort(this.port);
    if (reply) return reply.message;
    this.close();
    throw new Stopped(`it has not finished within the limit of ${MAX_WAIT_SECONDS} seconds`, true);
  }

  close(): void {
    this.stopped = true;
    void this.thread.terminate();
  }
}

type Exports = Record<string, unknown>;

/** Imports a package as the file would, and follows a link's path into it. */
async function importedValue({ module, path: keys = [] }: OutsideLink, file: string): Promise<unknown> {
  const options = {
    filename: path.resolve(file),
    importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  };
  const namespace: Exports = await vm.runInThisContext(`import(${JSON.stringify(module)})`, options);
  // A link does not tell a default import from a namespace, so the module itself serves as both.
  const get = (main: Exports, key: string): unknown => (key in namespace ? namespace[key] : main[key]);
  const whole = new Proxy(Object(namespace.default), { get });
  return keys.reduce((object, key) => (object as Exports)[key], whole);
}

/** Imports the real package behind a link, or adds to the link why that failed. */
async function provide(link: Link, file: string): Promise<void> {
  if ("members" in link) for (const member of Object.values(link.members)) await provide(member, file);
  if (!("outside" in link) || link.module === undefined) return;
  try {
    link.provided = { value: await importedValue(link, file) };
  } catch (error) {
    link.outside += `, which cannot be loaded (${(error as { code?: string }).code ?? error})`;
  }
}

/** Defines only the two helpers that bundled code calls. Everything else stays as Node has it. */
const installEnvironment: Parts["installEnvironment"] = () => {
  Object.assign(globalThis, { $unset: () => undefined, $power: (x: number, y: number) => x ** y });
  return () => {};
};

export async function serveInThread(): Promise<void> {
  const { bundle, port, signal } = workerData as ThreadData;
  // A promise that the function drops must not end the thread.
  process.on("unhandledRejection", () => {});
  for (const [file, links] of Object.entries(bundle.scopes))
    for (const link of Object.values(links)) await provide(link, file);
  const send = (reply: string): void => {
    port.postMessage(reply);
    Atomics.store(signal, 0, 1);
    Atomics.notify(signal, 0);
  };
  const serve = createRuntime(bundle, {
    createEncoder,
    createLoader,
    createStandIns,
    installEnvironment,
    math: () => Number.NaN,
    maxValues: MAX_VALUE_PARTS,
    onSettled: () => send(serve("finish", "")),
  });
  port.on("message", ([command, text]: [Command, string]) => {
    const reply = serve(command, text);
    const isPending = command === "call" && reply === "{}";
    if (!isPending) send(reply);
  });
  port.postMessage("ready");
}
