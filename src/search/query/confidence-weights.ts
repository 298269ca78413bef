// Written by scripts/fit-confidence.ts.
export const WEIGHTS = {
  constant: -3.08,
  score: 2.99,
  catalogSize: -2.35,
  matchedShare: 2.64,
  hasHintMatch: -0.7,
  familiarShare: 2.93,
  topicality: 7.08,
  meanCommonness: -1.22,
  leastCommonness: -1.43,
  cjkShare: -1.11,
  addressesListener: -3.53,
  asksQuestion: -0.97,
};
