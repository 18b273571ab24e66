// Past a limit the built command blocks and names it, long before it has used what the caps allow.
import { expect, test } from "vitest";
import { BIN, type Files, Scratch } from "../support/scratch.js";
import { GROUPS } from "./cases.js";

/** Seconds of CPU and kilobytes of memory, for each process. Z3 alone reserves 2 GiB. */
const CAPS = "ulimit -t 60 && ulimit -d 4000000";

async function checkCapped(repo: Scratch, ...flags: string[]) {
  const command = [process.execPath, "--max-old-space-size=400", BIN, "check", "--format", "json", ...flags];
  const { exit, stdout, stderr } = await repo.run("sh", ["-c", `${CAPS} && exec "$@"`, "sh", ...command]);
  expect(stdout, stderr).toMatch(/^\{/);
  const { obligations, diagnostics } = JSON.parse(stdout);
  const refusals = [
    ...obligations.filter(({ blocking }) => blocking),
    ...diagnostics.filter(({ severity }) => severity === "error"),
  ];
  return { exit, refusals };
}

test.each(Object.entries(GROUPS))("%s", async (_, cases) => {
  const repo = new Scratch();
  for (const [name, { spec = "", files }] of Object.entries(cases)) {
    const all = Object.entries<Files[string]>({ "spec/@.proviso": spec.replaceAll("@", name), ...files() });
    repo.write(Object.fromEntries(all.map(([file, content]) => [file.replace("@", name), content])));
  }
  const { exit, refusals } = await checkCapped(repo, "--evidence");
  expect([1, 2]).toContain(exit);
  for (const [name, { says }] of Object.entries(cases)) {
    const own = refusals.filter(({ id = "", location }) => `${id} ${location?.file}`.includes(name));
    expect(own.map(({ message }) => message.slice(-300)).join("\n"), name).toMatch(says);
  }
});

test("a huge or binary file that no declaration reads blocks nothing", async () => {
  const repo = new Scratch().commit({ "spec/a.proviso": 'use "proviso:baseline"\ncomponent a { files "src/**" }\n' });
  repo.write({
    "src/a.ts": 'import "./logo.png";\n',
    "src/logo.png": Buffer.alloc(40 << 20),
    "data/rows.json": "[".repeat(10 << 20),
    "vendor/bundle.js": "f(".repeat(5 << 20),
    "vendor/video.ts": Buffer.alloc(1 << 20, "G\0\xff", "latin1"),
  });
  expect(await checkCapped(repo)).toEqual({ exit: 0, refusals: [] });
});

test("a large file within the limits is read", async () => {
  const keys = Array.from({ length: 20_000 }, (_, n) => `k${n}: &k${n} [1]\nj${n}: *k${n}\n`).join("");
  const repo = new Scratch().commit({ "spec/a.proviso": 'value a: int = a in "a.yaml"\nrule r { must a === 1 }\n' });
  expect(await checkCapped(repo.write({ "a.yaml": `${keys}a: 1\n` }))).toEqual({ exit: 0, refusals: [] });
});
