// Builds the results of the MCP tools. They are short and structured, and any that is not a plain success says which
// call to make next.

import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Diagnostic, Location } from "../base/findings/finding.js";
import { countByStatus, failureReport, isNoticed, type Obligation, type Report } from "../base/findings/report.js";

const MAX_FINDINGS = 10;
const MAX_DETAILS = 12;

const NEXT_CALL: Record<string, string> = {
  "unknown-feature": "Call `next` for the open features.",
  "unknown-subject": "Call `check` for the ids of the obligations, or `context` for the declarations that bind a file.",
  "bad-patch":
    "Read the files as they are now, and call `what_if` again with a new patch, or with `files` and their whole content.",
  "no-spec": "Ask the user to run `proviso init`, then call `check`.",
  "no-repository": "Ask the user to start this server in the project's git repository, then call `check`.",
};

export function answer(data: object, text: string = JSON.stringify(data)): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(JSON.stringify(data)) };
}

function place(location: Location | undefined): string | undefined {
  return location && `${location.file}:${location.line}:${location.column}`;
}

function briefDiagnostic({ severity, code, message, help, location }: Diagnostic): object {
  return { severity, code, message, at: place(location), help };
}

export function briefFinding(item: Obligation): object {
  const { id, kind, name, status, blocking, message, clause, because, counterexample, details, help } = item;
  return {
    id,
    kind,
    name,
    status,
    blocking,
    message,
    at: place(item.location),
    clause,
    because,
    counterexample,
    details: details?.slice(0, MAX_DETAILS),
    help,
  };
}

export function failure(tool: string, error: unknown): CallToolResult {
  return verdictOf(tool, failureReport(error));
}

export function verdictOf(tool: string, { verdict, obligations, diagnostics }: Report): CallToolResult {
  const brief = diagnostics.slice(0, MAX_FINDINGS).map(briefDiagnostic);
  if (verdict === "error") {
    const code = diagnostics.find(({ severity }) => severity === "error")?.code ?? "";
    const next = NEXT_CALL[code] ?? `Mend what the diagnostics name, then call \`${tool}\` again.`;
    return { ...answer({ verdict, diagnostics: brief, next }), isError: true };
  }
  const counts = Object.fromEntries(countByStatus(obligations));
  const blocking = obligations.filter((item) => item.blocking);
  const listed = [...blocking, ...obligations.filter(isNoticed)];
  const next = blocking.some(({ status }) => status !== "needs-approval")
    ? "Mend the code, then call `check`. Call `explain` with an id to learn more, or `what_if` to try a fix."
    : "Mend the change, then call `check`. If it is really meant, commit it with `Needs-Approval: <the reason>` in the message, and an owner will decide.";
  return answer({
    verdict,
    counts,
    obligations: listed.slice(0, MAX_FINDINGS).map(briefFinding),
    more: listed.length > MAX_FINDINGS ? listed.length - MAX_FINDINGS : undefined,
    diagnostics: brief.length > 0 ? brief : undefined,
    next: verdict === "pass" ? undefined : next,
  });
}
