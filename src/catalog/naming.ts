export { holdersOf } from './names/naming.js';
