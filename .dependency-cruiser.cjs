// Each folder of src/ may import only those listed after it.
const ROOMS = [
  'cli',
  'http',
  'authoring',
  'protocols',
  'access',
  'catalog',
  'search',
  'sources',
  'skill',
  'client',
  'contract',
];

const upward = ROOMS.slice(1).map((room, index) => ({
  name: `${room}-imports-only-downward`,
  from: { path: `^src/${room}/` },
  to: { path: `^src/(index\\.ts|(${ROOMS.slice(0, index + 1).join('|')})/)` },
}));

module.exports = {
  forbidden: [
    ...upward,
    { name: 'no-cycles', from: {}, to: { circular: true } },
    { name: 'fastify-only-in-http', from: { pathNot: '^src/http/' }, to: { path: 'node_modules/@?fastify' } },
    { name: 'commander-only-in-cli', from: { pathNot: '^src/cli/' }, to: { path: 'node_modules/commander' } },
    { name: 'library-loads-no-server', from: { path: '^src/index\\.ts' }, to: { path: '^src/(cli|http)/' } },
    { name: 'no-dev-dependencies', from: {}, to: { dependencyTypes: ['npm-dev'], pathNot: 'node_modules/@types/' } },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
