import { expect, test } from 'vitest';
import { addressOf, isOwedPin, owed, permitted, revisionOf } from './oracle.js';
import { markersIn, randomOf, type Random } from './random.js';
import { INNER_NAME, NAMES } from './repository.js';
import { spellingsOf, SURFACES, Visitor } from './surfaces.js';
import { keyOf, World } from './world.js';

// Quick by default. MODEL_RUNS and MODEL_STEPS make a long run, and MODEL_SEED repeats one that failed.
const { MODEL_SEED = '1', MODEL_RUNS = '1', MODEL_STEPS = '5' } = process.env;
const SEEDS = Array.from({ length: Number(MODEL_RUNS) }, (_, run) => Number(MODEL_SEED) + run);
const NAMES_IN_A_STEP = 4;
const FAULTS_IN_A_STEP = 4;
const PINS_IN_A_STEP = 8;

/** Says of each marker and revision where it first stood. */
function originsIn(world: World) {
  const versions = world.histories.flatMap(({ ever }) => ever).reverse();
  return new Map(
    versions.flatMap((skill) => {
      const place = `${skill.source}/${addressOf(skill)}`;
      const markers = Object.entries(skill.files).flatMap(([path, text]) =>
        markersIn(text).map((marker) => [marker, `${path} of ${place}`]),
      );
      return [[revisionOf(skill), `a revision of ${place}`], ...markers] as [string, string][];
    }),
  );
}

async function faultsFor(caller: string, world: World, random: Random, silent: Set<RegExp>): Promise<string[]> {
  const { histories, policy } = world;
  const visitor = new Visitor(world.url, keyOf(caller), random);
  const [allowed, origins] = [permitted(caller, histories, policy), originsIn(world)];
  const forbidden = [...origins.keys()].filter((secret) => !allowed.has(secret));
  const faults: string[] = [];

  const names = [...NAMES, INNER_NAME, 'alias'].flatMap(spellingsOf);
  const versions = histories.flatMap(({ ever }) => ever);
  const hiddenVersions = [
    ...new Map(
      versions.filter((skill) => !allowed.has(revisionOf(skill))).map((skill) => [revisionOf(skill), skill]),
    ).values(),
  ];
  const pinned = [...random.some(hiddenVersions, PINS_IN_A_STEP), ...random.some(versions, 2)];
  const hiddenWords = markersIn(forbidden.join(' ')).join(' ') || 'zqnothing';
  const [search] = await Promise.all([
    visitor.send('/search', { q: hiddenWords }),
    visitor.listings(),
    ...random
      .some(
        versions.filter((skill) => isOwedPin(caller, skill, policy)),
        PINS_IN_A_STEP,
      )
      .map(async (skill) => {
        const { request, status } = await visitor.send(
          `/skills/${addressOf(skill)}?source=${skill.source}&revision=${revisionOf(skill)}`,
        );
        if (status !== 200) faults.push(`has lost a pin: ${request}is ${status}`);
      }),
    ...random.some(names, NAMES_IN_A_STEP).map((name) => visitor.skill(name, random.pick(['a', 'b']))),
    ...histories.flatMap(({ current }) => current).map((skill) => visitor.skill(addressOf(skill), skill.source)),
    ...pinned.flatMap((skill) => {
      const spellings = new Set([
        skill.name,
        ['hr', 'pub'].includes(caller) ? `${caller}:${skill.name}` : addressOf(skill),
      ]);
      return [...spellings].map((name) => visitor.skill(name, skill.source, revisionOf(skill)));
    }),
  ]);
  if (JSON.parse(search.text).total !== 0) faults.push(`finds a skill by words that it may not read: ${search.text}`);

  for (const skill of histories.flatMap((history) => owed(caller, history, policy))) {
    const { request, status, text } = visitor.answers.find(
      (each) => each.request === `/skills/${addressOf(skill)}?source=${skill.source} `,
    );
    if (!text.includes(skill.body)) faults.push(`is not given the newest version: ${request}is ${status}`);
  }
  for (const { request, status, text } of visitor.answers) {
    for (const surface of silent) if (surface.test(request) && markersIn(text).length > 0) silent.delete(surface);
    // A 503 is how a busy machine answers a pin that it has to fetch for.
    if (status === 500) faults.push(`gets ${status} from ${request}`);
    // An error may repeat the pin that it was asked for.
    const revisions = forbidden.filter((secret) => text.includes(secret) && !request.includes(secret));
    const leaked = new Set([...markersIn(text).filter((marker) => !allowed.has(marker)), ...revisions]);
    for (const secret of leaked)
      faults.push(`is sent ${origins.get(secret) ?? 'a disabled skill’s file'} by ${request}`);
  }
  return faults.map((fault) => `"${caller}" ${fault}`);
}

test.each(SEEDS)(
  'no commit or reload gives a caller bytes that are not meant for it: seed %i',
  async (seed) => {
    const world = new World(randomOf(seed));
    const silent = new Set(SURFACES);
    let count = 0;
    await world.start();
    for (let step = 0; step < Number(MODEL_STEPS); step++) {
      await world.step();
      const callers = Object.keys(world.policy.allow);
      // Each caller has its own choices, so that the order in which answers come cannot change the story.
      const faults = (
        await Promise.all(
          callers.map((caller) => faultsFor(caller, world, randomOf(`${seed} ${step} ${caller}`), silent)),
        )
      ).flat();
      world.story.push(...faults.slice(0, FAULTS_IN_A_STEP).map((fault) => `  FAULT: ${fault}`));
      count += faults.length;
    }
    expect(count, `\n${[...world.story, ...world.loggedErrors].join('\n')}\n`).toBe(0);
    expect([...silent]).toEqual([]);
    await world.stop();
  },
  Number(MODEL_STEPS) * 60_000,
);
