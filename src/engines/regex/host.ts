// Connects the evaluator of the spec's expressions to the linear-time regular expression engine.
import type { Host } from "../../ir/evaluate.js";
import { LinearRegex, linearRegex } from "./linear.js";

/** Has the evaluator match every pattern in linear time. Use it inside `withRegexes`. */
export const HOST: Host = {
  regex: linearRegex,
  method(receiver, name, [pattern, ...rest]) {
    if (typeof receiver !== "string") return undefined;
    // JavaScript would compile a string here with its own, backtracking engine.
    if ((name === "match" || name === "search") && !(pattern instanceof LinearRegex))
      return { value: receiver[name](linearRegex(String(pattern ?? ""), "") as unknown as RegExp) };
    if (pattern instanceof LinearRegex && name === "replaceAll" && pattern.global)
      return { value: receiver.replace(pattern as unknown as RegExp, rest[0] as string) };
    return undefined;
  },
};
