import { byteOrder } from '../contract/names.js';

const isHidden = (path: string) => Number(/(^|\/)\.[^/]/.test(path));
const depthOf = (path: string) => path.split('/').length;

/** Orders the folders that claim one name in one source, the winner first. */
export function byPrecedence(a: string, b: string): number {
  return isHidden(a) - isHidden(b) || depthOf(a) - depthOf(b) || byteOrder(a, b);
}
