/** Where to look: the whole catalog, one source or one collection. With both, the collection's skills from that source. */
export interface Scope {
  source?: string;
  collection?: string;
}

/** Which skill is meant. */
export interface SkillRef {
  readonly source: string;
  readonly plugin?: string;
  /** The name that it is listed under. */
  readonly name: string;
  /** The name that its author gave it, if another plugin's skill holds that one. */
  readonly ownName?: string;
  /** A manifest that could decide its plugin is broken, so `plugin` is at best a guess. */
  readonly isPluginUnknown?: true;
}

/** The scope alone, out of a query or options that hold more. */
export function scopeOf({ source, collection }: Scope): Scope {
  return { source, collection };
}

/** The path under which the protocols serve a scope, such as `/collections/support`. */
export function scopePath({ source, collection }: Scope): string {
  if (collection !== undefined) return `/collections/${collection}`;
  return source === undefined ? '' : `/sources/${source}`;
}

export function ownNameOf({ name, ownName }: SkillRef): string {
  return ownName ?? name;
}
