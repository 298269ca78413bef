export { buildSegment } from './index/build.js';
