// With `npm start` running: node examples/agent.mjs "check that my release is ready"
import { generateText, jsonSchema, stepCountIs, tool } from 'ai';
import { createClient, skillTools } from 'skill-catalog/client';
import { scriptedModel } from './scripted-model.mjs';

const client = createClient({
  baseUrl: process.env.SKILL_CATALOG_URL ?? 'http://127.0.0.1:8080',
  token: process.env.SKILL_CATALOG_TOKEN,
});

// One set of tools for each conversation: it remembers which revision of a skill was activated.
const tools = Object.fromEntries(
  skillTools(client).map(({ name, description, inputSchema, execute }) => [
    name,
    tool({ description, inputSchema: jsonSchema(inputSchema), execute }),
  ]),
);

const { text } = await generateText({
  // Needs no account. Any model of the AI SDK can take its place.
  model: scriptedModel,
  system: 'Before you start a task, search for a skill. If one fits, activate it and follow it.',
  prompt: process.argv[2] ?? 'check that my release is ready',
  tools,
  stopWhen: stepCountIs(10),
  onStepFinish({ toolResults }) {
    for (const { toolName, input, output } of toolResults)
      console.log(`${toolName} ${JSON.stringify(input)} gave ${output.length} characters`);
  },
});

console.log(`\n${text}`);
