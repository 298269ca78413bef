import { execFileSync } from 'node:child_process';
import { skillText } from '../support/files.js';

const plugin = (name: string) => ({ [`plugins/${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }) });

export const SHARE = { share: ['plugins/*/lib'] };
export const PLAN = 'plugins/garden/skills/plan';
export const SEASON = 'plugins/garden/lib/season.mjs';

/** A plugin's skill whose script imports a shared file and a sibling's. Another plugin takes the sibling's plain name. */
export const GARDEN = {
  ...plugin('garden'),
  ...plugin('farm'),
  'plugins/farm/skills/soil/SKILL.md': skillText('soil', { body: 'Of the farm' }),
  'plugins/garden/skills/soil/SKILL.md': skillText('soil', { body: 'Of the garden' }),
  'plugins/garden/skills/soil/kind.mjs': "export default 'loam';",
  [SEASON]: "export default 'spring';",
  [`${PLAN}/SKILL.md`]: skillText('plan', { body: 'Read [the soil](../soil/SKILL.md), and run scripts/run.mjs.' }),
  [`${PLAN}/_shared/own.md`]: 'The skill’s own',
  [`${PLAN}/scripts/run.mjs`]: `
    import season from '../../../lib/season.mjs';
    import soil from '../../soil/kind.mjs';
    console.log(season, soil);`,
};

export const runPlan = (folder: string) =>
  execFileSync(process.execPath, [`${folder}/scripts/run.mjs`], { encoding: 'utf8' }).trim();
