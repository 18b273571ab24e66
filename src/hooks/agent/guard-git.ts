// Recognises git arguments that skip the hooks, such as `--no-verify` and `-c core.hooksPath=…`.

/** Looks into a command line that git would run: an alias, or `rebase --exec`. */
type Inspect = (text: string) => string | undefined;

const GUARDED_SETTING = /^(core\.hookspath|proviso\.command|includeif\.gitdir:.*)(=|$)/i;
const COMMIT_VALUES =
  /^(-[a-z]*[mFCct]|--(message|file|author|date|template|fixup|squash|trailer|cleanup|reuse-message|reedit-message))$/i;

/** Why these arguments of `git` would skip the hooks, if they would. */
export function skipByGit(all: string[], skipIn: Inspect): string | undefined {
  let at = 0;
  for (; all[at]?.startsWith("-"); at++) {
    const option = all[at] as string;
    const value = /^(-c|-C|--(git-dir|work-tree|namespace|config-env))$/.test(option)
      ? all[++at]
      : option.replace(/^--config-env=/, "");
    if (GUARDED_SETTING.test(value ?? "")) return `\`${value}\` changes which git hooks run`;
    const aliased = value?.startsWith("alias.") && skipByConfig(value.split(/=(.*)/s), skipIn);
    if (aliased) return aliased;
  }
  const [verb = "", ...args] = all.slice(at);
  if (verb === "config") return skipByConfig(args, skipIn);
  if (!["commit", "merge", "push", "pull", "am", "rebase", "cherry-pick", "revert"].includes(verb)) return undefined;
  for (let index = 0; index < args.length && args[index] !== "--"; index++) {
    const arg = args[index] as string;
    // Git takes any unambiguous start of an option, and a cluster of letters up to the first that takes a value.
    if (arg.length >= "--no-veri".length && "--no-verify".startsWith(arg)) return "`--no-verify` skips the git hooks";
    if (verb === "commit" && /^-[aeiopqsvz]*n/.test(arg)) return "`git commit -n` skips the git hooks";
    const executed = verb === "rebase" && (/^(-x|--exec)$/.test(arg) ? args[++index] : /^--exec=(.*)/s.exec(arg)?.[1]);
    const inner = executed && skipIn(executed);
    if (inner) return inner;
    const takesMessage = verb === "commit" ? /^(--|-[aeiopqsvz]*[mFCct]$)/ : /^(-m|-F|--message)$/;
    // An option's value, such as a commit message, may mention `--no-verify` harmlessly.
    if (COMMIT_VALUES.test(arg) && takesMessage.test(arg)) index++;
  }
  return undefined;
}

function skipByConfig(args: string[], skipIn: Inspect): string | undefined {
  const alias = args.findIndex((arg) => arg.startsWith("alias."));
  if (alias >= 0) return skipIn((args[alias + 1] ?? "").replace(/^!?/, (bang) => (bang ? "" : "git ")));
  if (args.includes("core") && args.some((arg) => /^(--)?(remove|rename)-section$/.test(arg)))
    return "dropping the `core` settings changes which git hooks run";
  const key = args.findIndex((arg) => GUARDED_SETTING.test(arg));
  if (key < 0 || args.some((arg) => /^(--get|get$)/.test(arg))) return undefined;
  const changes =
    args.slice(key + 1).some((arg) => !arg.startsWith("--")) || args.some((arg) => /^(--)?unset/.test(arg));
  return changes ? `setting \`${args[key]}\` changes which git hooks run` : undefined;
}
