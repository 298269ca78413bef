export * from './clone/clone.js';
