import { randomUUID } from 'node:crypto';
import { MockLanguageModelV3 } from 'ai/test';

const call = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

const partsOf = (messages, role) =>
  messages.filter((message) => message.role === role).flatMap(({ content }) => content);

/** The first skill on the menu that has a word of the request in its name. */
function choiceFrom(menu, request) {
  const names = menu.match(/^[a-z0-9-]+(?=: )/gm) ?? [];
  return names.find((name) => name.split('-').some((word) => request.includes(word)));
}

/** Takes a skill from the menu or else from a search, runs its first script if it can or reads its first reference, and answers with that. */
function nextMove(prompt, tools) {
  const results = partsOf(prompt, 'tool').map(({ output }) => output.value);
  const heard = results.join('\n');
  const request = partsOf(prompt, 'user').at(-1).text;
  const offered = choiceFrom(partsOf(prompt, 'system').join(''), request) ?? heard.match(/<name>\n(.+)\n/)?.[1];
  const activated = heard.match(/<skill_content name="(.+?)"/)?.[1];
  const firstIn = (folder) => heard.match(new RegExp(`<file [^>]*>(${folder}/.+)</file>`))?.[1];
  const script = tools.some(({ name }) => name === 'run_command') && firstIn('scripts');
  const [last] = prompt.at(-1).content;
  const answer = () => ({ type: 'text', text: last.output.value });

  if (['run_command', 'read_skill_resource'].includes(last.toolName)) return answer();
  if (!activated && offered && last.toolName !== 'activate_skill') return call('activate_skill', { name: offered });
  if (script) return call('run_command', { name: activated, command: `./${script}` });
  if (firstIn('references')) return call('read_skill_resource', { name: activated, path: firstIn('references') });
  return last.type === 'text' ? call('search_skills', { query: request }) : answer();
}

/** Stands in for a model. Like one, it knows only what its prompt and the tools have told it. */
export const scriptedModel = new MockLanguageModelV3({
  async doGenerate({ prompt, tools }) {
    const move = nextMove(prompt, tools);
    return {
      content: [move],
      finishReason: { unified: move.type === 'text' ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
