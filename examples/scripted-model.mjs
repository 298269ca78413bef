import { MockLanguageModelV3 } from 'ai/test';

const call = (toolName, input) => ({ type: 'tool-call', toolCallId: toolName, toolName, input: JSON.stringify(input) });

/** Searches for the task, activates the best match, reads its first reference, and answers with the last result. */
function nextMove(task, results) {
  const [menu, skill] = results;
  const name = menu?.match(/<name>\n(.+)\n/)?.[1];
  const path = skill?.match(/<file [^>]*>(references\/.+)<\/file>/)?.[1];
  if (results.length === 0) return call('search_skills', { query: task });
  if (results.length === 1 && name) return call('activate_skill', { name });
  if (results.length === 2 && path) return call('read_skill_resource', { name, path });
  return { type: 'text', text: results.at(-1) };
}

/** Stands in for a model. Like one, it knows only what the tools have told it. */
export const scriptedModel = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const partsFrom = (role) => prompt.filter((message) => message.role === role).flatMap(({ content }) => content);
    const results = partsFrom('tool').map(({ output }) => output.value);
    const move = nextMove(partsFrom('user')[0].text, results);
    return {
      content: [move],
      finishReason: { unified: move.type === 'text' ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
