import { describe } from 'vitest';
import { testFormatCases } from './format-cases.js';
import { testRepositoryCases } from './repository-cases.js';

describe('the format, in a folder source', () => testFormatCases('folder'));
describe('repositories, in a folder source', () => testRepositoryCases('folder'));
