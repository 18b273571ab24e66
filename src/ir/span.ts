/** Where a node was written. `start` and `end` are UTF-16 offsets into the decoded text; lines and columns count from 1. */
export interface Span {
  file: string;
  line: number;
  column: number;
  start: number;
  end: number;
}

/** The place for something that concerns a file as a whole. */
export const topOfFile = (file: string): Span => ({ file, line: 1, column: 1, start: 0, end: 0 });
