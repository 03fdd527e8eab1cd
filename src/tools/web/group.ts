import type { ToolSetup, Toolset } from '../tool.ts';
import { webFetch } from './fetch.ts';
import { webSearch } from './search.ts';

/** Without a search provider there is only `web_fetch`. */
export function openWebTools(setup: ToolSetup): Toolset {
  const { web_search } = setup.task;
  return { tools: [webFetch(setup), ...(web_search ? [webSearch(web_search, setup)] : [])] };
}
