// What the prover spares the solver, and that no verdict changes for it.
import { expect, test } from "vitest";
import { judgeContract } from "../../../src/obligations/contract/judge.js";
import { subterms } from "../../../src/solver/index.js";
import type { Query } from "../../../src/solver/runner.js";
import { proofServices } from "../../support/contracts.js";
import { tryLink } from "../../support/program.js";
import { specOf } from "../../support/spec.js";

async function judged(source: string, head: string, clauses: string) {
  const [contract] = specOf(`contract ${head} in "src/f.ts" { ${clauses} }`).contracts;
  const services = proofServices();
  const queries: { status: string; sorts: string[] }[] = [];
  const check = async (query: Query) => {
    const answer = await services.solver.check(query);
    queries.push({ status: answer.status, sorts: subterms(query.assertions).map(({ sort }) => sort) });
    return answer;
  };
  const findings = await judgeContract(contract, tryLink(source), {
    ...services,
    solver: { ...services.solver, check },
  });
  return { queries, faults: findings.filter(({ status }) => status !== "proved") };
}

const SUBTLY_WRONG = "export const f = (name, n) => (n * 7 + 3 === 864_195 ? -1 : n);";
const HEAD = "f(name: string, n: int): int";
const NAMED = 'requires name.startsWith("id-") && n >= 0 && n <= 1e6';

test("a claim about a number is proved without the string beside it", async () => {
  const { queries, faults } = await judged(
    SUBTLY_WRONG,
    HEAD,
    `${NAMED}  ensures result >= 0  ensures result * 2 !== n * 2 + 1`,
  );
  expect(queries.some(({ status, sorts }) => status === "unsat" && !sorts.includes("String"))).toBe(true);
  // The slice of the false claim has a model too, but the counterexample has to meet the whole precondition.
  expect(faults).toMatchObject([{ status: "refuted", counterexample: { inputs: { name: '"id-"', n: "123456" } } }]);
});

test("a claim whose slice can fail is proved if the rest rules that path out", async () => {
  const source = 'export function f(name, n) { if (!name.includes("d-")) check(n); }';
  const check = 'function check(n) { if (n * 7 + 3 === 864_195) throw new Error("odd"); }';
  const { queries, faults } = await judged(`${source}\n${check}`, "f(name: string, n: int): void", NAMED);
  expect(queries.some(({ status, sorts }) => status === "sat" && !sorts.includes("String"))).toBe(true);
  expect(faults).toEqual([]);
});

test("Float64 is not tried on iterations in which no rounding error can break the claim", async () => {
  const source = `export function f(total, count) {
    const each = Math.floor(total / count);
    return Array.from({ length: count }, (_, index) => each + (index < total % count ? 1 : 0));
  }`;
  const clauses = `requires total >= 0 && total <= 1e9 && count >= 1 && count <= 120
    ensures result.reduce((a, b) => a + b, 0) === total`;
  const { queries, faults } = await judged(source, "f(total: int, count: int): int[]", clauses);
  expect(faults).toMatchObject([{ status: "unknown" }]);
  expect(queries.flatMap(({ sorts }) => sorts)).not.toContain("Float64");
});
