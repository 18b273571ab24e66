// What programs are written against. Each line of `released.txt` has to stay true; a new one is added to it.
import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv";
import { Command } from "commander";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands/table.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { FORMATS } from "../../src/report/formats.js";
import { richProject, VERSIONS } from "../support/edits.js";
import { gate } from "../support/gate.js";
import { pageText } from "../support/pages.js";
import { PROJECT } from "../support/scratch.js";

const schema = JSON.parse(pageText("schema/report.schema.json"));

async function commandLines() {
  const lines: string[] = [];
  for (const [name, [, load]] of Object.entries(COMMANDS)) {
    const command = new Command(name);
    (await load()).define(command);
    lines.push(
      `command ${name} ${command.registeredArguments.map((each) => (each.required ? "<>" : "[]") + (each.variadic ? "…" : "")).join(" ")}`.trim(),
    );
    lines.push(
      ...command.options.map(({ flags }) => `flag ${name} ${flags.replace(/<.*>/, "<>").replace(/\[.*\]/, "[]")}`),
    );
  }
  return lines;
}

function jsonLines(name: string, { properties = {}, required = [] }) {
  return Object.entries(properties).flatMap(([key, value]) => [
    `json ${name}.${key}${required.includes(key) ? "" : "?"}`,
    ...(value.enum ?? []).map((choice) => `json ${name}.${key} = ${choice}`),
  ]);
}

test("the public interface is as released", async () => {
  const guidebooks = fs.readdirSync(path.join(PROJECT, "guidebooks"));
  const lines = [
    ...[...pageText("src/index.ts").matchAll(/export (?:type )?\{([^}]*)\}|export (?:const|function) (\w+)/g)]
      .flatMap(([, list, one]) => (list ?? one).split(","))
      .flatMap((name) => name.replace("type ", "").trim() || [])
      .map((name) => `export ${name}`),
    ...Object.keys(await import("../../src/index.js")).map((name) => `function ${name}`),
    ...Object.keys(JSON.parse(pageText("package.json")).bin).map((name) => `bin ${name}`),
    ...(await commandLines()),
    ...Object.keys(FORMATS).map((name) => `format ${name}`),
    ...Object.entries(TOOLS).flatMap(([name, { input }]) =>
      Object.keys(input.shape).map((key) => `tool ${name} ${key}`),
    ),
    ...guidebooks.flatMap((file) =>
      [...pageText(`guidebooks/${file}`).matchAll(/^(rule|pipeline) ([\w-]+)/gm)].map(
        ([line]) => `guidebook ${file} ${line}`,
      ),
    ),
    ...jsonLines("report", schema),
    ...Object.entries(schema.definitions).flatMap(([name, definition]) => jsonLines(name, definition)),
  ];
  await expect(`${lines.sort().join("\n")}\n`).toMatchFileSnapshot("released.txt");
});

test("real reports fit the schema, which names every property", async () => {
  const closed = JSON.parse(JSON.stringify(schema), (_, value) =>
    value?.properties && value.type ? { ...value, additionalProperties: false } : value,
  );
  const fits = new Ajv().compile(closed);
  const faults = Object.entries(VERSIONS).map(([file, versions]) => [file, versions[1] ?? versions[0]]);
  const workflow = "workflow W { state { n: int }  init n === 0  action up() { set n = n + 1 }  invariant n < 2 }\n";
  const repo = richProject().commit({ ...Object.fromEntries(faults), "spec/more.proviso": workflow });
  const reports = [
    await gate(repo, { range: "HEAD~1..HEAD", timings: true }),
    await gate(repo.write({ "spec/more.proviso": "rul r" }), {}),
  ];
  expect(reports.map(({ verdict }) => verdict)).toEqual(["blocked", "error"]);
  for (const report of reports) expect(fits(JSON.parse(JSON.stringify(report))) || fits.errors).toBe(true);
});
