import { posix } from 'node:path';

const SOURCE_EXTENSIONS = new Set(
  `applescript ahk awk bash bat c cc cjs clj cmd command cpp cs csh csx cts cu dart ex exs fish fsx go gradle groovy hta
  ipynb java jl js jsx ksh kt kts lua m mjs mk mts nu php pl pm ps1 psm1 pth py pyw r rb rs scala sh sql swift tcl ts tsx
  vbs wsf zsh`.split(/\s+/),
);
const COMPILED_EXTENSIONS = new Set('apk class dll dylib exe jar msi node pyc pyz scpt so wasm whl'.split(' '));
const BUILD_FILES = /^(?:(?:gnu)?make|docker|container|just|rake)file$/;

const extensionOf = (path: string) => posix.extname(path).slice(1).toLowerCase();

/** Whether a file's name says that it is source code. */
export function isSourceCode(path: string): boolean {
  return SOURCE_EXTENSIONS.has(extensionOf(path)) || BUILD_FILES.test(posix.basename(path).toLowerCase());
}

/** Whether a file is a program, by its first bytes or its name. Its folder says nothing. */
export function isScript({ path, isExecutable }: { path: string; isExecutable: boolean }): boolean {
  return isExecutable || isSourceCode(path) || COMPILED_EXTENSIONS.has(extensionOf(path));
}
