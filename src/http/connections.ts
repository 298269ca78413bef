import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

const SWEEP_MS = 1000;
const DRAIN_POLL_MS = 25;

export const STALL_MS = 30_000;

/** Drops answers that make no progress, and ends the server without cutting those that do. */
export class Connections {
  isDraining = false;
  readonly #progress = new Map<Socket, { flushed: number; at: number }>();
  readonly #sweeper: NodeJS.Timeout;

  constructor(
    private readonly server: Server,
    private readonly stallMs = STALL_MS,
  ) {
    server.on('connection', (socket) => {
      this.#progress.set(socket, { flushed: 0, at: Date.now() });
      socket.once('close', () => this.#progress.delete(socket));
    });
    // One sweep costs less than a timer for each answer.
    this.#sweeper = setInterval(() => this.#dropStalled(), SWEEP_MS).unref();
  }

  /** The port stays open until the requests in flight have ended, so that probes are told "not ready" and not refused. */
  async drain(limitMs: number): Promise<void> {
    this.isDraining = true;
    const deadline = Date.now() + limitMs;
    await this.#untilClosed(deadline);
    this.server.close();
    await this.#untilClosed(deadline);
    clearInterval(this.#sweeper);
    const cut = [...this.#progress.keys()].map(
      (socket) => new Promise((resolve) => socket.destroy(new Error('The server stopped')).once('close', resolve)),
    );
    await Promise.all(cut);
  }

  async #untilClosed(deadline: number): Promise<void> {
    const open = [...this.#progress.keys()];
    const silentUntil = Date.now() + SWEEP_MS;
    while (Date.now() < deadline && open.some((socket) => this.#progress.has(socket))) {
      // Node counts a connection as idle while the end of its answer is still waiting to be sent.
      if ([...this.#progress.keys()].every((socket) => socket.writableLength === 0)) this.server.closeIdleConnections();
      // And it never counts one as idle that has not yet sent a request.
      if (Date.now() > silentUntil) for (const socket of open) if (socket.bytesRead === 0) socket.destroy();
      await delay(DRAIN_POLL_MS);
    }
  }

  #dropStalled(): void {
    const now = Date.now();
    for (const [socket, last] of this.#progress) {
      const flushed = socket.bytesWritten - socket.writableLength;
      if (socket.writableLength === 0 || flushed !== last.flushed) Object.assign(last, { flushed, at: now });
      else if (now - last.at >= this.stallMs) socket.destroy(new Error('The answer made no progress'));
    }
  }
}
