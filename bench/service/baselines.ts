import { execFile } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SERVER_CORE, startServer, type Server } from '../support/servers.js';
import { scratchFolder } from '../support/skills.js';

// The baselines are plain JavaScript for a plain Node, so that they pay for no loader.
const plainNode = (script: string) => [process.execPath, '--input-type=module', '-e', script];
const packageUrl = (name: string) => JSON.stringify(import.meta.resolve(name));

/** Each body at `/<its key>`, from disk, with one worker and the access log on. */
export function startNginx(bodies: Record<string, Buffer>): Promise<Server> {
  const folder = scratchFolder();
  // Started by root, the worker runs as nobody.
  chmodSync(folder, 0o755);
  for (const [name, body] of Object.entries(bodies)) writeFileSync(join(folder, name), body);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  const config = (port: number) => `daemon off; worker_processes 1; pid nginx.pid; events {}
    http {
      sendfile on; tcp_nopush on; keepalive_requests 1000000; access_log access.log; ${temporary.join(' ')}
      server { listen 127.0.0.1:${port}; root ${folder}; }
    }`;
  return startServer(
    (port) => {
      writeFileSync(join(folder, 'nginx.conf'), config(port));
      return ['nginx', '-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
    },
    `/${Object.keys(bodies)[0]}`,
  );
}

/** Each body at `/<its key>`, as a constant buffer, with no log. */
export function startFastify(bodies: Record<string, Buffer>): Promise<Server> {
  const texts = Object.entries(bodies).map(([name, body]) => [name, body.toString()]);
  const script = (port: number) => `import Fastify from ${packageUrl('fastify')};
    const app = Fastify();
    for (const [name, text] of ${JSON.stringify(texts)}) {
      const body = Buffer.from(text);
      app.get('/' + name, (request, reply) => void reply.send(body));
    }
    await app.listen({ host: '127.0.0.1', port: ${port} });`;
  return startServer((port) => plainNode(script(port)), `/${Object.keys(bodies)[0]}`);
}

/** Milliseconds for a script that only walks the skills and parses their frontmatter. */
export async function timeBareWalk(root: string, expected: number): Promise<number> {
  const script = `import { readdirSync, readFileSync } from 'node:fs';
    import { parse } from ${packageUrl('yaml')};
    const found = [];
    (function walk(folder) {
      const entries = readdirSync(folder, { withFileTypes: true });
      if (entries.some(({ name }) => name === 'SKILL.md')) found.push(parse(readFileSync(folder + '/SKILL.md', 'utf8').split('---', 2)[1]));
      else for (const entry of entries) if (entry.isDirectory()) walk(folder + '/' + entry.name);
    })(${JSON.stringify(root)});
    process.stdout.write(String(found.length));`;
  const started = performance.now();
  const { stdout } = await promisify(execFile)('taskset', [...SERVER_CORE, ...plainNode(script)]);
  if (Number(stdout) !== expected) throw new Error(`The bare walk found ${stdout} skills, not ${expected}`);
  return performance.now() - started;
}
