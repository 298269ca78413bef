export { LastGoodVersions as LastGood } from './history/last-good.js';
