import { mean, percentile, table } from '../support/figures.js';
import type { Measurement } from './measure.js';

type Answers = Measurement['answers'];

const latency = (answers: Answers, percent: number) =>
  percentile(
    answers.map((answer) => answer.milliseconds),
    percent,
  );

/** A row for each request set and ranker. */
export function qualityTable(measurements: Measurement[]): string {
  const sets = [...new Set(measurements.flatMap(({ answers }) => answers.map(({ set }) => set)))].sort();
  const rows = sets.flatMap((set) =>
    measurements.map(({ ranker, answers: all }) => {
      const answers = all.filter((answer) => answer.set === set);
      const quality = (['hit', 'recall', 'reciprocalRank'] as const).map((metric) =>
        (100 * mean(answers.map((answer) => answer[metric]))).toFixed(1),
      );
      return [
        `${set} (${answers.length})`,
        ranker,
        ...quality,
        latency(answers, 50).toFixed(2),
        latency(answers, 95).toFixed(2),
      ];
    }),
  );
  return table(['Set', 'Ranker', 'Hit@1', 'Recall@10', 'MRR@10', 'p50 ms', 'p95 ms'], rows);
}

/** A row for each index, with its latency over all requests as a multiple of the first row's. */
export function costTable(measurements: Measurement[]): string {
  const reference = latency(measurements[0]!.answers, 50);
  const rows = measurements.map(({ ranker, skills, build, answers }) => [
    ranker,
    String(skills),
    build.seconds.toFixed(1),
    build.megabytes.toFixed(1),
    latency(answers, 50).toFixed(2),
    (latency(answers, 50) / reference).toFixed(1),
  ]);
  return table(['Ranker', 'Skills', 'Build s', 'Index MB', 'p50 ms', 'Relative p50'], rows);
}
