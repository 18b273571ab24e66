// Work that must be undone even when the gate is interrupted: process groups to end and folders to remove.

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const pending = new Set<() => void>();

/** Registers `undo` to run when the process ends. Returns a function that runs it now instead. It runs only once. */
export function undoOnExit(undo: () => void): () => void {
  const once = (): void => {
    if (!pending.delete(once)) return;
    undo();
    if (pending.size === 0) listen("off");
  };
  if (pending.size === 0) listen("on");
  pending.add(once);
  return once;
}

function listen(action: "on" | "off"): void {
  process[action]("exit", undoAll);
  for (const signal of SIGNALS) process[action](signal, onSignal);
}

/** Newest first, so that a command ends before its folder goes. */
function undoAll(): void {
  for (const undo of [...pending].reverse()) undo();
}

function onSignal(signal: NodeJS.Signals): void {
  undoAll();
  // Listening turned the signal's default action off. A program that embeds the gate may have plans of its own.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}
