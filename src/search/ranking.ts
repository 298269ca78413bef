export { rank } from './query/ranking.js';
