// Tunes V8 for one pass over thousands of files.

/** Such a pass runs hundreds of functions for a moment each, so optimizing them costs more than it saves. */
const FLAGS = [{ tuned: "--no-turbo-inlining", usual: "--turbo-inlining" }];
// Later releases of V8 have other flags for these, and complain of one that they do not know.
if (process.versions.node.startsWith("20."))
  FLAGS.push(
    { tuned: "--interrupt-budget=1000000", usual: "--interrupt-budget=67584" },
    { tuned: "--semi-space-growth-factor=16", usual: "--semi-space-growth-factor=2" },
  );

/** The flags are put back afterwards, since proofs gain from optimizing and the code cache is keyed by V8's flags. */
export async function tunedForOnePass<T>(work: () => Promise<T>): Promise<T> {
  const { setFlagsFromString } = await import("node:v8");
  for (const { tuned } of FLAGS) setFlagsFromString(tuned);
  try {
    return await work();
  } finally {
    for (const { usual } of FLAGS) setFlagsFromString(usual);
  }
}
