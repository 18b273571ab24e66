// A spec comes from the change under judgement. These bounds, all far above real use, keep reading it cheap.

export const MAX_FILE_BYTES = 4_000_000;
export const MAX_SPEC_BYTES = 32_000_000;
export const MAX_SPEC_FILES = 10_000;
/** Brackets, prefix operators and arrow functions inside one another; also the length of a chain of `use`s or `define`s. */
export const MAX_NESTING = 64;
/** The operators, or the `.a`, `[i]` and `()` steps, in one run. */
export const MAX_CHAIN = 250;
/** The depth of an expression or type once its `define`s and named types are written out. */
export const MAX_DEPTH = 600;
/** The nodes of one declaration, and of the whole spec, once written out. */
export const MAX_DECLARATION_NODES = 200_000;
export const MAX_SPEC_NODES = 5_000_000;
/** Names looked up, cases of types compared, and spellings tried. */
export const MAX_CHECK_STEPS = 20_000_000;
export const MAX_ERRORS_PER_FILE = 100;
