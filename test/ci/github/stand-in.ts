// A stand-in for GitHub's REST API on loopback. It refuses what GitHub's published description and documented limits refuse.
import fs from "node:fs";
import http from "node:http";
import { Ajv } from "ajv";

export const TOKEN = "ghs_standInToken0123456789";
export const TEAMS_TOKEN = "ghs_standInTeams0123456789";

const options = { strict: false, validateFormats: false };
const OPERATIONS = JSON.parse(fs.readFileSync(new URL("fixtures/operations.json", import.meta.url), "utf8")).map(
  ({ id, method, path, parameters, body }) => {
    const query = parameters.filter((parameter) => parameter.in === "query");
    const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
    return {
      id,
      method,
      pattern: new RegExp(`^/api/v3${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
      query: new Ajv({ ...options, coerceTypes: true }).compile({ properties, additionalProperties: false }),
      body: new Ajv(options).compile(body ?? {}),
      fields: Object.keys(body?.properties ?? {}),
    };
  },
);

/** What the description leaves unsaid. */
function brokenLimit(body, fields: string[]) {
  const bytes = (text = "") => Buffer.byteLength(text);
  const { summary, text, annotations = [] } = body.output ?? {};
  const broken = {
    "an unknown field": Object.keys(body).some((key) => !fields.includes(key)),
    "a summary over 65,535 bytes": bytes(summary) > 65_535 || bytes(text) > 65_535,
    "a description over 140 characters": (body.description ?? "").length > 140,
    "a completed run without a conclusion": body.status === "completed" && !body.conclusion,
    "the conclusion `stale`": body.conclusion === "stale",
    "a long annotation": annotations.some((each) => bytes(each.message) > 65_536 || each.title.length > 255),
    "columns over several lines": annotations.some((each) => each.start_column && each.start_line !== each.end_line),
    "a line before the first": annotations.some((each) => each.start_line < 1),
  };
  return Object.entries(broken).find(([, applies]) => applies)?.[0];
}

/** `applied`: the request takes effect before the answer fails. `hang`: no answer comes. `cut`: half of it does. */
export type Fault = {
  status?: number;
  message?: string;
  headers?: object;
  applied?: boolean;
  hang?: boolean;
  cut?: boolean;
};

export class StandIn {
  pull: Record<string, unknown> = {};
  reviews: object[] = [];
  comments: object[] = [];
  events: object[] = [];
  runs: object[] = [];
  writers = ["ada", "bob", "agent"];
  teams: Record<string, string[]> = {};
  /** Operations that the token may not use. */
  forbidden: string[] = [];
  /** The next answers to an operation. */
  faults: Record<string, Fault[]> = {};
  /** Called with each operation's id, before it is answered. */
  onRequest = (_id: string) => {};

  readonly checks = [];
  readonly statuses = [];
  readonly reruns: number[] = [];
  readonly invalid: string[] = [];
  url = "";
  private readonly server = http.createServer(async (request, response) => {
    const chunks = await request.toArray();
    this.serve(request, response, chunks.length > 0 ? JSON.parse(Buffer.concat(chunks).toString()) : {});
  });

  async listen() {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${(this.server.address() as { port: number }).port}`;
    return this;
  }

  close() {
    this.server.closeAllConnections();
    this.server.close();
  }

  private serve(request: http.IncomingMessage, response: http.ServerResponse, body) {
    const send = (status: number, data: unknown, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(data));
    const url = new URL(request.url ?? "", this.url);
    const operation = OPERATIONS.find(({ method, pattern }) => method === request.method && pattern.test(url.pathname));
    const query = Object.fromEntries(url.searchParams);
    const whyInvalid = !operation
      ? "no such operation"
      : !operation.query(query) || !operation.body(body)
        ? JSON.stringify(operation.query.errors ?? operation.body.errors)
        : brokenLimit(body, operation.fields);
    if (whyInvalid) {
      this.invalid.push(`${request.method} ${request.url}: ${whyInvalid}`);
      return send(422, { message: whyInvalid });
    }
    const token = request.headers.authorization?.split(" ")[1];
    if (token !== TOKEN && token !== TEAMS_TOKEN) return send(401, { message: `Bad credentials ${token}` });
    if (this.forbidden.includes(operation.id)) return send(403, { message: "Resource not accessible by integration" });

    this.onRequest(operation.id);
    const fault = this.faults[operation.id]?.shift();
    const params = { ...operation.pattern.exec(url.pathname).groups, ...query, token };
    const data = !fault || fault.applied ? this.answer(operation.id, params, body) : undefined;
    if (fault?.hang) return;
    if (fault?.cut) return response.writeHead(200, { "content-type": "application/json" }).write("[{");
    if (fault) return send(fault.status ?? 502, { message: fault.message ?? "Server Error" }, fault.headers);
    if (!Array.isArray(data))
      return data ? send(request.method === "POST" ? 201 : 200, data) : send(404, { message: "Not Found" });
    const [page, size] = [Number(query.page ?? 1), Math.min(100, Number(query.per_page ?? 30))];
    url.searchParams.set("page", String(page + 1));
    return send(
      200,
      data.slice((page - 1) * size, page * size),
      page * size < data.length ? { link: `<${url}>; rel="next"` } : {},
    );
  }

  private answer(id: string, params, body) {
    const check = this.checks[params.check_run_id - 1];
    const shown = (run) => ({ ...run, output: { ...run.output, annotations_count: run.annotations.length } });
    switch (id) {
      case "pulls/get":
        return this.pull;
      case "pulls/list":
        return params.head && params.head !== (this.pull.head as { label: string }).label ? [] : [this.pull];
      case "pulls/list-reviews":
        return this.reviews;
      case "issues/list-comments":
        return this.comments;
      case "issues/list-events":
        return this.events;
      case "repos/get-collaborator-permission-level":
        return { permission: this.writers.includes(params.username) ? "write" : "read" };
      case "teams/get-membership-for-user-in-org": {
        const visible = params.token === TEAMS_TOKEN ? this.teams[`${params.org}/${params.team_slug}`] : [];
        return visible?.includes(params.username) ? { state: "active" } : undefined;
      }
      case "checks/create":
        this.checks.push({ ...body, id: this.checks.length + 1, annotations: [] });
        return shown(this.checks.at(-1));
      case "checks/update":
        check.annotations.push(...(body.output?.annotations ?? []));
        return shown(Object.assign(check, body));
      case "checks/get":
        return shown(check);
      case "checks/list-for-ref": {
        const runs = this.checks.filter(({ name, head_sha }) => name === params.check_name && head_sha === params.ref);
        return { total_count: runs.length, check_runs: runs.slice(-1).map(shown) };
      }
      case "repos/create-commit-status":
        this.statuses.push({ ...body, sha: params.sha, creator: { login: "github-actions[bot]" } });
        return this.statuses.at(-1);
      case "repos/list-commit-statuses-for-ref":
        return this.statuses.filter(({ sha }) => sha === params.ref).reverse();
      case "actions/list-workflow-runs-for-repo":
        return { total_count: this.runs.length, workflow_runs: this.runs };
      default:
        this.reruns.push(Number(params.run_id));
        return {};
    }
  }
}
