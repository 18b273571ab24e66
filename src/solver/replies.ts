// Sends scripts to Z3 within the work budget that is left, and remembers the replies. The prover's strategies often
// repeat each other's queries, and the undecided ones cost the most.
import { createHash } from "node:crypto";
import { charge, stopIfOutOfWork, stopWork, workLeft } from "../base/platform/work.js";
import { type Reply, submit } from "./pool.js";
import { USUAL_PRICE } from "./price.js";
import type { Budget } from "./runner.js";

/** A few seconds of work. */
const DEFAULT_RLIMIT = 5_000_000;
const DEFAULT_SECONDS = 60;
const MAX_REMEMBERED = 5000;
/** The fixed cost of a query. Each character of its script costs one unit more. */
const WORK_PER_QUERY = 8000;
/** Z3 does not count all of its work. So under a budget there is a time limit too, but a very generous one. */
const GRACE_SECONDS = 15;
const SLOWEST_WORK_PER_SECOND = 500_000;

export class Replies {
  readonly #known = new Map<string, { reply: Reply; rlimit: number }>();

  /** Z3's reply, and the `work` that Z3 needs for it. Both are the same whether or not the reply was remembered. */
  async get(script: string, options: Budget & { ifSat?: string }): Promise<Reply & { digest: string; work: number }> {
    stopIfOutOfWork();
    const { ifSat = "", price = USUAL_PRICE, rlimit: wanted = DEFAULT_RLIMIT } = options;
    const digest = createHash("sha256").update(script).update(ifSat).digest("hex");
    const reply = this.#recall(digest, wanted) ?? (await this.#ask(digest, script, options));
    return { ...reply, digest, work: Math.min(reply.used ?? wanted, wanted) * price };
  }

  /** The remembered reply, if Z3 would give the same one under the limit `wanted`. */
  #recall(digest: string, wanted: number): Reply | undefined {
    const { reply, rlimit = 0 } = this.#known.get(digest) ?? {};
    const used = reply?.used ?? rlimit;
    const isDecided = /^(un)?sat$/m.test(reply?.output ?? "");
    const wouldRepeat = used < rlimit ? used < wanted : wanted === rlimit || (wanted < rlimit && !isDecided);
    return wouldRepeat ? reply : undefined;
  }

  async #ask(digest: string, script: string, options: Budget & { ifSat?: string }): Promise<Reply> {
    const { ifSat, price = USUAL_PRICE, rlimit: wanted = DEFAULT_RLIMIT, seconds: usual = DEFAULT_SECONDS } = options;
    const left = workLeft();
    const rlimit = Math.min(wanted, Math.ceil(left / price));
    const seconds = Math.min(usual, GRACE_SECONDS + left / SLOWEST_WORK_PER_SECOND);
    const reply = await submit(this, { script, ifSat, rlimit }, seconds);
    const { used = reply.isLate ? rlimit : 0 } = reply;
    charge(WORK_PER_QUERY + script.length + used * price);
    // The budget cut this query short. With the limit that it asked for, it might have been decided.
    if ((rlimit < wanted && used >= rlimit) || (reply.isLate && Number.isFinite(left))) stopWork();
    if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
    if (reply.failure === undefined && !reply.retire) this.#known.set(digest, { reply, rlimit });
    return reply;
  }
}
