// The hooks on real history: `npx tsx bench/hooks-study.ts REPOSITORY SPEC COUNT`, where SPEC is a folder.
//
// `--subject REGEX` takes only some commits. With `--state FOLDER --minutes N` it stops after that long, and the same
// command goes on from there with the same cache.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { History, type Measured } from "./history.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { subject: { type: "string" }, state: { type: "string" }, minutes: { type: "string" } },
});
const [source, spec, count] = positionals;
if (!source || !spec || !(Number(count) > 0)) throw new Error("give a repository, a spec folder and a count");
const { subject, state, minutes = "Infinity" } = values;

const history = new History(source, spec);
const results = path.join(history.gitDir, "measured.json");
if (state && fs.existsSync(state)) fs.cpSync(state, history.gitDir, { recursive: true });
const measured: Measured[] = fs.existsSync(results) ? JSON.parse(fs.readFileSync(results, "utf8")) : [];

const commits = history.commits(Number(count), subject);
for (const commit of commits.slice(measured.length)) {
  if (process.uptime() > Number(minutes) * 60) break;
  measured.push(history.measure(commit, measured.length));
}
if (state) {
  fs.writeFileSync(results, JSON.stringify(measured));
  fs.cpSync(history.gitDir, state, { recursive: true });
}
if (measured.length === commits.length) history.summarise(measured);
else console.log(`stopped after ${measured.length} of ${commits.length} commits`);
