import { isManifestPath } from '../../../skill/plugins/manifest-files.js';
import { ancestorsOf, parentOf } from '../../../skill/tree.js';
import { copyOf, type BlobChange, type LoggedCommit } from './log.js';

const PLUGIN_MANIFEST = /(^|\/)\.\w+-plugin\/plugin\.json$/;

const selfAndAbove = (folder: string) => [folder, ...ancestorsOf(folder).reverse()];

/**
 * Which commits changed a manifest or a shared file, and for whose skills. One within a plugin reaches no other,
 * so a busy plugin costs the rest neither time nor pins. Paths are in the source, and commits come oldest first.
 */
export class PluginCommits {
  /** By a plugin's root, its manifests at the last commit. */
  readonly #manifests = new Map<string, Set<string>>();
  /** By the folder below which they may have changed skills. */
  readonly #commits = new Map<string, LoggedCommit[]>();

  /** `changes` are to manifests, and to files that have or had a share in some skill's revision. */
  record(commit: LoggedCommit, changes: BlobChange[]): void {
    // The plugins as the commit leaves them decide where its other files belong.
    const folders = changes.map((change) =>
      isManifestPath(change.path) ? this.#noteManifest(change) : parentOf(change.path),
    );
    for (const root of new Set(folders.map((folder) => this.#pluginAround(folder))))
      if (!this.#commits.get(root)?.push(commit)) this.#commits.set(copyOf(root), [commit]);
  }

  /** In no order. */
  commitsFor(folder: string): LoggedCommit[] {
    return selfAndAbove(folder).flatMap((root) => this.#commits.get(root) ?? []);
  }

  /** Gives a folder in the outermost plugin that the change bears on. */
  #noteManifest({ path, blob }: BlobChange): string {
    // Only these are manifests whatever they hold. Any other is taken to bear on every skill, which loses no version.
    if (!PLUGIN_MANIFEST.test(path)) return '';
    const [above = '', root = ''] = ['', ...ancestorsOf(path)].slice(-3);
    const manifests = this.#manifests.get(root) ?? new Set<string>();
    const wasPlugin = manifests.size > 0;
    if (blob === undefined) manifests.delete(path);
    else manifests.add(copyOf(path));
    this.#manifests.set(copyOf(root), manifests);
    // A plugin that comes takes its files from those around it, and one that goes gives them back.
    return wasPlugin && manifests.size > 0 ? root : above;
  }

  #pluginAround(folder: string): string {
    return selfAndAbove(folder).find((root) => this.#manifests.get(root)?.size) ?? '';
  }
}
