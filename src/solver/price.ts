// A query's price turns the solver's own count of its work into the units of a budget.

/** The price of linear arithmetic. */
export const USUAL_PRICE = 2.5;
