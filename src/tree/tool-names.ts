import { resolveTree } from './inherit';
import type { Tree } from './model';
import { getListItems } from './values';

/** The names of the Python tools that the agents of `tree` list, in the format of `formatToolName`. */
export function listToolNames(tree: Tree): string[] {
  return resolveTree(tree).nodes.flatMap(({ node }) => {
    const tools = node.kind === 'placeholder' ? undefined : node.declaredFields.tools;
    return tools ? getListItems(tools.value).map(({ name }) => name) : [];
  });
}
