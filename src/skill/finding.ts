import type { Diagnostic } from '../contract/api.js';

/** A diagnostic that does not yet know which source and folder it belongs to. */
export type Finding = Omit<Diagnostic, 'source' | 'path'>;

type Position = Pick<Finding, 'file' | 'line'>;

export function refusal(code: string, message: string, position?: Position): Finding {
  return { level: 'error', code, message, ...position };
}

export function warning(code: string, message: string, position?: Position): Finding {
  return { level: 'warning', code, message, ...position };
}

export function isRefusal({ level }: Finding): boolean {
  return level === 'error';
}

export function placed(findings: readonly Finding[], { source, path }: { source: string; path: string }): Diagnostic[] {
  return findings.map(({ level, code, message, ...position }) => ({ level, code, message, source, path, ...position }));
}

/** An author's text, made short and visibly quoted for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120).toWellFormed()}…` : text);
}

export function unreadable(name: string): Finding {
  return refusal('unreadable', `${quoted(name)} cannot be read. Give the server's user permission to read it.`);
}
