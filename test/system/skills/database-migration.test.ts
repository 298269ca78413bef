import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { PROJECT } from '../../support/program.js';

const SKILL = `${PROJECT}skills/database-migration`;
const TIMEOUT = "SET lock_timeout = '5s';\n";

function check(sql: string) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [`${SKILL}/scripts/check-migration.mjs`, 'up.sql'], {
    cwd: tempFolder({ 'up.sql': sql }),
    encoding: 'utf8',
  });
  return { status, risks: stdout.match(/\d+: [a-z-]+(?=:)/g) ?? [], stderr };
}

test.each([
  ['drop table orders', 'data-loss'],
  ['ALTER TABLE orders ADD note text, DROP COLUMN total', 'data-loss'],
  ["UPDATE orders SET note = 'where'", 'every-row'],
  ['CREATE UNIQUE INDEX ON public.orders (id)', 'blocking-index'],
  ['ALTER TABLE orders RENAME a TO b', 'rename'],
  ['ALTER TABLE orders ALTER COLUMN id TYPE bigint', 'table-rewrite'],
  ['ALTER TABLE orders ADD COLUMN "default" numeric(10, 2) NOT NULL', 'required-column'],
  ['ALTER TABLE orders ADD FOREIGN KEY (a) REFERENCES b (id)', 'blocking-constraint'],
  ['ALTER TABLE orders ALTER a SET NOT NULL', 'blocking-constraint'],
  ['BEGIN; CREATE INDEX CONCURRENTLY a ON orders (id)', 'in-transaction'],
])('the migration script reports %s as %s', (sql, code) => {
  expect(check(`\uFEFF${TIMEOUT}/* a\r\nb */\r\n${sql};`)).toMatchObject({ status: 1, risks: [`4: ${code}`] });
});

test('it passes the skill’s own safe patterns, but not without their lock timeout', () => {
  const patterns = readFileSync(`${SKILL}/references/safe-patterns.md`, 'utf8');
  const sql = [...patterns.matchAll(/```sql\r?\n(.*?)```/gs)].map(([, block]) => block).join('');
  expect(check(sql)).toMatchObject({ status: 0, risks: [] });
  expect(check(sql.replace(/SET lock_timeout.*/, '')).risks).toEqual([expect.stringContaining('no-lock-timeout')]);
});

test('it ignores comments, strings and tables that the same file creates', () => {
  const sql = `-- DROP TABLE a;\nCREATE TABLE "notes" (body text DEFAULT '; DROP TABLE b');\nCREATE INDEX ON notes (body);`;
  expect(check(sql)).toMatchObject({ status: 0, risks: [] });
});

test('it refuses a file whose quote is never closed', () => {
  expect(check("\nSELECT 'a; DROP TABLE b;")).toMatchObject({ status: 2, stderr: expect.stringContaining('line 2') });
});
