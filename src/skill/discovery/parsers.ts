import type { NameRules } from '../format/fields.js';
import { parseManifest } from '../plugins/manifest.js';
import { parsePolicy } from '../format/openai-policy.js';
import { readHeader } from '../format/skill-file.js';

/** All that discovery parses. Bytes that are sent to a thread arrive as a plain `Uint8Array`. */
export const PARSERS = {
  header: (bytes: Uint8Array, rules: NameRules) =>
    readHeader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), rules),
  policy: parsePolicy,
  manifest: parseManifest,
};

export type Parsers = typeof PARSERS;
