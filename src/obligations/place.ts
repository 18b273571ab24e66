import type { Location } from "../findings/finding.js";
import type { Span } from "../ir/span.js";

/** Where a part of the spec starts, as a finding gives it. */
export const placeOf = ({ file, line, column }: Span): Location => ({ file, line, column });
