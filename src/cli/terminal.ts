const spelledOut = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Skill text with its control, direction and tag characters spelled out, so that it cannot drive a terminal or hide. */
export function printable(text: string): string {
  return text
    .replace(/[\r\n\t]+/g, ' ')
    .replace(/[\p{Cc}\u2028-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu, (character) =>
      character.split('').map(spelledOut).join(''),
    );
}

/** Rewrites one line of a terminal's standard error, or clears it. Elsewhere it prints nothing. */
export function showProgress(text: string | undefined): void {
  if (!process.stderr.isTTY) return;
  process.stderr.write(`\r\x1b[K${printable(text ?? '').slice(0, (process.stderr.columns || 80) - 1)}`);
}

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
