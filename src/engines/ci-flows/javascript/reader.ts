// Follows an outsider's text through JavaScript, in `actions/github-script` or in a tracked file.
//
//   const { title } = context.payload.issue;
//   execSync(`echo ${title}`);
//
// The first line gives the variable `title` the marks of that field, the template passes them on, and `sinks.ts` knows
// that `execSync` runs its argument. The analysis is flow-insensitive: it ignores order and branches, and a name
// carries all that is ever assigned to it. The script is therefore read three times. Two passes gather what the names
// carry, and the last one reports the flows.

import path from "node:path";
import type * as oxc from "oxc-parser";
import { Unreadable, type YamlNode } from "../document.js";
import type { Exports } from "../exports.js";
import { asField } from "../fields.js";
import { CHARACTERS_PER_STEP, type Pasted } from "../interpolation.js";
import { reach, type Step } from "../run.js";
import { type Mark, marksOfJoinedText, ofKind, union, withoutText } from "../taint.js";
import { reachUnreadCode, trackedAt } from "../unread-code.js";
import { memberOf, NULL, object, record, unknown, type Value } from "../value.js";
import { resolve } from "../workspace.js";
import { Bindings } from "./bindings.js";
import type { Call } from "./call.js";
import { accessFiles, literalOf, removesText, reportExports } from "./known-calls.js";
import { either } from "./merge.js";
import { memberName, Names } from "./names.js";
import { answerOf } from "./octokit.js";
import { MAX_NESTING, parseJavaScript, tooDeep } from "./parse.js";
import { reportRunning } from "./sinks.js";

type Node = oxc.Node;

type CallNode = oxc.CallExpression | oxc.NewExpression;

const ANY_KEY = "...";
/** Splits `require(./lib.js).helpers.run` into the module and the last name. */
const CALL_INTO_MODULE = /^(require\([^)]*\))(?:.*\.([\w$]+))?$/;
const MAPS_ENTRIES = /\.(map|flatMap|then)$/;
const ADDS_ENTRIES = /\.(push|unshift|add|set)$/;
const PRINTS = /^(console\.(log|info)|process\.stdout\.write|core\.info)$/;
const PICKS_ENTRIES = /\.(filter|find|findLast|sort|toSorted)$/;

/** Modules that run nothing of what they are given, beyond what `sinks.ts` says. */
const KNOWN_MODULE =
  /^(core|exec|require\((@actions\/(github|io|glob)|@octokit\/\w+|fs(\/promises)?|path|os|url|util|crypto|process|child_process|vm|assert)\))$/;
const MAX_MODULE_DEPTH = 4;

/** What a script is started with. */
interface Launch {
  exports: Exports;
  /** An action's, by lower-case name. */
  inputs?: ReadonlyMap<string, Value>;
  /** What its arguments and its standard input carry. */
  given?: Mark[];
}

/** Returns what the script prints. Returns nothing if it cannot be read. */
export function readScriptFile(step: Step, script: YamlNode, launch: Launch): Mark[] | undefined {
  const reader = readerOfFile(step, script, launch);
  reader?.read();
  return reader && union(reader.printed);
}

function readerOfFile(step: Step, script: YamlNode, launch: Launch): ScriptReader | undefined {
  const program = unlessOverLimit(() => parseJavaScript(script.text, script));
  const pasted = { text: script.text, marksIn: () => [] };
  if (program) step.runner.trace.spend(step.part, script.text.length / CHARACTERS_PER_STEP);
  return program && new ScriptReader({ ...step, script }, script, pasted, program, launch);
}

/** A tracked file that is too large to parse is code that cannot be read, and no fault of the workflow. */
function unlessOverLimit<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

export class ScriptReader {
  readonly printed: Mark[] = [];
  private readonly exports: Exports;

  /** The tracked modules that it loads, by the name that `Names` gives them. */
  private readonly modules = new Map<string, ScriptReader | undefined>();
  private readonly names = new Names((node) => this.source(node));
  private readonly bindings = new Bindings(this.names, (node) => this.source(node));
  /** Whether this is the last pass, which reports flows. */
  private reports = false;
  private depth = 0;
  /** What each enclosing function returns. */
  private readonly returns: Mark[][] = [];

  constructor(
    private readonly step: Step,
    private readonly part: YamlNode,
    private readonly pasted: Pasted,
    private readonly program: oxc.Program,
    private readonly launch: Launch,
  ) {
    this.exports = launch.exports;
    const { payload } = step.runner.trace;
    const context = new Map([["payload", payload.eventAt([])]]);
    const issue = (): Value => unknown(ofKind(context.get("payload")?.marks ?? [], "number"));
    const otherContext = (key: string): Value => (key === "issue" ? issue() : NULL);
    this.bindings.values.set("context", record(context, otherContext));

    const setByRunner = (name: string): Value =>
      name === "github_head_ref" ? memberOf(payload.github, "head_ref") : NULL;
    const given = unknown(launch.given ?? []);
    const process = { env: record(step.env, setByRunner), argv: given, stdin: given };
    this.bindings.values.set("process", record(new Map(Object.entries(process))));
  }

  /** The later passes see what is assigned further down, in loops and in functions, and what those are called with. */
  read(): void {
    for (const reports of [false, false, true]) this.pass(reports);
  }

  private pass(reports: boolean): void {
    this.reports = reports;
    this.children(this.program);
    for (const module of this.modules.values()) module?.pass(reports);
  }

  private source({ start, end }: Node): string {
    return this.pasted.text.slice(start, end);
  }

  private at(node: Node): YamlNode["at"] {
    return this.part.place(this.source(node).split("__pasted")[0] ?? "");
  }

  /** Reads each child of a node, and gives all that they carry. */
  private children(node: object): Mark[] {
    const nodes = Object.values(node)
      .flat()
      .filter((child): child is Node => typeof child?.type === "string");
    return union(...nodes.map((child) => this.value(child).marks));
  }

  private assign(target: Node, source: Node): Value {
    this.bindings.defineFunction(this.source(target), source);
    const value = this.value(source);
    this.bindings.bind(target, value);
    this.names.learn(target, this.names.of(source));
    return value;
  }

  private value(node: Node): Value {
    if (++this.depth > MAX_NESTING) throw tooDeep(this.part);
    const value = this.valueByKind(node);
    this.depth--;
    return value;
  }

  private valueByKind(node: Node): Value {
    switch (node.type) {
      case "Identifier":
        return this.bindings.values.get(node.name) ?? unknown(this.pasted.marksIn(node.name));
      case "ThisExpression":
        return this.bindings.values.get("this") ?? NULL;
      case "TSAsExpression":
      case "TSNonNullExpression":
        return this.value(node.expression);
      case "ImportDeclaration":
        return this.import(node);
      case "ExportDefaultDeclaration":
        this.bindings.defineFunction("default", node.declaration);
        return this.value(node.declaration);
      case "ClassDeclaration":
        for (const member of node.body.body)
          if (member.type === "MethodDefinition")
            this.bindings.defineFunction(
              member.kind === "constructor" ? (node.id?.name ?? "") : this.source(member.key),
              member.value,
            );
        return unknown(this.children(node.body));
      case "Literal":
      case "TemplateElement":
        return unknown(this.pasted.marksIn(this.source(node)));
      case "MemberExpression": {
        const target = this.value(node.object);
        const key = this.names.keyOf(node.property, node.computed);
        if (key === "length") return NULL;
        return target.type === "string" ? unknown(target.marks) : memberOf(target, key);
      }
      case "AwaitExpression":
        return this.value(node.argument);
      case "ChainExpression":
        return this.value(node.expression);
      case "LogicalExpression":
        return either(this.value(node.left), this.value(node.right));
      case "ConditionalExpression":
        this.value(node.test);
        return either(this.value(node.consequent), this.value(node.alternate));
      case "ObjectExpression":
        return this.objectLiteral(node);
      case "VariableDeclarator":
        if (node.init) this.assign(node.id, node.init);
        return NULL;
      case "AssignmentExpression":
        return this.assign(node.left, node.right);
      case "ForOfStatement":
        this.bindings.bind(node.left, unknown(this.value(node.right).marks));
        return this.value(node.body);
      case "ReturnStatement": {
        const marks = this.children(node);
        if (this.returns.length > 0) this.returns.at(-1)?.push(...marks);
        else if (this.reports && !this.step.script) this.exports.set("output", "result", marks, this.at(node));
        return NULL;
      }
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression": {
        this.returns.push([]);
        const body = node.body ? this.value(node.body).marks : [];
        const result = unknown(union(this.returns.pop() ?? [], node.expression ? body : []));
        if (node.id) {
          this.bindings.parameters.set(node.id.name, node.params);
          this.bindings.bind(node.id, result);
        }
        return result;
      }
      case "ImportExpression":
        return this.load(node, node.source);
      case "CallExpression":
      case "NewExpression":
        return this.call(node);
      default: {
        const marks = this.children(node);
        // Only `+` and templates keep an operand's text.
        const losesText =
          node.type === "UnaryExpression" || (node.type === "BinaryExpression" && node.operator !== "+");
        if (losesText) return NULL;
        const joinsText = node.type === "BinaryExpression" || node.type.endsWith("Literal");
        return unknown(joinsText ? marksOfJoinedText(this.source(node), marks) : marks);
      }
    }
  }

  /** The properties are kept apart, unless a spread or a computed key could replace any of them. */
  private objectLiteral({ properties }: oxc.ObjectExpression): Value {
    for (const property of properties)
      if (property.type === "Property") this.bindings.defineFunction(this.source(property.key), property.value);
    const entries = properties.map((property): [key: string, value: Value] => {
      if (property.type !== "Property" || property.computed) return [ANY_KEY, unknown(this.children(property))];
      return [this.source(property.key).replace(/["']/g, "").toLowerCase(), this.value(property.value)];
    });
    const marks = union(...entries.map(([key, value]) => asField(value.marks, key)));
    if (entries.some(([key]) => key === ANY_KEY)) return unknown(marks);
    const members = record(new Map(entries));
    return object(
      (key) => memberOf(members, key),
      () => marks,
    );
  }

  private call(node: CallNode): Value {
    const holder = node.callee.type === "MemberExpression" ? node.callee.object : node.callee;
    const receiver = this.value(holder).marks;
    const callee = this.names.of(node.callee);
    const first = node.arguments[0];
    const last = node.arguments.at(-1);
    const hasCallback = first !== undefined && "params" in first;
    // With a starting value, the total of a `reduce` only carries what the callback puts into it.
    const isReduce = callee.endsWith(".reduce") && node.arguments.length === 2 && hasCallback;
    const values = node.arguments.map((arg) => {
      const itemParameters = this.bindings.parametersOf(arg)?.slice(isReduce ? 1 : 0) ?? [];
      for (const parameter of itemParameters) this.bindings.bind(parameter, unknown(receiver));
      return this.value(arg);
    });
    const { returned, isUnread } = this.follow(callee, values);
    const args = node.arguments.map((arg, index) => ({
      source: this.source(arg),
      name: this.names.of(arg),
      marks: values[index]?.marks ?? [],
    }));
    const call: Call = { step: this.step, callee, args, literal: literalOf(first), at: () => this.at(node) };
    if (this.reports) this.report(node, call, isUnread);

    const answer = answerOf(call);
    if (answer && last && "params" in last) {
      // `paginate` hands each page to a function, and gives what that returns.
      for (const parameter of last.params) this.bindings.bind(parameter, answer);
      return unknown(args.at(-1)?.marks ?? []);
    }
    if (answer) return answer;
    if (callee === "core.getInput") return this.launch.inputs?.get(call.literal?.toLowerCase() ?? "") ?? NULL;
    const fromFiles = accessFiles(call, this.pasted.text, this.launch.given ?? []);
    if (fromFiles) return unknown(fromFiles);
    if (callee === "require" && first) return this.load(node, first);
    if (PICKS_ENTRIES.test(callee)) return unknown(receiver);
    if (MAPS_ENTRIES.test(callee) && hasCallback) return unknown(args[0]?.marks ?? []);

    // Any other call may give back all that went into it.
    const all = union(isReduce ? [] : receiver, returned?.marks ?? [], ...args.map(({ marks }) => marks));
    if (ADDS_ENTRIES.test(callee)) this.bindings.bind(holder, unknown(all));
    return unknown(removesText(call) ? withoutText(all) : all);
  }

  /** Hands the arguments to the callee, if that is a function of this script or of a tracked module. */
  private follow(callee: string, args: Value[]): { returned: Value | undefined; isUnread: boolean } {
    const [, owner = "", exported = "default"] = CALL_INTO_MODULE.exec(callee) ?? [];
    const module = this.modules.get(owner);
    if (module) {
      const returned = module.bindings.callFunction(exported, args);
      return { returned, isUnread: !returned };
    }
    const returned = this.bindings.callFunction(callee.split(".").at(-1) as string, args);
    return { returned, isUnread: owner !== "" && !KNOWN_MODULE.test(owner) };
  }

  private report(node: CallNode, call: Call, isUnread: boolean): void {
    const written = this.source(node.callee);
    const given = call.args.map(({ marks }) => marks);
    reportExports(call, this.exports);
    reportRunning(call, written.replace(/\s/g, ""));
    if (isUnread) reachUnreadCode(this.step, `\`${written}\`, whose code is not read`, call.at(), union(...given));
    if (PRINTS.test(call.callee)) this.printed.push(...given.flat());
  }

  private import(node: oxc.ImportDeclaration): Value {
    if (node.importKind === "type") return NULL;
    const module = this.load(node, node.source);
    const name = this.names.moduleOf(node.source);
    for (const specifier of node.specifiers) {
      const key = specifier.type === "ImportSpecifier" ? this.names.keyOf(specifier.imported, false) : "default";
      this.names.learn(specifier.local, memberName(name, key));
      this.bindings.bind(specifier.local, key === "default" ? module : memberOf(module, key));
    }
    return NULL;
  }

  /** A tracked module is followed, though it may be a fork's. Any other can read the variables once it is loaded. */
  private load(node: Node, specifier: Node): Value {
    const { step } = this;
    const name = this.names.moduleOf(specifier);
    if (name === "require(@actions/github)")
      return record(new Map([["context", this.bindings.values.get("context") ?? NULL]]));
    if (name === "require(process)") return this.bindings.values.get("process") ?? NULL;
    if (KNOWN_MODULE.test(name)) return NULL;
    const written = this.source(specifier).replace(/^["'`]|["'`]$/g, "");
    const file = written.replace("${process.env.GITHUB_WORKSPACE}", "$GITHUB_WORKSPACE");
    const isLocal = /^(\.|\$GITHUB_WORKSPACE)/.test(file);
    const place = resolve(step.script ? path.posix.dirname(step.script.at.file) : ".", file);
    if (isLocal && !this.modules.has(name)) this.modules.set(name, this.readerOfModule(place));
    if (!this.reports) return NULL;
    const what = `the module \`${written}\``;
    if (isLocal) reach(step, { kind: "code", what, at: this.at(node) }, step.runner.workspace.codeAt(place));
    if (isLocal && !this.modules.get(name)) this.exports.passToUnreadCode(step.given);
    if (!this.modules.get(name) && !file.endsWith(".json"))
      reachUnreadCode(step, `${what}, whose code is not read`, this.at(node), this.launch.given ?? []);
    return NULL;
  }

  private readerOfModule(place: string): ScriptReader | undefined {
    const { step } = this;
    const callers = step.scripts ?? [];
    const candidates = [place, `${place}.js`, `${place}.ts`, place.replace(/js$/, "ts"), `${place}/index.js`];
    const file = candidates.map((each) => trackedAt(step, each)).find((each) => each && !each.endsWith(".json"));
    if (!file || callers.includes(file) || callers.length > MAX_MODULE_DEPTH) return undefined;
    const script = step.runner.trace.readScript(file);
    const reader = script && readerOfFile({ ...step, scripts: [...callers, file] }, script, this.launch);
    reader?.pass(false);
    return reader;
  }
}
