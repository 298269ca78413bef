#!/usr/bin/env node
// Lists the statements of a PostgreSQL migration that lose data, break running code or block a busy table.
// It matches patterns in the files that it is given, and connects to nothing.
import { readFileSync } from 'node:fs';
import { TextDecoder } from 'node:util';

const USAGE = 'Usage: node check-migration.mjs <file.sql>...';

const STATEMENT_RULES = [
  [
    /^(drop (table|schema|database)|truncate)\b/,
    'data-loss',
    'This destroys data. Stop using it first, and take a backup.',
  ],
  [/^(update|delete from) (?!.*\bwhere\b)/, 'every-row', 'This changes every row at once. Work in batches by key.'],
  [
    /^create (unique )?index (?!concurrently\b)/,
    'blocking-index',
    'This blocks writes. Use CREATE INDEX CONCURRENTLY.',
  ],
  [/^drop index (?!concurrently\b)/, 'blocking-index', 'This locks the table. Use DROP INDEX CONCURRENTLY.'],
];

/** For each comma-separated action of an ALTER TABLE. */
const ACTION_RULES = [
  [/^drop (?!constraint\b)/, 'data-loss', 'This destroys a column. Release code that does not use it first.'],
  [/^rename (?!constraint\b)/, 'rename', 'Running code still uses the old name. Add the new one beside it.'],
  [
    /^alter (column )?\S+ (set data )?type\b/,
    'table-rewrite',
    'A new type can rewrite the table. Add a column and backfill.',
  ],
  [
    /^add .*\b(default (gen_random_uuid|uuid_generate_v\w+|random|clock_timestamp|nextval) \(|as identity\b|\) stored\b)|^add (column )?(if not exists )?(?!column )\S+ (small|big)?serial\b/,
    'table-rewrite',
    'A value for each row rewrites the table. Add a nullable column and backfill.',
  ],
  [
    /^add (?!constraint\b|check\b)(?!.*\b(default|generated|(small|big)?serial)\b).*(?<! is) not null\b/,
    'required-column',
    'This fails if the table has rows. Give a constant default, or add it as nullable and backfill.',
  ],
  [
    /^add (constraint \S+ )?(foreign key|check)\b(?!.*\bnot valid\b)/,
    'blocking-constraint',
    'This blocks writes while it scans. Add it NOT VALID, and validate it later.',
  ],
  [
    /^add .*\b(unique|primary key)\b(?! using index\b)/,
    'blocking-constraint',
    'This locks the table while its index is built. Build the index CONCURRENTLY, then add it USING INDEX.',
  ],
];

const TOKENS =
  /--.*|\/\*[^]*?\*\/|\be'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|(\$(?:[a-z_]\w*)?\$)[^]*?\1|(?<unclosed>\/\*|['"]|\$(?:[a-z_]\w*)?\$)|[\p{L}\p{N}_$]+|\n|\S/giu;

/** Each statement as lower-case words with one space between them, without comments or the text of strings. */
function statementsOf(sql) {
  const statements = [];
  let line = 1;
  let current;
  for (const { 0: token, groups } of sql.matchAll(TOKENS)) {
    if (groups.unclosed) throw new Error(`the ${token} on line ${line} is never closed`);
    if (token === ';') current = undefined;
    else if (!/^(\n|--|\/\*)/.test(token)) {
      if (!current) statements.push((current = { line, words: [] }));
      current.words.push(/^(e?'|\$\w*\$)/i.test(token) ? "''" : token.toLowerCase().replace(/\s/g, '_'));
    }
    line += token.split('\n').length - 1;
  }
  // A quoted name keeps a mark, so that a column called "default" is not taken for the keyword.
  const unquote = (text) => text.replace(/"([^"]*)"/g, '_$1');
  return statements.map(({ line, words }) => ({ line, text: unquote(words.join(' ')).replaceAll(' . ', '.') }));
}

function actionsOf(text) {
  const actions = [[]];
  let depth = 0;
  for (const word of text.split(' ')) {
    depth += Number(word === '(') - Number(word === ')');
    if (word === ',' && depth === 0) actions.push([]);
    else actions.at(-1).push(word);
  }
  return actions.map((words) => words.join(' '));
}

const TABLE =
  /^(?:(?:alter|create(?: \w+)?) table(?: if(?: not)? exists)?|create (?:unique )?index\b.*? on|update|delete from)(?: only)? (\S+) ?(.*)/;
const bare = (name) => name?.replace(/(^|\.)_/g, '$1').replace(/^public\./, '');

function risksOf(sql) {
  const risks = [];
  const newTables = new Set();
  const checkedColumns = new Set();
  let inTransaction = false;
  let isLockWaitSettled = false;

  for (const { line, text } of statementsOf(sql)) {
    const report = (code, advice) => risks.push({ line, code, advice });
    const apply = (rules, subject) => rules.forEach(([pattern, ...risk]) => pattern.test(subject) && report(...risk));
    const [, name, rest] = TABLE.exec(text) ?? [];
    const table = bare(name);

    if (/^(begin|start transaction)\b/.test(text)) inTransaction = true;
    if (/^(commit|end|rollback)\b(?! to\b)/.test(text)) inTransaction = false;
    if (/^set (local |session )?lock_timeout (=|to) (?!0$)/.test(text)) isLockWaitSettled = true;
    if (/^create (\w+ )?table\b/.test(text)) newTables.add(table);
    if (inTransaction && /^(create|drop) (unique )?index concurrently\b/.test(text))
      report('in-transaction', 'CONCURRENTLY fails inside a transaction. Move it to a migration of its own.');
    // A table made by this same file has no rows and no readers yet.
    if (newTables.has(table)) continue;

    apply(STATEMENT_RULES, text);
    if (!text.startsWith('alter table ')) continue;
    if (!isLockWaitSettled)
      report('no-lock-timeout', "Queries queue up while this waits. First SET lock_timeout = '5s'.");
    isLockWaitSettled = true;
    for (const action of actionsOf(rest ?? '')) {
      apply(ACTION_RULES, action);
      const checked = /\bcheck \( (\S+) is not null \)/.exec(action)?.[1];
      if (checked) checkedColumns.add(`${table} ${bare(checked)}`);
      const required = /^alter (?:column )?(\S+) set not null/.exec(action)?.[1];
      if (required && !checkedColumns.has(`${table} ${bare(required)}`))
        report(
          'blocking-constraint',
          'This locks the table while it scans, unless a CHECK (… IS NOT NULL) is validated first.',
        );
    }
  }
  return risks;
}

function check(file) {
  try {
    const sql = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    const risks = risksOf(sql);
    for (const { line, code, advice } of risks) console.log(`${file}:${line}: ${code}: ${advice}`);
    if (risks.length === 0) console.log(`${file}: no known risk found`);
    return risks.length > 0 ? 1 : 0;
  } catch (error) {
    console.error(`${file}: ${error.message}`);
    return 2;
  }
}

const files = process.argv.slice(2);
if (files.includes('--help')) {
  console.log(USAGE);
} else if (files.length === 0) {
  console.error(USAGE);
  process.exitCode = 2;
} else {
  process.exitCode = Math.max(...files.map(check));
}
