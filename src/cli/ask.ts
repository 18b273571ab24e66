// Asks the user a question in the terminal. Callers check `canAsk` first, so that a script or an agent is never left
// waiting.
import { createInterface } from "node:readline/promises";

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("SIGINT", () => process.exit(130));
  try {
    return (await terminal.question(`${question} `)).trim();
  } finally {
    terminal.close();
  }
}

export async function confirm(question: string, byDefault: boolean): Promise<boolean> {
  const answer = await ask(`${question} ${byDefault ? "[Y/n]" : "[y/N]"}`);
  return answer === "" ? byDefault : /^y/i.test(answer);
}
