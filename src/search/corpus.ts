export { Corpus } from './index/corpus.js';
