import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatSpec } from "../../src/dsl/format.js";
import { tokenize } from "../../src/dsl/parser/tokens.js";
import { declarationsOf } from "../../src/dsl/spec.js";
import { RUNS } from "../support/damage.js";
import { Scratch } from "../support/scratch.js";
import { specOf } from "../support/spec.js";
import { applyEdit, edits, SAMPLE, sampleWith } from "./samples.js";

function format(text: string) {
  const formatted = formatSpec("a.proviso", text);
  expect(formatted.diagnostics).toEqual([]);
  return formatted.text;
}
const commentsOf = (text: string) => tokenize(text).comments.map(({ image }) => image.trimEnd());
const meaningOf = (text: string) =>
  declarationsOf(specOf(text)).map(({ fingerprint, title, because, sealed }) => [fingerprint, title, because, sealed]);

test("spacing makes no difference", () => {
  fc.assert(
    fc.property(sampleWith(" ", "\t  "), (text) => format(text) === SAMPLE),
    RUNS,
  );
  const bare = SAMPLE.replace(/\/\/.*|\/\* .* \*\//g, "");
  expect(format(bare.replace(/\s+/g, " "))).toBe(format(bare.replace(/\n\s*/g, "\n").replaceAll(" && ", "\n&&\n")));
});

test("it keeps every comment and the meaning, and is idempotent", () => {
  const meaning = meaningOf(SAMPLE);
  const sample = sampleWith(
    "\n",
    "\n\n",
    " // #\n",
    "\n// #\n",
    "\n\n// #\n\n",
    "/* # */",
    "\n/* #\n */ ",
    `/* # ${"long ".repeat(15)}*/\n`,
  );
  fc.assert(
    fc.property(sample, (text) => {
      const once = format(text);
      expect(commentsOf(once)).toEqual(commentsOf(text));
      expect(meaningOf(once)).toEqual(meaning);
      expect(format(once)).toBe(once);
    }),
    RUNS,
  );
});

test("whatever parses can be laid out", () => {
  fc.assert(
    fc.property(edits, (steps) => {
      const { text, diagnostics } = formatSpec("a.proviso", steps.slice(0, 2).reduce(applyEdit, SAMPLE));
      expect(diagnostics.map(({ code }) => code)).not.toContain("internal-error");
      if (text !== undefined) expect(format(text)).toBe(text);
    }),
    { ...RUNS, numRuns: RUNS.numRuns * 3 },
  );
});

test("long lines break at their loosest operator", async () => {
  const text = `type Event=|{type:'deposit';cents:int;reference:string}|{type:"withdrawal" cents:int,}|{type:"closed",reason:string};
type Account={id:string,owner:string,balance:int where it>=0,overdraft:int,frozen:boolean,history:Event[]}
define affordable(account:Account,cents:int)=!account.frozen&&cents>0&&cents<=account.balance+account.overdraft
contract transferBetweenAccounts(source:Account,destination:Account,cents:int,reference:string):void in "src/bank/transfer.ts"{
ensures affordable(source,cents)&&source!==destination==>source.balance+destination.balance===old(source.balance)+old(destination.balance);


// Money is only ever moved.
ensures source.history.every((event,index)=>index<old(source.history.length)||event.type==="withdrawal"&&event.cents===cents&&reference!=="")
ensures destination.balance===(source===destination?old(destination.balance):old(destination.balance)+cents- -0+1 .valueOf())}
component bank{files "src/bank/accounts/**","src/bank/transfers/**","src/bank/statements/**","src/bank/interest/**","!**/*.test.ts" packages none}
define lines=change.files.filter(f=>!f.matches("**/package-lock.json","**/*.snap")).reduce((sum,f)=>sum+f.added,0)
rule r{must !f.matches("src/bank/accounts/**","src/bank/transfers/**","src/bank/statements/**","src/bank/interest/**","lib/**")}`;
  await expect(format(text)).toMatchFileSnapshot("fixtures/laid-out.proviso.txt");
});

test("CRLF stays CRLF", () => {
  expect(format(SAMPLE.replaceAll("\n", " \r\n"))).toBe(SAMPLE.replaceAll("\n", "\r\n"));
});

test("`proviso fmt` rewrites, `--check` only tells, and a file that cannot be read is left alone", async () => {
  const repo = new Scratch().write({ "spec/a.proviso": "rule  r{must true;}", "src/a.ts": "" });
  expect(await repo.proviso(["fmt", "--check"], { cwd: "src" })).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("spec/a.proviso"),
  });
  expect(repo.read("spec/a.proviso")).toBe("rule  r{must true;}");
  expect(await repo.proviso(["fmt", "-"], { input: "type  A=int" })).toMatchObject({
    exit: 0,
    stdout: "type A = int\n",
  });

  const latin1 = Buffer.from('requirement  A "caf\xe9"', "latin1");
  const { exit, stderr } = await repo.write({ "spec/b.proviso": "rule  {", "spec/c.proviso": latin1 }).proviso(["fmt"]);
  expect(exit).toBe(2);
  expect(stderr).toMatch(/spec\/b.proviso:1:7.*neither UTF-8/s);
  expect([repo.read("spec/a.proviso"), repo.read("spec/b.proviso")]).toEqual(["rule r { must true }\n", "rule  {"]);
  expect(fs.readFileSync(path.join(repo.dir, "spec/c.proviso"))).toEqual(latin1);
  expect((await repo.proviso(["fmt", "--check", "spec/a.proviso"])).exit).toBe(0);
});
