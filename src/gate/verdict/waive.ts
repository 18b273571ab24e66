// Applies the spec's waivers to a failure.
import type { Finding } from "../../base/findings/finding.js";
import { globMatcher } from "../../base/text/glob.js";
import type { Spec, Waiver } from "../../dsl/spec.js";
import { annotate, fails, type Judged, settle } from "./judged.js";

const DAY_SECONDS = 86_400;

/** A waiver holds through the end of its last day, in UTC. The time is the base commit's, which the change cannot set. */
export function hasLapsed(until: string | undefined, baseTime: number | undefined): boolean {
  if (until === undefined || baseTime === undefined) return false;
  return !(baseTime < Date.parse(`${until}T00:00:00Z`) / 1000 + DAY_SECONDS);
}

/** No waiver excuses a sealed declaration, or a fault in the spec itself. */
function mayBeWaived({ finding, sealed }: Judged): boolean {
  return fails(finding) && !sealed && finding.kind !== "ratchet" && finding.kind !== "spec";
}

/** `back` gives a file's path in the base. */
export function waive(item: Judged, spec: Spec, baseTime: number | undefined, back: (path: string) => string): Judged {
  const { finding } = item;
  const { declaration } = finding;
  if (!mayBeWaived(item) || !declaration) return item;
  const own = spec.waivers.filter(({ targets }) => targets.includes(declaration));
  const fitting = (file: string): Waiver[] => own.filter(({ files }) => globMatcher(files)(file));
  const liveFor = (file: string): Waiver | undefined => fitting(file).find(({ until }) => !hasLapsed(until, baseTime));

  const contractFile = own.length > 0 ? contractFileOf(finding, spec) : undefined;
  const paths = contractFile !== undefined && liveFor(contractFile) ? [contractFile] : filesAtFault(finding, back);
  const [first = contractFile] = paths;
  if (first === undefined) return item;
  const live = liveFor(first);
  const lapsed = fitting(first)[0] ?? fitting(contractFile ?? first)[0];
  if (!live) return lapsed ? annotate(item, `Its waiver lapsed after ${lapsed.until}.`) : item;
  const uncovered = paths.find((file) => !liveFor(file));
  if (uncovered !== undefined) return annotate(item, `Its waiver does not cover \`${uncovered}\`.`);
  return settle(item, "waived", `Waived${live.until ? ` until ${live.until}` : ""}: ${live.because}`);
}

function filesAtFault({ kind, location, debt, alsoIn = [] }: Finding, back: (path: string) => string): string[] {
  const files = location ? [location.file, ...alsoIn] : [];
  // A rule about the change sees both paths of a renamed file, so a move into a waiver's files is not within them.
  return kind === "rule" && !debt ? files.flatMap((file) => [file, back(file)]) : files;
}

/** A contract's finding may point at the spec or at a callee, and still belongs to the file that the contract names. */
function contractFileOf({ kind, id, declaration }: Finding, { contracts, workflows }: Spec): string | undefined {
  if (kind !== "contract") return undefined;
  const actions = workflows.find(({ key }) => key === declaration)?.actions ?? [];
  const implementation = actions.find(({ by }) => by && id.startsWith(`contract:${by.file}#${by.name}@`))?.by;
  return (contracts.find(({ key }) => key === declaration) ?? implementation)?.file;
}
