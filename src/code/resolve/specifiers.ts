// Tells the forms of an import's specifier apart, by its text alone.

/** `.`, `./rows` or `../rows`. */
export const RELATIVE: RegExp = /^\.\.?(?:[/\\]|$)/;
/** `react`, `@scope/name` or `#internal`, with no loader in it. */
export const BARE_NAME: RegExp = /^[\w@#][^!]*$/;
/** A bundler's query or loader, as in `./a.svg?raw` and `raw-loader!./a`. */
export const QUERY_OR_LOADER: RegExp = /.[?!]/;
/** `https:`, `npm:` or `node:`. */
export const SCHEME: RegExp = /^[a-z][a-z\d+.-]+:/i;
export const UNFOLLOWABLE_URL: RegExp = /^(?:data|file|blob):/i;
/** `./rows/`, `.` or `..`, which can only be a folder. */
export const ONLY_FOLDER: RegExp = /(?:^|\/)\.{0,2}$/;

/** What follows the last `node_modules` of a path, such as `react/index.js`. A folder such as `.bin` is no package. */
export function installedNameIn(path: string): string | undefined {
  return /(?:^|\/)node_modules\/(?!\.)(?!.*\/node_modules\/)(.+)/s.exec(path)?.[1];
}

/** Bundlers take `loader!./a?query#part` for `./a`, and Node reads a specifier as a URL. */
export function plainPathOf(specifier: string): string {
  const afterLoaders = specifier.slice(specifier.lastIndexOf("!") + 1);
  const beforeQuery = afterLoaders.replace(/(?<=.)[?#].*/s, "");
  return percentDecoded(beforeQuery);
}

/** `npm:react@19/jsx` is `react/jsx`, and `jsr:@std/path@^1/join` is `jsr:@std/path/join`. */
export function withoutVersion(specifier: string): string {
  return specifier.replace(/^(?:npm:|(jsr:))\/?(@?[^@]+)(?:@[^/]*)?/, "$1$2");
}

function percentDecoded(specifier: string): string {
  try {
    return decodeURIComponent(specifier);
  } catch {
    return specifier;
  }
}
