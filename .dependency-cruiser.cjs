// The rooms of src/, top down, each with the rooms that it may import. docs/architecture.md gives each one's job.
const MAY_IMPORT = {
  cli: [
    'service',
    'pull',
    'review',
    'authoring',
    'client',
    'inventory',
    'access',
    'catalog',
    'sources',
    'skill',
    'config',
    'contract',
    'runtime',
  ],
  service: ['http', 'protocols', 'access', 'catalog', 'sources', 'config', 'contract', 'runtime'],
  http: ['pages', 'protocols', 'access', 'catalog', 'skill', 'config', 'contract', 'runtime'],
  pages: ['protocols', 'access', 'catalog', 'inventory', 'skill', 'tools', 'config', 'contract', 'runtime'],
  review: ['authoring', 'catalog', 'inventory', 'search', 'skill', 'client', 'tools', 'contract', 'runtime'],
  authoring: ['protocols', 'catalog', 'inventory', 'search', 'skill', 'tools', 'contract', 'runtime'],
  protocols: ['access', 'catalog', 'sources', 'git', 'skill', 'tools', 'config', 'contract', 'runtime'],
  access: ['catalog', 'config', 'contract', 'runtime'],
  catalog: ['search', 'sources', 'skill', 'config', 'contract', 'runtime'],
  inventory: ['skill', 'contract', 'runtime'],
  search: ['skill', 'contract', 'runtime'],
  sources: ['skill', 'git', 'config', 'contract', 'runtime'],
  skill: ['contract', 'runtime'],
  pull: ['client', 'skill', 'contract', 'runtime'],
  client: ['tools', 'contract', 'runtime'],
  tools: ['contract'],
  git: ['contract', 'runtime'],
  config: ['contract'],
  contract: [],
  runtime: [],
};

const rooms = Object.entries(MAY_IMPORT).map(([room, others]) => ({
  name: `${room}-imports-only-its-list`,
  from: { path: `^src/${room}/` },
  to: { path: '^src/', pathNot: `^src/(${[room, ...others].join('|')})/` },
}));

module.exports = {
  forbidden: [
    ...rooms,
    {
      name: 'every-room-is-listed',
      from: {},
      to: { path: '^src/', pathNot: `^src/(${Object.keys(MAY_IMPORT).join('|')})/` },
    },
    { name: 'no-cycles', from: {}, to: { circular: true } },
    {
      name: 'kinds-of-source-stay-in-sources',
      from: { pathNot: '^src/sources/' },
      to: { path: '^src/sources/(git|folder)/' },
    },
    { name: 'fastify-only-in-http', from: { pathNot: '^src/http/' }, to: { path: 'node_modules/@?fastify' } },
    { name: 'commander-only-in-cli', from: { pathNot: '^src/cli/' }, to: { path: 'node_modules/commander' } },
    {
      name: 'library-loads-no-server',
      from: { path: '^src/index\\.ts' },
      to: { path: '^src/', pathNot: '^src/(catalog|client|config|contract|runtime)/' },
    },
    { name: 'no-dev-dependencies', from: {}, to: { dependencyTypes: ['npm-dev'], pathNot: 'node_modules/@types/' } },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
