// Classifies where a project's Proviso dependency comes from, and whether a CI runner can fetch it from there.
import path from "node:path";

export type Source =
  /** A registry, a tarball's address, or a tarball in the repository. All of these are built already. */
  | { kind: "built" }
  /** A commit, which has to be built as it is installed. */
  | { kind: "git" }
  /** The project is Proviso, or a fork of it. */
  | { kind: "self" }
  | { kind: "unreachable"; cause: string };

const ON_DISK = /^(file:|link:|portal:|workspace:|git\+file:|[.~]{0,2}[\\/]|[a-z]:[\\/])/i;
const TARBALL = /\.(tgz|tar|tar\.gz)$/;
const GIT = /^(git[+:@]|ssh:|github:|gitlab:|bitbucket:|[\w.-]+\/[\w.-]+(#|$))|\.git(#|$)/;
/** Package managers fetch a public repository on GitHub over HTTPS, whichever way it is named. */
const NEEDS_KEY = /^((git\+)?ssh:\/\/|git@)(?!(git@)?github\.com[:/])/;
const THIS_MACHINE = /:\/\/([^/@]*@)?(localhost|127\.\d+\.\d+\.\d+|\[::1\])[:/]/;

/** `folder` holds the manifest, from the repository's top. `isCommittable` is false for what git ignores. */
export function sourceOf(specifier: string, folder: string, isCommittable: (file: string) => boolean): Source {
  const unreachable = (cause: string): Source => ({ kind: "unreachable", cause });
  if (THIS_MACHINE.test(specifier)) return unreachable("that address is this machine's");
  if (NEEDS_KEY.test(specifier)) return unreachable("a runner has no SSH key for that host");
  const isFile = ON_DISK.test(specifier) || (TARBALL.test(specifier) && !specifier.includes(":"));
  if (!isFile) return { kind: GIT.test(specifier) && !TARBALL.test(specifier) ? "git" : "built" };
  if (!TARBALL.test(specifier)) return unreachable("that is a folder on this machine");
  const given = specifier.replace(/^file:/, "").replaceAll("\\", "/");
  const file = path.posix.join(folder, given);
  if (/^([/~]|[a-z]:)/i.test(given) || file.startsWith("../"))
    return unreachable("that tarball is not named by a path within the repository");
  return isCommittable(file) ? { kind: "built" } : unreachable("that tarball is missing, or git ignores it");
}
