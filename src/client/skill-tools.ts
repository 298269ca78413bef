import type { Activation } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import type { SkillReader } from '../contract/reader.js';
import { checked, scopeQuerySchema } from '../contract/requests.js';
import type { Scope } from '../contract/scope.js';
import { adviceOn } from '../tools/advice.js';
import type { Conversation } from '../tools/conversation.js';
import type { Pins } from '../tools/pins.js';
import { AGENT_TOOLS } from '../tools/tools.js';
import type { CatalogClient, SkillClient } from './client.js';

export interface SkillTool {
  name: string;
  description: string;
  /** JSON Schema. */
  inputSchema: Record<string, unknown>;
  /** Takes the model's arguments unchecked. A failure is also text, which tells the model what to do next. */
  execute: (input: unknown, options?: { abortSignal?: AbortSignal }) => Promise<string>;
}

/** With a `collection` or a `source`, no call can reach a skill outside it. */
export interface SkillToolOptions extends Scope {
  /**
   * Start with `{}`. The tools note the revision of each skill that is activated, and keep to it. Store the object as
   * JSON with the conversation, and give it to the tools of the next turn.
   */
  pins?: Pins;
  /** Called, and waited for, at each activation. Text that it returns is added to the result. */
  onActivate?: (activation: Activation) => unknown;
}

/** A client or catalog from another copy of this package throws that copy's class. */
function asOwn(error: unknown): never {
  if (error instanceof CatalogError || !(error instanceof Error) || error.name !== 'CatalogError') throw error;
  const foreign = error as CatalogError;
  throw new CatalogError(foreign.code, foreign.message, foreign);
}

function narrowed(
  client: Parameters<typeof skillTools>[0],
  scope: Scope,
  signal: AbortSignal | undefined,
): Pick<Conversation, 'reader' | 'menu'> {
  function within<Options extends Scope>(options: Options | undefined) {
    const source = options?.source ?? scope.source;
    if (source !== (scope.source ?? source))
      throw new CatalogError('source_not_found', `Only the source "${scope.source}" is served here.`);
    return { ...options, source, collection: scope.collection, signal };
  }
  const reader: SkillReader = {
    discover: async (options) => client.discover(within(options)).catch(asOwn),
    search: async (query, options) => client.search(query, within(options)).catch(asOwn),
    activate: async (name, pin) => client.activate(name, within(pin)).catch(asOwn),
    readResource: async (name, path, pin) => client.readResource(name, path, within(pin)).catch(asOwn),
  };
  const menu: Conversation['menu'] = client.menu && (async (options) => client.menu!(within(options)).catch(asOwn));
  return { reader, menu };
}

/**
 * The three agent tools, over a client or an open catalog. Make a set for each conversation: it
 * remembers the revision of each skill that was activated, and reads that skill's files at it.
 */
export function skillTools(
  client: SkillClient & Partial<Pick<CatalogClient, 'baseUrl' | 'menu'>>,
  { collection, source, pins, onActivate }: SkillToolOptions = {},
): SkillTool[] {
  const scope = checked(scopeQuerySchema, { collection, source });
  const conversation = {
    scope,
    baseUrl: client.baseUrl,
    pins: pins ?? {},
    keepsPins: pins !== undefined,
    activations: new Map<string, Activation>(),
    onActivate,
  };
  return AGENT_TOOLS.map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: structuredClone(tool.inputSchema),
    async execute(input, { abortSignal: signal } = {}) {
      try {
        return await tool.run(input, { ...conversation, ...narrowed(client, scope, signal), signal });
      } catch (error) {
        if (error instanceof CatalogError) return adviceOn(error);
        throw error;
      }
    },
  }));
}
