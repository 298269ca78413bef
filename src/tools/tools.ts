import type { z } from 'zod';
import { activateSkill } from './activate.js';
import type { Conversation } from './conversation.js';
import { activateInput, argumentsOf, jsonSchemaOf, readInput, searchInput } from './inputs.js';
import { MAX_EXCERPT } from './excerpt.js';
import { readSkillResource } from './read.js';
import { runSearchTool } from './search.js';

export interface AgentTool {
  name: string;
  title: string;
  description: string;
  /** JSON Schema. */
  inputSchema: Record<string, unknown>;
  /** Takes what a model wrote. `adviceOn` turns a `CatalogError` from it into a result. */
  run(input: unknown, conversation: Conversation): Promise<string>;
}

function tool<Schema extends z.ZodObject>(
  about: Pick<AgentTool, 'name' | 'title' | 'description'>,
  schema: Schema,
  run: (input: z.output<Schema>, conversation: Conversation) => Promise<string>,
): AgentTool {
  return {
    ...about,
    inputSchema: jsonSchemaOf(schema),
    run: async (input, conversation) => run(argumentsOf(schema, input), conversation),
  };
}

const SEARCH_SKILLS = tool(
  {
    name: 'search_skills',
    title: 'Search skills',
    description:
      'Finds skills: instructions for particular kinds of task. Call it before starting a task, unless you already know ' +
      'which skill fits. Do not pass the user’s words: give keywords for the kind of work, in English and also in the ' +
      'user’s language. It gives the best ten; call activate_skill for one that fits. With no query it gives a menu of all skills.',
  },
  searchInput,
  runSearchTool,
);

export const ACTIVATE_SKILL = tool(
  {
    name: 'activate_skill',
    title: 'Activate a skill',
    description:
      'Gives a skill’s instructions, to be followed for the task, and a list of its files. ' +
      'Once is enough for a conversation. It runs nothing and grants no permission.',
  },
  activateInput,
  activateSkill,
);

const READ_SKILL_RESOURCE = tool(
  {
    name: 'read_skill_resource',
    title: 'Read a skill’s file',
    description:
      `Reads a file that a skill’s instructions point to, up to ${MAX_EXCERPT} characters at a time, or lists a folder. ` +
      'In a long file or a folder, use find to get the lines that matter, and line to read from one. It never runs a script.',
  },
  readInput,
  readSkillResource,
);

export const AGENT_TOOLS = [SEARCH_SKILLS, ACTIVATE_SKILL, READ_SKILL_RESOURCE];
