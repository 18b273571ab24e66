// The messages of `claim`, `release` and `next`, shared by the command line and the MCP tools.
import type { ClaimResult, NextResult, Obstacle, ReleaseResult } from "../commands/claims/claims.js";

function heldMessage(name: string, { feature, actor, until, path }: Obstacle): string {
  const what = path === undefined ? "is held" : `shares \`${path}\` with \`${feature}\`, which is held`;
  return `\`${name}\` ${what} by ${actor} until ${until}`;
}

export function claimLines(result: ClaimResult): string[] {
  if (!result.claimed)
    return [heldMessage(result.feature, result.heldBy), "`proviso next` lists the features that are free."];
  return [
    `${result.actor} holds \`${result.feature}\` until ${result.until}`,
    `Put \`Feature: ${result.feature}\` in each commit's message, and claim it again to renew the lease.`,
  ];
}

export function releaseLines({ released, heldBy }: ReleaseResult): string[] {
  if (heldBy) return [`${heldMessage(heldBy.feature, heldBy)}, and only they can release it`];
  return released.length > 0 ? released.map((name) => `released \`${name}\``) : ["you hold no such claim"];
}

export function nextLines({ free, mine, taken, waiting }: NextResult): string[] {
  const list = (label: string, globs: string[]): string[] =>
    globs.length > 0 ? [`  ${label} ${globs.join(", ")}`] : [];
  return [
    ...free.flatMap(({ name, title, code, tests, delivers }) => [
      title ? `${name}: ${title}` : name,
      ...delivers.map(({ id, text }) => `  delivers ${id}: ${text}`),
      ...list("code    ", code),
      ...list("tests   ", tests),
      "",
    ]),
    ...mine.map(({ feature, until }) => `you hold \`${feature}\` until ${until}`),
    ...taken.map(({ name, heldBy }) => heldMessage(name, heldBy)),
    ...waiting.map(({ name, for: awaited }) => `\`${name}\` waits for \`${awaited.join("`, `")}\``),
    free[0] ? `Take one with \`proviso claim ${free[0].name}\`.` : "No open feature is free.",
  ];
}
