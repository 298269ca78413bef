import type { FastifyReply, FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import type { Asked } from '../../pages/load/error.js';
import { beginFailure, PROBLEM_TYPE, sendProblem } from '../problems.js';
import { pages, sendUncached, visitOf } from './pages-visit.js';

const UNDER_UI = /^\/ui(?:[/?]|$)/;
// Java's HttpURLConnection asks for HTML first, unless its program says otherwise.
const JAVA_DEFAULT_ACCEPT = /^text\/html, image\/gif, image\/jpeg/;

function wantsPage({ url, headers: { accept = '' }, raw }: FastifyRequest): boolean {
  if (UNDER_UI.test(url)) return true;
  if (!accept.includes('text/html') || JAVA_DEFAULT_ACCEPT.test(accept)) return false;
  return new Negotiator(raw).mediaType([PROBLEM_TYPE, 'application/json', 'text/html']) === 'text/html';
}

function askedBy({ params, query }: FastifyRequest): Asked {
  const text = (values: unknown, key: string) => {
    const value = (values as Record<string, unknown> | null | undefined)?.[key];
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  return {
    scope: { source: text(query, 'source'), collection: text(query, 'collection') },
    name: text(params, 'name'),
    path: text(params, '*'),
    revision: text(query, 'revision'),
  };
}

async function sendErrorPage(thrown: unknown, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const problem = beginFailure(thrown, request, reply);
  // A browser forgets a key that gets a 401, so whoever reads this page, having cancelled the prompt, is signed out.
  const visit = { ...visitOf(request), ...(problem.status === 401 && { caller: undefined }) };
  sendUncached(reply, await (await pages()).errorPage(visit, problem, askedBy(request)));
}

/** Answers a failure with a page for a person, and with JSON for a program. */
export function sendFailure(thrown: unknown, request: FastifyRequest, reply: FastifyReply): void {
  if (!wantsPage(request)) return sendProblem(thrown, request, reply);
  sendErrorPage(thrown, request, reply).catch((error: unknown) => sendProblem(error, request, reply));
}
