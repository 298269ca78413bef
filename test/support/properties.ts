/** Seeded and quick by default. FUZZ_RUNS and FUZZ_SEED turn the same tests into a long fuzzing run. */
export const RUNS = {
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
  seed: Number(process.env.FUZZ_SEED ?? 20_260_101),
};
