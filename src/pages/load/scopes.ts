import type { CollectionCard, CollectionsModel } from '../model/catalog.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import type { Reader } from '../../catalog/reader.js';
import type { Scope } from '../../contract/scope.js';
import type { ScopeChoice } from '../model/frame.js';

async function cardsFor(visit: AdmittedVisit): Promise<CollectionCard[]> {
  return (await readerOf(visit).collections()).map((collection) => {
    const urls = urlsOf(visit, { collection: collection.id });
    return { ...collection, url: urls.catalog(), connectUrl: urls.connect() };
  });
}

export async function collectionCardOf(visit: AdmittedVisit, id?: string): Promise<CollectionCard | undefined> {
  return id === undefined ? undefined : (await cardsFor(visit)).find((card) => card.id === id);
}

export async function loadCollections(visit: AdmittedVisit): Promise<CollectionsModel> {
  return {
    title: 'Collections',
    tab: 'Collections',
    collections: await cardsFor(visit),
    catalogUrl: urlsOf(visit).catalog(),
  };
}

/** The sources that `isOffered` and the caller's collections, with the chosen ones, which may be unlisted or empty. */
export async function scopeChoiceOf(
  reader: Reader,
  scope: Scope,
  action: string,
  isOffered = (source: string) => reader.view({ source }).listed.length > 0,
): Promise<ScopeChoice> {
  const among = (ids: string[], chosen: string | undefined) => ({
    chosen,
    ids: chosen === undefined || ids.includes(chosen) ? ids : [...ids, chosen],
  });
  const sources = reader.view().sources.map(({ id }) => id);
  const collections = (await reader.collections()).map(({ id }) => id);
  return {
    action,
    source: among(sources.filter(isOffered), scope.source),
    collection: among(collections, scope.collection),
  };
}
