// The names of the git hooks and the coding agents that Proviso supports. A `Moment` is a point at which an agent calls
// a hook.

export type LocalHook = "pre-commit" | "pre-merge-commit" | "commit-msg" | "pre-push";
export type GitHook = LocalHook | "pre-receive";

/** The hooks that `init` installs in a checkout. */
export const LOCAL_HOOKS: LocalHook[] = ["pre-commit", "pre-merge-commit", "commit-msg", "pre-push"];
export const GIT_HOOKS: GitHook[] = [...LOCAL_HOOKS, "pre-receive"];

export function isGitHook(name: string | undefined): name is GitHook {
  return GIT_HOOKS.includes(name as GitHook);
}

/** Set by `init` and `doctor`: a hook that finds it writes its name to that file, and fails without judging. */
export const PROBE = "PROVISO_PROBE";

export type Agent = "claude" | "codex" | "gemini" | "cursor" | "copilot";
export type Moment = "before-tool" | "after-tool" | "stop";

export const AGENTS: Agent[] = ["claude", "codex", "gemini", "cursor", "copilot"];
export const MOMENTS: Moment[] = ["before-tool", "after-tool", "stop"];

export function isAgentName(name: string | undefined): name is Agent {
  return AGENTS.includes(name as Agent);
}
