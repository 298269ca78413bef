export * from '../../git/process.js';
