// Written by scripts/fit-confidence.ts.
export const WEIGHTS = {
  constant: -2.57,
  score: 2.86,
  catalogSize: -2.48,
  matchedShare: 2.53,
  hasHintMatch: -0.74,
  familiarShare: 3.19,
  topicality: 7.47,
  meanCommonness: -1.33,
  leastCommonness: -1.4,
  cjkShare: -1.41,
  addressesListener: -3.44,
  asksQuestion: -1,
};
