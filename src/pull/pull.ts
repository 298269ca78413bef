import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Call } from '../client/call.js';
import { applyChanges } from '../client/disk/apply.js';
import { Workspace } from '../client/disk/workspace.js';
import type { Fetch } from '../client/options.js';
import type { CatalogError } from '../contract/errors.js';
import { Copies } from './copies.js';
import { pathLostInFlatLayout } from './flat-paths.js';
import { jobOf, type Job, type PullRequest } from './job.js';
import { isSameLock, isSameVersion, LockDraft, readLock, type Lock } from './lock.js';
import { Planner, type Plan, type Step } from './plan.js';
import { WORK_FOLDER, type PastPulls } from './records.js';
import { asResult, forEachAtOnce, RemoteCatalog } from './remote.js';
import type { Wanted } from './resolver.js';
import { fingerprintOf, resolveLock, resolveSelection } from './wanted.js';

const MAX_LISTS_WHILE_CHANGING = 5;

export interface PullContext {
  signal: AbortSignal;
  fetch: Fetch;
  onProgress: (text: string) => void;
  onWaitForOther: () => void;
}

export interface Outcome
  extends Omit<Plan, 'copies' | 'replaceable'>, Pick<Wanted, 'warnings' | 'linkedFrom' | 'named'> {
  dir: string;
  /** The steps that would lose someone's work, and were not taken. */
  conflicts: Step[];
  /** An obstacle has stopped every step but the removal of denied skills. */
  isStopped: boolean;
  changesLock: boolean;
  /** A pull was killed and has left its work folder, or one is under way. */
  isUnfinished: boolean;
  /** For each skill that was written, a path in it that leads nowhere in the flat layout. */
  lostPaths: Map<string, string>;
}

/** One pull against one state of the lock. Everything is downloaded before any folder changes, and the lock goes last. */
class Pull {
  readonly #remote: RemoteCatalog;
  readonly #workFolder: string;
  readonly #lostPaths = new Map<string, string>();
  #history!: PastPulls;
  #copies!: Copies;
  #wanted!: Wanted;

  constructor(
    private readonly request: PullRequest,
    private readonly job: Job,
    private readonly context: PullContext,
  ) {
    const options = { baseUrl: job.url, token: request.token, fetch: context.fetch };
    this.#remote = new RemoteCatalog(options, context.signal, job.keyRefusal);
    this.#workFolder = join(job.dir, WORK_FOLDER);
  }

  /** Undefined if another pull changed the lock first, so that all has to be worked out again. */
  async run(): Promise<Outcome | undefined> {
    const { request, job } = this;
    const isReadOnly = request.check || job.keyRefusal !== undefined;
    // What a killed pull left is put right first, since that needs no server.
    if (!isReadOnly && existsSync(this.#workFolder)) await this.#alone(async () => (await this.#draft()).discard());
    await this.#readHistory();
    await this.#resolve();
    if (isReadOnly) {
      const plan = await this.#planner().plan();
      if (job.keyRefusal && plan.steps.length > 0) throw job.keyRefusal;
      return { ...this.#outcome(plan), isUnfinished: request.check === true && existsSync(this.#workFolder) };
    }

    // With nothing to do, nothing is written, so that this also works on a read-only disk.
    const isAsLocked = [...this.#wanted.skills].every(([name, offer]) =>
      isSameVersion(job.lock?.skills.get(name), offer),
    );
    if (isAsLocked && existsSync(job.dir) && !existsSync(this.#workFolder)) {
      const plan = await this.#planner().plan();
      if (plan.steps.length === 0 && plan.failures.size === this.#wanted.failures.size && !this.#nextLock(plan))
        return this.#record(plan).then(() => this.#outcome(plan));
    }
    return this.#alone(async (workspace) =>
      isSameLock(job.lock, await readLock(request.lockFile)) ? this.#change(workspace) : undefined,
    );
  }

  #alone<Result>(work: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const { signal, onWaitForOther } = this.context;
    return Workspace.use(this.#workFolder, new Call({ signal }, Infinity), work, onWaitForOther);
  }

  #draft(): Promise<LockDraft> {
    return LockDraft.beside(this.request.lockFile, this.job.dir);
  }

  async #readHistory(): Promise<void> {
    this.#history = await this.job.records.read();
    this.#copies = new Copies(this.#remote, this.#history);
  }

  async #resolve(): Promise<void> {
    const { lock, heading } = this.job;
    const { frozen, add, selection } = this.request;
    this.context.onProgress('Listing skills');
    this.#wanted =
      lock && frozen
        ? await resolveLock(this.#remote, lock)
        : await resolveSelection(this.#remote, {
            lock,
            selection: heading.selection,
            addition: add && lock ? selection : undefined,
            fingerprint: this.#history.fingerprint,
          });
  }

  #planner(): Planner {
    this.context.onProgress('Checking folders');
    return new Planner(this.job, this.#history, this.#copies, this.#wanted);
  }

  #lockOf({ skills }: Plan): Lock {
    return { ...this.job.heading, selection: this.#wanted.selection, skills };
  }

  /** Undefined if the lock stays as it is. */
  #nextLock(plan: Plan): Lock | undefined {
    const next = this.#lockOf(plan);
    return this.request.frozen || isSameLock(next, this.job.lock) ? undefined : next;
  }

  #record(plan: Plan): Promise<void> {
    const listDigest = plan.failures.size === 0 ? this.#wanted.listDigest : undefined;
    return this.job.records.save(plan.copies, fingerprintOf(listDigest, this.#lockOf(plan)));
  }

  #outcome(plan: Plan): Outcome {
    const conflicts = this.job.force ? [] : plan.steps.filter(({ change }) => change.edits.length > 0);
    const isStopped = conflicts.some(({ isDenied }) => !isDenied);
    const steps = plan.steps.filter((step) => (step.isDenied || !isStopped) && !conflicts.includes(step));
    const { warnings, linkedFrom, named } = this.#wanted;
    const changesLock = !isStopped && this.#nextLock(plan) !== undefined;
    const facts = { dir: this.job.dir, changesLock, isUnfinished: false, lostPaths: this.#lostPaths };
    return { ...plan, steps, conflicts, isStopped, warnings, linkedFrom, named, ...facts };
  }

  async #change(workspace: Workspace): Promise<Outcome> {
    // Another lock's pull may have come first.
    await this.#readHistory();
    const failed = new Map<string, CatalogError>();
    for (let lists = 1; ;) {
      for (const [name, { revision }] of this.#wanted.skills) {
        const error = failed.get(`${name} ${revision}`);
        if (error) this.#wanted.failures.set(name, error);
      }
      // The folder is looked at again after each round of downloads, since it may have been edited meanwhile.
      const plan = await this.#planner().plan();
      const failuresBefore = failed.size;
      for (const [name, error] of plan.failures) {
        const offer = this.#wanted.skills.get(name);
        if (offer && error.code !== 'invalid_request') failed.set(`${name} ${offer.revision}`, error);
      }
      const isFetching = await this.#fetch(this.#outcome(plan).steps, workspace, failed);
      // The catalog may have changed since it was listed.
      if (failed.size > failuresBefore && !this.request.frozen && lists++ < MAX_LISTS_WHILE_CHANGING)
        await this.#resolve();
      else if (!isFetching) return this.#commit(plan, workspace);
    }
  }

  /** Downloads what these steps lack, and notes the versions that fail. Resolves to false if they lack nothing. */
  async #fetch(steps: Step[], workspace: Workspace, failed: Map<string, CatalogError>): Promise<boolean> {
    const { signal, onProgress } = this.context;
    const due = steps.filter(({ change }) => change.missing.length > 0 && change.downloaded === undefined);
    await forEachAtOnce(due.entries(), async ([index, { name, version }], stop) => {
      onProgress(`Pulling ${index + 1} of ${due.length}: ${name}`);
      const into = workspace.newPath();
      try {
        await this.#copies.fetch(name, version!, into, AbortSignal.any([signal, stop]));
      } catch (error) {
        return void failed.set(`${name} ${version!.revision}`, asResult(error));
      }
      if (this.job.heading.layout !== 'flat') return;
      const manifest = await this.#remote.manifest(name, version!);
      const lost = await pathLostInFlatLayout(join(into, name), manifest, this.#wanted.skills);
      if (lost !== undefined) this.#lostPaths.set(name, lost);
    });
    return due.length > 0;
  }

  async #commit(plan: Plan, workspace: Workspace): Promise<Outcome> {
    const outcome = this.#outcome(plan);
    const changes = outcome.steps.map(({ change }) => change);
    this.context.signal.throwIfAborted();
    if (outcome.isStopped) return applyChanges(workspace, changes).then(() => outcome);

    const lock = this.#nextLock(plan);
    const changing = new Set(outcome.steps.map(({ name }) => name));
    const draft = await this.#draft();
    try {
      if (lock) await draft.write(lock);
      await this.job.records.announce(
        [...plan.replaceable, ...plan.copies].filter(({ name }) => changing.has(name)),
        workspace,
      );
      await applyChanges(workspace, changes);
      if (lock) await draft.commit();
    } finally {
      await draft.discard();
    }
    await this.#record(plan);
    await this.job.records.closeJournal();
    return outcome;
  }
}

/** Makes a folder hold the selected skills, and the lock say which. */
export async function pull(request: PullRequest, context: PullContext): Promise<Outcome> {
  for (;;) {
    const outcome = await new Pull(request, await jobOf(request), context).run();
    if (outcome) return outcome;
  }
}
