// Asks GitHub who has write access to the repository, and who is in a team.
import { type Client, connect, unlessRefused } from "./client.js";
import type { WorkflowRun } from "./run.js";

const RECORD = /<!-- proviso teams: ([\w@/.:[\] -]*) -->/;

export class People {
  private readonly answers = new Map<string, Promise<boolean>>();
  private readonly members = new Set<string>();
  private readonly teams: Client;

  /**
   * The evidence job has no token that can read teams. It is given `trustedCheck`, and reads the memberships from that
   * check's text.
   */
  constructor(
    private readonly client: Client,
    private readonly run: WorkflowRun,
    private readonly trustedCheck?: { name: string; head: string },
  ) {
    this.teams = run.teamsToken ? connect(run, run.teamsToken) : client;
  }

  private once(question: string, ask: () => Promise<boolean>): Promise<boolean> {
    const answer = this.answers.get(question) ?? ask();
    this.answers.set(question, answer);
    return answer;
  }

  mayWrite(username: string): Promise<boolean> {
    return this.once(username.toLowerCase(), async () => {
      const found = await unlessRefused(
        this.client.rest.repos.getCollaboratorPermissionLevel({ ...this.run.repository, username }),
      );
      return /^(admin|maintain|write)$/.test(found?.data.permission ?? "");
    });
  }

  /** `name` is a login or `@org/team`. */
  async is(username: string, name: string): Promise<boolean> {
    const [org = "", team_slug] = name.toLowerCase().replace(/^@/, "").split("/");
    if (team_slug === undefined) return org === username.toLowerCase();
    const pair = `@${org}/${team_slug}:${username.toLowerCase()}`;
    return this.once(pair, async () => {
      const found = await unlessRefused(this.teams.rest.teams.getMembershipForUserInOrg({ org, team_slug, username }));
      if (found?.data.state === "active") this.members.add(pair);
      return found ? found.data.state === "active" : (await this.recordedMemberships()).includes(pair);
    });
  }

  /** The memberships that GitHub confirmed, to be left in the trusted check's text. */
  record(): string | undefined {
    return this.members.size > 0 ? `<!-- proviso teams: ${[...this.members].join(" ")} -->` : undefined;
  }

  private async recordedMemberships(): Promise<string[]> {
    if (!this.trustedCheck) return [];
    const { name, head } = this.trustedCheck;
    const found = await unlessRefused(
      this.client.rest.checks.listForRef({ ...this.run.repository, ref: head, check_name: name }),
    );
    return RECORD.exec(found?.data.check_runs[0]?.output.text ?? "")?.[1]?.split(" ") ?? [];
  }
}
