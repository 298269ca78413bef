import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder, writeFiles, type Files } from './files.js';

const ISOLATED = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];

/** A real repository on the branch main, with a first commit of these files. */
export function makeRepository(files: Files, name = 'repo') {
  const folder = join(tempFolder(), name);
  mkdirSync(folder);
  const git = (...args: string[]) =>
    execFileSync('git', [...IDENTITY, ...args], { cwd: folder, env: ISOLATED, encoding: 'utf8', stdio: 'pipe' }).trim();
  const commit = (changes: Files = {}, subject = 'Change skills') => {
    writeFiles(folder, changes);
    git('add', '--all', '--force');
    git('commit', '--allow-empty', '--quiet', '-m', subject);
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch=main');
  commit(files, 'Add skills');
  return { folder, name, url: pathToFileURL(folder).href, git, commit };
}

/** The repository behind `git http-backend` on loopback. With `credential` ("user:token") it asks for Basic. */
export async function serveRepository({ folder, name }: { folder: string; name: string }, credential?: string) {
  const remote = {
    url: '',
    mode: 'up' as 'up' | 'down' | 'hanging' | 'cut-in-pack',
    fetches: [] as number[],
    /** The headers of each request. */
    requests: [] as IncomingHttpHeaders[],
    /** How many requests hang now. */
    hanging: 0,
    cuts: 0,
    packsSent: 0,
    bytesSent: 0,
    /** The `Authorization` that it asks for. */
    authorization: credential && `Basic ${btoa(credential)}`,
    /** Answers a request in git's place, if it gives true. */
    intercept: (() => false) as (request: IncomingMessage, response: ServerResponse) => unknown,
  };
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url!, 'http://localhost');
    if (pathname.endsWith('/info/refs')) remote.fetches.push(Date.now());
    if (remote.mode === 'down') return void response.destroy();
    remote.requests.push(request.headers);
    if (remote.mode === 'hanging') {
      remote.hanging++;
      return void response.on('close', () => remote.hanging--);
    }
    if (remote.intercept(request, response)) return;
    if (remote.authorization && request.headers.authorization !== remote.authorization) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...ISOLATED,
        GIT_PROJECT_ROOT: dirname(folder),
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol'] as string,
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      },
    });
    request.pipe(backend.stdin).on('error', () => undefined);
    const output = await buffer(backend.stdout);
    const headersEnd = output.indexOf('\r\n\r\n');
    const headers = Object.fromEntries(
      output
        .toString('latin1', 0, headersEnd)
        .split('\r\n')
        .map((line) => line.split(': ')),
    );
    const body = output.subarray(headersEnd + 4);
    if (body.includes('PACK')) remote.packsSent++;
    remote.bytesSent += body.length;
    response.writeHead(parseInt(headers.Status ?? '200'), { 'content-type': headers['Content-Type'] ?? 'text/plain' });
    if (remote.mode !== 'cut-in-pack' || !body.includes('PACK')) return void response.end(body);
    response.write(body.subarray(0, body.length / 2), () => remote.cuts++);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  remote.url = `http://127.0.0.1:${(server.address() as { port: number }).port}/${name}`;
  return remote;
}
