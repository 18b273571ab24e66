// The result of comparing two versions of a function.
import type { Notes, Witness } from "../../base/findings/behaviour.js";
import type { Engine } from "../../base/findings/finding.js";

export type Verdict =
  | ({ status: "same"; engine: Engine } & Notes)
  | { status: "different"; engine: Engine; witness: Witness; needsTypes?: boolean }
  | Unknown
  | { status: "removed" };

export interface Unknown extends Notes {
  status: "unknown";
  reason: string;
  /** They differ on this run, but that may not matter. */
  witness?: Witness;
  /** The witness uses an argument whose type could not be read, in a way that this type may rule out. */
  needsTypes?: boolean;
  transient?: boolean;
  /** It no longer parses. */
  broken?: boolean;
}
