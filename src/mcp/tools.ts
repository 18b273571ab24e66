// The tools of the MCP server. There is none for approving, since an agent must not approve its own change.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { claimIn, nextIn, releaseIn } from "../commands/claims/claims.js";
import { contextIn } from "../commands/context/context.js";
import { explainIn } from "../commands/context/explain.js";
import { whatIf } from "../commands/context/what-if.js";
import { judgeIn } from "../gate/judge.js";
import type { Session } from "../gate/session.js";
import { renderExplanation } from "../report/explanation.js";
import { answer, briefFinding, verdictOf } from "./results.js";

export interface Tool {
  description: string;
  input: z.ZodType;
  writes: boolean;
  run(session: Session, input: never): Promise<CallToolResult>;
}

const CONTEXT_BUDGET = 12_000;
const MAX_LISTED = 20;

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (session: Session, input: z.infer<z.ZodObject<Shape>>) => Promise<CallToolResult>,
  writes = false,
): Tool {
  return { description, input: z.strictObject(shape), writes, run };
}

const message = z.string().optional().describe("the commit message to judge it under");
const remote = z.string().optional().describe("a git remote on which the claims are shared");

export const TOOLS: Record<string, Tool> = {
  check: tool(
    "Judge a change against the spec. With no arguments: the work tree against HEAD. Call it after editing and before committing.",
    {
      staged: z.boolean().optional().describe("judge the index instead"),
      base: z.string().optional().describe("judge the committed branch as a pull request into this ref"),
      all: z.boolean().optional().describe("judge everything, old debt included"),
      message,
      evidence: z.boolean().optional().describe("run the tests that the spec declares"),
    },
    async (session, input) => verdictOf("check", await judgeIn(session, input)),
  ),
  what_if: tool(
    "Judge a change to the code or the spec without making it. It is laid over the work tree in memory.",
    {
      patch: z.string().optional().describe("a unified diff, as `git diff` prints it"),
      files: z.record(z.string(), z.string().nullable()).optional().describe("whole new content by path; null deletes"),
      edits: z
        .array(z.object({ file: z.string(), old: z.string().min(1), new: z.string() }))
        .optional()
        .describe("exact replacements"),
      message,
    },
    async (session, input) => verdictOf("what_if", await whatIf(session, input)),
  ),
  context: tool(
    "The declarations that bind some files or a feature, word for word. Call it before editing.",
    {
      paths: z.array(z.string()).optional().describe("files or folders, which need not exist yet"),
      feature: z.string().optional(),
      budget: z.number().positive().optional().describe(`most characters; by default ${CONTEXT_BUDGET}`),
    },
    async (session, input) => {
      const { text, omitted } = await contextIn(session, { budget: CONTEXT_BUDGET, ...input });
      return answer({ text, omitted }, text);
    },
  ),
  explain: tool(
    "What an obligation, a declaration, a diagnostic code or a file demands, why, and how to satisfy it.",
    { subject: z.string().describe("an id from `check`, a declaration's name, a code or a path") },
    async (session, { subject }) => {
      const explanation = await explainIn(session, subject);
      const text = renderExplanation(explanation, { colour: false });
      const obligations =
        explanation.about === "code" ? undefined : explanation.obligations.slice(0, 5).map(briefFinding);
      return answer({ about: explanation.about, text, obligations }, text);
    },
  ),
  diff: tool(
    "For each changed function: proved to behave as before, or an input on which it differs. It needs no spec.",
    {
      target: z.string().optional().describe("FILE, FOLDER or FILE#NAME"),
      base: z.string().optional().describe("compare with where this branch left the ref, rather than with HEAD"),
    },
    async (session, input) => {
      const { functions } = await (await import("../commands/diff/diff.js")).diffIn(session, input);
      const sorted = functions.toSorted((a, b) => Number(a.status === "same") - Number(b.status === "same"));
      return answer({
        functions: sorted.slice(0, MAX_LISTED),
        more: sorted.length > MAX_LISTED ? sorted.length - MAX_LISTED : undefined,
      });
    },
  ),
  next: tool(
    "The open features that nobody holds, with their requirements and scope.",
    { remote },
    async (session, input) => {
      const { free, mine, taken, waiting } = await nextIn(session, input);
      const next = free.length > 0 ? "Call `claim` with a feature's name, then `context` with it." : undefined;
      const more = free.length > MAX_LISTED ? free.length - MAX_LISTED : undefined;
      return answer({
        free: free.slice(0, MAX_LISTED),
        more,
        mine,
        taken: taken.slice(0, MAX_LISTED),
        waiting: waiting.slice(0, MAX_LISTED),
        next,
      });
    },
  ),
  claim: tool(
    "Take or renew a lease on a feature, so that other agents keep out of its files.",
    { feature: z.string(), for: z.string().optional().describe("such as `30m`, the default, or `2h`"), remote },
    async (session, { feature, ...options }) => {
      const result = await claimIn(session, feature, options);
      if (!result.claimed)
        return { ...answer({ ...result, next: "Call `next` for a feature that is free." }), isError: true };
      return answer({
        ...result,
        next: `Call \`context\` with this feature. Put \`Feature: ${feature}\` in each commit message, and call \`release\` at the end.`,
      });
    },
    true,
  ),
  release: tool(
    "Give back your lease on a feature, or with no name all of them.",
    { feature: z.string().optional(), remote },
    async (session, { feature, ...options }) => {
      const result = await releaseIn(session, feature, options);
      return result.heldBy
        ? {
            ...answer({ ...result, next: "The lease is not yours. Call `next` for a feature that is free." }),
            isError: true,
          }
        : answer(result);
    },
    true,
  ),
};
