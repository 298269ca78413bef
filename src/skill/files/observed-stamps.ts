/**
 * What has been seen of a skill's files since discovery, which reads only its frontmatter. The first sight
 * fixes the version: a rescan that finds anything else must give a new skill.
 */
export class ObservedStamps {
  /** The stamp of the queries file, or '' if there was none. */
  queriesFile: string | undefined;
  #listing: Promise<string> | undefined;

  /** The stamp of the first listing of its files, from the moment when that begins. */
  get listing(): Promise<string> | undefined {
    return this.#listing;
  }

  /** Records a listing that is under way, unless one came before it, and gives the stamp of whichever was first. */
  firstListing(listing: Promise<{ stamp: string }>): Promise<string> {
    return (this.#listing ??= this.#stampUnlessFailed(listing));
  }

  async #stampUnlessFailed(listing: Promise<{ stamp: string }>): Promise<string> {
    try {
      return (await listing).stamp;
    } catch (error) {
      this.#listing = undefined;
      throw error;
    }
  }
}
