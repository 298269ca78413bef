import { URGENT, workInTurn } from '../../git/queues.js';

export const LOCAL_WORK = {
  inTurn: <Result>(
    { signal, isUrgent }: { signal: AbortSignal; isUrgent?: () => boolean },
    work: () => Promise<Result>,
  ) => workInTurn({ signal, priority: isUrgent?.() ? URGENT : 0 }, work),
};
