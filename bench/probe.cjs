// Is loaded into a process that is measured, and reports what the shell's `times` cannot see.
const fs = require("node:fs");

const TICKS_PER_SECOND = 100;

/** The gate does not wait for `git cat-file` to end, so no parent is told its time. Only Linux shows it. */
function secondsOfChildren() {
  const list = `/proc/self/task/${process.pid}/children`;
  const children = fs.existsSync(list) ? fs.readFileSync(list, "utf8").split(" ").filter(Boolean) : [];
  const ticks = children.flatMap((pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15));
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_SECOND;
}

if (require("node:worker_threads").isMainThread)
  process.on("exit", () =>
    fs.writeSync(2, `\npeak:${process.resourceUsage().maxRSS} unwaited:${secondsOfChildren()}\n`),
  );
