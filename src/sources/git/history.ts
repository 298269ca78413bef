export { HistoryReader as History } from './history/history-reader.js';
