import { resolve } from 'node:path';
import { generateText, jsonSchema, stepCountIs, tool } from 'ai';
import { createClient, skillTools } from 'skill-catalog/client';

// One client for the process, since it holds the answers that carry it through an outage.
const client = createClient({
  baseUrl: process.env.SKILL_CATALOG_URL ?? 'http://127.0.0.1:8080',
  token: process.env.SKILL_CATALOG_TOKEN,
  deadlineMs: 10_000,
  staleIfErrorMs: 3_600_000,
});

// In the source's layout, a script finds shared files and linked skills where its author put them.
async function folderOf(name, { source, revision }) {
  const options = { source, revision, layout: 'source', force: true };
  return (await client.download(name, resolve('sandbox', revision), options)).dir;
}

const onActivate = async (skill) => `This skill's files are in ${await folderOf(skill.name, skill)}`;

function commandTool(sandbox, pins) {
  const properties = { name: { type: 'string' }, command: { type: 'string' } };
  return tool({
    description: 'Runs a shell command in the folder of the activated skill of this name.',
    inputSchema: jsonSchema({ type: 'object', properties, required: ['name', 'command'] }),
    execute: async ({ name, command }) =>
      Object.hasOwn(pins, name)
        ? sandbox(command, await folderOf(name, pins[name]))
        : `Activate the skill first. These are active: ${Object.keys(pins).join(', ')}`,
  });
}

/**
 * One turn. Store the state that it returns as JSON, and pass it to the next turn in any process.
 * `sandbox(command, folder)` runs a command in isolation and gives its output. Without it the model can run nothing.
 */
export async function reply(model, text, { messages = [], pins = {} } = {}, sandbox = undefined) {
  // The same bytes on every turn, so the provider's prompt cache holds. A turn without a menu is better than no turn.
  const menu = await client.menu({ budget: 16000 }).catch((error) => (console.error(error.message), ''));

  const tools = sandbox ? { run_command: commandTool(sandbox, pins) } : {};
  for (const { name, description, inputSchema, execute } of skillTools(client, { pins, onActivate }))
    tools[name] = tool({ description, inputSchema: jsonSchema(inputSchema), execute });

  const asked = [...messages, { role: 'user', content: text }];
  const system = `If a skill fits the task, activate it and follow it.\n${menu}`;
  const result = await generateText({ model, system, messages: asked, tools, stopWhen: stepCountIs(10) });
  return { text: result.text, state: { messages: [...asked, ...result.response.messages], pins } };
}
