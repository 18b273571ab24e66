// Creates a machine. The interpreter's functions are passed in, so that lower modules can call them without an import
// cycle.
import { callOutside } from "../outside/calls.js";
import { contentNow, valueNow, writeAndNotify } from "../outside/contents.js";
import { runCallback } from "../outside/later.js";
import { Machine } from "../state/machine.js";
import type { Strategy } from "../state/strategy.js";
import { call, construct } from "./calls.js";
import { evaluate } from "./expressions.js";
import { binary } from "./operators.js";
import { get } from "./properties.js";
import { execute } from "./statements.js";

export const createMachine = (strategy: Strategy): Machine =>
  new Machine(strategy, {
    evaluate,
    execute,
    get,
    call,
    construct,
    binary,
    callOutside,
    runCallback,
    contentNow,
    valueNow,
    writeAndNotify,
  });
