import type { RunEvent, ToolDefinition } from '../../trace/events';
import { splitToolName } from '../../tree/tool-ids';

/** The tools that each instance was offered in its latest model call. */
export class OfferedTools {
  private readonly toolsByContentId = new Map<string, ToolDefinition[]>();
  private readonly contentIdByInstance = new Map<string, string>();

  observe(event: RunEvent) {
    if (event.type === 'content' && event.tools) this.toolsByContentId.set(event.id, event.tools);
    if (event.type === 'stepStart' && event.request?.tools)
      this.contentIdByInstance.set(event.instance, event.request.tools);
  }

  getTools(instance: string): ToolDefinition[] {
    return this.toolsByContentId.get(this.contentIdByInstance.get(instance) ?? '') ?? [];
  }

  /** `toolName` is a tool step's. A direct tool has no group, and its name is unique among the direct ones. */
  findTool(instance: string, toolName: string): ToolDefinition | undefined {
    const { namespace, name } = splitToolName(toolName);
    const candidates = this.getTools(instance).filter((tool) => tool.name === name);
    return candidates.find(({ group }) => group === namespace) ?? candidates.find(({ group }) => !group);
  }

  getOutputSchema(instance: string, toolName: string) {
    return this.findTool(instance, toolName)?.output;
  }
}
