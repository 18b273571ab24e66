// Throws the errors that JavaScript itself throws, such as a `TypeError` for a read from `undefined`.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { tableOf } from "../state/table.js";
import { of, prototypeNamed, string } from "../state/value.js";

export function raise(m: Machine, name: string): never {
  const props = tableOf({ message: string(m.fresh("message", t.STRING)) }, true);
  const error = m.allocate("Error", { props }, prototypeNamed(name));
  error.isRaised = true;
  return m.leave("throw", of(error));
}

export function raiseIf(m: Machine, test: Term, name: string): void {
  m.branch(test, () => raise(m, name));
}
