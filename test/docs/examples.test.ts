// The README and the manual.
import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands/table.js";
import { commandsIn } from "../../src/hooks/agent/shell.js";
import { blocksOf, PAGES, pageText } from "../support/pages.js";
import { PROJECT } from "../support/scratch.js";
import { Reader } from "./reader.js";
import { SCENES } from "./scenes.js";

async function usageFault(words: string[]) {
  const [name = "", ...args] = words;
  if (!/^[a-z]+$/.test(name)) return undefined;
  if (!Object.hasOwn(COMMANDS, name)) return `there is no command ${name}`;
  const command = new Command(name).exitOverride();
  (await COMMANDS[name][1]()).define(command);
  const known = command.options.map(({ long }) => long);
  return args.find((arg) => arg.startsWith("--") && arg !== "--help" && !known.includes(arg.split("=")[0]));
}

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string) {
  const headings = [...pageText(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function leadsSomewhere(page: string, link: string) {
  const [file, anchor] = link.split("#");
  const target = file === "" ? page : path.join(path.dirname(page), file);
  if (!fs.existsSync(path.join(PROJECT, target))) return false;
  return anchor === undefined || anchorsOf(target).includes(anchor);
}

describe.each(PAGES)("%s", (page) => {
  test("every example runs as it is written", async () => {
    const reader = new Reader(SCENES[page] ?? {});
    await reader.scene.arrange?.(reader);
    for (const block of blocksOf(page)) await reader.follow(block);
    expect([...reader.unused], "the scene has steps for what the page no longer shows").toEqual([]);
  });

  test("the commands and flags in its prose exist, and its links lead somewhere", async () => {
    const prose = pageText(page).replace(/```.*?```/gs, "");
    const faults: unknown[] = [];
    for (const [, command] of prose.matchAll(/`(proviso [^`]+)`/g))
      faults.push(await usageFault(commandsIn(command)[0].words.slice(1)));
    for (const [, link] of prose.replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)]+)/g))
      if (!leadsSomewhere(page, link)) faults.push(`the link to ${link}`);
    expect(faults.filter(Boolean)).toEqual([]);
  });
});

test("the README links to every page", () => {
  expect(PAGES.filter((page) => page.startsWith("docs/") && !pageText("README.md").includes(`(${page})`))).toEqual([]);
});

test("no page, message or generated file has a runner fetch Proviso by a name that is not ours", () => {
  const sources = fs.readdirSync(path.join(PROJECT, "src"), { recursive: true }).map((file) => `src/${file}`);
  const fetches = /\b(npx|bunx|pnpx|dlx|npm exec)\b(\W+(y|yes|args))*\W+proviso\b/;
  const uncommented = (file: string) => pageText(file).replace(/^ *\/\/.*/gm, "");
  const files = [...PAGES, ...sources.filter((file) => file.endsWith(".ts"))];
  expect(files.filter((file) => fetches.test(uncommented(file)))).toEqual([]);
});
