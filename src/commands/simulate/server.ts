// Starts and stops the simulator's HTTP server.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { ProvisoError } from "../../base/findings/finding.js";
import type { Workflow } from "../../dsl/spec.js";
import type { State } from "../../engines/model-checker/index.js";
import { createApp } from "./app.js";
import type { Simulator } from "./index.js";
import { routesOf } from "./routes.js";

const LOOPBACK = "127.0.0.1";

/** Listens on loopback only. Port 0 is any free port. */
export async function serve(workflow: Workflow, initial: State, port: number): Promise<Simulator> {
  // The library runs inside users' tests, whose `Request` and `Response` must stay Node's own.
  const server = createServer(getRequestListener(createApp(workflow, initial).fetch, { overrideGlobalObjects: false }));
  await new Promise<void>((resolve, reject) => {
    server.once("error", (error: NodeJS.ErrnoException) => {
      const help = "Choose another with `--port`; `--port 0` takes any free one.";
      reject(
        error.code === "EADDRINUSE"
          ? new ProvisoError("port-busy", `port ${port} is already in use`, help)
          : new ProvisoError("cannot-listen", `cannot listen on port ${port}: ${error.code ?? error.message}`, help),
      );
    });
    server.listen(port, LOOPBACK, resolve);
  });
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `http://${LOOPBACK}:${bound}`,
    port: bound,
    routes: routesOf(workflow).map(({ action, method, path }) => ({ action: action.name, method, path })),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
