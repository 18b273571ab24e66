// A workspace and a spec of any size, in the layout that the rules of the benchmark expect.
import { Workbench } from "../measure.js";

const FILES_PER_PACKAGE = 39;
const SIDES = ["common", "browser", "node"];

/** One layering rule and a cycle rule: what is common to both sides may import neither, and nothing lies on a cycle. */
export const RULES = `component common { files "packages/*/src/common/**"  uses rest  acyclic }
component sided { files "packages/*/src/{browser,node}/**"  uses common, rest  acyclic }
component rest { files "*packages/**", "!packages/*/src/{common,browser,node}/**"  uses common, sided  acyclic }
`;

/** Policies and rules over code facts, all of which cover the file that is edited. */
export const CODE_RULES = `policy named-commands { files "packages/**"  at "executeCommand"(id)  must id !== "" }
policy named-storage { files "packages/**"  at "localStorage.setItem"(key)  must key !== "" }
rule no-logged-passwords { for c in calls  when c.matches("console.*")  must !c.mentions.includes("password") }
rule quiet-constructors { for f in functions  must !f.decorators.some(d => d.name === "postConstruct" && d.args.length > 0) }
`;

const pathOf = (file: number): string =>
  `packages/p${Math.floor(file / FILES_PER_PACKAGE)}/src/${SIDES[file % 3]}/m${file}.ts`;

/** About 5 kB, with up to six imports of earlier files. A few files break the layering, and a few close a cycle. */
function sourceOf(file: number, revision = 0): string {
  const earlier = [1, 2, 4, 13, 40, Math.ceil(file / 6)].map((back) => file - 3 * back).filter((other) => other >= 0);
  const faults = [...(file % 300 === 150 ? [file + 1] : []), ...(file % 780 === 391 ? [file + 3] : [])];
  const imports = [...new Set([...earlier, ...faults])].map((other) => {
    const [, name, , side] = pathOf(other).split("/");
    const folder = pathOf(file).startsWith(`packages/${name}/`) ? ".." : `@bench/${name}/lib`;
    return `import { Service${other} } from "${folder}/${side}/m${other}";\n`;
  });
  const methods = Array.from(
    { length: 24 },
    (_, n) => `  /** Keeps the entries whose weight is above ${n}, by name. */
  select${n}(entries: { name: string; weight: number }[]): string[] {
    return entries.filter((entry) => entry.weight > ${n + revision}).map((entry) => entry.name);
  }\n`,
  );
  return `${imports.join("")}\nexport class Service${file} {\n${methods.join("\n")}}\n`;
}

export function generated(size: number, commits = 0): Workbench {
  const json = JSON.stringify;
  const repo = new Workbench().write({ "package.json": json({ private: true, workspaces: ["packages/*"] }) });
  for (let file = 0; file < size; file++) {
    repo.write({ [pathOf(file)]: sourceOf(file) });
    if (file % FILES_PER_PACKAGE !== 0) continue;
    const name = `p${file / FILES_PER_PACKAGE}`;
    repo.write({
      [`packages/${name}/package.json`]: json({ name: `@bench/${name}` }),
      [`packages/${name}/tsconfig.json`]: json({ compilerOptions: { rootDir: "src", outDir: "lib" } }),
    });
  }
  repo.commit().git("repack", "-adq");
  for (let revision = 1; revision <= commits; revision++) {
    const edited = [7, 131, 977].map((step) => (revision * step) % size);
    const files = [...edited, ...(revision % 4 === 0 ? [size + revision / 4 - 1] : [])];
    repo.commit(Object.fromEntries(files.map((file) => [pathOf(file), sourceOf(file, revision)])));
  }
  return repo;
}

/** At scale 1: 900 requirements, 460 features, 120 contracts and 120 rules, with the code that they speak of. */
export function largeSpec(scale: number): Record<string, string> {
  const many = (count: number, each: (n: number) => string): string[] =>
    Array.from({ length: count * scale }, (_, n) => each(n));
  const fileOf = (n: number): string => `pricing/p${n % 20}/fee${n}.ts`;
  const proved = 120 * scale;
  const code = many(
    120,
    (n) => `export const LIMIT = ${n + 1};\nexport const fee = (cents: number) => Math.min(cents, LIMIT);\n`,
  );
  return {
    ...Object.fromEntries(code.map((text, n) => [fileOf(n), text])),
    "spec/requirements.proviso": many(900, (n) => `requirement R-${n} "Fee ${n} stays within what was paid"`).join(
      "\n",
    ),
    "spec/features.proviso": many(
      460,
      (n) =>
        `feature f${n} { delivers R-${n}  code "${fileOf(n % proved)}"  status ${n < proved ? "delivered" : "open"} }`,
    ).join("\n"),
    "spec/contracts.proviso": many(
      120,
      (n) =>
        `contract fee(cents: int): int in "${fileOf(n)}" { satisfies R-${n}  requires cents >= 0  ensures result <= cents }`,
    ).join("\n"),
    "spec/rules.proviso": many(120, (n) =>
      n % 2 === 0
        ? `value limit${n}: int = LIMIT in "${fileOf(n)}"\nrule bound-${n} { must limit${n} <= ${n + 100} }`
        : `rule frozen-${n} { for f in change.files  must !f.matches("frozen/${n}/**") }`,
    ).join("\n"),
  };
}
