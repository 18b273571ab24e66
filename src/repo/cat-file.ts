// One long-lived `git cat-file`, spoken to synchronously, so that a look-up costs a round trip and not a process.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import { type Git, gitFailure } from "./git.js";

export interface Answer {
  id: string;
  type: string;
  size: number;
  content: Buffer;
}

type Fill = (target: Buffer, offset: number) => number;

// Requests must fit the pipe's buffer: git stops reading while its answers wait to be read.
const REQUESTS_AT_ONCE = 200;

export class CatFile {
  readonly #git: Git;
  readonly #args: string[];
  readonly #withContent: boolean;
  /** What git has been asked for ahead of time. Its answers wait in the pipe. */
  #ahead: readonly string[] = [];
  #pipe: { child: ChildProcess; input: number; replies: Replies } | "unavailable" | undefined;

  constructor(git: Git, mode: "--batch" | "--batch-check") {
    this.#git = git;
    this.#args = ["cat-file", mode];
    this.#withContent = mode === "--batch";
  }

  /** Names are object ids or revisions, without line breaks. Git starts on `next` while the caller is busy with these. */
  ask(names: readonly string[], next: readonly string[] = []): (Answer | undefined)[] {
    this.#pipe ??= this.#open();
    if (this.#pipe === "unavailable") return this.#askOnce(names);
    const { input, replies } = this.#pipe;
    const request = (batch: readonly string[]): void => fs.writeFileSync(input, `${batch.join("\n")}\n`);
    const receive = (batch: readonly string[]): (Answer | undefined)[] =>
      batch.map(() => replies.next(this.#withContent));
    try {
      const early = receive(this.#ahead);
      const answers = this.#ahead.every((name, index) => name === names[index]) ? early : [];
      while (answers.length < names.length) {
        const batch = names.slice(answers.length, answers.length + REQUESTS_AT_ONCE);
        request(batch);
        answers.push(...receive(batch));
      }
      this.#ahead = next.slice(0, REQUESTS_AT_ONCE);
      if (this.#ahead.length > 0) request(this.#ahead);
      return answers;
    } catch {
      // A run of its own either answers or says why git died.
      this.close();
      return this.#askOnce(names);
    }
  }

  close(): void {
    if (typeof this.#pipe === "object") {
      this.#pipe.child.stdin?.destroy();
      this.#pipe.child.stdout?.destroy();
    }
    this.#pipe = undefined;
    this.#ahead = [];
  }

  #open(): { child: ChildProcess; input: number; replies: Replies } | "unavailable" {
    if (process.platform === "win32") return "unavailable";
    const child = spawn("git", this.#args, {
      cwd: this.#git.cwd,
      env: this.#git.env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    child.on("error", () => {}).unref();
    const input = blockingDescriptor(child.stdin);
    const output = blockingDescriptor(child.stdout);
    if (input === undefined || output === undefined) {
      child.kill();
      return "unavailable";
    }
    return {
      child,
      input,
      replies: new Replies((target, offset) => fs.readSync(output, target, offset, target.length - offset, null)),
    };
  }

  #askOnce(names: readonly string[]): (Answer | undefined)[] {
    const { status, stdout, stderr } = this.#git.bytes(this.#args, { input: `${names.join("\n")}\n` });
    if (status !== 0) throw gitFailure(this.#args, stderr);
    let at = 0;
    const replies = new Replies((target, offset) => {
      const count = stdout.copy(target, offset, at);
      at += count;
      return count;
    });
    return names.map(() => replies.next(this.#withContent));
  }
}

/** Node has no public way to a child's pipe; where this private one is missing, each batch gets a process instead. */
function blockingDescriptor(stream: unknown): number | undefined {
  const socket = stream as {
    _handle?: { fd?: number; setBlocking?(on: boolean): number };
    unref(): void;
    on(event: string, handle: () => void): void;
  } | null;
  const handle = socket?._handle;
  socket?.on("error", () => {});
  if (handle?.fd === undefined || handle.fd < 0 || handle.setBlocking?.(true) !== 0) return undefined;
  socket?.unref();
  return handle.fd;
}

class Replies {
  readonly #fill: Fill;
  readonly #buffer = Buffer.allocUnsafe(1 << 16);
  #start = 0;
  #end = 0;

  constructor(fill: Fill) {
    this.#fill = fill;
  }

  next(withContent: boolean): Answer | undefined {
    const header = /^([0-9a-f]{40,64}) (\w+) (\d+)$/.exec(this.#line());
    if (!header) return undefined;
    const size = Number(header[3]);
    const content = Buffer.allocUnsafe(withContent ? size + 1 : 0);
    let filled = this.#buffer.copy(content, 0, this.#start, this.#end);
    this.#start += filled;
    while (filled < content.length) filled += this.#read(content, filled);
    return { id: header[1] as string, type: header[2] as string, size, content: content.subarray(0, size) };
  }

  #line(): string {
    for (;;) {
      const end = this.#buffer.indexOf(10, this.#start);
      if (end >= 0 && end < this.#end) {
        const line = this.#buffer.toString("latin1", this.#start, end);
        this.#start = end + 1;
        return line;
      }
      this.#end = this.#buffer.copy(this.#buffer, 0, this.#start, this.#end);
      this.#start = 0;
      this.#end += this.#read(this.#buffer, this.#end);
    }
  }

  #read(target: Buffer, offset: number): number {
    const count = this.#fill(target, offset);
    if (count === 0) throw new Error("git cat-file ended early");
    return count;
  }
}
