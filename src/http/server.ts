import { createServer, type RequestListener, type Server } from 'node:http';

export const MAX_HEADER_BYTES = 16_384;

const REQUEST_TIMEOUT_MS = 30_000;
// Longer than the 600 seconds for which a cloud load balancer reuses a connection, so that it is the one to close it.
const KEEP_ALIVE_MS = 620_000;

/**
 * Holds back the requests of one turn of the event loop, and handles them together at its end. Reading, answering and
 * logging then each run many times in a row, on warm processor caches, and a lone request waits for nothing.
 */
function inBatches(handle: RequestListener): RequestListener {
  let waiting: Parameters<RequestListener>[] = [];
  const handleAll = () => {
    const batch = waiting;
    waiting = [];
    for (const [request, response] of batch) handle(request, response);
  };
  return (request, response) => {
    if (waiting.push([request, response]) === 1) setImmediate(handleAll);
  };
}

export function makeServer(handle: RequestListener): Server {
  const listener = inBatches(handle);
  const options = {
    maxHeaderSize: MAX_HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  // Node itself would answer a missing Host or an unknown Expect, with no problem body and no log line.
  return createServer({ ...options, requireHostHeader: false }, listener).on('checkExpectation', listener);
}
