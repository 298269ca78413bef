const BUCKET_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, Infinity];

interface RouteCounts {
  byStatus: Map<number, number>;
  /** For each bound, the requests that took longer than the one before it and no longer than this one. */
  byBucket: number[];
  seconds: number;
}

/** The number and duration of each route's requests. With prom-client's labels, a hot read is about a tenth slower. */
export class RequestCounts {
  readonly #routes = new Map<string, RouteCounts>();

  /** `route` is one of the service's own patterns, which need no escaping. */
  add(route: string, status: number, seconds: number): void {
    let counts = this.#routes.get(route);
    if (!counts) {
      counts = { byStatus: new Map(), byBucket: BUCKET_SECONDS.map(() => 0), seconds: 0 };
      this.#routes.set(route, counts);
    }
    counts.byStatus.set(status, (counts.byStatus.get(status) ?? 0) + 1);
    counts.byBucket[BUCKET_SECONDS.findIndex((bound) => seconds <= bound)]!++;
    counts.seconds += seconds;
  }

  *lines(): Generator<string> {
    yield '# HELP http_requests_total Requests that have ended.';
    yield '# TYPE http_requests_total counter';
    for (const [route, { byStatus }] of this.#routes)
      for (const [status, count] of byStatus) yield `http_requests_total{route="${route}",status="${status}"} ${count}`;

    const name = 'http_request_duration_seconds';
    yield `# HELP ${name} From the start of a request to the end of its answer.`;
    yield `# TYPE ${name} histogram`;
    for (const [route, { byBucket, seconds }] of this.#routes) {
      let count = 0;
      for (const [at, bound] of BUCKET_SECONDS.entries()) {
        count += byBucket[at]!;
        yield `${name}_bucket{le="${bound === Infinity ? '+Inf' : bound}",route="${route}"} ${count}`;
      }
      yield `${name}_sum{route="${route}"} ${seconds}`;
      yield `${name}_count{route="${route}"} ${count}`;
    }
  }
}
