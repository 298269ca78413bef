import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A file's text or bytes, a link, or null to remove it. */
export type Files = Record<string, string | Buffer | { symlink: string } | { base64: string } | null>;

export function writeFiles(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    if (content === null) rmSync(target, { recursive: true, force: true });
    else if (typeof content === 'string' || Buffer.isBuffer(content)) writeFileSync(target, content);
    else if ('symlink' in content) symlinkSync(content.symlink, target);
    else writeFileSync(target, Buffer.from(content.base64, 'base64'));
  }
}

/** A folder that is removed when the test ends. */
export function tempFolder(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'skill-catalog-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(folder, files);
  return folder;
}

/** `extra` is more frontmatter, as lines of YAML. */
export function skillText(
  name: string,
  { description = `Does the work of ${name}.`, body = `# Steps of ${name}`, extra = '' } = {},
) {
  return `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${extra && `${extra}\n`}---\n\n${body}\n`;
}

/** One plain skill for each name, at the top of a source. */
export function skillsNamed(...names: string[]): Files {
  return Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)]));
}

export const sha256 = (content: string | Uint8Array) => createHash('sha256').update(content).digest('hex');
