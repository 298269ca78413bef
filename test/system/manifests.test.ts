import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { skillsNamed, tempFolder } from '../support/files.js';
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
  const pod = objects.Deployment.spec.template;
  return { ...objects, pod, container: pod.spec.containers[0] };
}

/**
 * Does a kubelet's part: a folder for each volume, and the container's arguments. Git is told to find the
 * config's remote on loopback, where it asks for the token that the Secret would hold.
 */
async function runPod({ ConfigMap, pod, container }) {
  const folders = container.volumeMounts.map(({ name, mountPath }) => {
    const { configMap } = pod.spec.volumes.find((volume) => volume.name === name);
    return { name, mountPath, folder: tempFolder(configMap?.name === ConfigMap.metadata.name ? ConfigMap.data : {}) };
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
  return { ...(await startProgram(args, { env })), cache: folders.find(({ name }) => name === 'cache').folder };
}

test('the service, the disruption budget and the autoscaler all reach the same several pods', () => {
  const { Deployment, Service, PodDisruptionBudget, HorizontalPodAutoscaler, pod, container } = render();
  expect(Object.keys(pod.metadata.labels)).not.toEqual([]);
  expect(Service.spec.selector).toEqual(pod.metadata.labels);
  expect(PodDisruptionBudget.spec.selector.matchLabels).toEqual(pod.metadata.labels);
  expect(Service.spec.ports[0].targetPort).toBe(container.ports[0].name);
  expect(HorizontalPodAutoscaler.spec.scaleTargetRef.name).toBe(Deployment.metadata.name);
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

test('a change of the config changes the pods, and nothing else does', () => {
  expect(render().pod).toEqual(render().pod);
  expect(render((config) => `${config}poll: 30\n`).pod).not.toEqual(render().pod);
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
