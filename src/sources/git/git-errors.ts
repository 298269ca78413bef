export * from '../../git/errors.js';
