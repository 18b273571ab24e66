// Builds the `github` context of one scenario, such as "an outsider comments on an issue".
//
// Fields are made when they are read. `tables/sources.ts` says what each may carry, and the scenario says who wrote it.
// In that example, `github.event.comment.body` always carries an outsider's text. `github.event.issue.title` does so
// only under a free variable, since a member may have opened the issue. In this file, a field is `foreign` when an
// outsider wrote it.
import { and, anyOf, BOOL, bool, eq, FALSE, not, STRING, type Term, TRUE, text, variable } from "../../solver/index.js";
import type { Scenario } from "./scenario.js";
import { MEMBER_ASSOCIATIONS, OTHER_TRIGGER, OUTSIDER_ASSOCIATIONS, type Subject, TRIGGERS } from "./tables/events.js";
import { FIELDS } from "./tables/sources.js";
import { type Mark, mark, union } from "./taint.js";
import { boolean, choose, constant, memberOf, NULL, object, record, string, unknown, type Value } from "./value.js";

/** The objects directly below `github.event`, such as `issue`. */
const SUBJECTS = new Set([...FIELDS.keys()].map((path) => path.split(".")[0]));
/** Every path that has fields below it, such as `pull_request` and `pull_request.head`. */
const OBJECTS = new Set(
  [...FIELDS.keys()].flatMap((path) => [...path.matchAll(/\./g)].map(({ index }) => path.slice(0, index))),
);
/** Objects that a payload may lack. */
const OPTIONAL = /^(issue\.pull_request|answer|head_commit)$|\*/;
/** The subjects that a whole event belongs to, as a comment belongs to its issue. */
const THREAD = /^(issue|pull_request|discussion|workflow_run|check_suite|check_run|commit)$/;
/** The `.0` of `commits.0.message`, which the table of fields writes as `.*`. */
const LIST_INDEX = /\.\d+(?=\.|$)/g;
/** Such as `comment.user.login`. */
const AUTHORS_LOGIN = /^\w+\.user\.login$/;
const IS_FORK_FIELD = /^(pull_request\.head\.repo|workflow_run\.head_repository)\.fork$/;
const EVENT = "github.event.";

const subjectOf = (path: string): Subject => path.split(".")[0] as Subject;

export class Payload {
  /** What is true of every such event. */
  readonly facts: Map<string, Term> = new Map();
  readonly github: Value;
  /** Those of a dispatch: a member chose them. */
  readonly inputs: Value;
  /** The run has the repository's secrets, its token and its cache. */
  readonly privileged: Term;
  /** An outsider wrote the issue or pull request that the event belongs to. */
  readonly foreignThread: Term;
  /** It follows a run of a workflow as a fork wrote it, whose artifacts are then the fork's. */
  readonly followsFork: boolean;
  private readonly present: Subject[];
  private readonly actor: Value;

  constructor(readonly scenario: Scenario) {
    const { trigger, actor, event, upstream } = scenario;
    this.present = [...trigger.about, ...(trigger.within ?? [])];
    const thread = this.present.find((subject) => THREAD.test(subject));
    this.foreignThread = thread && upstream?.event !== "push" ? this.byOutsider(thread) : FALSE;
    this.privileged = trigger.confinesForks ? not(this.foreignThread) : TRUE;
    this.followsFork = TRIGGERS.get(upstream?.event ?? "")?.confinesForks === true;
    this.inputs = trigger.dispatched ? unknown([mark("number", "an input")], "inputs") : record(new Map());
    const person = trigger.unattended
      ? string([], variable("github.actor", STRING))
      : outsidersName(actor === "outsider" ? "github.actor" : "a member's login");
    // The owner of a fork can have Dependabot push to their pull request, which makes it the actor.
    const pushed = event === "pull_request_target" && actor === "outsider" && scenario.types.includes("synchronize");
    const dependabot = pushed ? variable("Dependabot pushed to the fork", BOOL) : FALSE;
    this.actor = choose(dependabot, constant("dependabot[bot]"), person);
    this.github = object(
      (key) => this.context(key),
      () => union(this.marksBelow(""), this.context("token").marks),
    );
  }

  eventAt(keys: string[]): Value {
    return keys.reduce(memberOf, this.context("event"));
  }

  /** An issue or a pull request as GitHub's API gives it. */
  fetched(subject: "pull_request" | "issue", byOutsider: Term): Value {
    return this.field(subject, byOutsider);
  }

  private byOutsider(subject: Subject): Term {
    const { trigger, actor, own } = this.scenario;
    if (own) return FALSE;
    if (trigger.about.includes(subject))
      return bool(actor === "outsider" || trigger.within === undefined || trigger.deliberate === true);
    return actor === "member" ? TRUE : variable(`an outsider wrote the ${subject.replace("_", " ")}`, BOOL);
  }

  private context(key: string): Value {
    const { event } = this.scenario;
    if (key === "event")
      return object(
        (name) => this.eventMember(name),
        () => this.marksBelow(""),
      );
    if (key === "event_name") return constant(event);
    if (key === "actor" || key === "triggering_actor") return this.actor;
    if (key === "actor_id") return outsidersName("github.actor_id");
    if (key === "token") return string([mark("secret", "github.token")]);
    if (key === "event_path") return constant("$GITHUB_EVENT_PATH");
    if (key === "workspace") return constant("$GITHUB_WORKSPACE");
    if (key === "*") return unknown(this.github.marks);
    if (key === "head_ref") {
      const branch = /^pull_request(_target)?$/.test(event) ? this.field("pull_request.head.ref") : constant("");
      return { ...branch, marks: branch.marks.map((each) => ({ ...each, source: "github.head_ref" })) };
    }
    return string([], variable(`github.${key}`, STRING));
  }

  /** A field directly below `github.event`. */
  private eventMember(key: string): Value {
    const { types, actor, event, trigger } = this.scenario;
    if (key === "*") return unknown(this.marksBelow(""));
    if (key === "action" && types.length > 0) return this.oneOf(`${EVENT}action`, types);
    if (key === "action" && !trigger.byMember.includes("*")) return NULL;
    if (key === "number" && this.present.includes("pull_request")) return this.field("pull_request.number");
    if (key === "sender") return this.account(`${EVENT}sender`);
    if (key === "inputs" || key === "client_payload") return trigger.dispatched ? this.inputs : NULL;
    if (key === "label" || key === "assignee") return actor === "outsider" ? NULL : unknown([], EVENT + key);
    if (key === "changes" && types.includes("edited")) {
      const [about] = this.present;
      const marks = about ? this.marksBelow(`${about}.body`) : [];
      return unknown(marks.map((each) => ({ ...each, source: `${EVENT}changes`, inRecord: false })));
    }
    if (key === "after" && event === "pull_request_target") return this.field("pull_request.head.sha");
    if (key === "sha" && event === "status") return this.field("commit.sha");
    if (!SUBJECTS.has(key) || trigger === OTHER_TRIGGER) return unknown([], EVENT + key);
    return this.present.includes(key as Subject) ? this.field(key) : NULL;
  }

  private account(name: string): Value {
    const member = (key: string): Value => {
      if (key === "login") return this.actor;
      return key === "id" ? outsidersName("github.actor_id") : unknown([], `${name}.${key}`);
    };
    return object(member, () => []);
  }

  /** A field of the event, such as `issue.title`. `author` overrides the condition that an outsider wrote it. */
  private field(path: string, author?: Term): Value {
    const name = EVENT + path;
    const pattern = path.replace(LIST_INDEX, ".*");
    const foreign = author ?? this.foreignAt(pattern);
    const constrainedField = this.constrainedField(path, foreign);
    if (constrainedField) return constrainedField;
    if (OBJECTS.has(pattern)) {
      const member = (key: string): Value => this.field(`${path}.${key}`, author);
      const marks = (): Mark[] => this.marksBelow(pattern, author);
      return OPTIONAL.test(pattern) || OBJECTS.has(`${pattern}.*`)
        ? { ...unknown(marks(), name), member }
        : object(member, marks);
    }
    return this.leafField(path, pattern, foreign);
  }

  /** A field that is no object. `pattern` is its path as the table of fields writes it. */
  private leafField(path: string, pattern: string, foreign: Term): Value {
    const name = EVENT + path;
    const carries = FIELDS.get(pattern);
    const term = variable(name, STRING);
    if (carries === undefined) return unknown([], name);
    if (carries === "association") {
      const outside = this.oneOf(name, OUTSIDER_ASSOCIATIONS, foreign);
      const inside = this.oneOf(name, MEMBER_ASSOCIATIONS, not(foreign));
      return choose(foreign, outside, inside);
    }
    if (carries === "name" || carries === "fork") {
      const marks = carries === "fork" ? [mark("code", name, { when: foreign })] : [];
      const { actor, trigger } = this.scenario;
      const isActor = AUTHORS_LOGIN.test(path) && actor === "outsider" && trigger.about.includes(subjectOf(path));
      const ofOutsider = { ...outsidersName(isActor ? "github.actor" : name), marks: union(marks) };
      return choose(foreign, ofOutsider, string([], term));
    }
    if (carries === "number") return unknown(union([mark("number", name, { when: foreign })]), name);
    if (carries === "code") return string(union([mark("code", name, { when: foreign })]), term);
    const words = union([mark("text", name, { when: foreign, multiline: carries === "text", term })]);
    return path.includes("*") ? unknown(words, name) : string(words, term);
  }

  /** Whether an outsider wrote this field. A run that no pull request started has the repository's own branch and code. */
  private foreignAt(path: string): Term {
    const first = this.scenario.upstream?.event;
    if (first === undefined || this.scenario.own || first.startsWith("pull_request"))
      return this.byOutsider(subjectOf(path));
    if (first === "push" || first === "merge_group") return bool(/display_title|head_commit\.(?!id)/.test(path));
    return bool(path.endsWith("display_title"));
  }

  /** The few fields whose value the scenario fixes or limits. */
  private constrainedField(path: string, foreign: Term): Value | undefined {
    const { actor, upstream } = this.scenario;
    const name = EVENT + path;
    if (IS_FORK_FIELD.test(path)) return choose(foreign, constant(true), boolean(variable(name, BOOL)));
    if (path === "pull_request.merged") {
      // An outsider's own action on a pull request is not a merge.
      const mayBeMerged = actor === "member" || !this.scenario.trigger.about.includes("pull_request");
      return boolean(and(bool(mayBeMerged), variable(name, BOOL)));
    }
    if (!upstream) return undefined;
    if (path === "workflow_run.event") return constant(upstream.event);
    if (/^workflow_run\.(triggering_)?actor$/.test(path)) return this.account(name);
    if (path === "workflow_run.head_branch" && upstream.branches) return this.oneOf(name, upstream.branches);
    return undefined;
  }

  /** All that an object of the event carries. */
  private marksBelow(prefix: string, author?: Term): Mark[] {
    const paths = [...FIELDS.keys()].filter((path) =>
      prefix === "" ? this.present.includes(subjectOf(path)) : `${path}.`.startsWith(`${prefix}.`),
    );
    const all = union(...paths.map((path) => this.field(path, author).marks));
    // A whole object is one source, or printing the event would be a dozen findings.
    const source = prefix === "" ? "github.event" : EVENT + prefix;
    return union(
      all.map((each) => ({ ...each, source, term: undefined, multiline: each.kind === "text", inRecord: true })),
    );
  }

  /** A string that is one of these choices, where `when` holds. */
  private oneOf(name: string, choices: string[], when: Term = TRUE): Value {
    const [only] = choices;
    if (only !== undefined && choices.length === 1) return constant(only);
    const term = variable(name, STRING);
    const cases = choices.map((choice) => eq(term, text(choice.toLowerCase())));
    this.facts.set(`${name} ${choices}`, anyOf([not(when), ...cases]));
    return string([], term);
  }
}

/** A name that its owner chose, and that is none of those which the workflow spells out. */
function outsidersName(name: string): Value {
  return { ...string([], variable(name, STRING)), truthy: TRUE, isOutsidersName: true };
}
