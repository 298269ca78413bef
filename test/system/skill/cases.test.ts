import { describe } from 'vitest';
import { testFormatCases } from '../../skill/format-cases.js';
import { testRepositoryCases } from '../../skill/repository-cases.js';

describe('the format, in a git source', () => testFormatCases('git'));
describe('repositories, in a git source', () => testRepositoryCases('git'));
