import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const TEMPORARY = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);

/** Runs nginx in `folder` with deploy/nginx.conf, changed only in its ports: its own first, then the replicas'. */
export async function startNginx(folder: string, ports: number[]) {
  const shipped = readFileSync(new URL('../../deploy/nginx.conf', import.meta.url), 'utf8');
  const site = shipped.replace(/(?<=127\.0\.0\.1:)808(\d)/g, (_port, index: string) => String(ports[Number(index)]));
  writeFileSync(join(folder, 'site.conf'), site);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${TEMPORARY.join(' ')} include site.conf; }`,
  );
  const nginx = spawn('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'inherit' });
  await once(nginx, 'spawn');
  const exited = once(nginx, 'close');
  return {
    baseUrl: `http://127.0.0.1:${ports[0]}/catalog`,
    async stop() {
      nginx.kill();
      await exited;
    },
  };
}
