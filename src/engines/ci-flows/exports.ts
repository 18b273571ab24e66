// What a step hands to later ones through `GITHUB_OUTPUT` and `GITHUB_ENV`.
import type { Location } from "../../base/findings/finding.js";
import type { Term } from "../../solver/index.js";
import type { YamlNode } from "./document.js";
import { reach, type Step, type StepOutcome } from "./run.js";
import { PLAIN_OUTPUT } from "./tables/sources.js";
import { type Mark, ofKind, onlyIf, union, withHop, withoutText } from "./taint.js";
import { string } from "./value.js";

type Channel = "output" | "env";

/** The name under which whatever could set any name is kept. */
const ANY = "*";

export class Exports {
  private readonly outputs = new Map<string, Mark[]>();
  private hidden: Mark[] = [];
  /** The `NAME<<DELIMITER` block that is open in each file. */
  private readonly blocks = new Map<Channel, { name: string; delimiter: string }>();

  constructor(
    private readonly step: Step,
    private readonly script: YamlNode,
  ) {}

  set(channel: Channel, name: string, marks: Mark[], at: Location): void {
    const key = name.toLowerCase();
    const passed = withHop({ what: `the ${channel === "env" ? "variable" : "output"} \`${name}\``, at }, marks);
    const { exported } = this.step.runner;
    if (channel === "output") this.outputs.set(key, union(this.outputs.get(key) ?? [], passed));
    else exported.set(key, string(union(exported.get(key)?.marks ?? [], onlyIf(this.step.when, passed))));
  }

  /** Lines of `NAME=value` or of a block. Text with line breaks can add lines of its own, unless a random delimiter encloses it. */
  append(channel: Channel, lines: { text: string; marks: Mark[] }[], at: Location): void {
    for (const { text, marks } of lines) {
      const [, name, operator, rest = ""] = /^\s*([\w-]+)(=|<<)(.*)/.exec(text) ?? [];
      const open = this.blocks.get(channel);
      const block = open ?? (name && operator === "<<" ? { name, delimiter: rest.trim() } : undefined);
      const closes =
        block !== undefined &&
        text
          .split("\n")
          .slice(open ? 0 : 1)
          .some((line) => line.trim() === block.delimiter);
      if (block && !closes) this.blocks.set(channel, block);
      else this.blocks.delete(channel);

      const target = block?.name ?? name;
      const enclosed = block !== undefined && /\$|__pasted/.test(block.delimiter);
      const escaping = ofKind(marks, "text").filter(
        ({ multiline }) => target === undefined || (multiline && !enclosed),
      );
      this.set(channel, target ?? ANY, marks, at);
      if (escaping.length === 0) continue;
      if (channel === "output") this.set(channel, ANY, escaping, at);
      else reach(this.step, { kind: "environment", what: "`GITHUB_ENV`", at }, escaping);
    }
  }

  /**
   * Notes marks that were given to code which is not read. It may write them to any output that the script does not
   * set.
   */
  passToUnreadCode(marks: Mark[]): void {
    this.hidden = union(this.hidden, ofKind(marks, "text", "code", "number", "guess"));
  }

  outcome(survives: Term): StepOutcome {
    const hidden = withHop({ what: "an output of this step", at: this.script.at }, this.hidden);
    const marksOf = (name: string): Mark[] =>
      union(
        this.outputs.get(name) ?? (PLAIN_OUTPUT.test(name) ? withoutText(hidden) : hidden),
        this.outputs.get(ANY) ?? [],
      );
    return { output: (name) => string(marksOf(name)), marks: union(hidden, ...this.outputs.values()), survives };
  }
}
