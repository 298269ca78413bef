// Writes the tarball of skill-catalog-client: the part of dist/ that the client reaches, and the packages which that needs.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const PROJECT = fileURLToPath(new URL('..', import.meta.url));
const README = `# skill-catalog-client

The client of a skill-catalog service, and the agent tools over it, without the server.

\`\`\`js
import { createClient } from 'skill-catalog-client';

const client = createClient({ baseUrl: 'http://127.0.0.1:8080' });
console.log(await client.menu({ budget: 16000 }));
\`\`\`

It is \`skill-catalog/client\` under another name. \`docs/backends.md\` in skill-catalog's repository is its manual.
`;

interface MainPackage {
  name: string;
  version: string;
  license: string;
  engines: object;
  exports: { './client': { types: string; default: string } };
  dependencies: Record<string, string>;
}

/** The entry files and all that they import. Code imports code, and declarations import declarations. */
function reachedFrom(entries: string[]): { files: Set<string>; packages: Set<string> } {
  const files = new Set(entries);
  const packages = new Set<string>();
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(join(PROJECT, file), 'utf8')).importedFiles) {
      const path = posix.join(posix.dirname(file), fileName);
      if (fileName.startsWith('.')) files.add(file.endsWith('.d.ts') ? path.replace(/\.js$/, '.d.ts') : path);
      else if (!isBuiltin(fileName)) packages.add(fileName.split('/', fileName.startsWith('@') ? 2 : 1).join('/'));
    }
  }
  return { files, packages };
}

function pack(destination: string): string {
  const main = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8')) as MainPackage;
  const entry = main.exports['./client'];
  const { files, packages } = reachedFrom([entry.default, entry.types].map((path) => posix.normalize(path)));
  const manifest = {
    name: `${main.name}-client`,
    version: main.version,
    description: 'The client of a skill-catalog service, and the agent tools over it',
    license: main.license,
    type: 'module',
    engines: main.engines,
    types: entry.types,
    exports: { '.': entry, './package.json': './package.json' },
    dependencies: Object.fromEntries(Object.entries(main.dependencies).filter(([name]) => packages.has(name))),
  };

  const folder = mkdtempSync(join(tmpdir(), 'skill-catalog-client-'));
  try {
    for (const file of [...files, 'LICENSE']) cpSync(join(PROJECT, file), join(folder, file));
    writeFileSync(join(folder, 'README.md'), README);
    writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    mkdirSync(destination, { recursive: true });
    const args = ['pack', '--silent', '--pack-destination', destination];
    return join(destination, execFileSync('npm', args, { cwd: folder, encoding: 'utf8' }).trim());
  } finally {
    rmSync(folder, { recursive: true });
  }
}

// npm runs a script in the project's folder, and tells where the user was.
console.log(pack(resolve(process.env.INIT_CWD ?? '', process.argv[2] ?? '.')));
