import type { Change } from '../client/disk/apply.js';
import { compare, FolderState, type Edit } from '../client/disk/compare.js';
import { foldersAbove, isWithin, Destination, type Copy, type PlacedVersion } from '../client/disk/copy.js';
import { Disk } from '../client/disk/disk.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Copies } from './copies.js';
import type { Job } from './job.js';
import { isSameVersion, sortedNames } from './lock.js';
import type { PastPulls, RecordedCopy } from './records.js';
import { asResult, forEachAtOnce } from './remote.js';
import type { Wanted } from './resolver.js';

export interface Step {
  name: string;
  /**
   * `replace`: by another source's skill. `adopt`: the files are right already, and only the lock changes.
   * `repair`: only executable bits are lost.
   */
  action: 'add' | 'update' | 'replace' | 'remove' | 'adopt' | 'repair';
  version?: PlacedVersion;
  /** Its `edits` are what the step would lose. */
  change: Change;
  /** No version of the skill is known to have been there. */
  isForeign: boolean;
  isDenied: boolean;
}

export interface Plan {
  steps: Step[];
  /** The next lock's skills. */
  skills: Map<string, PlacedVersion>;
  /** The next record's copies. */
  copies: RecordedCopy[];
  /** The copies that are there now, as far as they may be replaced. */
  replaceable: RecordedCopy[];
  failures: Map<string, CatalogError>;
  /** For each skill that is no longer selected and yet stays, the other lock that selects it. */
  claimed: Map<string, string>;
}

/** Works out the steps that would make the folder hold what is wanted. It changes nothing. */
export class Planner {
  readonly #disk: Disk;
  readonly #locked: ReadonlyMap<string, PlacedVersion>;
  readonly #next = new Map<string, { version: PlacedVersion; copy: RecordedCopy }>();
  readonly #earlier = new Map<string, Copy[]>();
  readonly #plan: Plan;
  #inventory = new FolderState();

  /** A skill that has failed is left as it is, on disk and in the lock, unless it is denied. */
  constructor(
    private readonly job: Job,
    private readonly history: PastPulls,
    private readonly copies: Copies,
    private readonly wanted: Wanted,
  ) {
    this.#disk = new Disk(job.dir);
    this.#locked = job.lock?.skills ?? new Map();
    this.#plan = {
      steps: [],
      skills: new Map(),
      copies: [],
      replaceable: [...history.own],
      failures: new Map(wanted.failures),
      claimed: new Map(),
    };
  }

  async plan(): Promise<Plan> {
    const { job, history, wanted } = this;
    const { steps, skills, copies, failures } = this.#plan;
    await forEachAtOnce(wanted.skills, async ([name, offer]) => {
      if (failures.has(name)) return;
      try {
        const version = await this.copies.place(name, offer, job.heading.layout, this.#locked.get(name));
        this.#next.set(name, { version, copy: await this.copies.of(this.#disk, name, version) });
      } catch (error) {
        failures.set(name, asResult(error));
      }
    });
    while (!(await this.#takeInventory()));
    for (const copy of history.all) this.#inventory.allowToReplace(copy);

    const written = history.own.map(({ name }) => name);
    const names = sortedNames([...this.#next.keys(), ...this.#locked.keys(), ...written]);
    const toCompare = names.filter((name) => !this.#isLeft(name));
    // Skills share files, so all are looked into before any is judged.
    await forEachAtOnce(toCompare, (name) => this.#findEarlierCopies(name));
    for (const name of toCompare) {
      const step = await this.#stepFor(name);
      if (step) steps.push(step);
    }

    for (const [name, { version }] of this.#next) skills.set(name, version);
    for (const name of names) {
      const [next, locked] = [this.#next.get(name), this.#locked.get(name)];
      const isEdited =
        !job.force && failures.has(name) && steps.some((step) => step.name === name && step.change.edits.length > 0);
      const stays = this.#isLeft(name) || isEdited;
      if (!next && locked && (stays || (failures.has(name) && wanted.named.has(name)))) skills.set(name, locked);
      if (next) copies.push(next.copy);
      else if (stays || this.#claimOn(name)) copies.push(...history.own.filter((copy) => copy.name === name));
    }
    return this.#plan;
  }

  #isDenied(name: string): boolean {
    const offer = this.wanted.skills.get(name);
    // A newer revision that is denied says nothing against the locked one.
    const isOfLocked = !offer || isSameVersion(this.#locked.get(name), offer);
    return isOfLocked && hasCode(this.#plan.failures.get(name), 'skill_denied');
  }

  #isLeft(name: string): boolean {
    return this.#plan.failures.has(name) && !this.#isDenied(name);
  }

  /**
   * Notes what the folder is to hold. Where two skills need different bytes at one path, the one that is there already
   * wins. The other fails, and so keeps its locked version, with which all has to be noted anew: the result is then false.
   */
  async #takeInventory(): Promise<boolean> {
    const inventory = (this.#inventory = new FolderState());
    const noted: RecordedCopy[] = [];
    for (const [name, locked] of this.#locked) {
      const copy = this.#isLeft(name) && (await this.copies.atHand(this.#disk, name, locked));
      if (copy) noted.push(copy);
    }
    for (const copy of noted) inventory.want(copy);

    const isChanging = (name: string) => Number(!isSameVersion(this.#locked.get(name), this.#next.get(name)!.version));
    for (const name of sortedNames(this.#next.keys()).sort((a, b) => isChanging(a) - isChanging(b))) {
      const { copy } = this.#next.get(name)!;
      const [path] =
        [...copy.files].find(([path, digest]) => digest && (inventory.wantedAt(path) || digest) !== digest) ?? [];
      if (path !== undefined) {
        const rival = noted.find(({ files }) => files.has(path))!.name;
        const message = `Cannot install ${name}, since ${rival} needs another version of ${JSON.stringify(path)}.`;
        this.#plan.failures.set(
          name,
          new CatalogError('invalid_request', `${message} Use --layout flat, or leave one out.`),
        );
        this.#next.delete(name);
        if (this.#locked.has(name)) return false;
      } else {
        inventory.want(copy);
        noted.push(copy);
      }
    }
    return true;
  }

  async #findEarlierCopies(name: string): Promise<void> {
    const [locked, next] = [this.#locked.get(name), this.#next.get(name)?.copy];
    const earlier: Copy[] = [...this.copies.recorded(name)];
    this.#earlier.set(name, earlier);
    // A lock that tells of another folder is no reason to remove anything from this one.
    if (!locked || !(this.job.isLockedDir || next || this.#isDenied(name))) return;

    const { folder } = new Destination(name, locked);
    const isStaying = next?.revision === locked.revision && next.folder === folder;
    if (!earlier.some((copy) => copy.folder === folder)) earlier.push(isStaying ? next : { folder, files: new Map() });
    if ((await compare(this.#disk, this.#inventory, earlier, next)).edits.length === 0) return;

    const found = await this.copies.investigate(this.#disk, name, locked);
    if (found) earlier.push(found.copy);
    if (!found?.isReplaceable) return;
    this.#inventory.allowToReplace(found.copy);
    this.#plan.replaceable.push(found.copy);
  }

  /** The other lock that selects a skill which this one no longer does. */
  #claimOn(name: string): string | undefined {
    if (this.#next.has(name) || this.#isDenied(name)) return undefined;
    return this.#earlier
      .get(name)
      ?.map(({ folder }) => this.history.claims.get(folder))
      .find(Boolean);
  }

  async #changeOf(name: string): Promise<Change> {
    const next = this.#next.get(name);
    const difference = await compare(this.#disk, this.#inventory, this.#earlier.get(name)!, next?.copy);
    const ownFolders = next ? [next.copy.folder] : this.#isDenied(name) ? difference.oldFolders : [];
    const isOwn = (path: string) => next?.copy.files.has(path) || ownFolders.some((folder) => isWithin(folder, path));
    const mayGo = (path: string) =>
      isOwn(path) || ![...foldersAbove(path), path].some((each) => this.history.claims.has(each));
    // Force clears the way, and undoes edits to what pull wrote. A folder that only a lock calls pull's is neither.
    const recorded = new Set(this.copies.recorded(name).map(({ folder }) => folder));
    const unrecorded = difference.oldFolders.filter((folder) => !recorded.has(folder));
    const isSpared = ({ path }: Edit) =>
      this.job.force &&
      !(next && isOwn(path)) &&
      unrecorded.some((folder) => isWithin(folder, path) || (!next && isWithin(path, folder)));
    return {
      ...difference,
      outdated: difference.outdated.filter(mayGo),
      edits: difference.edits.filter((edit) => mayGo(edit.path) && !isSpared(edit)),
      leftBehind: [...difference.leftBehind, ...difference.edits.filter(isSpared).map(({ path }) => path)],
      downloaded: next && this.copies.download(name, next.version)?.into,
    };
  }

  async #stepFor(name: string): Promise<Step | undefined> {
    const [version, locked] = [this.#next.get(name)?.version, this.#locked.get(name)];
    const isLockedHere = locked !== undefined && this.job.isLockedDir;
    const claim = this.#claimOn(name);
    if (claim !== undefined) return void (locked && this.#plan.claimed.set(name, claim));

    const change = await this.#changeOf(name);
    const { missing, outdated, edits, lostModes } = change;
    const isForeign = !isLockedHere && this.copies.recorded(name).length === 0;
    const step = { name, version, change, isForeign, isDenied: this.#isDenied(name) };
    const isOccupied = outdated.length + edits.length > 0;
    if (!version) {
      // An edited folder that no lock names any more has become the user's own.
      const isDue = isLockedHere || (outdated.length > 0 && edits.length === 0) || (step.isDenied && isOccupied);
      return isDue && (isOccupied || !step.isDenied) ? { ...step, action: 'remove' } : undefined;
    }
    if (missing.length === 0 && !isOccupied) {
      if (lostModes.length > 0) return { ...step, action: 'repair' };
      return isSameVersion(locked, version) ? undefined : { ...step, action: 'adopt' };
    }
    if (locked && locked.source !== version.source) return { ...step, action: 'replace' };
    return { ...step, action: isOccupied || (missing.length < change.next!.files.size && locked) ? 'update' : 'add' };
  }
}
