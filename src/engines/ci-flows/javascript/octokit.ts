// Recognises a script's requests to GitHub, through Octokit, `fetch` or `gh`, and says what their answers carry.

import { codeAtAddress, contentOf } from "../fork-files.js";
import { answerTo, extentIn, extentOfQuery, extentOfRoute, isForeign } from "../requests.js";
import { type Extent, METHODS } from "../tables/api.js";
import { mark, union } from "../taint.js";
import { record, unknown, type Value } from "../value.js";
import type { Call } from "./call.js";
import { outputOfCommands } from "./commands.js";
import { startsProgram } from "./sinks.js";

const FETCHES = /^(fetch|(axios|got|https?)(\.get)?)$/;

/** Returns nothing if the call is no request. The answer to one carries what GitHub holds, not what it was given. */
export function answerOf(call: Call): Value | undefined {
  const { step, callee, args, at } = call;
  const { workspace, trace } = step.runner;
  const given = union(...args.map(({ marks }) => marks));
  const written = args.map(({ source }) => source).join(" ");
  const printed = startsProgram(callee) ? outputOfCommands(call) : undefined;
  if (printed) return unknown(printed);
  const fetched = /\.(pulls|issues)\.get$/.exec(callee)?.[1];
  if (fetched) {
    const thread = trace.payload.fetched(
      fetched === "pulls" ? "pull_request" : "issue",
      isForeign(step, given, fetched === "pulls"),
    );
    return record(new Map([["data", thread]]));
  }
  if (callee.endsWith(".downloadArtifact") && trace.payload.followsFork) {
    const more = { when: step.when, multiline: true, trail: [{ what: "downloadArtifact", at: at() }] };
    workspace.unpack(".", [mark("text", "an artifact of a fork's run", more)]);
  }
  const [first] = args;
  const takesAnyRoute =
    /^(github|octokit)\.(paginate|request)\b/.test(callee) || (callee === "fetch" && /github/i.test(written));
  const takesAddress = takesAnyRoute || FETCHES.test(callee);
  const address = first && takesAddress && !extentIn(METHODS, first.name) ? first : undefined;
  const code = address && !sendsData(call) ? codeAtAddress(step, address.source, given) : [];
  if (code.length > 0) return unknown(contentOf(step, code, { what: callee, at: at() }));
  const method = takesAnyRoute && first && extentIn(METHODS, first.name) ? first.name : callee;
  let extent = extentIn(METHODS, method);
  if (callee.includes(".graphql")) extent ??= extentOfQuery(step);
  else if (takesAnyRoute) extent ??= extentOfAddress(call);
  if (extent) {
    const name = method.replace(/^(github|octokit)\.(rest\.)?(?=\w+\.)|\.endpoint.*/g, "");
    return unknown(answerTo(step, { extent, name, source: `the result of \`${name}\``, written, given, at: at() }));
  }
  // The options that `endpoint.merge` made stand for their answer.
  if (takesAnyRoute) return unknown(first?.marks.filter(({ inRecord }) => inRecord) ?? []);
  return /^(github|octokit)\./.test(callee) ? unknown([]) : undefined;
}

function sendsData({ args }: Call): boolean {
  return args.some(({ source }) => /(^|method:\s*)["'`](POST|PATCH|PUT|DELETE)\b/i.test(source));
}

function extentOfAddress(call: Call): Extent | undefined {
  const [first] = call.args;
  if (!first || sendsData(call)) return undefined;
  const literal = /^(?:\{.*\burl:\s*)?(["'`])(.*?)\1\s*($|[,}])/s.exec(first.source)?.[2];
  // An address that is put together elsewhere may be any.
  if (literal === undefined && first.marks.length === 0)
    return /^(github|octokit)\./.test(first.name) ? undefined : "list";
  return extentOfRoute(literal ?? "", first.marks);
}
