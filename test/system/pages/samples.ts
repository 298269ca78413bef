import { join } from 'node:path';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { PROJECT, startProgram } from '../../support/program.js';
import { startPrefixProxy } from '../browser.js';

const LONG_WORD = 'unbroken'.repeat(20);
export const MARKUP = `</title></style></pre>"'><script>alert(1)</script><img src=x onerror=alert(2)>`;
export const GUIDE = `# Guide

Read [the checklist](references/checklist.md), then [finish](#完成). See [more](https://example.com) or [nothing](no.md).

![A square](assets/square.svg)

| Step | ${LONG_WORD} |
|---|--:|
| 检查数据库迁移 | 1 |

| 步骤 | 说明 | 负责人 | 回滚办法 | 注意事项 |
|---|---|---|---|---|
| 备份 | 在执行任何迁移之前先完整备份数据库 | 值班工程师 | 从最近的备份恢复全部数据 | 不要在业务高峰期执行 |

> Keep a backup.

    ${LONG_WORD}

#### 完成

${LONG_WORD}`;
const CHECKLIST = ['Before', 'During', 'After', '回滚']
  .map((title) => `## ${title}\n\n${'Look twice at each step. '.repeat(40)}\n\n`)
  .join('')
  .concat('Is there a backup?');
const HOSTILE = `${MARKUP}

[one](javascript:alert(3)) ![remote](https://example.com/pixel.png) invoice\u202Efdp.exe

<meta http-equiv="refresh" content="0;url=https://example.com"><style>body { display: none }</style>

![drawing](drawing.svg) [page](page.html)`;

export async function serveSamples({ isProxied = false, ...settings } = {}) {
  const guide = (body) =>
    skillText('guide', { description: '检查数据库迁移是否安全。', body, extra: 'allowed-tools: Read' });
  const svg = (inner) => `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">${inner}</svg>`;
  const repository = makeRepository({
    ...skillsNamed('stale'),
    'guide/SKILL.md': guide('A first draft.\n\nRead [the list](references/checklist.md), then [finish](#完成).'),
    'guide/references/checklist.md': CHECKLIST,
    'guide/scripts/run.sh': `#!/bin/sh\necho ${LONG_WORD} \u202E\n`,
    'guide/assets/square.svg': svg('<rect width="20" height="20"/>'),
    [`guide/${LONG_WORD}.txt`]: '',
    'markup/SKILL.md': skillText('markup'),
    'markup/drawing.svg': svg('<script>alert(4)</script>'),
    'markup/notes.md': `# ${MARKUP}\n`.repeat(40) + HOSTILE,
    'markup/page.html': '<script>alert(5)</script>Inert',
    'markup/"><img src=x onerror=alert(6)>.txt': '',
    '<b>broken/SKILL.md': skillText(JSON.stringify(MARKUP)),
  });
  const extra = ['allowed-tools', 'license', 'metadata:\n  deprecated']
    .map((key) => `${key}: ${JSON.stringify(MARKUP)}`)
    .join('\n');
  repository.commit(
    {
      'guide/SKILL.md': guide(GUIDE),
      'stale/SKILL.md': 'No frontmatter',
      'markup/SKILL.md': skillText('markup', { description: MARKUP, body: HOSTILE, extra }),
    },
    MARKUP,
  );
  const many = skillsNamed('a'.repeat(64), ...Array.from({ length: 50 }, (_, index) => `task-${index}`));
  const sources = [
    { id: 'team', git: repository.url },
    { id: 'shipped', dir: join(PROJECT, 'skills') },
    { id: 'many', dir: tempFolder(many) },
  ];
  const collections = [{ id: 'desk', description: MARKUP, skills: ['team/*'] }];
  const proxy = isProxied ? await startPrefixProxy() : undefined;
  const folder = tempFolder({
    'config.yaml': JSON.stringify({ sources, collections, baseUrl: proxy?.baseUrl, ...settings }),
  });
  const { url } = await startProgram(['--config', join(folder, 'config.yaml')]);
  if (proxy) proxy.target = url;
  return proxy?.baseUrl ?? url;
}

export async function comparisonOf(name, base) {
  const { versions } = await (await fetch(`${base}/skills/${name}/versions`)).json();
  return `/ui/skills/${name}?from=${versions[1].revision}`;
}
