// What each page takes for granted: a project, and the edits that its prose leaves to the reader.

import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import Ajv from "ajv";
import { expect } from "vitest";
import { gate } from "../support/gate.js";
import { blocksOf, pageText } from "../support/pages.js";
import { type Files, PROJECT, Scratch } from "../support/scratch.js";
import { newKey } from "../support/shop.js";
import * as slugs from "../support/slugs.js";
import { COMPARISONS } from "./comparison-scene.js";
import { gitlabJob, languageServer, resultsJob, shardedJobs, stepsWithResults } from "./consumers.js";
import { MEASURES, MUTATION, TESTS_GUIDE, tryRepairJob } from "./evidence-scenes.js";
import { POLICIES } from "./policy-scene.js";
import { expectShown, type Reader, type Scene } from "./reader.js";

const SHOP_SPEC = "spec/shop.proviso";
const FEE = "src/money/fee.ts";
const MINIMUM_FEE = {
  [FEE]: "export function fee(cents: number): number {\n  return Math.max(30, Math.floor((cents * 3) / 100));\n}\n",
};
const FEATURE = {
  "spec/features.proviso": 'feature partial-refunds { delivers PAY-2  code "src/billing/**"  tests "test/**" }\n',
};
const VITEST = { "node_modules/.bin/vitest": { link: path.join(PROJECT, "node_modules/.bin/vitest") } };
const vitestFile = (...lines: string[]) => `import { expect, test } from "vitest";\n${lines.join("\n")}\n`;
const lines = (count: number) => "export {};\n".repeat(count);
const specsOf = (page: string) => blocksOf(page).flatMap(({ language, text }) => (language === "proviso" ? text : []));

/** `examples/shop` with these files, committed on `main`. */
function shop(reader: Reader, files: Files = {}) {
  fs.cpSync(path.join(PROJECT, "examples/shop"), reader.dir, { recursive: true });
  return reader.install().commit(files);
}

const withShop = (files: Files = {}): Scene => ({ arrange: (reader) => shop(reader, files) });

const shopWithBadBranch = (reader: Reader) =>
  shop(reader).branch("topic").commit({ "src/web/a.ts": 'import "../money/fee.js";\n' });

function teamsWithoutSpec(reader: Reader) {
  fs.cpSync(path.join(PROJECT, "examples/teams"), reader.dir, { recursive: true });
  return reader.install().commit({ "spec/teams.proviso": null });
}

function edit(reader: Reader, file: string, before: string, after: string) {
  expect(reader.read(file)).toContain(before);
  return reader.write({ [file]: reader.read(file).replace(before, after) });
}

function freePort() {
  return new Promise<string>((resolve) => {
    const server = net.createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as net.AddressInfo;
      server.close(() => resolve(String(port)));
    });
  });
}

export const SCENES: Record<string, Scene> = {
  "README.md": {
    arrange: (reader) => reader.shell("rm -r .git && git init && npm init --yes && echo node_modules > .gitignore"),
    instead: {
      "npm install --save-dev": (reader) => reader.install(),
      "npm start": async (reader) =>
        expect(await reader.shell(`node "${PROJECT}/scripts/start.mjs"`)).toMatch(
          /landed.*landed.*fee\(0\) returns 30.*refused.*needs-approval.*refused/s,
        ),
      "npm test": () => expect(process.env.VITEST, "this is that command").toBe("true"),
    },
  },

  "docs/reference/comparisons.md": COMPARISONS,
  "docs/reference/policies.md": POLICIES,

  "docs/guides/tutorial.md": {
    arrange: (reader) => {
      fs.rmSync(path.join(reader.dir, ".git"), { recursive: true });
      reader.standIns.set("../owner-key", path.join(reader.home, "owner-key"));
      reader.standIns.set("~/proviso", PROJECT);
    },
    instead: { "npm install --save-dev": (reader) => reader.install() },
  },

  "docs/guides/write-a-policy.md": { arrange: teamsWithoutSpec },
  "docs/guides/layers.md": { arrange: teamsWithoutSpec },
  "docs/guides/refactors.md": { arrange: teamsWithoutSpec },
  "docs/guides/prove-a-function.md": withShop(),
  "docs/guides/tests.md": TESTS_GUIDE,
  "docs/guides/agents.md": withShop(FEATURE),
  "docs/guides/claims.md": withShop(FEATURE),
  "docs/reference/components.md": withShop(),
  "docs/reference/formats.md": withShop(),
  "docs/reference/hooks.md": {
    arrange: (reader) => shop(reader).standIns.set("../search", path.join(reader.home, "search")),
  },

  "docs/guides/approvals.md": {
    arrange: (reader) => {
      const key = newKey();
      fs.cpSync(key.file, path.join(reader.home, ".ssh/id_ed25519"));
      shop(reader, { "spec/owners.proviso": `owner ada { key "${key.text}" }\n` }).branch("topic");
      edit(reader, SHOP_SPEC, "  packages none", "").commit();
    },
    before: { "proviso approve --staged": (reader) => reader.stage(MINIMUM_FEE) },
  },

  "docs/guides/ci.md": {
    arrange: shopWithBadBranch,
    before: { "proviso init": (reader) => reader.git("checkout", "-q", "main") },
    instead: { "# Where a merge request": gitlabJob },
  },

  "docs/reference/ci.md": {
    arrange: (reader) => shopWithBadBranch(reader).git("checkout", "-q", "main"),
    instead: { "jobs:\n": shardedJobs, "on:\n  push": resultsJob, "- name: Fetch the results": stepsWithResults },
  },

  "docs/reference/commands.md": {
    ...withShop(),
    instead: {
      '{\n  "format"': async (reader, text) => {
        const { obligations, ...rest } = JSON.parse(text);
        expect(new Ajv().validate(JSON.parse(pageText("schema/report.schema.json")), JSON.parse(text))).toBe(true);
        const report = await gate(reader, { edits: MINIMUM_FEE });
        expect(report).toMatchObject(rest);
        expect(report.obligations.filter(({ blocking }) => blocking)).toMatchObject(obligations);
      },
    },
  },

  "docs/reference/contracts.md": {
    ...withShop({
      "src/account.ts": `export function withdraw(balance: number, amount: number) {
  if (amount > balance) throw new RangeError("overdrawn");
  return balance - amount;
}`,
      "src/half.ts": "export const half = (n: number) => n / 2;",
      "src/bucket.ts": `export class Bucket {
  tokens = 0;
  take(n: number) {
    if (n > this.tokens) return false;
    this.tokens -= n;
    return true;
  }
}`,
      "src/slug.ts": 'export const slug = (title: string) => title.toLowerCase().replace(/[^a-z0-9]+/g, "-");',
    }),
    before: {
      "proviso check": (reader) => reader.write({ [FEE]: "export const fee = (cents: number) => cents + 30;\n" }),
    },
  },

  "docs/guides/editors.md": {
    ...withShop(),
    instead: {
      // Packaging needs the registry, and installing an editor: test/editors bundles the extension as that script does.
      "cd editors/vscode": () => expect(fs.existsSync(path.join(PROJECT, "editors/vscode"))).toBe(true),
      "npm install && npm run package": () =>
        expect(JSON.parse(pageText("editors/vscode/package.json")).scripts).toHaveProperty("package"),
      "code --install-extension": (_, text) => {
        const { name, version } = JSON.parse(pageText("editors/vscode/package.json"));
        expect(text).toContain(` ${name}-${version}.vsix`);
      },
      "vim.filetype": languageServer,
      "[language-server": languageServer,
    },
  },

  "docs/reference/evidence.md": {
    arrange: (reader) => {
      const test = (title: string, cents: number, fee: number) =>
        `test("${title}", () => expect(fee(${cents})).toBe(${fee}));`;
      const tests = (...each: string[]) => ({
        "test/fee.test.ts": vitestFile('import { fee } from "../src/money/fee.js";', ...each),
      });
      shop(reader, {
        ...VITEST,
        ...tests(test("rounds down", 50, 1)),
        [SHOP_SPEC]: specsOf("docs/reference/evidence.md")[0],
      });
      edit(reader.branch("topic"), FEE, "Math.floor", "Math.round");
      reader.commit(tests(test("rounds down", 50, 2)), "feat: round the fee");
    },
  },

  "docs/reference/measures.md": MEASURES,

  "docs/reference/mutation.md": MUTATION,

  "docs/guides/hooks.md": {
    ...withShop(),
    instead: {
      "#!/bin/sh": async (reader, text) => {
        const server = new Scratch("--bare");
        fs.writeFileSync(path.join(server.dir, "hooks/pre-receive"), text, { mode: 0o755 });
        await reader.shell(`git push "${server.dir}" main`);
        const said = await reader.commit(MINIMUM_FEE).shell(`git push "${server.dir}" main`, { exit: 1 });
        expect(said).toContain("fee(0) returns 30");
      },
    },
  },

  "docs/reference/language.md": {
    ...withShop({
      "src/rates/postage.ts":
        "export const postage = ({ weight, express }) => (express ? 4000 : Math.min(weight, 2500));",
      "src/list.ts": "export const last = (items) => items[items.length - 1];",
    }),
    refused: { tariffs: { edits: { "src/rates/tariffs/2030.json": "{}" } } },
  },

  "docs/reference/ledger.md": {
    arrange: async (reader) => {
      shop(reader, { "proposed/a.proviso": 'component money { files "src/money/**" }' }).git("tag", "v1.0");
      await reader
        .hooks("pre-commit")
        .stage({ "src/money/tax.ts": lines(1) })
        .shell("git commit -m tax");
      for (const attempt of [2, 3, 4]) {
        reader.stage({ "src/web/a.ts": `import "../money/fee.js"; // ${attempt}\n` });
        await reader.shell("git commit -m attempt", { exit: 1 });
        await reader.shell(`echo > src/web/a.ts && git diff > ${attempt === 2 ? "fix.diff" : "/dev/null"}`);
      }
      await reader.shell("git commit -a -m mended");
    },
    refused: {
      "no-secrets": { edits: { "db.conf": "DB_PASSWORD=made-up\n" } },
      "short-leash": { edits: { "src/long.ts": lines(101) } },
    },
  },

  "docs/reference/pipelines.md": {
    ...withShop({ [SHOP_SPEC]: 'use "proviso:baseline"\n' }),
    before: {
      "proviso check": (reader) =>
        reader.write({
          ".github/workflows/triage.yml": `on: issue_comment
jobs:
  triage:
    if: startsWith(github.event.comment.body, '@bot')
    runs-on: ubuntu-latest
    steps:
      - run: echo "\${{ github.event.comment.body }}"
`,
        }),
    },
  },

  "docs/internals/proofs.md": {
    ...withShop(),
    instead: {
      "// @invariant": async (reader, text) => {
        const statusWith = async (loop: string) => {
          const edits = {
            "src/sum.ts": `export function sumTo(n: number) {\nlet sum = 0;\n${loop}return sum;\n}`,
            "spec/sum.proviso": `contract sumTo(n: int): int in "src/sum.ts" {
              requires n >= 0 && n <= 1e6  ensures 2 * result === n * (n + 1) }`,
          };
          return (await gate(reader, { edits })).verdict;
        };
        expect(await statusWith(text)).toBe("pass");
      },
    },
  },

  "docs/guides/ranking.md": {
    arrange: (reader) => {
      const { code, expects, FIXED, LOWER, SPEC, tests, unit } = slugs;
      reader.install().commit({ [SPEC]: unit(), ...code("s.toLowerCase()"), ...tests(LOWER) });
      const attempts = {
        whole: { ...FIXED, ...tests(LOWER, expects("joins three words", "a b c", "a-b-c")) },
        partial: {
          ...code('s.toLowerCase().replace(" ", "-")'),
          ...tests(LOWER, expects("joins two words", "a b", "a-b")),
        },
        bent: { ...code('s.replaceAll(" ", "-")'), ...tests(expects("lowers case", "A", "A")) },
      };
      for (const [name, files] of Object.entries(attempts)) reader.branch(name, "main").commit(files, "feat: dashes");
      reader.git("checkout", "-q", "main");
    },
    instead: {
      "TASK=": tryRepairJob,
      '{"type":"candidate"': async (reader, text) =>
        expectShown(await reader.shell("proviso rank --base main --format jsonl whole partial bent"), text.split("\n")),
    },
    before: {
      "import { rank }": (reader) => {
        const patch = JSON.stringify(`${reader.git("diff", "main", "partial")}\n`);
        reader.standIns.set("declare const patch: string", `const patch = ${patch}`);
      },
    },
  },

  "docs/reference/ratchet.md": {
    ...withShop({ "spec/size.proviso": "rule small { must change.added <= 400 }\n" }),
    before: { "proviso check": (reader) => edit(reader, "spec/size.proviso", "400", "500") },
    refused: { "no-env": { edits: { ".env": "" } } },
  },

  "docs/reference/requirements.md": withShop({
    ...VITEST,
    "src/billing/index.ts": null,
    "src/web/receipt.ts": null,
    "src/billing/refund.ts": `${pageText("examples/shop/src/billing/refund.ts")}
export const refundable = (paid: number, refunded: number) => paid - refunded;\n`,
    "test/billing/refund.test.ts": vitestFile(
      'import { refundable } from "../../src/billing/refund.js";',
      'test("refunds in parts [PAY-2]", () => expect(refundable(5, 2)).toBe(3));',
    ),
    "specs/001-export/spec.md": "- **FR-001**: Orders can be exported.\n",
    "openspec/specs/auth/spec.md": "### Requirement: Session expiry\nA session ends after an hour.\n",
  }),

  "docs/reference/guidebooks.md": {
    arrange: (reader) => {
      shop(reader, {
        "golden/score.mjs": `import fs from "node:fs";
fs.writeFileSync(process.env.PROVISO_REPORT, JSON.stringify({ accuracy: 0.97 }));`,
        "node_modules/@acme/rules/package.json": '{ "name": "@acme/rules", "version": "1.0.0" }',
        "node_modules/@acme/rules/acme.proviso": "rule acme-small { must change.added <= 900 }\n",
      });
      const platform = new Scratch().commit({
        "style.proviso": "rule platform-few { must change.files.length <= 90 }\n",
        "web.proviso": "rule web-kept { must change.removed <= 900 }\n",
      });
      platform.git("tag", "v2");
      reader.standIns.set("../platform", platform.dir);
      reader.git(
        "config",
        "--file",
        reader.env.GIT_CONFIG_GLOBAL,
        `url.${platform.dir}.insteadOf`,
        "https://example.com/acme/rules.git",
      );
    },
  },

  "docs/reference/rules.md": {
    arrange: (reader) => {
      shop(reader, {
        "src/billing/client.ts": "export const MAX_RETRIES = 2;\n",
        "config/prod.yaml": "stripe:\n  timeoutMs: 10000\n",
        "src/db/pool.ts": "export const POOL_SIZE = 10;\n",
        "deploy/api.yaml": "spec:\n  replicas: 3\n",
        "infra/settings.json": '{ "database": { "maxConnections": 60 } }\n',
        "db/migrations/1.sql": "create table a ();\n",
        "src/net/client.ts": 'import "undici";\n',
        "src/legacy/importer.ts": lines(400),
      });
    },
    before: { "rule short-files { for": (reader) => reader.write({ "src/legacy/importer.ts": lines(401) }) },
    refused: {
      "short-files": { edits: { "src/long.ts": lines(401) } },
      "guarded-mutations": { edits: { "src/web/a.ts": "class A { @Mutation() drop() {} }\n" } },
      "wrapped-routes": { edits: { "src/web/a.ts": "export const POST = () => 1;\n" } },
      "no-logged-tokens": { edits: { "src/web/a.ts": "export const f = (token) => console.log({ token });\n" } },
      "checkout-deadline": { edits: { "src/billing/client.ts": "export const MAX_RETRIES = 3;\n" } },
      "small-changes": { edits: { "src/long.ts": lines(601) } },
      "migrations-are-final": { edits: { "db/migrations/1.sql": "create table b ();\n" } },
      "no-keys": { edits: { "notes.txt": `-----BEGIN RSA ${"PRIVATE"} KEY-----\n` } },
      "schema-needs-migration": { edits: { "db/schema.prisma": "model A {}\n" } },
      "connections-suffice": { edits: { "deploy/api.yaml": "spec:\n  replicas: 4\n" } },
      "fixes-cite-tickets": { edits: { "a.txt": "" }, message: "fix: a slip" },
      "one-http-client": { edits: { "src/web/get.ts": 'import "undici";\n' } },
      "node-floor": { edits: { "package.json": '{ "engines": { "node": ">=99" } }' } },
    },
  },

  "docs/guides/suggest.md": withShop({
    ...Object.fromEntries(
      [..."abcdef"].map((name) => [`src/web/${name}/route.ts`, "export const GET = withSession(() => 1);\n"]),
    ),
    "src/web/export/route.ts": "export const GET = () => 1;\n",
  }),

  "docs/reference/workflows.md": {
    arrange: async (reader) => {
      shop(reader, { [SHOP_SPEC]: null, "spec/checkout.proviso": specsOf("docs/reference/workflows.md")[0] });
      reader.standIns.set("4010", await freePort());
    },
    before: {
      "proviso check": (reader) => edit(reader, "spec/checkout.proviso", "paid - refunded", "paid"),
      "export function refund": (reader) => reader.git("checkout", "--", "spec"),
    },
    instead: {
      "evidence service": async (reader, text) => {
        const port = await freePort();
        const server = `import { spawn } from "node:child_process";
spawn("proviso", ["simulate", "Checkout", "--port", "${port}"], { cwd: ${JSON.stringify(reader.dir)} });`;
        reader.commit({ "server.mjs": server }).stage({ "spec/service.proviso": text.replaceAll("4011", port) });
        const { obligations } = await gate(reader, { staged: true, evidence: true });
        expect(obligations.map(({ message }) => message)).toContain("`service`: 3 passed");
      },
      "export function refund": async (reader, text) => {
        const { obligations, verdict } = await gate(reader, { edits: { "src/billing/refund.ts": text } });
        expect([verdict, obligations[0]?.id]).toEqual(["pass", expect.stringContaining("refund@Checkout.refund")]);
      },
    },
  },
};
