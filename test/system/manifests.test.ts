import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { skillsNamed, tempFolder, writeFiles } from '../support/files.js';
import { makeRepository, serveRepository } from '../support/git.js';
import { PROJECT, runProgram, startProgram } from '../support/program.js';
import { send } from '../support/service.js';

/** The objects that kustomize makes of deploy/, by kind, after an edit of the config. */
function render(edit = (config: string) => config) {
  const folder = tempFolder();
  cpSync(join(PROJECT, 'deploy'), folder, { recursive: true });
  writeFileSync(join(folder, 'config.yaml'), edit(readFileSync(join(folder, 'config.yaml'), 'utf8')));
  const documents = parseAllDocuments(execFileSync('kustomize', ['build', folder], { encoding: 'utf8' }));
  const objects = Object.fromEntries(documents.map((document) => [document.get('kind'), document.toJS()]));
  const pod = objects.StatefulSet.spec.template;
  return { ...objects, pod, container: pod.spec.containers[0] };
}

/** Puts a ConfigMap's files in a volume as a kubelet does: in a new folder, to which it swaps the link `..data`. */
function project(volume: string, files: Record<string, string>) {
  const version = basename(mkdtempSync(join(volume, '..version-')));
  writeFiles(join(volume, version), files);
  symlinkSync(version, join(volume, '..data_tmp'));
  renameSync(join(volume, '..data_tmp'), join(volume, '..data'));
  for (const name of Object.keys(files))
    if (!existsSync(join(volume, name))) symlinkSync(join('..data', name), join(volume, name));
}

/**
 * Does a kubelet's part: a folder for each volume, and the container's arguments. Git is told to find the
 * config's remote on loopback, where it asks for the token that the Secret would hold.
 */
async function runPod({ ConfigMap, StatefulSet, pod, container }) {
  const folders = container.volumeMounts.map(({ name, mountPath }) => {
    const isClaimed = StatefulSet.spec.volumeClaimTemplates.some(({ metadata }) => metadata.name === name);
    const { configMap } = isClaimed ? {} : pod.spec.volumes.find((volume) => volume.name === name);
    const folder = tempFolder();
    if (configMap?.name === ConfigMap.metadata.name) project(folder, ConfigMap.data);
    return { name, mountPath, folder, isClaimed };
  });
  const [command, ...args] = container.args.map((arg) =>
    folders.reduce((text, { mountPath, folder }) => text.replace(mountPath, folder), arg),
  );
  const { sources } = parse(ConfigMap.data['config.yaml']);
  expect([command, sources.length]).toEqual(['serve', 1]);

  const remote = await serveRepository(makeRepository(skillsNamed('refunds')), 'reader:git-token');
  const env = {
    [sources[0].tokenEnv]: 'reader:git-token',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${remote.url}.insteadOf`,
    GIT_CONFIG_VALUE_0: sources[0].git,
  };
  const volumes = Object.fromEntries(folders.map(({ name, folder }) => [name, folder]));
  const first = await startProgram(args, { env });
  /** A new pod in this one's place, with only its claimed volumes, while the repository is out of reach. */
  const replaceInOutage = async () => {
    first.child.kill();
    await first.exited;
    for (const { name, folder, isClaimed } of folders)
      if (name !== 'config' && !isClaimed) rmSync(folder, { recursive: true });
    return startProgram(args, { env: { ...env, [sources[0].tokenEnv]: 'reader:expired' } });
  };
  return { ...first, cache: volumes.cache, config: volumes.config, replaceInOutage };
}

test('the service, the disruption budget and the autoscaler all reach the same several pods', () => {
  const { StatefulSet, Service, PodDisruptionBudget, HorizontalPodAutoscaler, pod, container } = render();
  expect(Object.keys(pod.metadata.labels)).not.toEqual([]);
  expect(Service.spec.selector).toEqual(pod.metadata.labels);
  expect(PodDisruptionBudget.spec.selector.matchLabels).toEqual(pod.metadata.labels);
  expect(Service.spec.ports[0].targetPort).toBe(container.ports[0].name);
  expect(HorizontalPodAutoscaler.spec.scaleTargetRef).toMatchObject({
    kind: StatefulSet.kind,
    name: StatefulSet.metadata.name,
  });
  expect(StatefulSet.spec.selector.matchLabels).toEqual(pod.metadata.labels);
  expect(Service.spec.sessionAffinity).toBe('ClientIP');
  expect(HorizontalPodAutoscaler.spec.minReplicas - PodDisruptionBudget.spec.maxUnavailable).toBeGreaterThan(1);
  expect(container.resources.requests).toHaveProperty(HorizontalPodAutoscaler.spec.metrics[0].resource.name);
});

test('the pod runs as the image’s user and on its port, with a read-only root', () => {
  const { pod, container } = render();
  const dockerfile = readFileSync(join(PROJECT, 'Dockerfile'), 'utf8');
  const { runAsUser, runAsGroup, runAsNonRoot } = pod.spec.securityContext;
  expect(dockerfile).toContain(`\nUSER ${runAsUser}:${runAsGroup}\nEXPOSE ${container.ports[0].containerPort}\n`);
  expect([runAsNonRoot, container.securityContext.readOnlyRootFilesystem]).toEqual([true, true]);
});

test('a change of the config reaches the running pods, and replaces none', async () => {
  const { stdout } = await runProgram(['key', 'agent', '--group', 'readers']);
  const [key, entry] = stdout.match(/^(skc_|- ).*/gm)!;
  const [before, after] = [render(), render((config) => config.replace('keys:', `keys:\n    ${entry}`))];
  expect(after.pod).toEqual(before.pod);
  expect(after.ConfigMap.metadata.name).toBe(before.ConfigMap.metadata.name);
  expect(before.container.volumeMounts.filter(({ subPath }) => subPath)).toEqual([]);

  const { url, config } = await runPod(before);
  const status = async () =>
    (await send(url, '/skills/refunds', { headers: { authorization: `Bearer ${key}` } })).status;
  expect(await status()).toBe(401);
  project(config, after.ConfigMap.data);
  await expect.poll(status).toBe(200);
});

test('the config as shipped gives nothing for merely being signed in', () => {
  const { rules } = parse(render().ConfigMap.data['config.yaml']).access;
  expect(rules.flatMap(({ groups }) => groups)).toEqual(['readers', 'operators']);
});

test('on the config as shipped, the server passes its probes, fills the cache volume and lets nobody in', async () => {
  const rendered = render();
  const { url, cache } = await runPod(rendered);
  for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe'])
    expect((await send(url, rendered.container[probe].httpGet.path)).status).toBe(200);
  expect(readdirSync(cache)).not.toEqual([]);
  expect((await send(url, '/skills')).status).toBe(401);
});

test('with an operator’s key pasted in, it serves the repository and its metrics', async () => {
  const { stdout } = await runProgram(['key', 'prometheus', '--group', 'operators']);
  const [key, entry] = stdout.match(/^(skc_|- ).*/gm)!;
  const { url } = await runPod(render((config) => config.replace('keys:', `keys:\n    ${entry}`)));
  const headers = { authorization: `Bearer ${key}` };
  expect((await send(url, '/skills/refunds', { headers })).status).toBe(200);
  expect((await send(url, '/metrics', { headers })).text).toContain('{source="platform",skill="refunds"} 1');
});

test('a pod that is replaced while git refuses it gets ready from its volume', async () => {
  const { url } = await (await runPod(render())).replaceInOutage();
  await expect.poll(async () => (await send(url, '/readyz')).status).toBe(200);
});
