import type { ComponentType } from 'preact';
import { CatalogPage } from './components/catalog-page.js';
import { CollectionsPage } from './components/collections-page.js';
import { ComparePage } from './components/compare-page.js';
import { ConnectPage } from './components/connect-page.js';
import { renderDocument, type Html } from './components/document.js';
import { ErrorPage, SignOutPage } from './components/error-page.js';
import { FilePage } from './components/file-page.js';
import { ProblemsPage } from './components/problems-page.js';
import { SkillPage } from './components/skill-page.js';
import { loadCatalog } from './load/catalog.js';
import { loadCollections } from './load/scopes.js';
import { loadComparison } from './load/comparison.js';
import { loadConnect } from './load/connect.js';
import { loadError } from './load/error.js';
import { loadFile } from './load/file.js';
import { loadFrame, loadSignOut } from './load/frame.js';
import { loadProblems } from './load/problems.js';
import { loadSkillPage } from './load/skill.js';
import type { Heading } from './model/frame.js';
import type { PageVisit } from './visit.js';

/** A page is a load, which gives a plain model, and a pure component that shows it. */
function page<Visitor extends PageVisit, Input extends unknown[], Model extends Heading>(
  load: (visit: Visitor, ...input: Input) => Model | Promise<Model>,
  Content: ComponentType<Model>,
) {
  return async (visit: Visitor, ...input: Input): Promise<Html> => {
    const model = await load(visit, ...input);
    return renderDocument(loadFrame(visit, model.scope), model, <Content {...model} />);
  };
}

export const catalogPage = page(loadCatalog, CatalogPage);
export const collectionsPage = page(loadCollections, CollectionsPage);
export const comparePage = page(loadComparison, ComparePage);
export const connectPage = page(loadConnect, ConnectPage);
export const errorPage = page(loadError, ErrorPage);
export const filePage = page(loadFile, FilePage);
export const problemsPage = page(loadProblems, ProblemsPage);
export const signOutPage = page(loadSignOut, SignOutPage);
export const skillPage = page(loadSkillPage, SkillPage);
