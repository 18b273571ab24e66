// The aliases that SvelteKit, Nuxt and Vite provide without any tracked configuration, such as `$lib` and `~/`.

/** The paths to try, from the package's folder; or `package` for a module that the framework itself provides. */
export function conventionalTarget(specifier: string, hasGeneratedConfig: boolean): string[] | "package" | undefined {
  const inFolders = (rest: string, folders: string[]): string[] => folders.map((folder) => `./${folder}/${rest}`);
  if (/^\$(?:app|env)\/|^\$service-worker$|^~icons\//.test(specifier)) return "package";
  if (/^\$lib(?:\/|$)/.test(specifier)) return inFolders(specifier.slice("$lib".length), ["src/lib"]);
  if (/^\/.*\.(?![cm]?[jt]sx?$)\w+$/.test(specifier)) return inFolders(specifier, ["public", "."]);
  if (specifier.startsWith("/src/")) return inFolders(specifier, ["."]);
  if (!hasGeneratedConfig) return undefined;
  const [, prefix = "", rest] = /^(~~?|@@?)\/(.*)/.exec(specifier) ?? [];
  if (rest !== undefined) return inFolders(rest, prefix.length === 2 ? ["."] : ["app", "src", "."]);
  if (/^#(?:shared|server)\//.test(specifier)) return inFolders(specifier.slice(1), ["."]);
  return /^#(?:app|imports|components|build|i18n|ui|internal|image|content)(?:\/|$)/.test(specifier)
    ? "package"
    : undefined;
}
